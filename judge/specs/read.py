"""Read an input by its spec. This is the validator that a spec gives.

Lines must be where the spec has them. Extra spaces in a line, and empty lines at the end, are
ignored.
"""

import operator
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from judge.model.quantities import count, truncate
from judge.specs.expressions import Expression, NoValue, Values
from judge.specs.graphs import Components, vertices
from judge.specs.model import (
    INDEX,
    Block,
    Field,
    Kind,
    Lines,
    Numbers,
    Part,
    Range,
    Spec,
    Strings,
    Sum,
)
from judge.specs.values import (
    WHOLE_NUMBER,
    Content,
    Row,
    bounds,
    bounds_of_rows,
    decimal_text,
    named_values,
    numbers_of_rows,
    word_value,
)

_REAL_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,3999})(?:\.([0-9]+))?")
TOKEN = re.compile(r"[^ \t]+")
_SHOWN_LENGTH = 30
_MAX_BLOCKS_WITHOUT_LINES = 10**5


class Mismatch(Exception):
    """An input does not follow the spec. The message names the line of the input."""

    def __init__(
        self, line: int, reason: str, progress: int = 0, *, is_about_format: bool = False
    ) -> None:
        super().__init__(f"line {line}: {reason}" if line else reason)
        # How many fields of the line were right. The kind of query that got furthest is reported.
        self.progress = progress
        # Whether the input has too many or too few values or lines, and not just a wrong value.
        self.is_about_format = is_about_format


class _BadValue(Exception):
    """A value does not fit its field."""


class _BadFormat(_BadValue):
    """A line has too many or too few values."""


def mismatch(spec: Spec, text: bytes) -> str | None:
    """Return why an input does not follow the spec, or None if it does."""
    try:
        read_input(spec, text)
    except Mismatch as error:
        return str(error)
    return None


def read_input(spec: Spec, text: bytes) -> Content:
    """Return the values in an input, or raise Mismatch."""
    return _Reader(text).read_all(spec.body)


class _Reader:
    def __init__(self, text: bytes) -> None:
        self._lines = text.decode(errors="replace").split("\n")
        self._count_with_empty = len(self._lines)
        while self._lines and not self._lines[-1].strip(" \t"):
            self._lines.pop()
        # How many lines have been read. So it is also the number of the last line that was read.
        self._position = 0
        # Each sum so far, and the line since which it has been over its limit, or else 0. A later
        # negative value can bring it back.
        self._totals: dict[Sum, tuple[Any, int]] = {}
        # The error that ended the latest repeat without an exact count, and that was ignored then.
        self._stop_reason: tuple[int, Mismatch] | None = None

    def read_all(self, body: tuple[Part, ...]) -> Content:
        try:
            content = self._body(body, {})
        except NoValue as error:
            raise Mismatch(self._position, str(error)) from None
        for rule, (_, line) in self._totals.items():
            if line:
                raise Mismatch(line, f"the sum of `{rule.term.text}` is over {rule.limit.text}")
        if self._position >= len(self._lines):
            return content
        if self._stop_reason and self._stop_reason[0] == self._position:
            raise self._stop_reason[1]
        raise Mismatch(self._position + 1, "expected the end of the input", is_about_format=True)

    def _body(self, body: tuple[Part, ...], values: Values) -> Content:
        content: Content = []
        for part in body:
            items: list[Any] = []
            if isinstance(part, Lines | Block):
                items = self._repeat(part, values)
                values |= named_values(part, items)
            else:
                self._require(part.condition, values)
            content.append(items)
        return content

    def _require(self, condition: Expression, values: Values) -> None:
        if not condition.evaluate(values):
            raise Mismatch(self._position, f"`{condition.text}` is false")

    def _repeat(self, part: Lines | Block, values: Values) -> list[Any]:
        """Read all the repetitions of a line or a block."""
        low, high = bounds(part.count, values) if part.count else (1, 1)
        if part.count and (low > high or high < 0):
            raise Mismatch(self._position, f"`{part.count.text}` is not a possible count")
        first_line, own = self._position + 1, dict(values)
        known_bounds: dict[Field, tuple[int, int]] = {}
        items: list[Any] = []
        while len(items) < high:
            start, is_optional = self._position, len(items) >= low
            if start >= (len(self._lines) if is_optional else self._count_with_empty + 1):
                break
            totals = self._totals.copy() if is_optional else self._totals
            if part.count:
                own[INDEX] = len(items) + 1
            try:
                if isinstance(part, Block):
                    items.append(self._body(part.body, dict(own)))
                else:
                    items.append(self._row(part, values, own, known_bounds))
            except Mismatch as error:
                if not is_optional:
                    raise
                self._position, self._totals, self._stop_reason = start, totals, (start, error)
                break
            if self._position == start and len(items) > _MAX_BLOCKS_WITHOUT_LINES:
                break
        if len(items) < low:
            raise Mismatch(len(self._lines), "the input ends too early", is_about_format=True)
        if isinstance(part, Lines) and part.count:
            _check_rules(part, items, values, first_line)
        return items

    def _row(
        self, lines: Lines, outer: Values, own: Values, known_bounds: dict[Field, tuple[int, int]]
    ) -> Row:
        """Read one line as the first kind that fits it."""
        at_end = self._position >= len(self._lines)
        text = "" if at_end else self._lines[self._position]
        self._position += 1
        tokens = TOKEN.findall(text)
        errors = []
        for kind in lines.kinds:
            if len(lines.kinds) > 1:
                # An earlier line of another kind may have replaced the value of an outer name.
                own |= {name: outer[name] for name in lines.own_names - {INDEX} if name in outer}
            try:
                row = self._as_kind(lines, kind, text, tokens, own, known_bounds)
                for condition in lines.conditions_of(kind) if lines.conditions else ():
                    self._require(condition, own)
            except Mismatch as error:
                errors.append(error)
                continue
            for field in kind.fields:
                for rule in field.sums:
                    if rule.fields[-1] is field:
                        self._add_to_sum(rule, own)
            return row
        if at_end:
            reason = f"the input ends, but spec line {lines.line} needs more"
            raise Mismatch(self._position, reason, is_about_format=True)
        furthest = max(errors, key=lambda error: error.progress)
        if len(errors) > 1 and not furthest.progress:
            raise Mismatch(self._position, f"this is none of the kinds in spec line {lines.line}")
        raise furthest

    def _as_kind(
        self,
        lines: Lines,
        kind: Kind,
        text: str,
        tokens: list[str],
        own: Values,
        known_bounds: dict[Field, tuple[int, int]],
    ) -> Row:
        row, used = Row(kind, []), 0
        try:
            for field in kind.fields:
                if field.length:
                    # An array of any length leaves a token for each later single value.
                    after = () if field.length.is_exact else kind.fields[len(row.values) + 1 :]
                    later = sum(not each.length for each in after)
                    length = _array_length(field, field.length, own, len(tokens) - used - later)
                    value: Any = _array(field, tokens[used : used + length], own)
                    used += length
                else:
                    token = tokens[used] if used < len(tokens) else ""
                    if field.has_spaces:
                        token = re.sub(rf"^(?:[ \t]*[^ \t]+[ \t]?){{{used}}}", "", text)
                        used = len(tokens)
                    if not (limits := known_bounds.get(field)):
                        limits = _value_bounds(field, own)
                        if field.names.isdisjoint(lines.own_names):
                            known_bounds[field] = limits
                    value = _value(field, token, *limits)
                    used += 1
                own[field.name] = value
                row.values.append(value)
            if used < len(tokens):
                raise _BadFormat(f"expected the end of the line, got {_quoted(tokens[used])}")
        except _BadValue as error:
            raise Mismatch(
                self._position,
                str(error),
                len(row.values),
                is_about_format=isinstance(error, _BadFormat),
            ) from None
        return row

    def _add_to_sum(self, rule: Sum, own: Values) -> None:
        last = rule.fields[-1]
        items = own[last.name] if last.length else [own[last.name]]
        total, over_since = self._totals.get(rule, (0, 0))
        total += sum(numbers_of_rows(rule.term, own, {last.name: items}, len(items)))
        is_over = total > numbers_of_rows(rule.limit, own, {}, 1)[0]
        self._totals[rule] = total, (over_since or self._position) if is_over else 0


def _value_bounds(field: Field, values: Values) -> tuple[int, int]:
    return bounds(field.range, values, field.decimals) if field.range else (0, 0)


def _array_length(field: Field, length: Range, values: Values, available: int) -> int:
    low, high = bounds(length, values)
    if not (low <= max(available, 0) <= high or 0 <= low <= high < available):
        wanted = count(low, "value") if low == high else f"{low:,} to {high:,} values"
        raise _BadFormat(f"{field.name} needs {wanted}, but the line has {max(available, 0):,}")
    return min(high, max(available, 0))


def _array(field: Field, tokens: list[str], values: Values) -> list[Any]:
    lows = highs = [0] * len(tokens)
    if field.range:
        columns = {INDEX: range(1, len(tokens) + 1)}
        lows, highs = bounds_of_rows(field.range, values, columns, len(tokens), field.decimals)
    items: list[Any] = []
    for token, low, high in zip(tokens, lows, highs, strict=True):
        items.append(_value(field, token, low, high, len(items) + 1))
    if broken := _first_out_of_order(field, items):
        raise _BadValue(f"item {broken[0] + 1} of {field.name} {broken[1]}")
    return items


def _value(field: Field, token: str, low: int, high: int, item: int = 0) -> Any:
    """Return the value of a token. `item` is its position in an array, counted from 1."""
    domain = field.domain
    if isinstance(domain, Numbers):
        if not domain.decimals and WHOLE_NUMBER.fullmatch(token) and low <= int(token) <= high:
            return int(token)
        match = domain.decimals and _REAL_NUMBER.fullmatch(token)
        if match and len(match[1] or "") <= domain.decimals:
            value = Fraction(token)
            if low <= value * 10**domain.decimals <= high:
                return value
        wanted = "from {} to {}".format(*(decimal_text(n, domain.decimals) for n in (low, high)))
        wanted = f"a number {wanted}" if domain.decimals else f"a whole number {wanted}"
    elif isinstance(domain, Strings):
        others = token.strip(domain.alphabet)
        if low <= len(token) <= high and not others:
            return token
        lengths = count(low, "character") if low == high else f"{low:,} to {high:,} characters"
        wanted = f"{lengths} long"
        if others:
            name = f"item {item} of {field.name}" if item else field.name
            raise _BadValue(f"{name} must not contain {_quoted(others[0])}")
    else:
        if token in domain.words:
            return word_value(token)
        wanted = " or ".join(map(_quoted, domain.words[:10]))
    name = f"item {item} of {field.name}" if item else field.name or "this"
    if not token:
        raise _BadFormat(f"{name} must be {wanted}, but is missing")
    raise _BadValue(f"{name} must be {wanted}, but is {_quoted(token)}")


def _quoted(token: str) -> str:
    return f'"{truncate(token, _SHOWN_LENGTH)}"'


def _first_out_of_order(field: Field, items: Sequence[Any]) -> tuple[int, str] | None:
    """Return the index of the first item that breaks `distinct` or an order, and the reason."""
    if field.distinct and (index := _first_repeat(items)) is not None:
        return index, "repeats an earlier value, but must be distinct"
    if field.sorted or field.descending:
        keys = order_keys(items)
        steps = list(map(operator.le if field.sorted else operator.ge, keys, keys[1:]))
        if not all(steps):
            return steps.index(False) + 1, "is out of order"
    return None


def order_keys(items: Sequence[Any]) -> Sequence[Any]:
    """Return keys by which these values can be compared, also if they mix numbers and words."""
    return items if len({isinstance(each, str) for each in items}) < 2 else list(map(str, items))


def _first_repeat(items: Sequence[Any]) -> int | None:
    seen = set()
    for index, item in enumerate(items):
        if item in seen:
            return index
        seen.add(item)
    return None


def _check_rules(lines: Lines, rows: list[Row], values: Values, first_line: int) -> None:
    """Check the rules that are about all the repetitions of a line together."""
    for kind in lines.kinds:
        for column, field in enumerate(kind.fields):
            if field.length or not (field.distinct or field.sorted or field.descending):
                continue
            indexes = [index for index, row in enumerate(rows) if row.kind is kind]
            if broken := _first_out_of_order(field, [rows[i].values[column] for i in indexes]):
                raise Mismatch(first_line + indexes[broken[0]], f"{field.name} {broken[1]}")
    if not (lines.distinct or lines.simple or lines.connected):
        return
    pairs = list(map(pair_of, rows))
    if lines.distinct and (index := _first_repeat(pairs)) is not None:
        raise Mismatch(first_line + index, "this repeats an earlier line, but must be distinct")
    if lines.simple:
        index = next((index for index, (_, u, v) in enumerate(pairs) if u == v), None)
        if index is not None:
            raise Mismatch(first_line + index, "this edge is a loop, but the graph must be simple")
        if (index := _first_repeat([(min(u, v), max(u, v)) for _, u, v in pairs])) is not None:
            raise Mismatch(first_line + index, "this edge repeats, but the graph must be simple")
    if lines.connected:
        numbers = vertices(lines.kinds[0], values, len(rows))
        components = Components(numbers.stop - numbers.start)
        for _, u, v in pairs:
            components.join(u, v)
        if components.count > 1:
            raise Mismatch(first_line, "the graph that starts here is not connected")


def pair_of(row: Row) -> tuple[Any, ...]:
    """Return a line's kind and the values of `Kind.pair`, as a key for a set."""
    values = (row.values[column] for column in row.kind.pair_columns)
    return row.kind, *(tuple(each) if isinstance(each, list) else each for each in values)
