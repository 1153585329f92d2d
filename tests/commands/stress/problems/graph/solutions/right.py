n, m = map(int, input().split())
edges = [tuple(map(int, input().split())) for _ in range(m)]
distance = [0, 0] + [10**9] * (n - 1)
for _ in range(n):
    for u, v, weight in edges:
        distance[u] = min(distance[u], distance[v] + weight)
        distance[v] = min(distance[v], distance[u] + weight)
print(distance[n])
