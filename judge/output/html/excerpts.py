"""Turn the details of runs into short, printable JSON values for static/panel.js to show."""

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

_MESSAGE_CHARACTERS, _LINE_CHARACTERS, _PREFIX_CHARACTERS, _DIFF_CHARACTERS = 1000, 400, 40, 100
_STDERR_LINES = 30


def message(text: str) -> str:
    """Return a message as printable text of limited length."""
    return printable(_clip(text, _MESSAGE_CHARACTERS))


def with_short_paths(text: str, root: Path) -> str:
    """Make each path inside the problem folder relative to that folder."""
    return re.sub(rf"(?<![\w.~-]){re.escape(str(root))}/(?=\S)", "", text)


def lines(raw: Iterable[str], root: Path) -> str:
    """Join the lines of a compiler's output or of stderr."""
    shortened = (with_short_paths(line, root).expandtabs(4) for line in raw)
    # Cut a long line in the middle, because a traceback has the file name and the line number at
    # the end.
    return "\n".join(clip_middle(printable(line), _LINE_CHARACTERS) for line in shortened)


def stderr(tail: bytes, root: Path) -> str:
    """Return the last lines of a run's stderr."""
    return lines(tail.rstrip().decode(errors="surrogateescape").split("\n")[-_STDERR_LINES:], root)


def transcript(whole: Transcript, max_lines: int | None = None) -> dict[str, object]:
    """Return the lines of an interaction, or only its last `max_lines`."""
    shown = whole.lines[-max_lines:] if max_lines else whole.lines
    return {
        "lines": [[int(line.by_solution), printable(line.text.expandtabs(4))] for line in shown],
        "complete": whole.is_complete and len(shown) == len(whole.lines),
    }


def file_start(file: FileStart) -> list[str]:
    """Return the start of a file as text, and a label that says how much of the file it is."""
    whole = len(file.start) >= file.size
    # The incremental decoder drops a last character that was only partly read.
    text = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode(file.start, whole)
    shown = "\n".join(printable(line.expandtabs(4)) for line in text.split("\n"))
    size = count(file.size, "byte")
    return [shown, size] if whole else [shown + ELLIPSIS, f"first {len(file.start):,} of {size}"]


def diff(difference: Difference) -> dict[str, object]:
    """Return the diff as rows of a line number, the expected text and the actual text.

    In the line that differs, each text has three pieces: the text before the first different
    character, that character, and the rest.
    """
    sides = zip_longest(_side(difference.expected), _side(difference.actual), fillvalue="")
    first = difference.line - len(difference.expected.before)
    rows = [[number, *pair] for number, pair in enumerate(sides, start=first)]
    return {"line": difference.line, "rows": rows}


def picture(drawing: PictureOrError) -> dict[str, object]:
    """Return the visualizer's picture, or the reason why there is none."""
    if isinstance(drawing, str):
        return {"error": message(drawing)}
    return {
        # Latin-1 gives one character for each byte, so the picture may have any encoding.
        "svg": drawing.svg.decode("latin-1"),
        "width": drawing.width,
        "height": drawing.height,
        "title": message(" ".join(drawing.title.split())),
    }


def _side(excerpt: Excerpt) -> list[str | list[str]]:
    prefix = excerpt.prefix[-_PREFIX_CHARACTERS:]
    pieces = [
        ELLIPSIS * (prefix != excerpt.prefix) + visible(prefix),
        visible(excerpt.rest[:1]) or "(end of file)",
        _diff_line(excerpt.rest[1:]),
    ]
    return [*map(_diff_line, excerpt.before), pieces, *map(_diff_line, excerpt.after)]


def _diff_line(line: str) -> str:
    return visible(_clip(line, _DIFF_CHARACTERS))


def _clip(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else text[:max_length] + ELLIPSIS
