"""Expected beside actual, with whitespace made visible."""

from itertools import zip_longest

from judge.model.result import Difference, Excerpt
from judge.output.text import ELLIPSIS, clip_end, escape, printable, tail, width_of
from judge.output.view import DIM, GREEN, RED, View

_MARKS = {" ": "·", "\t": "→", "\n": "↵"}
# A real dot or arrow in the text must not pass for a mark.
_VISIBLE = str.maketrans(_MARKS | {mark: escape(mark) for mark in _MARKS.values()})
_END = "(end of file)"
_GAP = "   "


def side_by_side(difference: Difference, view: View) -> list[str]:
    expected, actual = difference.expected, difference.actual
    gutter = len(str(difference.line + 2)) + 4
    most = max(len(_END) * 2, (view.width - gutter - len(_GAP) - 2) // 2)
    longest_rest = max(width_of(visible(side.rest) or _END) for side in (expected, actual))
    room = max(most // 2, most - longest_rest)
    # They differ where the checker lets spacing or digits differ.
    leads = _lead(expected, room), _lead(actual, room)
    left, right = _column(expected, leads[0], most), _column(actual, leads[1], most)
    width = max(len("expected"), *map(width_of, left))

    def line(label: str, ours: str, theirs: str, colours: tuple[str, str] | None = None) -> str:
        padding = " " * (width - width_of(ours)) + _GAP
        if colours:
            ours, theirs = view.paint(ours, colours[0]), view.paint(theirs, colours[1])
        return f"{label:>{gutter}}  {ours}{padding}{theirs}".rstrip()

    lines = [line("", "expected", "actual", (DIM, DIM))]
    first = difference.line - len(expected.before)
    for number, (ours, theirs) in enumerate(zip_longest(left, right, fillvalue=""), start=first):
        if number == difference.line:
            carets = [" " * width_of(prefix) + "^" for prefix in leads]
            lines += [
                line(f"> {number}", ours, theirs, (GREEN, RED)),
                line("", carets[0], carets[1]),
            ]
        else:
            lines.append(line(str(number), ours, theirs))
    return lines


def _lead(excerpt: Excerpt, room: int) -> str:
    prefix = visible(excerpt.prefix)
    return ELLIPSIS + tail(prefix, room - 1) if width_of(prefix) > room else prefix


def _column(excerpt: Excerpt, prefix: str, width: int) -> list[str]:
    lines = [
        *map(visible, excerpt.before),
        prefix + (visible(excerpt.rest) or _END),
        *map(visible, excerpt.after),
    ]
    return [clip_end(line, width) for line in lines]


def visible(text: str) -> str:
    return printable(text.translate(_VISIBLE))
