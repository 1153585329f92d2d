"""Wrong: looks for the bottom wall at row W - 1, which is right only in square rooms."""

import sys

words = iter(sys.stdin.read().split())
house = 0
while (width := int(next(words))) != 0:
    length = int(next(words))
    room = [list(next(words)) for _ in range(length)]
    y, x = next((y, row.index("*")) for y, row in enumerate(room) if "*" in row)
    dx, dy = (0, 1) if y == 0 else (0, -1) if y == width - 1 else (1, 0) if x == 0 else (-1, 0)
    while room[y][x] != "x":
        if room[y][x] == "/":
            dx, dy = -dy, -dx
        elif room[y][x] == "\\":
            dx, dy = dy, dx
        x, y = x + dx, y + dy
    room[y][x] = "&"
    house += 1
    print(f"HOUSE {house}", *map("".join, room), sep="\n")
