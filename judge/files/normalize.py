"""Undo what editors do to a text file: a BOM, UTF-16, CRLF or CR, no last newline."""

import codecs
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from judge.files.chunks import read_chunks
from judge.model.errors import JudgeError
from judge.model.problem import Case
from judge.model.quantities import count, some

_MAX_SETTINGS_BYTES = 64 * 1024
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_WIDE_ENCODINGS = {
    codecs.BOM_UTF32_LE: "UTF-32",
    codecs.BOM_UTF32_BE: "UTF-32",
    codecs.BOM_UTF16_LE: "UTF-16",
    codecs.BOM_UTF16_BE: "UTF-16",
}


def read_settings_file(path: Path, label: str, errors: str = "strict") -> str:
    """Return a small file of settings as clean text. `errors` is as for `bytes.decode`."""
    if not path.is_file():
        raise JudgeError(f"{label}: is not a file; remove it or make it one")
    with path.open("rb") as file:
        data = file.read(_MAX_SETTINGS_BYTES + 1)
    if len(data) > _MAX_SETTINGS_BYTES:
        most = f"{_MAX_SETTINGS_BYTES // 1024}KB"
        raise JudgeError(f"{label}: is over {most}; keep only settings in it")
    return decode_saved_text(data, label, errors)


def decode_saved_text(data: bytes, label: str, errors: str = "strict") -> str:
    """Return a small file as clean text."""
    clean = b"".join(_cleaned(lambda: [data], set(), label))
    try:
        return clean.decode(errors=errors)
    except UnicodeDecodeError as error:
        line = clean.count(b"\n", 0, error.start) + 1
        raise JudgeError(f"{label}:{line}: is not UTF-8; save the file as UTF-8") from None


def clean_file(path: Path, copy: Path, label: str) -> list[str]:
    """Write a clean `copy` and return what was undone. A clean file gives neither."""
    if _is_clean(path):
        return []
    repairs: set[str] = set()
    with copy.open("wb") as file:
        file.writelines(_cleaned(lambda: read_chunks(path), repairs, label))
    return sorted(repairs)


def clean_cases(cases: Iterable[Case], folder: Path) -> tuple[tuple[Case, ...], str | None]:
    """Return the cases with a clean copy, in `folder`, for each file that needs one; and a note."""
    repairs: set[str] = set()
    repaired: list[str] = []

    def clean(path: Path, label: str) -> Path:
        copy = folder / f"clean-{len(repaired)}"
        if not (undone := clean_file(path, copy, label)):
            return path
        repairs.update(undone)
        repaired.append(label)
        return copy

    cleaned = tuple(
        case._replace(
            input=clean(case.input, case.input_label),
            answer=clean(case.answer, case.answer_label),
        )
        for case in cases
    )
    if not repaired:
        return cleaned, None
    return cleaned, (
        f"judging with clean copies of {count(len(repaired), 'case file')} saved with "
        f"{', '.join(sorted(repairs))}: {some(repaired)}. "
        "`raw_cases: true` in judge.yaml reads them byte for byte"
    )


def without_crlf(chunks: Iterable[bytes], last_cr: bytes = b"\r") -> Iterator[bytes]:
    """A CR at the very end, as `$(cat FILE)` leaves of a CRLF, becomes `last_cr`."""
    held = b""
    for chunk in chunks:
        chunk = held + chunk
        # Its LF may open the next chunk.
        held = b"\r" if chunk.endswith(b"\r") else b""
        yield chunk.removesuffix(held).replace(b"\r\n", b"\n")
    yield held and last_cr


def _is_clean(path: Path) -> bool:
    """Take one quick pass, since nearly every file is clean and some are huge."""
    last = None
    for chunk in read_chunks(path):
        if last is None and chunk.startswith((codecs.BOM_UTF8, *_WIDE_ENCODINGS)):
            return False
        if b"\r" in chunk and b"\r\n" in chunk:
            return False
        if last == b"\r" and chunk.startswith(b"\n"):
            return False
        last = chunk[-1:]
    return last in (None, b"\n")


def _cleaned(read: Callable[[], Iterable[bytes]], repairs: set[str], label: str) -> Iterator[bytes]:
    """Yield the clean bytes, and add to `repairs` what was undone."""
    size_before = size_after = 0

    def counted(chunks: Iterable[bytes]) -> Iterator[bytes]:
        nonlocal size_before
        for chunk in chunks:
            size_before += len(chunk)
            yield chunk

    last = b"\n"
    # CR ends lines only in a file that has no LF, however far in the first one is.
    has_lf = any(b"\n" in chunk for chunk in _as_utf8(read(), repairs, label))
    chunks = counted(_as_utf8(read(), repairs, label))
    for chunk in without_crlf(chunks, last_cr=b"" if has_lf else b"\r"):
        size_after += len(chunk)
        if not has_lf and b"\r" in chunk:
            repairs.add("CR line ends")
            chunk = chunk.replace(b"\r", b"\n")
        last = chunk[-1:] or last
        yield chunk
    if size_after != size_before:
        repairs.add("CRLF")
    if last != b"\n":
        repairs.add("no last newline")
        yield b"\n"


def _as_utf8(chunks: Iterable[bytes], repairs: set[str], label: str) -> Iterator[bytes]:
    rest = iter(chunks)
    first = next(rest, b"")
    encoding = next((name for bom, name in _WIDE_ENCODINGS.items() if first.startswith(bom)), None)
    if encoding is None:
        if first.startswith(codecs.BOM_UTF8):
            repairs.add("a BOM")
        yield first.removeprefix(codecs.BOM_UTF8)
        yield from rest
        return
    repairs.add(encoding)
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        yield decoder.decode(first).encode()
        for chunk in rest:
            yield decoder.decode(chunk).encode()
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        raise JudgeError(
            f"{label}: starts as {encoding} but is not ({error.reason}); save it as UTF-8, "
            "or set `raw_cases: true` in judge.yaml if the cases are binary"
        ) from None
