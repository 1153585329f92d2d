"""Parse limits as people write them: `1s`, `1 Sec`, `1,5s`, `500ms`, `128 Mb`, `1e3`.

Each parser raises ValueError for bad text, with a message that says how to fix it.
"""

import re
import unicodedata

from judge.model.quantities import MB

_MAX_SECONDS = 3600
_MAX_BYTES = 2**40

_SECONDS = {
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "msecs", "millisecond", "milliseconds"), 0.001),
    **dict.fromkeys(("min", "mins", "minute", "minutes"), 60.0),
}
_BYTES = {
    **dict.fromkeys(("b", "byte", "bytes"), 1.0),
    **dict.fromkeys(("k", "kb", "kib", "kilobyte", "kilobytes", "kibibytes"), 1024.0),
    **dict.fromkeys(("", "m", "mb", "mib", "megabyte", "megabytes", "mebibytes"), float(MB)),
    **dict.fromkeys(("g", "gb", "gib", "gigabyte", "gigabytes", "gibibytes"), 1024.0 * MB),
}
_QUANTITY = re.compile(r"([-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:e[-+]?\d+)?) *([a-z]*)", re.ASCII)


def parse_duration(text: str) -> float:
    """Parse a time, and return it in seconds."""
    seconds = _parse(text, _SECONDS, "a time such as 1s, 1.5s or 500ms")
    if seconds > _MAX_SECONDS:
        raise ValueError(
            f"`{text}` is over the maximum of {_MAX_SECONDS}s; "
            "a number without a unit means seconds, so add `ms` for milliseconds"
        )
    return seconds


def parse_size(text: str) -> int:
    """Parse a size, and return it in bytes."""
    amount = _parse(text, _BYTES, "a size such as 128MB, 512KB or 1GB")
    if amount > _MAX_BYTES:
        raise ValueError(
            f"`{text}` is over the maximum of 1024GB; "
            "a number without a unit means MB, so add `B` for bytes"
        )
    if amount < 1:
        raise ValueError(f"`{text}` is less than one byte; write a size such as 128MB")
    return round(amount)


def parse_tolerance(text: str) -> float:
    """Parse a tolerance, which is a finite number that is not negative."""
    match = _QUANTITY.fullmatch(text.strip().lower())
    tolerance = float(match[1].replace(",", ".")) if match and not match[2] else -1
    if not 0 <= tolerance < float("inf"):
        raise ValueError(f"cannot read `{text}`; write a tolerance such as 1e-6 or 0.001")
    return tolerance


def without_digit_separators(text: str) -> str:
    """Turn `200_000`, which YAML reads as a number, into `200000`."""
    return re.sub(r"(?<=[0-9])_(?=[0-9])", "", text)


def _parse(text: str, units: dict[str, float], example: str) -> float:
    """Parse a positive number with a unit, and multiply it by that unit's value in `units`."""
    # NFKC turns the non-breaking spaces and wide digits of a pasted statement into plain ones.
    plain = without_digit_separators(unicodedata.normalize("NFKC", text))
    match = _QUANTITY.fullmatch(plain.strip().lower())
    if not match or match[2] not in units:
        raise ValueError(f"cannot read `{text}`; write {example}")
    number, unit = match.groups()
    if re.fullmatch(r"\+?[1-9]\d{0,2},\d{3}", number):
        raise ValueError(
            f"`{text}` could mean two things; write {number.replace(',', '')}{unit} "
            f"or {number.replace(',', '.')}{unit}"
        )
    value = float(number.replace(",", ".")) * units[unit]
    if value <= 0:
        raise ValueError(f"`{text}` is not above zero; write {example}")
    return value
