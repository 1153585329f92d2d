"""Fun House by recursion: one call for each step of the beam.

The beam crosses a cell at most twice, so the depth stays under 650, within
Python's default limit of 1000. O(W * L) time and stack per room.
"""

import sys


def follow(room: list[str], row: int, col: int, heading: str) -> tuple[int, int]:
    """Return the wall cell that a beam reaches after it leaves (row, col)."""
    if heading == "up":
        row, slash, backslash = row - 1, "right", "left"
    elif heading == "down":
        row, slash, backslash = row + 1, "left", "right"
    elif heading == "left":
        col, slash, backslash = col - 1, "down", "up"
    else:
        col, slash, backslash = col + 1, "up", "down"

    if room[row][col] == "x":
        return row, col
    if room[row][col] == "/":
        return follow(room, row, col, slash)
    if room[row][col] == "\\":
        return follow(room, row, col, backslash)
    return follow(room, row, col, heading)


def find_exit(room: list[str]) -> tuple[int, int]:
    row = next(index for index, line in enumerate(room) if "*" in line)
    col = room[row].index("*")
    if row == 0:
        return follow(room, row, col, "down")
    if row == len(room) - 1:
        return follow(room, row, col, "up")
    return follow(room, row, col, "right" if col == 0 else "left")


def main() -> None:
    words = iter(sys.stdin.read().split())
    house = 0
    while next(words, "0") != "0":
        room = [next(words) for _ in range(int(next(words)))]
        row, col = find_exit(room)
        room[row] = room[row][:col] + "&" + room[row][col + 1 :]
        house += 1
        print(f"HOUSE {house}", *room, sep="\n")


if __name__ == "__main__":
    main()
