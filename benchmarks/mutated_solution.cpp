// The solution for the C++ part of benchmarks/mutation.py. It has 100 lines in contest style.
// Input: n, m and q; m edges "u v w"; q queries "1 v x", "2 l r" or "3 v".
#include <bits/stdc++.h>
using namespace std;
#define rep(i, a, b) for (int i = (a); i < (b); ++i)
#define all(x) begin(x), end(x)
#define sz(x) (int)(x).size()
typedef long long ll;
const ll INF = 1e18;
const int MOD = 1e9 + 7;

struct Edge { int u, v; ll w; };

struct UnionFind {
    vector<int> parent;
    UnionFind(int n) : parent(n, -1) {}
    int find(int x) { return parent[x] < 0 ? x : parent[x] = find(parent[x]); }
    bool join(int a, int b) {
        a = find(a), b = find(b);
        if (a == b) return false;
        if (parent[a] > parent[b]) swap(a, b);
        parent[a] += parent[b];
        parent[b] = a;
        return true;
    }
};

template <class T> struct Fenwick {
    vector<T> tree;
    Fenwick(int n) : tree(n + 1) {}
    void add(int i, T x) {
        for (++i; i < sz(tree); i += i & -i) tree[i] += x;
    }
    T prefix(int i) {
        T sum = 0;
        for (; i > 0; i -= i & -i) sum += tree[i];
        return sum;
    }
};

ll power(ll base, ll exponent) {
    ll result = 1;
    for (base %= MOD; exponent > 0; exponent /= 2) {
        if (exponent & 1) result = result * base % MOD;
        base = base * base % MOD;
    }
    return result;
}

int main() {
    ios::sync_with_stdio(false);
    cin.tie(nullptr);
    int n, m, q;
    cin >> n >> m >> q;
    vector<Edge> edges(m);
    vector<vector<pair<int, ll>>> graph(n);
    for (auto &[u, v, w] : edges) {
        cin >> u >> v >> w;
        graph[--u].push_back({--v, w});
        graph[v].push_back({u, w});
    }
    sort(all(edges), [](const Edge &a, const Edge &b) { return a.w < b.w; });
    UnionFind sets(n);
    ll total = 0;
    for (auto &e : edges)
        if (sets.join(e.u, e.v)) total += e.w;
    cout << total << '\n';
    vector<ll> distance(n, INF), ways(n);
    priority_queue<pair<ll, int>> heap;
    distance[0] = 0, ways[0] = 1;
    heap.push({0, 0});
    while (!heap.empty()) {
        auto [negative, u] = heap.top();
        heap.pop();
        if (-negative > distance[u]) continue;
        for (auto [v, w] : graph[u]) {
            if (distance[u] + w < distance[v]) {
                distance[v] = distance[u] + w;
                ways[v] = 0;
                heap.push({-distance[v], v});
            }
            if (distance[u] + w == distance[v]) ways[v] = (ways[v] + ways[u]) % MOD;
        }
    }
    Fenwick<ll> sums(n);
    rep(i, 0, n) if (distance[i] < INF) sums.add(i, distance[i]);
    rep(i, 0, q) {
        int type, a, b;
        cin >> type >> a;
        if (type == 3) {
            cout << -sets.parent[sets.find(a - 1)] << ' ' << power(ways[a - 1] + 1, a) << '\n';
            continue;
        }
        cin >> b;
        if (type == 1)
            sums.add(a - 1, b);
        else
            cout << sums.prefix(max(a, b)) - sums.prefix(min(a, b) - 1) << '\n';
    }
}
