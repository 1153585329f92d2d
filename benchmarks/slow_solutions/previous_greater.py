"""For each item, walk left to the nearest greater one."""

input()
items = list(map(int, input().split()))
total = 0
for index, item in enumerate(items):
    left = index - 1
    while left >= 0 and items[left] <= item:
        left -= 1
    total += left + 1
print(total)
