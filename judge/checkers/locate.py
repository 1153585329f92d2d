"""Turn the byte offset of a difference into a line, a column and the text around it."""

from pathlib import Path

from judge.files.chunks import read_chunks
from judge.model.result import Difference, Excerpt

_CONTEXT_LINES = 2
# If the answer and the output are both this small, the excerpts have all their lines.
_SMALL_LINES, _SMALL_BYTES = 20, 1024
# An excerpt keeps at most this much of a line.
_MAX_LINE_BYTES = 240
# How much is read on each side of the difference.
_WINDOW_BYTES = 2**14
# In UTF-8, these bytes never start a character.
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


def locate(answer: Path, output: Path, offset: int) -> tuple[Difference, int]:
    """Return the difference at `offset` in both files, and the offset at which its line starts."""
    offset = _character_start(answer, offset)
    line, column, line_start = _position(answer, offset)
    return Difference(line, column, *_excerpts(answer, offset, output, offset)), line_start


def locate_tokens(
    answer: Path, answer_offset: int, output: Path, output_offset: int
) -> tuple[Difference, int]:
    """Describe two different tokens, which may be at different offsets in the two files.

    Return the difference, with the line and column in the output, and the line number in the
    answer.
    """
    line, column, _ = _position(output, output_offset)
    expected, actual = _excerpts(answer, answer_offset, output, output_offset)
    return Difference(line, column, expected, actual), _position(answer, answer_offset)[0]


def _position(path: Path, offset: int) -> tuple[int, int, int]:
    """Return the line and the column of an offset, and the offset at which that line starts."""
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
    """Return the offset of the first byte of the UTF-8 character that contains `offset`."""
    start = max(0, offset - 3)
    nearby = _read(answer, start, offset + 1)
    if len(nearby) > offset - start and nearby[-1] in _CONTINUATION_BYTES:
        head = nearby.rstrip(_CONTINUATION_BYTES)
        if head and head[-1] >= 0xC0:
            return start + len(head) - 1
    return offset


def _excerpts(
    answer: Path, answer_offset: int, output: Path, output_offset: int
) -> tuple[Excerpt, Excerpt]:
    context = _SMALL_LINES if _is_small(answer) and _is_small(output) else _CONTEXT_LINES
    sides = _excerpt(answer, answer_offset, context), _excerpt(output, output_offset, context)
    # The two excerpts are shown side by side, so they need the same number of lines above.
    above = min(len(side.before) for side in sides)
    expected, actual = (s._replace(before=s.before[len(s.before) - above :]) for s in sides)
    return expected, actual


def _is_small(path: Path) -> bool:
    text = _read(path, 0, _SMALL_BYTES + 1)
    return len(text) <= _SMALL_BYTES and text.count(b"\n") <= _SMALL_LINES


def _excerpt(path: Path, offset: int, context_lines: int) -> Excerpt:
    start = max(0, offset - _WINDOW_BYTES)
    *before, prefix = _read(path, start, offset).split(b"\n")
    if start:
        # The first line may be incomplete, because reading did not start at the start of the file.
        del before[:1]
    *ended, last = _read(path, offset, offset + _WINDOW_BYTES).split(b"\n", context_lines + 1)
    rest, *after = [line + b"\n" for line in ended] + [last]
    return Excerpt(
        before=tuple(_text((line + b"\n")[:_MAX_LINE_BYTES]) for line in before[-context_lines:]),
        prefix=_text(prefix[-_MAX_LINE_BYTES:]),
        rest=_text(rest[:_MAX_LINE_BYTES]),
        after=tuple(_text(line[:_MAX_LINE_BYTES]) for line in after[:context_lines] if line),
    )


def _read(path: Path, start: int, stop: int) -> bytes:
    return b"".join(read_chunks(path, start, stop))


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")
