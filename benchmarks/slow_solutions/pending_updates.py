"""Push (1), clear (2) and print the largest item (3), by looking at all items."""

import sys

items, answers = [0], []
for line in sys.stdin.read().splitlines()[1:]:
    kind, *rest = map(int, line.split())
    if kind == 1:
        items += rest
    elif kind == 2:
        items = [0]
    else:
        answers.append(max(items))
print(*answers, sep="\n")
