"""Draw Fun House as one SVG: draw.py INPUT ANSWER OUTPUT.

It shows the first room in which OUTPUT differs from ANSWER, or the first few if they are equal.
"""

import re
import sys
from itertools import groupby, pairwise
from pathlib import Path

Room = list[str]
Cell = tuple[int, int]

WIDTH, MARGIN, LINE = 480, 16, 24
ROOMS_WHEN_RIGHT = 3
MAX_MARKS = 40
HEADING = re.compile(r"house *\d*", re.IGNORECASE)
# Each mark differs in shape too, so that the picture is clear without colour.
STYLE = """\
svg{--paper:#fff;--ink:#1c2330;--wall:#cbd2dd;--dot:#aab3c2;--beam:#c86a00;--right:#137a43;
--wrong:#c62839;font:14px system-ui,sans-serif;fill:var(--ink)}
@media(prefers-color-scheme:dark){svg{--paper:#11151c;--ink:#e3e8f0;--wall:#394354;--dot:#566175;
--beam:#ffb224;--right:#4cd08a;--wrong:#ff7d8a}}
path{fill:none;stroke-linecap:round;stroke-linejoin:round}.title{font-weight:700}
.n{font-size:9px;text-anchor:middle;opacity:.7}
.paper{fill:var(--paper)}.wall{fill:var(--wall)}.floor{stroke:var(--dot);stroke-width:.08}
.mirrors{stroke:var(--ink);stroke-width:.09}.beam{stroke:var(--beam);stroke-width:.12}
.entrance{fill:var(--beam)}.right{fill:var(--paper);stroke:var(--right);stroke-width:.17}
.chosen{stroke:var(--wrong);stroke-width:.19}.changed{stroke:var(--wrong);stroke-width:.08}"""
ARROW = "M.36 0L-.3 .34V-.34Z"
ANGLES = {(0, 1): 0, (1, 0): 90, (0, -1): 180, (-1, 0): 270}


def read_rooms(text: str) -> list[Room]:
    words = iter(text.split())
    rooms = []
    while int(next(words, "0")):
        rooms.append([next(words) for _ in range(int(next(words)))])
    return rooms


def cells_with(room: Room, character: str) -> list[Cell]:
    return [(r, c) for r, row in enumerate(room) for c, each in enumerate(row) if each == character]


def beam(room: Room) -> list[Cell]:
    """Return the cells that the beam passes, from the entrance to the exit."""
    path = cells_with(room, "*")[:1]
    row, col = path[0]
    down, across = (row == 0) - (row == len(room) - 1), (col == 0) - (col == len(room[0]) - 1)
    while len(path) == 1 or room[row][col] in "./\\":
        row, col = row + down, col + across
        path.append((row, col))
        if room[row][col] in "/\\":
            down, across = (-across, -down) if room[row][col] == "/" else (across, down)
    return path


def first_wrong_house(answer: str, output: str) -> int:
    """Return the index of the first room that differs. Extra text belongs to the last room."""
    starts = [heading.start() for heading in HEADING.finditer(answer)][1:]
    spans = enumerate(pairwise([0, *starts]))
    return next((house for house, (a, b) in spans if answer[a:b] != output[a:b]), len(starts))


def printed_room(text: str, rooms: list[Room], house: int) -> Room:
    """Find what was printed for a room, even with its heading or its spacing wrong."""
    skipped = sum(map(len, rooms[:house]))
    rows = text.split()[skipped:]
    if blocks := HEADING.split(text)[1:]:
        rows = blocks[house].split() if house < len(blocks) else []
    return [row[: len(rooms[house][0])] for row in rows[: len(rooms[house])]]


def mark(kind: str, cell: Cell, angle: int = 0) -> str:
    place = f'class="{kind}" transform="translate({cell[1]} {cell[0]}) rotate({angle})"'
    return {
        "entrance": f'<path {place} d="{ARROW}"/>',
        "right": f'<circle {place} r=".36"/>',
        "chosen": f'<path {place} d="M-.3-.3L.3 .3M-.3 .3L.3-.3"/>',
        "changed": f'<path {place} d="M-.42-.42H.42V.42H-.42Z"/>',
    }[kind]


def floor_plan(room: Room, marks: list[tuple[str, Cell]], x: float, y: float, scale: float) -> str:
    """Draw one room. The unit is one cell, and the origin is the middle of the top left cell."""
    width, length, path = len(room[0]), len(room), beam(room)
    steps = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(path)]
    legs = ((step, len(list(run))) for step, run in groupby(steps))
    route = "".join(f"v{down * n}" if down else f"h{across * n}" for (down, across), n in legs)
    floor = "".join(f"M{c} {r}h0" for r, c in cells_with(room, "."))
    mirrors = "".join(f"M{c - 0.3:g} {r + 0.3:g}l.6-.6" for r, c in cells_with(room, "/"))
    mirrors += "".join(f"M{c - 0.3:g} {r - 0.3:g}l.6 .6" for r, c in cells_with(room, "\\"))
    return (
        f'<g transform="translate({x:g} {y:g}) scale({scale:g}) translate(.5 .5)">'
        f'<rect class="wall" x="-.5" y="-.5" width="{width}" height="{length}" rx=".25"/>'
        f'<rect class="paper" x=".5" y=".5" width="{width - 2}" height="{length - 2}"/>'
        f'<path class="floor" d="{floor}"/>'
        f'<path class="beam" d="M{path[0][1]} {path[0][0]}{route}"/>'
        f'<path class="mirrors" d="{mirrors}"/>{mark("entrance", path[0], ANGLES[steps[0]])}'
        f"{''.join(mark(*each) for each in marks)}</g>"
    )


def text(words: str, x: float, y: float, kind: str = "words") -> str:
    return f'<text class="{kind}" x="{x:g}" y="{y:g}">{words}</text>'


def picture(body: str, bottom: float, legend: list[tuple[str | None, str]]) -> str:
    """Return the whole SVG: the drawing, and under it one line for each entry of the legend."""
    for kind, words in legend:
        bottom += LINE
        if kind:
            place = f"translate({MARGIN + 9} {bottom - 5:g}) scale(18)"
            body += f'<g transform="{place}">{mark(kind, (0, 0))}</g>'
        body += text(words, MARGIN + 26 * bool(kind), bottom)
    height = round(bottom + MARGIN)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" '
        f'width="{WIDTH}" height="{height}"><title>{" ".join(each for _, each in legend)}</title>'
        f'<style>{STYLE}</style><rect class="paper" width="100%" height="100%"/>{body}</svg>'
    )


def where(cells: list[Cell]) -> str:
    more = f", and {len(cells) - 1} more" if len(cells) > 1 else ""
    return f"row {cells[0][0] + 1}, column {cells[0][1] + 1}{more}"


def draw_right(rooms: list[Room]) -> str:
    shown = rooms[:ROOMS_WHEN_RIGHT]
    if not shown:
        return picture("", 0, [(None, "The input has no rooms.")])
    longest = max(map(len, shown))
    room_for_plans = WIDTH - MARGIN * (len(shown) + 1)
    scale = min(36, 320 / longest, room_for_plans / sum(len(room[0]) for room in shown))
    body, x = "", float(MARGIN)
    for house, room in enumerate(shown, start=1):
        body += text(f"#{house}", x, 26, "title")
        body += floor_plan(room, [("right", beam(room)[-1])], x, 36, scale)
        x += scale * len(room[0]) + MARGIN
    legend: list[tuple[str | None, str]] = [("entrance", "Entrance."), ("right", "Exit.")]
    if len(rooms) > len(shown):
        legend.append((None, f"The first {len(shown)} of {len(rooms):,} rooms."))
    return picture(body, 40 + scale * longest, legend)


def draw_wrong(rooms: list[Room], answer: str, output: str) -> str:
    house = min(first_wrong_house(answer, output), len(rooms) - 1)
    room, printed = rooms[house], printed_room(output, rooms, house)
    right, chosen = beam(room)[-1:], cells_with(printed, "&")
    changed = [
        (r, c)
        for r, row in enumerate(printed)
        for c, each in enumerate(row)
        if each not in ("&", room[r][c])
    ]
    marks = [("right", right[0])]
    legend: list[tuple[str | None, str]] = [
        ("entrance", "Entrance."),
        ("right", f"Right exit: {where(right)}."),
    ]
    if chosen == right:
        legend.append((None, "The solution chose this exit; its text differs in another way."))
    elif chosen:
        marks += [("chosen", cell) for cell in chosen[:MAX_MARKS]]
        legend.append(("chosen", f"The solution's exit: {where(chosen)}."))
    else:
        legend.append((None, f"The solution {'marked no exit' if printed else 'left it out'}."))
    if changed:
        marks += [("changed", cell) for cell in changed[:MAX_MARKS]]
        legend.append(("changed", f"Printed wrongly: {where(changed)}."))
    if cells_with(printed_room(answer, rooms, house), "&") != right:
        legend.append((None, "The answer file does not have the right exit."))

    width, length = len(room[0]), len(room)
    scale = min(40, 320 / length, (WIDTH - 4 * MARGIN) / width)
    left = (WIDTH - scale * width) / 2
    title = f"House {house + 1} of {len(rooms):,}: {width} wide, {length} long"
    plan = floor_plan(room, marks, left, 54, scale)
    plan += "".join(text(f"{c + 1}", left + scale * (c + 0.5), 48, "n") for c in range(width))
    plan += "".join(text(f"{r + 1}", left - 11, 58 + scale * (r + 0.5), "n") for r in range(length))
    return picture(text(title, MARGIN, 26, "title") + plan, 60 + scale * length, legend)


def draw(given: str, answer: str, output: str) -> str:
    rooms = read_rooms(given)
    return draw_wrong(rooms, answer, output) if rooms and output != answer else draw_right(rooms)


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit("usage: draw.py INPUT ANSWER OUTPUT")
    try:
        given, answer, output = (Path(name).read_bytes().decode("latin-1") for name in sys.argv[1:])
        print(draw(given, answer, output))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}")
    except (ValueError, LookupError, StopIteration):
        sys.exit("the input is not a list of Fun House rooms; `judge check` says why")


if __name__ == "__main__":
    main()
