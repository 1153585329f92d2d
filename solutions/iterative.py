"""Fun House by a loop that turns a direction vector.

A mirror swaps the vector's two parts, and `/` also negates them.
O(W * L) time per room.
"""

import sys


def mark_exit(room: list[str], width: int, length: int) -> None:
    y, x = divmod("".join(room).index("*"), width)
    dx = (x == 0) - (x == width - 1)
    dy = (y == 0) - (y == length - 1)
    while (cell := room[y][x]) != "x":
        if cell == "/":
            dx, dy = -dy, -dx
        elif cell == "\\":
            dx, dy = dy, dx
        x += dx
        y += dy
    room[y] = room[y][:x] + "&" + room[y][x + 1 :]


def main() -> None:
    words = sys.stdin.read().split()
    position = house = 0
    while position < len(words) and words[position] != "0":
        width, length = int(words[position]), int(words[position + 1])
        room = words[position + 2 : position + 2 + length]
        position += 2 + length
        house += 1
        mark_exit(room, width, length)
        print(f"HOUSE {house}")
        print("\n".join(room))


if __name__ == "__main__":
    main()
