"""Make any text safe to show, and fit it to a width."""

import unicodedata
from collections.abc import Iterable

_NAMED_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
# The code points that Python's surrogateescape uses for bytes that are not UTF-8.
_RAW_BYTES = range(0xDC80, 0xDD00)
ELLIPSIS = "…"
_MAX_UNUSED_COLUMNS = 24


def printable(text: str) -> str:
    """Replace characters that a terminal cannot show safely with backslash escapes.

    These are control characters, invisible characters, and bytes that are not valid UTF-8.
    """
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else escape(each) for each in text)


def escape(character: str) -> str:
    """Return the backslash escape for one character."""
    code = ord(character)
    if code < 0x80 or code in _RAW_BYTES:
        return _NAMED_ESCAPES.get(character) or f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def width_of(text: str) -> int:
    """Count the terminal columns of printable text."""
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(each) in "WF")
        for each in text
        if unicodedata.category(each) not in ("Mn", "Me")
    )


def head(text: str, width: int) -> str:
    """Return the longest prefix of `text` that fits in `width` columns."""
    used = 0
    for index, each in enumerate(text):
        used += width_of(each)
        if used > width:
            return text[:index]
    return text


def tail(text: str, width: int) -> str:
    """Return the longest suffix of `text` that fits in `width` columns."""
    return head(text[::-1], width)[::-1]


def clip_end(text: str, width: int) -> str:
    """Shorten the text to `width` columns by replacing its end with an ellipsis."""
    return text if width_of(text) <= width else head(text, width - 1) + ELLIPSIS


def clip_middle(text: str, width: int) -> str:
    """Shorten the text to `width` columns by replacing its middle with an ellipsis."""
    if width_of(text) <= width:
        return text
    start = head(text, (width - 1) // 2)
    return start + ELLIPSIS + tail(text, width - 1 - width_of(start))


def clip_distinct(names: Iterable[str], width: int) -> dict[str, str]:
    """Map each name to a form that fits in `width` columns.

    If several names would look the same, show the part in which they differ.
    """
    by_clipped_text: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        by_clipped_text.setdefault(clip_middle(name, width), []).append(name)
    clipped = {}
    for text, group in by_clipped_text.items():
        columns = zip(min(group), max(group), strict=False)
        shared = next((index for index, (a, b) in enumerate(columns) if a != b), len(min(group)))
        start = max(0, shared - width // 2)
        for name in group:
            window = clip_end(ELLIPSIS * bool(start) + name[start:], width)
            clipped[name] = window if len(group) > 1 else text
    return clipped


def fold(text: str, width: int) -> list[str]:
    """Split the text into lines that fit in `width` columns, after punctuation if possible.

    No character is dropped.
    """
    lines = []
    while width_of(text) > width:
        line = head(text, width)
        cut = max(map(line.rfind, "/_- ")) + 1
        line = line[:cut] if cut > max(0, len(line) - _MAX_UNUSED_COLUMNS) else line
        lines.append(line)
        text = text[len(line) :]
    return [*lines, text]
