"""Read files in pieces, so that the judge's memory does not grow with them."""

from collections.abc import Iterator
from pathlib import Path

CHUNK_BYTES = 2**18


def read_chunks(path: Path, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
    with open(path, "rb", buffering=0) as file:
        if start:
            file.seek(start)
        position = start
        while chunk := file.read(
            CHUNK_BYTES if stop is None else min(CHUNK_BYTES, stop - position)
        ):
            position += len(chunk)
            yield chunk


def same_bytes(left: Path, right: Path) -> bool:
    if left.stat().st_size != right.stat().st_size:
        return False
    return first_mismatch(read_chunks(left), read_chunks(right)) is None


def is_blank(path: Path) -> bool:
    """Tell whether a file is empty, or holds only whitespace."""
    return all(chunk.isspace() for chunk in read_chunks(path))


def digest(path: Path) -> bytes:
    # Loading OpenSSL takes milliseconds that `judge run` need not spend.
    import hashlib

    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def first_mismatch(left: Iterator[bytes], right: Iterator[bytes]) -> int | None:
    """Return the offset at which two streams part, or None where they are equal."""
    left, right = filter(None, left), filter(None, right)
    offset = 0
    ours = theirs = b""
    while True:
        ours = ours or next(left, b"")
        theirs = theirs or next(right, b"")
        shared = min(len(ours), len(theirs))
        if not shared:
            return offset if ours or theirs else None
        if ours[:shared] != theirs[:shared]:
            return offset + _common_length(ours, theirs, shared)
        offset += shared
        ours, theirs = ours[shared:], theirs[shared:]


def _common_length(ours: bytes, theirs: bytes, differs_before: int) -> int:
    same, different = 0, differs_before
    while different - same > 1:
        middle = (same + different) // 2
        if ours[same:middle] == theirs[same:middle]:
            same = middle
        else:
            different = middle
    return same
