"""Make any text safe to show, and fit it to a width."""

import unicodedata
from collections.abc import Iterable

_NAMED_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
# Where Python's surrogateescape puts the bytes that are not UTF-8.
_RAW_BYTES = range(0xDC80, 0xDD00)
ELLIPSIS = "…"
_MAX_LEFT_BLANK = 24


def printable(text: str) -> str:
    """Escape control characters, invisible ones and bytes that are not UTF-8."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else escape(each) for each in text)


def escape(character: str) -> str:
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
    """Return the longest start of `text` that fits."""
    used = 0
    for index, each in enumerate(text):
        used += width_of(each)
        if used > width:
            return text[:index]
    return text


def tail(text: str, width: int) -> str:
    return head(text[::-1], width)[::-1]


def clip_end(text: str, width: int) -> str:
    return text if width_of(text) <= width else head(text, width - 1) + ELLIPSIS


def clip_middle(text: str, width: int) -> str:
    if width_of(text) <= width:
        return text
    start = head(text, (width - 1) // 2)
    return start + ELLIPSIS + tail(text, width - 1 - width_of(start))


def clip_distinct(names: Iterable[str], width: int) -> dict[str, str]:
    """Clip each name. Where several would read the same, show the part in which they differ."""
    alike: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        alike.setdefault(clip_middle(name, width), []).append(name)
    clipped = {}
    for text, group in alike.items():
        columns = zip(min(group), max(group), strict=False)
        shared = next((index for index, (a, b) in enumerate(columns) if a != b), len(min(group)))
        start = max(0, shared - width // 2)
        for name in group:
            window = clip_end(ELLIPSIS * bool(start) + name[start:], width)
            clipped[name] = window if len(group) > 1 else text
    return clipped


def fold(text: str, width: int) -> list[str]:
    """Break a name over lines and lose none of it; after punctuation where there is some."""
    lines = []
    while width_of(text) > width:
        line = head(text, width)
        cut = max(map(line.rfind, "/_- ")) + 1
        line = line[:cut] if cut > max(0, len(line) - _MAX_LEFT_BLANK) else line
        lines.append(line)
        text = text[len(line) :]
    return [*lines, text]
