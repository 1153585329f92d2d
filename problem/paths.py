"""Solve Fun House without following a beam, so that answers do not depend on the solutions.

Each cell joins its four sides in two pairs. Merging the joined sides (union-find) splits the room
into paths; the exit is the one other wall cell whose side lies on the entrance's path.
"""

from collections.abc import Iterable, Sequence

Room = Sequence[str]
# In doubled coordinates: cell (row, col) is at (2 * row, 2 * col), with its sides 1 away.
Side = tuple[int, int]

TOP, BOTTOM, LEFT, RIGHT = (-1, 0), (1, 0), (0, -1), (0, 1)
JOINS = {
    ".": ((TOP, BOTTOM), (LEFT, RIGHT)),
    "/": ((TOP, LEFT), (BOTTOM, RIGHT)),
    "\\": ((TOP, RIGHT), (BOTTOM, LEFT)),
}


def beam_sides(room: Room) -> set[Side]:
    """Return the cell sides that the beam passes: one for each of its steps."""
    path_of: dict[Side, set[Side]] = {}
    for row in range(1, len(room) - 1):
        for col in range(1, len(room[0]) - 1):
            for pair in JOINS[room[row][col]]:
                sides = [(2 * row + down, 2 * col + across) for down, across in pair]
                short, long = sorted((path_of.setdefault(s, {s}) for s in sides), key=len)
                long |= short
                path_of.update(dict.fromkeys(short, long))
    (door,) = _inner_sides(room, "*")
    return path_of[door]


def with_exit(room: Room) -> list[str]:
    """Return the room with `&` on its exit."""
    beam = beam_sides(room)
    ((row, col),) = (cell for side, cell in _inner_sides(room, "x").items() if side in beam)
    return put(room, row, col, "&")


def put(room: Room, row: int, col: int, character: str) -> list[str]:
    return [*room[:row], room[row][:col] + character + room[row][col + 1 :], *room[row + 1 :]]


def input_text(rooms: Iterable[Room]) -> str:
    blocks = (f"{len(room[0])} {len(room)}\n" + "\n".join(room) + "\n" for room in rooms)
    return "".join(blocks) + "0 0\n"


def answer_text(rooms: Iterable[Room]) -> str:
    return "".join(
        f"HOUSE {house}\n" + "\n".join(with_exit(room)) + "\n"
        for house, room in enumerate(rooms, start=1)
    )


def _inner_sides(room: Room, character: str) -> dict[Side, tuple[int, int]]:
    """Map the inward side of each border cell that holds `character` to that cell."""
    last_row, last_col = len(room) - 1, len(room[0]) - 1
    cells = {}
    for col in range(1, last_col):
        cells[1, 2 * col] = 0, col
        cells[2 * last_row - 1, 2 * col] = last_row, col
    for row in range(1, last_row):
        cells[2 * row, 1] = row, 0
        cells[2 * row, 2 * last_col - 1] = row, last_col
    return {side: (row, col) for side, (row, col) in cells.items() if room[row][col] == character}
