"""Wrong: stops after W * L steps, but a beam may cross a cell twice."""

import sys

words = iter(sys.stdin.read().split())
house = 0
while (width := int(next(words))) != 0:
    length = int(next(words))
    room = [list(next(words)) for _ in range(length)]
    y, x = next((y, row.index("*")) for y, row in enumerate(room) if "*" in row)
    dx, dy = (x == 0) - (x == width - 1), (y == 0) - (y == length - 1)
    for _ in range(width * length):
        if room[y][x] == "x":
            break
        if room[y][x] == "/":
            dx, dy = -dy, -dx
        elif room[y][x] == "\\":
            dx, dy = dy, dx
        x, y = x + dx, y + dy
    room[y][x] = "&"
    house += 1
    print(f"HOUSE {house}", *map("".join, room), sep="\n")
