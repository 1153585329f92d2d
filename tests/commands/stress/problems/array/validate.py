(tests,), *lines = ([int(word) for word in line.split(" ")] for line in open(0))  # noqa: SIM115
assert tests >= 1 and len(lines) == 2 * tests
for (n,), values in zip(lines[::2], lines[1::2], strict=True):
    assert n == len(values) and all(abs(value) <= 100 for value in values)
