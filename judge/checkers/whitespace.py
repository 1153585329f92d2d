"""Find out whether an output differs from its answer only in whitespace or letter case.

This only improves the message of a WA. It never changes a verdict.
"""

import codecs
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from judge.files.chunks import CHUNK_BYTES, first_mismatch, read_chunks
from judge.files.normalize import without_crlf

Filter = Callable[[Iterable[bytes]], Iterator[bytes]]
_TO_SPACES = bytes.maketrans(b"\t\r\n", b"   ")


def whitespace_differences(answer: Path, output: Path, start: int) -> list[str]:
    """Return the ways in which the files differ in whitespace or case, such as trailing spaces.

    The list has only the kinds of difference that must be ignored to make the files equal. It is
    empty if the files also differ in something else. The comparison begins at offset `start`, which
    must be the start of a line.
    """

    def equal_after(filters: Iterable[Filter]) -> bool:
        expected, actual = read_chunks(answer, start), read_chunks(output, start)
        for each in filters:
            expected, actual = each(expected), each(actual)
        return first_mismatch(expected, actual) is None

    # An output that is really wrong fails this test at its first wrong word, so the rest is not
    # read.
    if not equal_after((_without_bom, _lower_case, _words)):
        return []
    for name, single in _KINDS.items():
        if equal_after([single]):
            return [name]
    needed = dict(_KINDS)
    if not equal_after(needed.values()):
        spacing = ["the spacing between words"]
        return spacing if equal_after((_without_bom, _words)) else [*spacing, "letter case"]
    for name in _KINDS:
        if equal_after(each for other, each in needed.items() if other != name):
            del needed[name]
    return list(needed)


def _without_bom(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = iter(chunks)
    yield next(rest, b"").removeprefix(codecs.BOM_UTF8)
    yield from rest


def _without_trailing_spaces(chunks: Iterable[bytes]) -> Iterator[bytes]:
    held = b""
    for chunk in chunks:
        chunk = held + chunk
        body = chunk.rstrip(b" \t")
        # Spaces at the end of a chunk may be trailing spaces, so hold them back for the next chunk.
        # Hold at most one chunk of them, so that endless spaces cannot fill the memory.
        held = chunk[len(body) :][:CHUNK_BYTES]
        body = body.replace(b" \n", b"\n")
        if b" \n" in body or b"\t\n" in body:
            body = b"\n".join([line.rstrip(b" \t") for line in body.split(b"\n")])
        yield body


def _with_last_newline(chunks: Iterable[bytes]) -> Iterator[bytes]:
    last = b"\n"
    for chunk in chunks:
        last = chunk[-1:] or last
        yield chunk
    if last != b"\n":
        yield b"\n"


def _without_blank_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    return collapse_separators(chunks, b"\n")


def _words(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Return the text with exactly one space after each word, and no other whitespace."""
    return collapse_separators(
        (chunk.translate(_TO_SPACES) for chunk in _with_last_newline(chunks)), b" "
    )


def collapse_separators(chunks: Iterable[bytes], separator: bytes) -> Iterator[bytes]:
    """Remove each separator that is at the start of the stream or follows another separator."""
    last = separator
    for chunk in chunks:
        while separator * 2 in chunk:
            chunk = chunk.replace(separator * 2, separator)
        if last == separator:
            chunk = chunk.removeprefix(separator)
        last = chunk[-1:] or last
        yield chunk


def _lower_case(chunks: Iterable[bytes]) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    for chunk in chunks:
        yield decoder.decode(chunk).casefold().encode(errors="surrogateescape")
    yield decoder.decode(b"", final=True).encode(errors="surrogateescape")


# Each kind of difference, with the filter that removes it. Filters must be applied in this order.
_KINDS: dict[str, Filter] = {
    "a byte order mark": _without_bom,
    "CRLF line ends": without_crlf,
    "trailing spaces": _without_trailing_spaces,
    "a missing last newline": _with_last_newline,
    "blank lines": _without_blank_lines,
    "letter case": _lower_case,
}
