"""Show the answer and the output side by side, with whitespace made visible."""

from itertools import zip_longest

from judge.model.result import Difference, Excerpt
from judge.output.text import ELLIPSIS, clip_end, escape, printable, tail, width_of
from judge.output.view import DIM, GREEN, RED, View

_MARKS = {" ": "·", "\t": "→", "\n": "↵"}
# If the text itself contains one of these marks, it is shown as a backslash escape, so that it is
# not mistaken for whitespace.
_VISIBLE = str.maketrans(_MARKS | {mark: escape(mark) for mark in _MARKS.values()})
_END = "(end of file)"
_GAP = "   "


def side_by_side(difference: Difference, view: View) -> list[str]:
    """Return the lines of a two-column diff, with a caret under the first difference."""
    expected, actual = difference.expected, difference.actual
    label_width = len(str(difference.line + max(2, len(expected.after), len(actual.after)))) + 4
    max_width = max(len(_END) * 2, (view.width - label_width - len(_GAP) - 2) // 2)
    longest_rest = max(width_of(visible(side.rest) or _END) for side in (expected, actual))
    room = max(max_width // 2, max_width - longest_rest)
    # The text before the difference is not always the same on both sides, because the checker may
    # accept other spacing or other digits.
    prefixes = _prefix(expected, room), _prefix(actual, room)
    left, right = _column(expected, prefixes[0], max_width), _column(actual, prefixes[1], max_width)
    width = max(len("expected"), *map(width_of, left))

    def line(
        label: str, left_text: str, right_text: str, colours: tuple[str, str] | None = None
    ) -> str:
        padding = " " * (width - width_of(left_text)) + _GAP
        if colours:
            left_text, right_text = (
                view.paint(left_text, colours[0]),
                view.paint(right_text, colours[1]),
            )
        return f"{label:>{label_width}}  {left_text}{padding}{right_text}".rstrip()

    lines = [line("", "expected", "actual", (DIM, DIM))]
    first = difference.line - len(expected.before)
    for number, (left_text, right_text) in enumerate(
        zip_longest(left, right, fillvalue=""), start=first
    ):
        if number == difference.line:
            carets = [" " * width_of(prefix) + "^" for prefix in prefixes]
            lines += [
                line(f"> {number}", left_text, right_text, (GREEN, RED)),
                line("", carets[0], carets[1]),
            ]
        else:
            lines.append(line(str(number), left_text, right_text))
    return lines


def _prefix(excerpt: Excerpt, room: int) -> str:
    """Return the part of the line before the difference, cut on the left to fit `room`."""
    prefix = visible(excerpt.prefix)
    return ELLIPSIS + tail(prefix, room - 1) if width_of(prefix) > room else prefix


def _column(excerpt: Excerpt, prefix: str, width: int) -> list[str]:
    """Return the lines of one side of the diff, cut to `width`."""
    lines = [
        *map(visible, excerpt.before),
        prefix + (visible(excerpt.rest) or _END),
        *map(visible, excerpt.after),
    ]
    return [clip_end(line, width) for line in lines]


def visible(text: str) -> str:
    """Return the text as printable characters, with symbols for spaces, tabs and newlines."""
    return printable(text.translate(_VISIBLE))
