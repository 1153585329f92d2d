"""Find the most frequent item with a Counter."""

from collections import Counter

input()
print(max(Counter(map(int, input().split())).values()))
