"""Remove items from an input, and change the rest so that it is likely to still follow its spec.

A "cut" lowers one size, such as N, and removes some consecutive items from everything that N
counts. Numbers that point at those items, such as vertices, are renumbered.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, NamedTuple

from judge.specs.expressions import Values
from judge.specs.graphs import Components, vertices
from judge.specs.model import INDEX, Block, Field, Lines, Numbers, Part, Range, Strings
from judge.specs.read import pair_of
from judge.specs.values import Content, Row, bounds, bounds_of_rows, named_values


class Cut(NamedTuple):
    """Lowers the size at `row.values[column]`, by removing the items at these indexes."""

    row: Row
    column: int
    removed: range
    # Whether numbers that are bounded by the size are indexes. If so, those above the removed items
    # go down with them. Otherwise they change only if they are now out of bounds.
    renumbers: bool


class _Scope(NamedTuple):
    """What is known at one place in the new input."""

    values: Values
    # Where each number on a single line is stored, so that a count can be corrected later.
    places: dict[str, tuple[Row, int]]
    # The name of the lowered size, and the names of the numbers whose bounds depend on it.
    affected: set[str]

    def inner(self, index: int) -> "_Scope":
        return _Scope({**self.values, INDEX: index}, self.places.copy(), self.affected.copy())


def apply_cut(
    body: tuple[Part, ...],
    content: Content,
    cut: Cut,
    each: Callable[[Iterable[Any]], Iterable[Any]] = iter,
) -> Content:
    """Return the content after the cut. `each` wraps the long loops, so that it can stop them."""
    return _Cutter(cut, each).body(body, content, _Scope({}, {}, set()))


class _Cutter:
    def __init__(self, cut: Cut, each: Callable[[Iterable[Any]], Iterable[Any]]) -> None:
        self._cut, self._each = cut, each
        self._old_size: int = cut.row.values[cut.column]

    def body(self, body: tuple[Part, ...], content: Content, scope: _Scope) -> Content:
        result: Content = []
        for part, items in zip(body, content, strict=True):
            if isinstance(part, Block):
                kept = self._each(enumerate(self._shortened(items, part.count, scope), 1))
                items = [self.body(part.body, inner, scope.inner(i)) for i, inner in kept]
            elif isinstance(part, Lines) and part.count:
                items = self._rows(part, part.count, items, scope)
            elif isinstance(part, Lines):
                items = [self._row(items[0], scope)]
                fields = enumerate(items[0].kind.fields)
                scope.places.update({field.name: (items[0], n) for n, field in fields})
            scope.values.update(named_values(part, items))
            result.append(items)
        return result

    def _shortened(self, items: Any, length: Range, scope: _Scope) -> Any:
        """Return a list or a string without the items that its new length has no room for."""
        extra = len(items) - max(0, bounds(length, scope.values)[1])
        if extra <= 0:
            return items
        start = len(items) - extra
        if length.names & scope.affected:
            # A list of N-1 parents has no item for the first vertex.
            skipped = max(0, self._old_size - len(items))
            start = min(start, max(0, self._cut.removed.start - skipped))
        return items[:start] + items[start + extra :]

    def _rows(self, lines: Lines, count: Range, rows: list[Row], scope: _Scope) -> list[Row]:
        is_graph = (lines.simple or lines.connected or lines.distinct) and any(
            field.names & scope.affected for field in lines.kinds[0].pair
        )
        if is_graph and lines.connected:
            rows = self._contracted(lines, rows, scope)
        rows = self._shortened(rows, count, scope)
        if any(field.names or field.length or field.is_size for field in lines.fields):
            rows = [self._row(row, scope.inner(i)) for i, row in self._each(enumerate(rows, 1))]
        if is_graph and (lines.simple or lines.distinct):
            rows = _without_repeated_edges(rows, is_simple=lines.simple)
        if is_graph and count.text in scope.places:
            row, column = scope.places[count.text]
            row.values[column] = scope.values[count.text] = len(rows)
        return rows

    def _contracted(self, lines: Lines, rows: list[Row], scope: _Scope) -> list[Row]:
        """Merge each removed vertex into a neighbour, so that the graph stays connected."""
        kind, removed = lines.kinds[0], self._cut.removed
        first = vertices(kind, scope.values, len(rows)).start
        gone = range(first + removed.start, first + removed.stop)
        components, kept = Components(0), []
        for row in self._each(rows):
            one, other = (components.find(row.values[column]) for column in kind.pair_columns)
            if one == other or not (one in gone or other in gone):
                kept.append(row)
            else:
                components.join(*((one, other) if one in gone else (other, one)))
        kept = [Row(kind, row.values.copy()) for row in kept]
        for row in self._each(kept):
            first_column, second_column = kind.pair_columns
            ends = row.values[first_column], row.values[second_column]
            # Keep the order of the two ends, because the spec may require u < v.
            merged = sorted(map(components.find, ends), reverse=ends[0] > ends[1])
            row.values[first_column], row.values[second_column] = merged
        return kept

    def _row(self, row: Row, scope: _Scope) -> Row:
        values = []
        for column, (field, value) in enumerate(zip(row.kind.fields, row.values, strict=True)):
            is_cut = row is self._cut.row and column == self._cut.column
            is_affected = bool(field.names & scope.affected)
            if is_cut:
                value -= len(self._cut.removed)
            elif field.length:
                value = self._fitted(field, self._shortened(value, field.length, scope), scope)
            else:
                (value,) = self._fitted(field, [value], scope)
            scope.values[field.name] = value
            scope.affected.discard(field.name)
            if is_cut or (is_affected and not field.is_size):
                scope.affected.add(field.name)
            values.append(value)
        return Row(row.kind, values)

    def _fitted(self, field: Field, items: list[Any], scope: _Scope) -> list[Any]:
        """Return the values of one field, renumbered and moved inside their new bounds."""
        if not field.names:
            return items
        if isinstance(field.domain, Strings):
            return [self._shortened(each, field.domain.length, scope) for each in items]
        assert isinstance(field.domain, Numbers)
        limits, decimals = field.domain.range, field.decimals
        columns = {INDEX: range(1, len(items) + 1)} if field.length else {}
        lows, highs = bounds_of_rows(limits, scope.values, columns, len(items), decimals)
        if decimals:
            scaled = zip(items, lows, highs, strict=True)
            scale = 10**decimals
            return [Fraction(max(low, min(v * scale, high)), scale) for v, low, high in scaled]
        if field.distinct and field.length and items and max(items) > max(highs):
            ranks = {value: rank for rank, value in enumerate(sorted(items), lows[0])}
            return [ranks[value] for value in items]
        if self._cut.renumbers and (field.names & scope.affected or INDEX in field.names):
            removed, first = self._cut.removed, 0 if 0 in lows[:1] else 1
            if scope.affected:
                items = [
                    v - min(max(v - first + 1 - removed.start, 0), len(removed)) for v in items
                ]
        return [max(low, min(v, high)) for v, low, high in zip(items, lows, highs, strict=True)]


def _without_repeated_edges(rows: list[Row], *, is_simple: bool) -> list[Row]:
    kept: dict[object, Row] = {}
    for row in rows:
        key = pair_of(row)
        if not is_simple:
            kept.setdefault(key, row)
        elif key[1] != key[2]:
            kept.setdefault(frozenset(key), row)
    return list(kept.values())
