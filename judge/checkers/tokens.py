"""The token checker: the output must have the same tokens as the answer, in the same order.

If the checker has a tolerance, numbers may differ by that much.
"""

from collections.abc import Iterator
from itertools import chain, compress, count
from operator import ne
from pathlib import Path
from typing import NamedTuple

from judge.checkers.locate import locate_tokens
from judge.checkers.numbers import explain_mismatch, first_outside_tolerance
from judge.checkers.token_reader import SPACES, Block, read_blocks, token_start
from judge.checkers.whitespace import collapse_separators
from judge.files.chunks import first_mismatch, read_chunks
from judge.model.checker import Tokens
from judge.model.quantities import truncate
from judge.model.result import Difference

_TO_BLANKS = bytes.maketrans(SPACES, b" " * len(SPACES))
_MAX_QUOTED = 40
_SPACE_NAMES = {b" ": "a space", b"\t": "a tab", b"\n": "a line end", b"\r": "a carriage return"}


class _Token(NamedTuple):
    offset: int
    # Empty at the end of the file.
    text: bytes


def check_tokens(answer: Path, output: Path, checker: Tokens) -> tuple[str, Difference] | None:
    """Return None if the output is right. Otherwise return a message and the first difference."""
    offset = first_mismatch(read_chunks(answer), read_chunks(output))
    if offset is None:
        return None
    start = token_start(answer, offset)
    # Most right outputs differ only in spacing. That can be checked without splitting them into
    # tokens, which is slower.
    if (
        first_mismatch(
            _canonical_chunks(answer, start, checker), _canonical_chunks(output, start, checker)
        )
        is None
    ):
        return None
    wrong = _first_wrong_pair(answer, output, start, checker)
    if wrong is None:
        return None
    expected, actual = wrong
    difference, answer_line = locate_tokens(answer, expected.offset, output, actual.offset)
    if not output.stat().st_size:
        return "the output is empty", difference
    position = f"line {difference.line}, column {difference.column}"
    if answer_line != difference.line:
        position += f" (line {answer_line} of the answer)"
    message = f"{position}: expected {_quote(answer, expected)}, got {_quote(output, actual)}"
    if _has_tolerance(checker) and actual.text.strip():
        reason = explain_mismatch(expected.text, actual.text, checker)
        message += f", {reason}" if reason else ""
    return message, difference


def _canonical_chunks(path: Path, start: int, checker: Tokens) -> Iterator[bytes]:
    """Return the file's chunks, without the differences in case and spacing that are ignored."""
    chunks = read_chunks(path, start)
    if checker.ignore_case:
        chunks = map(bytes.lower, chunks)
    if checker.exact_spacing:
        return chunks
    return collapse_separators(
        chain((chunk.translate(_TO_BLANKS) for chunk in chunks), [b" "]), b" "
    )


class _Cursor:
    """A position in the tokens of a file."""

    def __init__(self, path: Path, start: int, checker: Tokens) -> None:
        self._path = path
        self._checker = checker
        self._blocks = read_blocks(path, start, checker)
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
        offset = self._block.offset_of(self._index, self._checker)
        return _Token(offset, self._block.tokens[self._index])


def _first_wrong_pair(
    answer: Path, output: Path, start: int, checker: Tokens
) -> tuple[_Token, _Token] | None:
    """Return the first expected and actual tokens that do not match, or None if all match."""
    expected, actual = _Cursor(answer, start, checker), _Cursor(output, start, checker)
    while shared := min(expected.left_in_block(), actual.left_in_block()):
        wrong = _wrong_index(expected.peek(shared), actual.peek(shared), checker)
        for cursor in (expected, actual):
            cursor.skip(shared if wrong is None else wrong)
        if wrong is not None:
            break
    ends = expected.token(), actual.token()
    return ends if any(token.text for token in ends) else None


def _wrong_index(expected: list[bytes], actual: list[bytes], checker: Tokens) -> int | None:
    if expected == actual:
        return None
    if _has_tolerance(checker):
        return first_outside_tolerance(expected, actual, checker)
    return next(compress(count(), map(ne, expected, actual)))


def _has_tolerance(checker: Tokens) -> bool:
    return checker.absolute is not None or checker.relative is not None


def _quote(path: Path, token: _Token) -> str:
    if not token.text:
        return "the end of the output"
    if token.text.isspace():
        return _SPACE_NAMES.get(token.text, "other spacing")
    # Read the token from the file again, because `token.text` may be in lower case or a hash.
    word = b"".join(read_chunks(path, token.offset, token.offset + 4 * _MAX_QUOTED + 1)).split()[0]
    text = word.decode(errors="surrogateescape")
    return f'"{truncate(text, _MAX_QUOTED)}"'
