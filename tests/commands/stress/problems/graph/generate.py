"""A connected graph with weights. The answer is the distance from the first vertex to the last."""

import sys
from random import Random

rng = Random(int(sys.argv[1]))
n = rng.randint(2, 30)
m = rng.randint(n - 1, min(60, n * (n - 1) // 2))
edges = {(rng.randint(1, v - 1), v) for v in range(2, n + 1)}
while len(edges) < m:
    edges.add(tuple(sorted(rng.sample(range(1, n + 1), 2))))
edges = sorted(edges)
rng.shuffle(edges)
print(n, m)
for u, v in edges:
    print(u, v, rng.randint(1, 1000))
