"""Count the different items with a set."""

input()
print(len(set(map(int, input().split()))))
