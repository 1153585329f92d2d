"""Find the most frequent letter of each column, looking at every word for each column."""

words = [input() for _ in range(int(input()))]
for column in range(max(map(len, words))):
    letters = [word[column] for word in words if column < len(word)]
    print(max(sorted(set(letters)), key=letters.count), end="")
print()
