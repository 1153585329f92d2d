"""Read a file's tokens a block at a time."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from judge.files.chunks import CHUNK_BYTES, read_chunks
from judge.model.checker import Tokens

# What bytes.split() and the pattern \s take for space, as C's isspace does.
SPACES = b" \t\n\r\f\v"
_ALL_BUT_SPACES = bytes(set(range(256)) - set(SPACES))
_WORD = re.compile(rb"\S+")
_WORD_OR_SPACE = re.compile(rb"\S+|\s")


class Block(NamedTuple):
    offset: int
    text: bytes
    # In lower case where case is ignored. Where spacing counts, each space is a token too.
    tokens: list[bytes]

    def offset_of(self, index: int, rules: Tokens) -> int:
        pattern = _WORD_OR_SPACE if rules.exact_spacing else _WORD
        match = next(islice(pattern.finditer(self.text), index, None), None)
        return self.offset + (match.start() if match else 0)


def read_blocks(path: Path, start: int, rules: Tokens) -> Iterator[Block]:
    """Yield blocks that each hold a token or more. `start` is not inside a token."""
    word = _SplitWord(start)
    offset = start
    for chunk in read_chunks(path, start):
        if rules.ignore_case:
            chunk = chunk.lower()
        rest = chunk.lstrip(_ALL_BUT_SPACES)
        word.extend(chunk[: len(chunk) - len(rest)])
        offset += len(chunk)
        if not rest:
            continue
        yield from word.finish()
        text = rest.rstrip(_ALL_BUT_SPACES)
        if tokens := _WORD_OR_SPACE.findall(text) if rules.exact_spacing else text.split():
            yield Block(offset - len(rest), text, tokens)
        word = _SplitWord(offset - len(rest) + len(text))
        word.extend(rest[len(text) :])
    yield from word.finish()


def token_start(path: Path, offset: int) -> int:
    """Return a place at or before `offset` that is not inside a token."""
    start = max(0, offset - CHUNK_BYTES)
    before = b"".join(read_chunks(path, start, offset)).rstrip(_ALL_BUT_SPACES)
    return start + len(before) if before else 0


class _SplitWord:
    """A word that may span chunks. One longer than a chunk is kept only as a digest."""

    def __init__(self, offset: int) -> None:
        self._offset = offset
        self._text = b""
        self._digest = b""

    def extend(self, piece: bytes) -> None:
        self._text += piece
        # In fixed steps from the word's start, so that it does not matter where chunks end.
        while len(self._text) > CHUNK_BYTES:
            from hashlib import sha256

            self._digest = sha256(self._digest + self._text[:CHUNK_BYTES]).digest()
            self._text = self._text[CHUNK_BYTES:]

    def finish(self) -> Iterator[Block]:
        if self._digest:
            # With spaces, which no word has and no number takes.
            yield Block(self._offset, b"", [b"long " + self._digest + b" " + self._text])
        elif self._text:
            yield Block(self._offset, self._text, [self._text])
