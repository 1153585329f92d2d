"""Every file in solutions/ must pass every case."""

a, b = map(int, input().split())
print(a + b)
