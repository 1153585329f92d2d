"""Split the text of a spec into lines and smaller parts, and keep their positions for errors."""

import re
from typing import Self

from judge.specs.expressions import Place, SpecError

# Word processors and web pages use these characters in place of the plain ones.
_PLAIN = str.maketrans("\t\u00a0\u3000\u2212\u2013", "   --")
_CURLY_QUOTES = str.maketrans("\u201c\u201d", '""')
_QUOTED_OR_COMMENT = re.compile(r""""(?:[^"\\]|\\.)*"|'[^'\s]*'|(?<!\S)#.*|(")""")
_CLOSING = {"(": ")", "[": "]", "{": "}"}


class Span:
    """A part of a line, without the spaces around it.

    `masked` is `text` with `_` in place of each character inside quotes or brackets. So a search in
    `masked` does not find the comma in `min(N, 9)`.
    """

    def __init__(self, text: str, masked: str, place: Place) -> None:
        start = len(text) - len(text.lstrip())
        self.text = text.strip()
        self.masked = masked[start : start + len(self.text)]
        self.place = place.after(start)

    @property
    def parts(self) -> tuple[str, Place]:
        """The first two arguments of `Expression`."""
        if not self.text:
            raise self.error("a value is missing here")
        return self.text, self.place

    def __getitem__(self, part: slice) -> Self:
        return type(self)(self.text[part], self.masked[part], self.place.after(part.start or 0))

    def unmasked(self) -> Self:
        """Return the inside of a pair of brackets as a span of its own, so it can be searched."""
        masked = _mask_brackets(_mask_quotes(self.text, self.place), self.place)
        return type(self)(self.text, masked, self.place)

    def split(self, separator: str) -> list[Self]:
        """Split at each separator that is not inside quotes or brackets."""
        spans, start = [], 0
        for piece in self.masked.split(separator):
            spans.append(self[start : start + len(piece)])
            start += len(piece) + len(separator)
        return spans

    def error(self, message: str) -> SpecError:
        return SpecError(self.place, message)


def split_lines(text: str, name: str) -> list[Span]:
    """Return the lines that are not empty, without their comments. There is at least one."""
    spans = []
    for number, line in enumerate(text.split("\n"), 1):
        indent = line[: len(line) - len(line.lstrip(" \t"))]
        line = (indent.expandtabs(4) + line[len(indent) :]).translate(_PLAIN)
        if '"' not in line:
            line = line.translate(_CURLY_QUOTES)
        place = Place(name, number, 1)
        masked = _mask_brackets(_mask_quotes(line, place), place)
        if masked.strip():
            spans.append(Span(line[: len(masked)], masked, place))
    if not spans:
        raise SpecError(Place(name, 1, 1), "the spec is empty; write a line such as `N 1..100`")
    return spans


def _mask_quotes(line: str, place: Place) -> str:
    """Hide the text inside quotes, and remove the comment."""

    def mask(match: re.Match[str]) -> str:
        if match[1]:
            raise SpecError(place.after(match.start()), 'this `"` is not closed; add another')
        return "" if match[0][0] == "#" else f'"{"_" * (len(match[0]) - 2)}"'

    return _QUOTED_OR_COMMENT.sub(mask, line)


def _mask_brackets(line: str, place: Place) -> str:
    masked = list(line)
    opened: list[int] = []
    for index, character in enumerate(line):
        if character in _CLOSING:
            opened.append(index)
        elif character in _CLOSING.values():
            if not opened or _CLOSING[line[start := opened.pop()]] != character:
                raise SpecError(
                    place.after(index),
                    f"this `{character}` closes nothing; remove it, or put it in quotes",
                )
            if not opened:
                masked[start + 1 : index] = "_" * (index - start - 1)
    if opened:
        bracket = line[opened[-1]]
        message = f"this `{bracket}` is not closed; add `{_CLOSING[bracket]}`"
        raise SpecError(place.after(opened[-1]), message)
    return "".join(masked)
