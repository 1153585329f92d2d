"""The exact checker: an output is right only if it equals the answer byte for byte."""

from pathlib import Path

from judge.checkers.locate import locate
from judge.checkers.whitespace import whitespace_differences
from judge.files.chunks import first_mismatch, read_chunks
from judge.model.problem import Case
from judge.model.quantities import truncate
from judge.model.result import Difference

# How many characters a message quotes before and after the first difference.
_QUOTED_BEFORE, _QUOTED_AFTER = 20, 30


def check_exact(case: Case, output: Path) -> tuple[str, Difference] | None:
    """Return None if the output is right. Otherwise return a message and the first difference."""
    offset = first_mismatch(read_chunks(case.answer), read_chunks(output))
    if offset is None:
        return None
    difference, line_start = locate(case.answer, output, offset)
    message = f"line {difference.line}, column {difference.column}: "
    if kinds := whitespace_differences(case.answer, output, line_start):
        verb = "difference is" if len(kinds) == 1 else "differences are"
        message += f"the only {verb} {' and '.join(kinds)}"
    else:
        message += _describe(difference)
    if extra := _extra_whitespace_in_answer(difference, bool(kinds)):
        message += f"; the answer file {case.answer_label} has {extra} there, so check that file"
    return message, difference


def _describe(difference: Difference) -> str:
    """Quote the answer and the output at their first difference."""
    expected, actual = difference.expected, difference.actual
    if not actual.rest and (difference.line, difference.column) == (1, 1):
        return "the output is empty"
    wanted, got = _quote(expected.prefix, expected.rest), _quote(actual.prefix, actual.rest)
    description = f"expected {wanted}, got {got}"
    # Letters of different alphabets can look the same, so give their code points too.
    pair = expected.rest[:1] + actual.rest[:1]
    if len(pair) == 2 and pair.isprintable() and not pair.isascii():
        description += f" (U+{ord(pair[0]):04X} against U+{ord(pair[1]):04X})"
    return description


def _quote(prefix: str, rest: str) -> str:
    if not prefix + rest:
        return "the end of the output"
    rest = rest.removesuffix("\n")
    before = prefix if len(prefix) <= _QUOTED_BEFORE else "..." + prefix[-_QUOTED_BEFORE:]
    return f'"{before}{truncate(rest, _QUOTED_AFTER)}"'


def _extra_whitespace_in_answer(
    difference: Difference, only_whitespace_differs: bool
) -> str | None:
    """Name the extra whitespace that the answer has at the first difference, if there is any."""
    expected, actual = difference.expected, difference.actual
    if not expected.rest or expected.rest.strip(" \t\r\n"):
        return None
    if not expected.prefix:
        # If the text differs too, the blank line in the answer is probably intended.
        return "a blank line" if only_whitespace_differs else None
    if expected.rest == "\n" or actual.rest not in ("", "\n", "\r\n"):
        return None
    return "a CRLF line end" if expected.rest == "\r\n" else "trailing spaces"
