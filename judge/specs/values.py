"""The values of one input, arranged like its spec, and how they are written as text."""

import math
import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from judge.specs.expressions import Expression, SpecError, Values
from judge.specs.model import Block, Field, Kind, Lines, Numbers, Part, Range

# Python refuses to convert much longer numbers to or from text.
_MAX_DIGITS = 4000
_TOO_LARGE = 10**_MAX_DIGITS
# A whole number as programs print it: with no `+` and no leading zeros.
WHOLE_NUMBER = re.compile(rf"0|-?[1-9][0-9]{{0,{_MAX_DIGITS - 1}}}")


class Row(NamedTuple):
    """One line of an input. It has one value for each field, and that of an array is a list."""

    kind: Kind
    values: list[Any]


# The values for the parts of a spec, with one list for each part. The list for `Lines` has a Row
# for each line, the list for a `Block` has a Content for each repetition, and that for `Where` is
# empty.
Content = list[list[Any]]


def bounds(limits: Range, values: Values, decimals: int = 0) -> tuple[int, int]:
    """Return the lowest and the highest value of a range. With `decimals` 2, in hundredths."""
    lows, highs = bounds_of_rows(limits, values, {}, 1, decimals)
    return lows[0], highs[0]


def bounds_of_rows(
    limits: Range, values: Values, columns: Values, count: int, decimals: int = 0
) -> tuple[list[int], list[int]]:
    """Return `bounds` for each of `count` rows. A name in `columns` has a value for each row."""
    low, high = limits.low.constant, limits.high.constant
    if low is not None and high is not None and not decimals:
        return [low] * count, [high] * count
    lows = numbers_of_rows(limits.low, values, columns, count)
    highs = lows if limits.is_exact else numbers_of_rows(limits.high, values, columns, count)
    if not decimals and {*map(type, lows), *map(type, highs)} <= {int}:
        return lows, highs
    scale = 10**decimals
    return [math.ceil(each * scale) for each in lows], [math.floor(each * scale) for each in highs]


def numbers_of_rows(
    expression: Expression, values: Values, columns: Values, count: int
) -> list[Any]:
    """Evaluate an expression for each row. Raise SpecError if it does not give a number."""
    results = expression.evaluate_rows(values, columns, count)
    if results and isinstance(results[0], int) and abs(results[0]) >= _TOO_LARGE:
        raise SpecError(
            expression.place,
            f"`{expression.text}` has over {_MAX_DIGITS:,} digits; describe such a number as a "
            'string, as in `S "0-9"{1..1e5}`',
        )
    if not results or isinstance(results[0], int | Fraction):
        return results
    if isinstance(results[0], float) and math.isfinite(results[0]):
        return results
    advice = {"list": "max", "str": "len"}.get(type(results[0]).__name__)
    raise SpecError(
        expression.place,
        f"`{expression.text}` is not one number"
        + (f"; did you mean `{advice}({expression.text})`?" if advice else ""),
    )


def word_value(word: str) -> int | str:
    """Return what a word means in an expression. The `2` of `T 1/2/3` is a number."""
    return int(word) if WHOLE_NUMBER.fullmatch(word) else word


def named_values(part: Part, items: list[Any]) -> Values:
    """Return the names that a part defines for the later parts. A repeat gives each one a list."""
    names: Values = {}
    if isinstance(part, Lines):
        names = {field.name: [] for field in part.fields}
        for kind, values in items:
            for field, value in zip(kind.fields, values, strict=True):
                names[field.name].append(value)
        if not part.count:
            # A name that belongs to another kind of line has no value.
            return {name: each[0] if each else None for name, each in names.items()}
    elif isinstance(part, Block):
        names = {name: [] for inner in part.body for name in named_values(inner, [])}
        for content in items:
            own: Values = {}
            for inner, inner_items in zip(part.body, content, strict=True):
                own |= named_values(inner, inner_items)
            for name, value in own.items():
                names[name].append(value)
    return names


def to_text(body: tuple[Part, ...], content: Content) -> bytes:
    """Return the text of an input."""
    return "".join(_lines(body, content)).encode()


def _lines(body: tuple[Part, ...], content: Content) -> Iterator[str]:
    for part, items in zip(body, content, strict=True):
        if isinstance(part, Block):
            for inner in items:
                yield from _lines(part.body, inner)
        elif isinstance(part, Lines) and not any(map(_needs_formatting, part.fields)):
            yield "".join([" ".join(map(str, row.values)).rstrip(" ") + "\n" for row in items])
        else:
            for kind, values in items:
                yield " ".join(filter(None, map(_field_text, kind.fields, values))) + "\n"


def _needs_formatting(field: Field) -> bool:
    return bool(field.length or field.decimals or field.has_spaces)


def _field_text(field: Field, value: Any) -> str:
    items = value if field.length else [value]
    if not (isinstance(field.domain, Numbers) and field.decimals):
        return " ".join(map(str, items))
    return " ".join(
        decimal_text(round(each * 10**field.decimals), field.decimals) for each in items
    )


def decimal_text(scaled: int, decimals: int) -> str:
    """Format a number that is scaled by 10**decimals: -5 with 2 decimals is `-0.05`."""
    whole, fraction = divmod(abs(scaled), 10**decimals)
    return "-" * (scaled < 0) + str(whole) + (f".{fraction:0{decimals}}" if decimals else "")
