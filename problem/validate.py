"""Check that stdin is a valid Fun House input. If not, say what is wrong and exit with 1."""

import sys

SMALLEST, LARGEST = 5, 20
INSIDE = "./\\"
CLOSING = "0 0"
ANSWER_HINT = "this is an answer, not an input; give the rooms with their `W L` lines and no `&`"


class Invalid(Exception):
    """A broken rule, and where it is. Rooms, lines and columns count from 1."""

    def __init__(self, room: int | None, line: int, column: int, reason: str) -> None:
        place = f"line {line}, column {column}"
        super().__init__(f"room {room}, {place}: {reason}" if room else f"{place}: {reason}")


def quoted(text: str) -> str:
    shown = "".join(each if " " <= each <= "~" else f"<U+{ord(each):04X}>" for each in text[:30])
    return f"`{shown}{'...' * (len(text) > 30)}`" if text else "a blank line"


def validate(text: str) -> None:
    lines = text.removesuffix("\n").split("\n") if text else []
    done, room = 0, 1
    while done < len(lines) and lines[done] != CLOSING:
        width, length = read_sizes(lines[done], room, done + 1)
        check_shape(lines, done + 1, room, width, length)
        check_cells(lines[done + 1 : done + 1 + length], room, done + 2)
        done += 1 + length
        room += 1
    if done == len(lines):
        raise Invalid(None, done + 1, 1, "the input ends without its closing `0 0`")
    if done + 1 < len(lines):
        reason = f"nothing may follow the closing `0 0`, but {quoted(lines[done + 1])} does"
        raise Invalid(None, done + 2, 1, reason)
    if not text.endswith("\n"):
        raise Invalid(None, done + 1, len(CLOSING) + 1, "the last line has no line break")


def is_size_line(line: str) -> bool:
    words = line.split(" ")
    return len(words) == 2 and line.isascii() and all(map(str.isdecimal, words))


def read_sizes(line: str, room: int, number: int) -> tuple[int, int]:
    if line.lstrip().upper().startswith("HOUSE"):
        raise Invalid(room, number, 1, f"found {quoted(line)}: {ANSWER_HINT}")
    if not is_size_line(line):
        reason = f"expected `W L` or the closing `0 0`, found {quoted(line)}"
        column = len(line) - len(line.lstrip("0123456789")) + 1
        if column > 1 and line[column - 1 : column] == " ":
            column = len(line) - len(line[column:].lstrip("0123456789")) + 1
        raise Invalid(room, number, column, reason)
    width, length = line.split(" ")
    for name, word, column in (("W", width, 1), ("L", length, len(width) + 2)):
        if len(word) > 2 or word[0] == "0" or not SMALLEST <= int(word) <= LARGEST:
            reason = f"{name} is {quoted(word)}; it must be from {SMALLEST} to {LARGEST}"
            zero = len(word) > 1 and word[0] == "0"
            raise Invalid(room, number, column, reason + ", with no leading zero" * zero)
    return int(width), int(length)


def check_shape(lines: list[str], start: int, room: int, width: int, length: int) -> None:
    """Check the size and the characters of the room whose first row is `lines[start]`."""
    if width != length and [len(row) for row in lines[start : start + width]] == [length] * width:
        reason = (
            f"W and L are the wrong way round: the room is {length} wide and {width} long, "
            f"so write `{length} {width}`"
        )
        raise Invalid(room, start, 1, reason)
    for index in range(start, start + length):
        if index == len(lines) or is_size_line(lines[index]):
            reason = f"the room ends after {index - start} of its L = {length} rows"
            raise Invalid(room, index + 1, 1, reason)
        row = lines[index]
        if strange := row.lstrip("x*" + INSIDE):
            reason = f"{quoted(strange[0])} is none of `x`, `*`, `.`, `/` and `\\`"
            reason += f": {ANSWER_HINT}" * (strange[0] == "&")
            raise Invalid(room, index + 1, len(row) - len(strange) + 1, reason)
        if len(row) != width:
            reason = f"the row is {len(row)} wide, but W is {width}"
            raise Invalid(room, index + 1, min(len(row), width) + 1, reason)
    end = start + length
    if end < len(lines) and lines[end] and not lines[end].strip("x*" + INSIDE):
        raise Invalid(room, end + 1, 1, f"the room has more rows than its L = {length}")


def check_cells(rows: list[str], room: int, first_line: int) -> None:
    entrance = None
    for index, row in enumerate(rows):
        is_end_row = index in (0, len(rows) - 1)
        for col, cell in enumerate(row):
            is_side = col in (0, len(row) - 1)
            if not (is_end_row or is_side):
                if cell in INSIDE:
                    continue
                reason = f"`{cell}` belongs on the border; inside are only `.`, `/` and `\\`"
            elif cell == "x":
                continue
            elif cell != "*":
                reason = f"`{cell}` is on the border, which holds only `x` and the entrance `*`"
            elif is_end_row and is_side:
                reason = "the entrance `*` is in a corner"
            elif entrance:
                reason = f"a second entrance `*`; the first is at {entrance}"
            else:
                entrance = f"line {first_line + index}, column {col + 1}"
                continue
            raise Invalid(room, first_line + index, col + 1, reason)
    if not entrance:
        raise Invalid(room, first_line, 1, "the room has no entrance; put one `*` on its border")


def main() -> None:
    try:
        validate(sys.stdin.buffer.read().decode(errors="replace"))
    except Invalid as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
