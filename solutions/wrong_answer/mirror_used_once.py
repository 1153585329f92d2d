"""Wrong: marks cells visited, as a search would, and so ignores a mirror's second hit."""

import sys

words = iter(sys.stdin.read().split())
house = 0
while (width := int(next(words))) != 0:
    length = int(next(words))
    room = [list(next(words)) for _ in range(length)]
    y, x = next((y, row.index("*")) for y, row in enumerate(room) if "*" in row)
    dx, dy = (x == 0) - (x == width - 1), (y == 0) - (y == length - 1)
    visited = set()
    x, y = x + dx, y + dy
    while room[y][x] not in "x*":
        cell = "." if (x, y) in visited else room[y][x]
        visited.add((x, y))
        if cell == "/":
            dx, dy = -dy, -dx
        elif cell == "\\":
            dx, dy = dy, dx
        x, y = x + dx, y + dy
    room[y][x] = "&"
    house += 1
    print(f"HOUSE {house}", *map("".join, room), sep="\n")
