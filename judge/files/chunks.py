"""Read and compare files in chunks, so that a large file does not need much memory."""

import os
from collections.abc import Iterator
from pathlib import Path

CHUNK_BYTES = 2**18


def read_chunks(path: Path, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
    """Yield a file's bytes in chunks, from the offset `start` up to `stop` or the end."""
    # A file object would cost more than the reading itself, for the usual small file.
    descriptor = os.open(path, os.O_RDONLY)
    try:
        position = os.lseek(descriptor, start, os.SEEK_SET) if start else 0
        while chunk := os.read(
            descriptor, CHUNK_BYTES if stop is None else min(CHUNK_BYTES, stop - position)
        ):
            position += len(chunk)
            yield chunk
    except OSError as error:
        error.filename = os.fspath(path)
        raise
    finally:
        os.close(descriptor)


def same_bytes(left: Path, right: Path) -> bool:
    if left.stat().st_size != right.stat().st_size:
        return False
    return first_mismatch(read_chunks(left), read_chunks(right)) is None


def is_blank(path: Path) -> bool:
    """Return whether a file is empty or contains only whitespace."""
    return all(chunk.isspace() for chunk in read_chunks(path))


def digest(path: Path) -> bytes:
    """Return the SHA-256 hash of a file's content."""
    # Imported here because loading OpenSSL would add milliseconds to every `judge run`.
    import hashlib

    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def first_mismatch(left: Iterator[bytes], right: Iterator[bytes]) -> int | None:
    """Return the offset of the first difference between two streams, or None if they are equal."""
    left, right = filter(None, left), filter(None, right)
    offset = 0
    left_chunk = right_chunk = b""
    while True:
        left_chunk = left_chunk or next(left, b"")
        right_chunk = right_chunk or next(right, b"")
        shared = min(len(left_chunk), len(right_chunk))
        if not shared:
            return offset if left_chunk or right_chunk else None
        if left_chunk[:shared] != right_chunk[:shared]:
            return offset + _common_prefix_length(left_chunk, right_chunk, shared)
        offset += shared
        left_chunk, right_chunk = left_chunk[shared:], right_chunk[shared:]


def _common_prefix_length(left_chunk: bytes, right_chunk: bytes, differs_before: int) -> int:
    """Return the length of the common prefix, by binary search.

    The first `differs_before` bytes must contain a difference.
    """
    same, different = 0, differs_before
    while different - same > 1:
        middle = (same + different) // 2
        if left_chunk[same:middle] == right_chunk[same:middle]:
            same = middle
        else:
            different = middle
    return same
