"""Wrong: searches breadth first, as if all weights were equal."""

n, m = map(int, input().split())
edges = [tuple(map(int, input().split())) for _ in range(m)]
distance, queue = {1: 0}, [1]
for here in queue:
    for u, v, weight in edges:
        if here in (u, v) and (there := u + v - here) not in distance:
            distance[there] = distance[here] + weight
            queue.append(there)
print(distance[n])
