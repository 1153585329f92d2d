// Count the different items of each test, and clear the whole table every time.
#include <bits/stdc++.h>
using namespace std;

int seen[1000001];

int main() {
    int tests, n, x;
    for (scanf("%d", &tests); tests--;) {
        memset(seen, 0, sizeof seen);
        int different = 0;
        for (scanf("%d", &n); n--; different += !seen[x]++) scanf("%d", &x);
        printf("%d\n", different);
    }
}
