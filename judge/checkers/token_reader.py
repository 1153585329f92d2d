"""Read the tokens of a file, one block at a time."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from judge.files.chunks import CHUNK_BYTES, read_chunks
from judge.model.checker import Tokens

# The bytes that are whitespace for bytes.split(), for the pattern \s and for C's isspace.
SPACES = b" \t\n\r\f\v"
_ALL_BUT_SPACES = bytes(set(range(256)) - set(SPACES))
_WORD = re.compile(rb"\S+")
_WORD_OR_SPACE = re.compile(rb"\S+|\s")


class Block(NamedTuple):
    """A part of a file that starts at `offset`, and the tokens in that part."""

    offset: int
    text: bytes
    # The tokens are in lower case if the checker ignores letter case. If the checker requires exact
    # spacing, each whitespace byte is a token too.
    tokens: list[bytes]

    def offset_of(self, index: int, checker: Tokens) -> int:
        """Return the offset in the file of the token with this index."""
        pattern = _WORD_OR_SPACE if checker.exact_spacing else _WORD
        match = next(islice(pattern.finditer(self.text), index, None), None)
        return self.offset + (match.start() if match else 0)


def read_blocks(path: Path, start: int, checker: Tokens) -> Iterator[Block]:
    """Yield blocks of one or more tokens, from offset `start`, which must not be inside a token."""
    word = _SplitWord(start)
    offset = start
    for chunk in read_chunks(path, start):
        if checker.ignore_case:
            chunk = chunk.lower()
        rest = chunk.lstrip(_ALL_BUT_SPACES)
        word.extend(chunk[: len(chunk) - len(rest)])
        offset += len(chunk)
        if not rest:
            continue
        yield from word.finish()
        text = rest.rstrip(_ALL_BUT_SPACES)
        if tokens := _WORD_OR_SPACE.findall(text) if checker.exact_spacing else text.split():
            yield Block(offset - len(rest), text, tokens)
        word = _SplitWord(offset - len(rest) + len(text))
        word.extend(rest[len(text) :])
    yield from word.finish()


def token_start(path: Path, offset: int) -> int:
    """Return an offset at or before `offset` that is not inside a token."""
    start = max(0, offset - CHUNK_BYTES)
    before = b"".join(read_chunks(path, start, offset)).rstrip(_ALL_BUT_SPACES)
    return start + len(before) if before else 0


class _SplitWord:
    """A token that may continue over several chunks.

    If it is longer than a chunk, most of it is kept only as a hash, to limit the memory used.
    """

    def __init__(self, offset: int) -> None:
        self._offset = offset
        self._text = b""
        self._digest = b""

    def extend(self, piece: bytes) -> None:
        self._text += piece
        # Hash in fixed steps from the token's start, so that the hash does not depend on where the
        # chunks end.
        while len(self._text) > CHUNK_BYTES:
            from hashlib import sha256

            self._digest = sha256(self._digest + self._text[:CHUNK_BYTES]).digest()
            self._text = self._text[CHUNK_BYTES:]

    def finish(self) -> Iterator[Block]:
        if self._digest:
            # This contains spaces, so it cannot equal a real token or be read as a number.
            yield Block(self._offset, b"", [b"long " + self._digest + b" " + self._text])
        elif self._text:
            yield Block(self._offset, self._text, [self._text])
