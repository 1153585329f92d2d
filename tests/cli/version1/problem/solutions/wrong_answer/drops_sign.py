"""A file in wrong_answer/ must get WA on some case, which proves that the cases catch it."""

a, b = map(int, input().split())
print(abs(a + b))
