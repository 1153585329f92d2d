"""Repair a pasted Fun House input, from stdin to stdout, with a line on stderr for each repair.

A mistake that it cannot fix is left in, so that the validator explains it. It exits with status 1
only if the input is empty, or if line breaks are lost and the rows cannot be found again.
"""

import re
import sys

# No row has a digit, so the sizes can be found even if every line break is lost.
SIZES = re.compile(r"(?:^|(?<=[x*./\\])) ?(0 0|[0-9]{1,3} [0-9]{1,3}(?= ?(?:$|[x*./\\]))) ?")
CELLS = re.compile(r"[x*./\\ ]+")
ODD_SPACES = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u3000]")
# Zero-width marks from web pages, and the Ctrl-Z that ends a DOS file.
INVISIBLE = re.compile("[\xad\u200b-\u200f\u2060\ufeff\x1a]")
LINE_ENDS = re.compile("\r\n?|[\x85\u2028\u2029]")
CLOSING = "0 0"
Repairs = dict[str, None]


class Ambiguous(Exception):
    pass


def tidy(text: str) -> tuple[str, list[str]]:
    repairs: Repairs = {}
    for pattern, replacement, repair in (
        (LINE_ENDS, "\n", "changed the line ends to LF"),
        (INVISIBLE, "", "removed invisible characters"),
        (ODD_SPACES, " ", "replaced non-breaking spaces"),
    ):
        text, changes = pattern.subn(replacement, text)
        if changes:
            repairs[repair] = None
    lines = with_line_breaks(trimmed_lines(text, repairs), repairs)
    if not lines:
        raise Ambiguous("the input is empty; one with no rooms is the line `0 0`")
    if CLOSING not in lines and SIZES.fullmatch(lines[0]):
        lines.append(CLOSING)
        repairs["added the closing `0 0`"] = None
    return "\n".join(lines) + "\n", list(repairs)


def trimmed_lines(text: str, repairs: Repairs) -> list[str]:
    lines = []
    for line in text.removesuffix("\n").split("\n"):
        bare = line.strip(" \t")
        if not bare:
            repairs["removed blank lines"] = None
            continue
        if line[0] != bare[0]:
            repairs["removed indentation"] = None
        if line[-1] != bare[-1]:
            repairs["removed trailing spaces"] = None
        lines.append(re.sub("[ \t]+", " ", bare))
        if lines[-1] != bare:
            repairs["replaced tabs and runs of spaces by one space"] = None
    return lines


def with_line_breaks(lines: list[str], repairs: Repairs) -> list[str]:
    # Each room is its sizes and the text up to the next sizes. Item 0 is the text before room 1.
    rooms: list[list[str]] = [[]]
    shares_a_line = set()
    for line in lines:
        lead, *parts = SIZES.split(line)
        rooms[-1] += [lead] if lead else []
        for sizes, body in zip(parts[::2], parts[1::2], strict=True):
            if body:
                shares_a_line.add(len(rooms))
            rooms.append([sizes, body] if body else [sizes])
    restored = rooms[0]
    for number, (sizes, *body) in enumerate(rooms[1:], start=1):
        restored += [sizes, *rows_of(number, sizes, body, number in shares_a_line)]
    if restored != lines:
        repairs["restored lost line breaks"] = None
    return restored


def rows_of(room: int, sizes: str, body: list[str], joined: bool) -> list[str]:
    width, length = map(int, sizes.split())
    if not (width and length and all(map(CELLS.fullmatch, body))):
        return body
    pieces = " ".join(body).split()
    cells = "".join(pieces)
    if len(cells) != width * length:
        if joined or any(len(piece) >= 3 * max(width, length) for piece in pieces):
            raise Ambiguous(
                f"room {room}: its line breaks are lost, and it has {len(cells)} cells where "
                f"`{sizes}` needs {width * length}, so its rows cannot be told apart. Web pages "
                "often drop a `\\` or a `*`; fix that, or put the line breaks back"
            )
        return body
    # Also try rows of length L. If only those fit, the validator says that W and L are swapped.
    cuts = [
        [cells[start : start + step] for start in range(0, len(cells), step)]
        for step in (width, length)
        if all(len(piece) % step == 0 for piece in pieces)
    ]
    return max(cuts, key=is_walled, default=body)


def is_walled(rows: list[str]) -> bool:
    border = rows[0] + rows[-1] + "".join(row[0] + row[-1] for row in rows)
    return not border.strip("x*")


def main() -> None:
    data = sys.stdin.buffer.read()
    try:
        text = data.decode()
    except UnicodeDecodeError:
        # Windows' own encoding has a non-breaking space too.
        text = data.decode("cp1252", errors="replace")
    try:
        text, repairs = tidy(text)
    except Ambiguous as cause:
        sys.exit(str(cause))
    sys.stdout.buffer.write(text.encode())
    sys.stderr.writelines(f"{repair}\n" for repair in repairs)


if __name__ == "__main__":
    main()
