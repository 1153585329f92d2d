"""Take an input or an answer as a person brings it, and say what had to be undone."""

import codecs
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from judge.files.chunks import read_chunks
from judge.files.normalize import clean_file
from judge.model.errors import JudgeError
from judge.model.quantities import MB, exact_size

LARGEST_FILE = 256 * MB
# A line that long cannot have come through a clipboard.
_LARGEST_PASTE = 16 * MB
# A file that was converted twice has CR CR LF, or two byte order marks.
_MAX_CLEANINGS = 4
_REPAIRS = {
    "CRLF": "changed CRLF to LF",
    "CR line ends": "changed CR to LF",
    "a BOM": "removed the byte order mark",
    "no last newline": "added the last newline",
    "UTF-16": "changed UTF-16 to UTF-8",
    "UTF-32": "changed UTF-32 to UTF-8",
}


def receive(chunks: Iterable[bytes], copy: Path, label: str) -> Path:
    """Copy a stream that may be endless, or a file that may change."""
    with copy.open("wb") as file:
        for chunk in chunks:
            require_storable(file.tell() + len(chunk), label)
            file.write(chunk)
    return copy


def require_storable(byte_count: int, label: str) -> None:
    if byte_count > LARGEST_FILE:
        raise JudgeError(
            f"{label}: is over {exact_size(LARGEST_FILE)}, the most that `judge add` takes; "
            "put a larger case and its answer in place yourself"
        )


def clean_brought(path: Path, label: str) -> tuple[Path, list[str]]:
    """Return `path`, or a clean copy beside it that no later reading will change."""
    repairs: dict[str, None] = {}
    if mark := _missing_utf16_mark(path):
        path = receive(chain([mark], read_chunks(path)), path.with_suffix(".marked"), label)
    for number in range(_MAX_CLEANINGS):
        copy = path.with_suffix(f".clean-{number}")
        if not (undone := clean_file(path, copy, label)):
            return path, list(repairs)
        repairs.update(dict.fromkeys(_REPAIRS[each] for each in undone))
        path = copy
    raise JudgeError(f"{label}: has runs of CR or byte order marks; save it as plain text")


def lost_line_breaks(given: Path, agreed: Path, *, spaces_too: bool) -> bool:
    """Tell whether `given` is `agreed` with line breaks gone or, with `spaces_too`, made spaces.

    A blank line that is missing from an answer which has its other lines is a real difference.
    """
    if not given.stat().st_size <= agreed.stat().st_size <= _LARGEST_PASTE:
        return False
    text, lines = given.read_bytes(), agreed.read_bytes().removesuffix(b"\n").split(b"\n")
    is_one_line = text.count(b"\n") <= 1
    if is_one_line:
        lines = [line for line in lines if line]
    position = lost = 0
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        if not text.startswith(line, position):
            return False
        position += len(line)
        if text.startswith(b"\n", position):
            position += 1
        elif line and following:
            lost += 1
            is_space = text.startswith(b" ", position) and not text.startswith(following, position)
            position += spaces_too and is_space
        else:
            return False
    return lost > 0 and position == len(text)


def line_count(path: Path) -> int:
    return sum(chunk.count(b"\n") for chunk in read_chunks(path))


def _missing_utf16_mark(path: Path) -> bytes | None:
    """In UTF-16 text that is mostly ASCII, every other byte is zero."""
    start = next(read_chunks(path, 0, 4096), b"")
    for mark, low, high in (
        (codecs.BOM_UTF16_LE, start[::2], start[1::2]),
        (codecs.BOM_UTF16_BE, start[1::2], start[::2]),
    ):
        if high.count(0) * 2 > len(high) and 0 not in low and not start.startswith(mark):
            return mark
    return None
