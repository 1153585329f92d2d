"""The exact checker: an output is right only where it equals the answer byte for byte."""

from pathlib import Path

from judge.checkers.locate import locate
from judge.checkers.whitespace import whitespace_differences
from judge.files.chunks import first_mismatch, read_chunks
from judge.model.problem import Case
from judge.model.quantities import truncate
from judge.model.result import Difference

_QUOTED_BEFORE, _QUOTED_AFTER = 20, 30


def check_exact(case: Case, output: Path) -> tuple[str, Difference] | None:
    """Return None for a right output, else what is wrong with it and where."""
    offset = first_mismatch(read_chunks(case.answer), read_chunks(output))
    if offset is None:
        return None
    difference, line_start = locate(case.answer, output, offset)
    message = f"line {difference.line}, column {difference.column}: "
    if kinds := whitespace_differences(case.answer, output, line_start):
        verb = "difference is" if len(kinds) == 1 else "differences are"
        message += f"the only {verb} {' and '.join(kinds)}"
    else:
        message += _contrast(difference)
    if flaw := _flaw_in_answer(difference, bool(kinds)):
        message += f"; the answer file {case.answer_label} has {flaw} there, so check that file"
    return message, difference


def _contrast(difference: Difference) -> str:
    expected, actual = difference.expected, difference.actual
    if not actual.rest and (difference.line, difference.column) == (1, 1):
        return "the output is empty"
    wanted, got = _quote(expected.prefix, expected.rest), _quote(actual.prefix, actual.rest)
    contrast = f"expected {wanted}, got {got}"
    # Letters of two alphabets can look the same.
    pair = expected.rest[:1] + actual.rest[:1]
    if len(pair) == 2 and pair.isprintable() and not pair.isascii():
        contrast += f" (U+{ord(pair[0]):04X} against U+{ord(pair[1]):04X})"
    return contrast


def _quote(prefix: str, rest: str) -> str:
    if not prefix + rest:
        return "the end of the output"
    rest = rest.removesuffix("\n")
    before = prefix if len(prefix) <= _QUOTED_BEFORE else "..." + prefix[-_QUOTED_BEFORE:]
    return f'"{before}{truncate(rest, _QUOTED_AFTER)}"'


def _flaw_in_answer(difference: Difference, cosmetic: bool) -> str | None:
    """Name stray whitespace that the answer has, and the output has not, where they part."""
    expected, actual = difference.expected, difference.actual
    if not expected.rest or expected.rest.strip(" \t\r\n"):
        return None
    if not expected.prefix:
        # Against other text, a blank line is most likely meant.
        return "a blank line" if cosmetic else None
    if expected.rest == "\n" or actual.rest not in ("", "\n", "\r\n"):
        return None
    return "a CRLF line end" if expected.rest == "\r\n" else "trailing spaces"
