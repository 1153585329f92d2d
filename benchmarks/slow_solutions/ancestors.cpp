// Find lowest common ancestors by walking up one step at a time.
#include <bits/stdc++.h>
using namespace std;

vector<int> next_to[200001];
int parent[200001], depth[200001];

int main() {
    int n, q, u, v;
    scanf("%d %d", &n, &q);
    for (int i = 1; i < n; i++) {
        scanf("%d %d", &u, &v);
        next_to[u].push_back(v);
        next_to[v].push_back(u);
    }
    vector<int> order{1};
    for (int i = 0; i < n; i++)
        for (int child : next_to[order[i]])
            if (child != parent[order[i]]) {
                parent[child] = order[i];
                depth[child] = depth[order[i]] + 1;
                order.push_back(child);
            }
    while (scanf("%d %d", &u, &v) == 2) {
        while (u != v) {
            if (depth[u] < depth[v]) swap(u, v);
            u = parent[u];
        }
        printf("%d\n", u);
    }
}
