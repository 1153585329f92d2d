"""The token checker: the same words in the same order, with numbers near enough if so set."""

from collections.abc import Iterator
from itertools import chain, compress, count
from operator import ne
from pathlib import Path
from typing import NamedTuple

from judge.checkers.locate import locate_tokens
from judge.checkers.numbers import first_outside, why_outside
from judge.checkers.token_reader import SPACES, Block, read_blocks, token_start
from judge.checkers.whitespace import collapse_separators
from judge.files.chunks import first_mismatch, read_chunks
from judge.model.checker import Tokens
from judge.model.quantities import truncate
from judge.model.result import Difference

_TO_BLANKS = bytes.maketrans(SPACES, b" " * len(SPACES))
_QUOTED = 40
_SPACE_NAMES = {b" ": "a space", b"\t": "a tab", b"\n": "a line end", b"\r": "a carriage return"}


class _Token(NamedTuple):
    offset: int
    # Empty at the file's end.
    text: bytes


def check_tokens(answer: Path, output: Path, rules: Tokens) -> tuple[str, Difference] | None:
    """Return None for a right output, else what is wrong with it and where."""
    offset = first_mismatch(read_chunks(answer), read_chunks(output))
    if offset is None:
        return None
    start = token_start(answer, offset)
    # Most right outputs differ only in spacing, which shows without splitting them into tokens.
    if first_mismatch(_plain(answer, start, rules), _plain(output, start, rules)) is None:
        return None
    wrong = _first_wrong(answer, output, start, rules)
    if wrong is None:
        return None
    expected, actual = wrong
    difference, answer_line = locate_tokens(answer, expected.offset, output, actual.offset)
    if not output.stat().st_size:
        return "the output is empty", difference
    place = f"line {difference.line}, column {difference.column}"
    if answer_line != difference.line:
        place += f" (line {answer_line} of the answer)"
    message = f"{place}: expected {_quote(answer, expected)}, got {_quote(output, actual)}"
    if _has_tolerance(rules) and actual.text.strip():
        reason = why_outside(expected.text, actual.text, rules)
        message += f", {reason}" if reason else ""
    return message, difference


def _plain(path: Path, start: int, rules: Tokens) -> Iterator[bytes]:
    chunks = read_chunks(path, start)
    if rules.ignore_case:
        chunks = map(bytes.lower, chunks)
    if rules.exact_spacing:
        return chunks
    return collapse_separators(
        chain((chunk.translate(_TO_BLANKS) for chunk in chunks), [b" "]), b" "
    )


class _Cursor:
    def __init__(self, path: Path, start: int, rules: Tokens) -> None:
        self._path = path
        self._rules = rules
        self._blocks = read_blocks(path, start, rules)
        self._block: Block | None = next(self._blocks, None)
        self._index = 0

    def left_in_block(self) -> int:
        return len(self._block.tokens) - self._index if self._block else 0

    def peek(self, number: int) -> list[bytes]:
        assert self._block
        return self._block.tokens[self._index : self._index + number]

    def skip(self, number: int) -> None:
        self._index += number
        if not self.left_in_block():
            self._block, self._index = next(self._blocks, None), 0

    def token(self) -> _Token:
        if self._block is None:
            return _Token(self._path.stat().st_size, b"")
        offset = self._block.offset_of(self._index, self._rules)
        return _Token(offset, self._block.tokens[self._index])


def _first_wrong(
    answer: Path, output: Path, start: int, rules: Tokens
) -> tuple[_Token, _Token] | None:
    expected, actual = _Cursor(answer, start, rules), _Cursor(output, start, rules)
    while shared := min(expected.left_in_block(), actual.left_in_block()):
        wrong = _wrong_index(expected.peek(shared), actual.peek(shared), rules)
        for cursor in (expected, actual):
            cursor.skip(shared if wrong is None else wrong)
        if wrong is not None:
            break
    ends = expected.token(), actual.token()
    return ends if any(token.text for token in ends) else None


def _wrong_index(expected: list[bytes], actual: list[bytes], rules: Tokens) -> int | None:
    if expected == actual:
        return None
    if _has_tolerance(rules):
        return first_outside(expected, actual, rules)
    return next(compress(count(), map(ne, expected, actual)))


def _has_tolerance(rules: Tokens) -> bool:
    return rules.absolute is not None or rules.relative is not None


def _quote(path: Path, token: _Token) -> str:
    if not token.text:
        return "the end of the output"
    if token.text.isspace():
        return _SPACE_NAMES.get(token.text, "other spacing")
    # From the file, as the token may be in lower case or a digest.
    word = b"".join(read_chunks(path, token.offset, token.offset + 4 * _QUOTED + 1)).split()[0]
    text = word.decode(errors="surrogateescape")
    return f'"{truncate(text, _QUOTED)}"'
