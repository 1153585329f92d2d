"""Raw evidence as printable, bounded JSON values, in the shapes that static/panel.js shows."""

import codecs
import re
from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path

from judge.model.evidence import FileStart, PictureOrError
from judge.model.quantities import count
from judge.model.result import Difference, Excerpt, Transcript
from judge.output.diff import visible
from judge.output.text import ELLIPSIS, clip_middle, printable

_MESSAGE_CHARACTERS, _LINE_CHARACTERS, _LEAD_CHARACTERS, _DIFF_CHARACTERS = 1000, 400, 40, 100
_STDERR_LINES = 30


def message(text: str) -> str:
    return printable(_clip(text, _MESSAGE_CHARACTERS))


def with_short_paths(text: str, root: Path) -> str:
    """Make each path into the problem folder start at that folder."""
    return re.sub(rf"(?<![\w.~-]){re.escape(str(root))}/(?=\S)", "", text)


def lines(raw: Iterable[str], root: Path) -> str:
    """Join the lines of a compiler's output or of stderr."""
    shortened = (with_short_paths(line, root).expandtabs(4) for line in raw)
    # A long line keeps its end, where a traceback has the file's name and the line's number.
    return "\n".join(clip_middle(printable(line), _LINE_CHARACTERS) for line in shortened)


def stderr(tail: bytes, root: Path) -> str:
    return lines(tail.rstrip().decode(errors="surrogateescape").split("\n")[-_STDERR_LINES:], root)


def transcript(whole: Transcript, max_lines: int | None = None) -> dict[str, object]:
    """Return the lines of an interaction, or only its last `max_lines`."""
    shown = whole.lines[-max_lines:] if max_lines else whole.lines
    return {
        "lines": [[int(line.by_solution), printable(line.text.expandtabs(4))] for line in shown],
        "complete": whole.is_complete and len(shown) == len(whole.lines),
    }


def opening(file: FileStart) -> list[str]:
    """Return the text, and how much of the file it is."""
    whole = len(file.start) >= file.size
    # Holds back a character that the cut split.
    text = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode(file.start, whole)
    shown = "\n".join(printable(line.expandtabs(4)) for line in text.split("\n"))
    size = count(file.size, "byte")
    return [shown, size] if whole else [shown + ELLIPSIS, f"first {len(file.start):,} of {size}"]


def diff(difference: Difference) -> dict[str, object]:
    """Give rows of a number and two sides. The differing line's sides are in three pieces."""
    sides = zip_longest(_side(difference.expected), _side(difference.actual), fillvalue="")
    first = difference.line - len(difference.expected.before)
    rows = [[number, *pair] for number, pair in enumerate(sides, start=first)]
    return {"line": difference.line, "rows": rows}


def picture(drawing: PictureOrError) -> dict[str, object]:
    if isinstance(drawing, str):
        return {"fault": message(drawing)}
    return {
        # A character for each byte, whatever the picture's own encoding.
        "svg": drawing.svg.decode("latin-1"),
        "width": drawing.width,
        "height": drawing.height,
        "title": message(" ".join(drawing.title.split())),
    }


def _side(excerpt: Excerpt) -> list[str | list[str]]:
    prefix = excerpt.prefix[-_LEAD_CHARACTERS:]
    pieces = [
        ELLIPSIS * (prefix != excerpt.prefix) + visible(prefix),
        visible(excerpt.rest[:1]) or "(end of file)",
        _diff_line(excerpt.rest[1:]),
    ]
    return [*map(_diff_line, excerpt.before), pieces, *map(_diff_line, excerpt.after)]


def _diff_line(line: str) -> str:
    return visible(_clip(line, _DIFF_CHARACTERS))


def _clip(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + ELLIPSIS
