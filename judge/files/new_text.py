"""Copy and normalize an input or an answer that the user adds, and report what was changed."""

import codecs
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from judge.files.chunks import read_chunks
from judge.files.normalize import normalize_file
from judge.model.errors import JudgeError
from judge.model.quantities import MB, exact_size

MAX_FILE_BYTES = 256 * MB
# The judge does not look for lost line breaks in a larger file, because so much text cannot have
# been pasted from a clipboard.
_MAX_PASTED_BYTES = 16 * MB
# A file may have to be normalized several times. For example, a file that was converted twice has
# CR CR LF, or two byte order marks.
_MAX_PASSES = 4
# For each defect that `normalize_file` reports, how to describe its fix to the user.
_REPAIRS = {
    "CRLF": "changed CRLF to LF",
    "CR line ends": "changed CR to LF",
    "a BOM": "removed the byte order mark",
    "no last newline": "added the last newline",
    "UTF-16": "changed UTF-16 to UTF-8",
    "UTF-32": "changed UTF-32 to UTF-8",
}


def copy_chunks(chunks: Iterable[bytes], copy: Path, label: str) -> Path:
    """Write `chunks` to the file `copy`, and raise an error if they exceed the size limit.

    The limit is checked while copying, because a stream may be endless and a file may change.
    """
    with copy.open("wb") as file:
        for chunk in chunks:
            require_allowed_size(file.tell() + len(chunk), label)
            file.write(chunk)
    return copy


def require_allowed_size(byte_count: int, label: str) -> None:
    """Raise an error if a file of this size is too large for `judge add`."""
    if byte_count > MAX_FILE_BYTES:
        raise JudgeError(
            f"{label}: is over {exact_size(MAX_FILE_BYTES)}, the limit of `judge add`; "
            "copy a larger case and its answer into the problem folder yourself"
        )


def normalize_new_text(path: Path, label: str) -> tuple[Path, list[str]]:
    """Normalize a new input or answer, and return the resulting file and a list of the changes.

    The file is `path` itself if it needs no change, and otherwise a copy next to it. Every later
    run normalizes that file again, and will find nothing more to change.
    """
    repairs: dict[str, None] = {}
    if mark := _missing_utf16_mark(path):
        path = copy_chunks(chain([mark], read_chunks(path)), path.with_suffix(".marked"), label)
    for number in range(_MAX_PASSES):
        copy = path.with_suffix(f".clean-{number}")
        if not (defects := normalize_file(path, copy, label)):
            return path, list(repairs)
        repairs.update(dict.fromkeys(_REPAIRS[each] for each in defects))
        path = copy
    raise JudgeError(f"{label}: has repeated CRs or byte order marks; save it as plain text")


def lost_line_breaks(pasted: Path, correct: Path, *, spaces_too: bool) -> bool:
    """Return whether `pasted` is the same as `correct`, except that some line breaks are missing.

    For example, the two lines `1` and `2` were pasted as `12`. With `spaces_too`, `1 2` also
    counts. If `pasted` has several lines and lacks a blank line of `correct`, the result is False:
    that is a real difference.
    """
    if not pasted.stat().st_size <= correct.stat().st_size <= _MAX_PASTED_BYTES:
        return False
    text, lines = pasted.read_bytes(), correct.read_bytes().removesuffix(b"\n").split(b"\n")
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
    """Return the byte order mark to add, if the file looks like UTF-16 that lacks the mark.

    In UTF-16 text that is mostly ASCII, every second byte is zero.
    """
    start = next(read_chunks(path, 0, 4096), b"")
    for mark, low, high in (
        (codecs.BOM_UTF16_LE, start[::2], start[1::2]),
        (codecs.BOM_UTF16_BE, start[1::2], start[::2]),
    ):
        if high.count(0) * 2 > len(high) and 0 not in low and not start.startswith(mark):
            return mark
    return None
