"""Turn the offset of a difference into a line, a column and the text around it."""

from pathlib import Path

from judge.files.chunks import read_chunks
from judge.model.result import Difference, Excerpt

_CONTEXT_LINES = 2
_KEPT_BYTES = 240
_WINDOW_BYTES = 2**14
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


def locate(answer: Path, output: Path, offset: int) -> tuple[Difference, int]:
    """Describe the difference at `offset`, and return the offset at which its line starts."""
    offset = _character_start(answer, offset)
    line, column, line_start = _place(answer, offset)
    return Difference(line, column, _excerpt(answer, offset), _excerpt(output, offset)), line_start


def locate_tokens(
    answer: Path, in_answer: int, output: Path, in_output: int
) -> tuple[Difference, int]:
    """Describe a difference at its place in the output, and return its line in the answer."""
    line, column, _ = _place(output, in_output)
    expected, actual = _excerpt(answer, in_answer), _excerpt(output, in_output)
    # The lines that differ are shown side by side, so each has as many above it.
    above = min(len(expected.before), len(actual.before))
    expected, actual = (
        side._replace(before=side.before[len(side.before) - above :]) for side in (expected, actual)
    )
    return Difference(line, column, expected, actual), _place(answer, in_answer)[0]


def _place(path: Path, offset: int) -> tuple[int, int, int]:
    """Return the line, the column, and the offset at which the line starts."""
    line = 1
    line_start = position = 0
    for chunk in read_chunks(path, 0, offset):
        if newlines := chunk.count(b"\n"):
            line += newlines
            line_start = position + chunk.rindex(b"\n") + 1
        position += len(chunk)
    prefix = read_chunks(path, line_start, offset)
    column = 1 + sum(len(chunk.translate(None, _CONTINUATION_BYTES)) for chunk in prefix)
    return line, column, line_start


def _character_start(answer: Path, offset: int) -> int:
    """Step back to the first byte of a UTF-8 character that differs only in a later byte."""
    start = max(0, offset - 3)
    nearby = _read(answer, start, offset + 1)
    if len(nearby) > offset - start and nearby[-1] in _CONTINUATION_BYTES:
        head = nearby.rstrip(_CONTINUATION_BYTES)
        if head and head[-1] >= 0xC0:
            return start + len(head) - 1
    return offset


def _excerpt(path: Path, offset: int) -> Excerpt:
    start = max(0, offset - _WINDOW_BYTES)
    *before, prefix = _read(path, start, offset).split(b"\n")
    if start:
        # The window may open in the middle of this line.
        del before[:1]
    *ended, last = _read(path, offset, offset + _WINDOW_BYTES).split(b"\n", _CONTEXT_LINES + 1)
    rest, *after = [line + b"\n" for line in ended] + [last]
    return Excerpt(
        before=tuple(_text((line + b"\n")[:_KEPT_BYTES]) for line in before[-_CONTEXT_LINES:]),
        prefix=_text(prefix[-_KEPT_BYTES:]),
        rest=_text(rest[:_KEPT_BYTES]),
        after=tuple(_text(line[:_KEPT_BYTES]) for line in after[:_CONTEXT_LINES] if line),
    )


def _read(path: Path, start: int, stop: int) -> bytes:
    return b"".join(read_chunks(path, start, stop))


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")
