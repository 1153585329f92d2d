// Find shortest paths with a queue in place of a heap (SPFA).
#include <bits/stdc++.h>
using namespace std;

int main() {
    int n, m, u, v, w;
    scanf("%d %d", &n, &m);
    vector<vector<pair<int, int>>> next_to(n + 1);
    while (scanf("%d %d %d", &u, &v, &w) == 3) {
        next_to[u].push_back({v, w});
        next_to[v].push_back({u, w});
    }
    vector<long long> distance(n + 1, LLONG_MAX);
    vector<char> is_waiting(n + 1);
    queue<int> waiting({1});
    for (distance[1] = 0; !waiting.empty(); waiting.pop()) {
        int from = waiting.front();
        is_waiting[from] = false;
        for (auto [to, length] : next_to[from])
            if (distance[from] + length < distance[to]) {
                distance[to] = distance[from] + length;
                if (!exchange(is_waiting[to], true)) waiting.push(to);
            }
    }
    printf("%lld\n", distance[n]);
}
