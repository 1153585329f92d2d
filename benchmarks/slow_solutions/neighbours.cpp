// Add x to a vertex (1), and sum the neighbours of a vertex (2) by visiting them.
#include <bits/stdc++.h>
using namespace std;

vector<int> next_to[200001];
long long value[200001];

int main() {
    int n, q, type, u, v;
    scanf("%d %d", &n, &q);
    for (int i = 1; i < n; i++) {
        scanf("%d %d", &u, &v);
        next_to[u].push_back(v);
        next_to[v].push_back(u);
    }
    while (scanf("%d %d", &type, &u) == 2) {
        long long sum = 0;
        if (type == 1) scanf("%d", &v), value[u] += v;
        else {
            for (int other : next_to[u]) sum += value[other];
            printf("%lld\n", sum);
        }
    }
}
