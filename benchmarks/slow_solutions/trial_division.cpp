// Find each item's smallest prime factor by trial division.
#include <bits/stdc++.h>
using namespace std;

int main() {
    int n, x;
    scanf("%d", &n);
    while (scanf("%d", &x) == 1) {
        int factor = 2;
        while (factor * factor <= x && x % factor) factor += 1 + (factor > 2);
        printf("%d\n", factor * factor <= x ? factor : x);
    }
}
