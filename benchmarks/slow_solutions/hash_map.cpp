// Count the pairs of equal items with an unordered_map.
#include <bits/stdc++.h>
using namespace std;

int main() {
    int n, x;
    scanf("%d", &n);
    unordered_map<int, int> seen;
    long long pairs = 0;
    while (scanf("%d", &x) == 1) pairs += seen[x]++;
    printf("%lld\n", pairs);
}
