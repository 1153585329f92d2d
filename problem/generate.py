"""Print a random Fun House input: generate.py SEED [OPTION...].

Lower random choices mean fewer, smaller and emptier rooms, so that `judge stress` can shrink them.
"""

import random
import sys

SMALLEST, LARGEST = 5, 20
MAX_ROOMS = 100_000
Span = tuple[int, int]


class Options:
    """The command-line options. For an option that is None, the value is chosen at random."""

    seed: int
    rooms: Span | None = None
    size: Span | None = None
    width: Span | None = None
    length: Span | None = None
    density: float | None = None


def random_room(options: Options) -> str:
    size = options.size or (SMALLEST, random.choice((7, 7, 7, 10, 10, LARGEST)))
    width = random.randint(*options.width or size)
    length = random.randint(*options.length or size)
    wall = random.choice(("left", "top", "right", "bottom"))
    if wall in ("left", "right"):
        door_row, door_col = random.randint(1, length - 2), 0 if wall == "left" else width - 1
    else:
        door_row, door_col = 0 if wall == "top" else length - 1, random.randint(1, width - 2)
    density = options.density
    if density is None:
        density = random.choice((0.05, 0.2, 0.4, 0.6, 0.8, 1.0))

    weights = (1 - density, density / 2, density / 2)
    inside = ("".join(random.choices("./\\", weights, k=width - 2)) for _ in range(length - 2))
    rows = ["x" * width, *(f"x{row}x" for row in inside), "x" * width]
    rows[door_row] = rows[door_row][:door_col] + "*" + rows[door_row][door_col + 1 :]
    return "\n".join((f"{width} {length}", *rows))


def random_rooms(options: Options) -> list[str]:
    if options.rooms:
        return [random_room(options) for _ in range(random.randint(*options.rooms))]
    # Decide after each room whether to stop, instead of choosing the count first. Shrinking can
    # then remove one room without changing the others.
    stop_chance = random.choice((0.5, 0.5, 0.3, 0.15))
    rooms = [random_room(options)]
    while random.random() > stop_chance:
        rooms.append(random_room(options))
    return rooms


def read_options(arguments: list[str]) -> Options:
    options = Options()
    if len(arguments) == 1 and arguments[0].isdecimal():
        options.seed = int(arguments[0])
        return options
    # Imported late, because it takes longer than all the rest and would slow every stress round.
    import argparse

    def span(text: str, least: int = SMALLEST, most: int = LARGEST) -> Span:
        ends = text.split("-", 1)
        if all(map(str.isdecimal, ends)) and least <= int(ends[0]) <= int(ends[-1]) <= most:
            return int(ends[0]), int(ends[-1])
        raise argparse.ArgumentTypeError(f"`{text}` is not N or LOW-HIGH from {least} to {most}")

    def rooms(text: str) -> Span:
        return span(text, 0, MAX_ROOMS)

    def share(text: str) -> float:
        if not 0 <= float(text) <= 1:
            raise argparse.ArgumentTypeError(f"`{text}` is not from 0 to 1")
        return float(text)

    parser = argparse.ArgumentParser(
        description="Print a random Fun House input. N is a number, or a range such as 5-8."
    )
    parser.add_argument("seed", type=int, metavar="SEED")
    parser.add_argument("--rooms", type=rooms, metavar="N", help="how many rooms")
    parser.add_argument("--size", type=span, metavar="N", help="both W and L")
    parser.add_argument("--width", type=span, metavar="N", help="W alone")
    parser.add_argument("--length", type=span, metavar="N", help="L alone")
    parser.add_argument("--density", type=share, metavar="P", help="the share of mirrors, 0 to 1")
    return parser.parse_args(arguments, options)


def main() -> None:
    options = read_options(sys.argv[1:])
    random.seed(options.seed)
    print("\n".join((*random_rooms(options), "0 0")))


if __name__ == "__main__":
    main()
