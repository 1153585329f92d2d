(n, m), *edges = ([int(word) for word in line.split(" ")] for line in open(0))  # noqa: SIM115
assert 2 <= n <= 30 and m == len(edges) == len({(u, v) for u, v, _ in edges})
assert all(1 <= u < v <= n and 1 <= weight <= 1000 for u, v, weight in edges)
reached = {1}
for _ in range(n):
    reached |= {end for u, v, _ in edges if {u, v} & reached for end in (u, v)}
assert len(reached) == n
