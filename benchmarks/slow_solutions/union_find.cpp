// Join sets (0) and ask whether two items share one (1), with no path compression.
#include <bits/stdc++.h>
using namespace std;

int parent[200001];

int find(int v) {
    while (parent[v]) v = parent[v];
    return v;
}

int main() {
    int n, q, type, u, v;
    scanf("%d %d", &n, &q);
    while (scanf("%d %d %d", &type, &u, &v) == 3) {
        u = find(u), v = find(v);
        if (type == 1) puts(u == v ? "Yes" : "No");
        else if (u != v) parent[u] = v;
    }
}
