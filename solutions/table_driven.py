"""Fun House as a state machine: a table maps (cell, state) to the next state.

The room is one flat string, and a state is an index step in it. No code asks
which mirror a cell holds. O(W * L) time per room.
"""

import sys

UP, RIGHT, DOWN, LEFT, STOP = range(5)

NEXT_STATE = {
    # On arrival going UP, RIGHT, DOWN, LEFT:
    ".": (UP, RIGHT, DOWN, LEFT),
    "/": (RIGHT, UP, LEFT, DOWN),
    "\\": (LEFT, DOWN, RIGHT, UP),
    "x": (STOP, STOP, STOP, STOP),
}


def solve(rows: list[str]) -> str:
    room = "\n".join(rows)
    stride = len(rows[0]) + 1
    step = (-stride, 1, stride, -1)
    at = room.index("*")
    # The wall behind a beam that starts going UP, RIGHT, DOWN, LEFT.
    walls = (rows[-1], [row[0] for row in rows], rows[0], [row[-1] for row in rows])
    state = ["*" in wall for wall in walls].index(True)
    while state != STOP:
        at += step[state]
        state = NEXT_STATE[room[at]][state]
    return room[:at] + "&" + room[at + 1 :]


def main() -> None:
    lines = filter(None, map(str.strip, sys.stdin))
    for house, header in enumerate(lines, start=1):
        length = int(header.split()[1])
        if length == 0:
            break
        rows = [next(lines) for _ in range(length)]
        sys.stdout.write(f"HOUSE {house}\n{solve(rows)}\n")


if __name__ == "__main__":
    main()
