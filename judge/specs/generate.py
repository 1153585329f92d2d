"""Generate an input that follows a spec, with the sizes and values that a shape proposes.

The lines of a repeat are generated one field at a time, by columns.py. What breaks a rule is then
fixed in the cheapest way that works:

1. A line that breaks a rule, such as a repeated edge, is generated again.
2. If that does not give enough lines, their count is lowered in the line that holds it.
3. If that is not possible, or a `where` is false, the block or the whole input is generated again.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from judge.specs.columns import Columns
from judge.specs.expressions import Expression, NoValue, Values
from judge.specs.graphs import connected_edges, vertices
from judge.specs.model import INDEX, Block, Field, Kind, Lines, Part, Range, Spec, Where
from judge.specs.read import mismatch, order_keys, pair_of
from judge.specs.shape import Shape
from judge.specs.totals import TooLarge, Totals
from judge.specs.values import Content, Row, bounds, named_values, to_text

_BODY_TRIES, _TRIES_WITH_OWN_SHAPE = 12, 4
# Give up on the missing lines of a repeat after this many rounds in a row that added none.
_MAX_ROUNDS, _MAX_IDLE_ROUNDS = 200, 8
_MANY_LINES = 100
# Reading an input of this size is quick, so it is checked even if nothing had to be fixed.
_ALWAYS_CHECKED_BYTES = 20_000
# A range of numbers that is longer than this is not treated as the vertices of a graph.
_MAX_VERTICES = 2 * 10**6


class NoInput(Exception):
    """No input was found that follows the spec. The message is the last rule that was broken."""


class GeneratedInput(NamedTuple):
    text: bytes
    content: Content
    # Why the sizes are well below those that the shape proposed. Empty if they are not.
    lowered_because: str


def generate(spec: Spec, shape: Shape) -> bytes:
    """Return an input that follows the spec. Raise NoInput if none was found for this shape."""
    return generate_with_values(spec, shape).text


def generate_with_values(spec: Spec, shape: Shape) -> GeneratedInput:
    """Do what `generate` does, and also return the input's values. Reading them back is slow."""
    max_size, reason = None, ""
    for _ in range(_BODY_TRIES):
        generator = _Generator(max_size)
        try:
            content = generator.body(spec.body, {}, shape)
        except TooLarge as error:
            reason = str(error)
            max_size = generator.totals.largest_size // error.excess
            if not max_size:
                break
            continue
        text = to_text(spec.body, content)
        is_checked = generator.needs_check or len(text) <= _ALWAYS_CHECKED_BYTES
        if not (broken_rule := is_checked and mismatch(spec, text)):
            return GeneratedInput(text, content, generator.lowered_because or reason)
        reason = broken_rule
        max_size = generator.totals.largest_size // 2 or None
    raise NoInput(reason)


class _RetryShape(Shape):
    """Uniform random values and smaller sizes, for when a shape's own proposals break a rule."""

    def __init__(self, original: Shape, halvings: int) -> None:
        self.random, self.max_total = original.random, original.max_total
        self._original, self._halvings = original, halvings

    def size(self, owner: Field | Lines | Block, low: int, high: int, share: int) -> int:
        extra = max(0, self._original.size(owner, low, high, share) - low) >> self._halvings
        return min(high, low + self.random.randint(extra // 2, extra + 1))


class _Count(NamedTuple):
    """Where a number that may be a count is stored, so that it can still be changed."""

    row: Row
    column: int
    low: int
    high: int


class _Generator:
    def __init__(self, max_size: int | None) -> None:
        self.totals = Totals(max_size)
        # Whether something was fixed in a way that may break another rule. The input is then read
        # again, to check it.
        self.needs_check = False
        self.lowered_because = ""

    def body(self, body: tuple[Part, ...], values: Values, shape: Shape) -> Content:
        """Generate the whole input, or one repetition of a block."""
        for number in range(_BODY_TRIES):
            retries = number - _TRIES_WITH_OWN_SHAPE
            used = self.totals.save()
            try:
                own_shape = shape if retries < 0 else _RetryShape(shape, retries)
                return self._try_body(body, dict(values), own_shape)
            except (NoInput, NoValue) as error:
                reason = str(error)
                if retries >= 0:
                    self.lowered_because = reason
                self.totals.restore(used)
                if self.totals.has_wasted_too_much:
                    break
        raise NoInput(reason)

    def _try_body(self, body: tuple[Part, ...], values: Values, shape: Shape) -> Content:
        content: Content = []
        counts: dict[str, _Count] = {}
        for position, part in enumerate(body):
            items: list[Any] = []
            if isinstance(part, Where):
                if not part.condition.evaluate(values):
                    raise NoInput(f"`{part.condition.text}` is false")
            elif isinstance(part, Block):
                items = self._block(part, values, counts, shape)
            elif part.count:
                items = self._repeated_line(part, values, counts, shape)
            else:
                following = body[position + 1 : position + 2]
                conditions = [each.condition for each in following if isinstance(each, Where)]
                items = [self._line(part, conditions, values, counts, shape)]
            values |= named_values(part, items)
            content.append(items)
        return content

    def _block(
        self, block: Block, values: Values, counts: dict[str, _Count], shape: Shape
    ) -> list[Content]:
        count = self._count(block, block.count, values, shape)
        outer = self.totals.repeats_left
        contents: list[Content] = []
        try:
            for index in range(1, count + 1):
                self.totals.repeats_left = (outer + 1) * (count - index + 1) - 1
                contents.append(self.body(block.body, {**values, INDEX: index}, shape))
        except NoInput:
            # Usually, the earlier repetitions have used up a `sum`.
            if not self._set_count(block.count, len(contents), values, counts):
                raise
        finally:
            self.totals.repeats_left = outer
        return contents

    def _line(
        self,
        lines: Lines,
        conditions: Sequence[Expression],
        values: Values,
        counts: dict[str, _Count],
        shape: Shape,
    ) -> Row:
        """Generate a line that is not repeated. `conditions` come right after it in the spec."""
        kind = lines.kinds[shape.kinds(lines, 1)[0] if len(lines.kinds) > 1 else 0]
        columns = self._columns(shape, values, counts, [0], repeated=False)
        columns.fill(kind, lines.conditions_of(kind), hints=conditions)
        self.needs_check |= columns.needs_check
        if not columns.positions:
            raise NoInput(f"no values fit line {lines.line} of the spec")
        (row,) = columns.rows(kind)
        for column, field in enumerate(kind.fields):
            counts.pop(field.name, None)
            if field.is_size and field.range and field.name not in field.names:
                own = values | named_values(lines, [row])
                counts[field.name] = _Count(row, column, *bounds(field.range, own))
        return row

    def _repeated_line(
        self, lines: Lines, values: Values, counts: dict[str, _Count], shape: Shape
    ) -> list[Row]:
        assert lines.count
        count = self._count(lines, lines.count, values, shape)
        # A reader takes the first kind that fits a line, which may not be the kind that was meant.
        self.needs_check |= len(lines.kinds) > 1 and any(
            field.distinct or field.sorted or field.descending for field in lines.fields
        )
        fewest, most = _possible_counts(lines, values, count)
        if not fewest <= count <= most:
            count = min(max(count, fewest), most)
            self._require_count(lines, count, values, counts)
        self.totals.require_room(count * min(len(kind.fields) for kind in lines.kinds))
        slots = self._rows(lines, count, values, counts, shape)
        rows = [row for row in slots if row]
        if len(rows) < count:
            self._require_count(lines, len(rows), values, counts)
        return rows

    def _rows(
        self, lines: Lines, count: int, values: Values, counts: dict[str, _Count], shape: Shape
    ) -> list[Row | None]:
        """Generate the lines of a repeat. A line is None if no values were found for it."""
        slots: list[Row | None] = [None] * count
        missing: Sequence[int] = range(count)
        rules, idle_rounds, original = _RepeatRules(lines), 0, shape
        for number in range(_MAX_ROUNDS):
            many_kinds = len(lines.kinds) > 1
            chosen = shape.kinds(lines, len(missing)) if many_kinds else [0] * len(missing)
            for kind_index, kind in enumerate(lines.kinds):
                positions = [p for p, k in zip(missing, chosen, strict=True) if k == kind_index]
                columns = self._columns(shape, values, counts, positions, repeated=True)
                edges = None if number else _edges(lines, kind, values, len(positions), shape)
                columns.fill(kind, lines.conditions_of(kind), edges=edges)
                self.needs_check |= columns.needs_check
                for position, row in zip(columns.positions, columns.rows(kind), strict=True):
                    slots[position] = row if rules.admit(row) else None
            before, missing = len(missing), [each for each in missing if slots[each] is None]
            filled = before - len(missing)
            idle_rounds = 0 if filled else idle_rounds + 1
            hopeless = shape is not original and _MANY_LINES < len(missing) > 20 * filled
            if not missing or idle_rounds > _MAX_IDLE_ROUNDS or hopeless:
                break
            if 4 * filled < before and (number > 1 or before > _MANY_LINES):
                shape = _RetryShape(original, 3 * idle_rounds)
        if number:
            self.needs_check |= lines.connected or rules.restore_order(slots)
        return slots

    def _columns(
        self,
        shape: Shape,
        values: Values,
        counts: dict[str, _Count],
        positions: list[int],
        *,
        repeated: bool,
    ) -> Columns:
        def set_length(length: Range, items: int) -> bool:
            return self._set_count(length, items, values, counts)

        return Columns(shape, self.totals, values, positions, set_length, repeated=repeated)

    def _count(self, owner: Lines | Block, count: Range, values: Values, shape: Shape) -> int:
        low, high = bounds(count, values)
        if high < max(low, 0):
            raise NoInput(f"`{count.text}` is not a possible count")
        self.needs_check |= not count.is_exact
        chosen = self.totals.choose_size(shape, owner, max(low, 0), high)
        self.totals.require_room(chosen)
        return chosen

    def _require_count(
        self, lines: Lines, count: int, values: Values, counts: dict[str, _Count]
    ) -> None:
        assert lines.count
        if not self._set_count(lines.count, count, values, counts):
            raise NoInput(
                f"the count `{lines.count.text}` does not fit the rules in line {lines.line} "
                "of the spec"
            )

    def _set_count(
        self, count: Range, wanted: int, values: Values, counts: dict[str, _Count]
    ) -> bool:
        """Make `count` allow `wanted` items, by changing a number in an earlier line if needed.

        Return whether that worked.
        """
        self.needs_check = True
        low, high = bounds(count, values)
        if low <= wanted <= high:
            return True
        for name in sorted(count.names & counts.keys()):
            stored, new = counts[name], values[name] + wanted - min(max(wanted, low), high)
            new_low, new_high = bounds(count, {**values, name: new})
            if stored.low <= new <= stored.high and new_low <= wanted <= new_high:
                values[name] = stored.row.values[stored.column] = new
                return True
        return False


class _RepeatRules:
    """The rules that compare a line with the other repetitions of that line."""

    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        self._seen: set[object] = set()
        self._distinct = {
            kind: [n for n, field in enumerate(kind.fields) if field.distinct and not field.length]
            for kind in lines.kinds
        }
        self._has_rules = lines.simple or lines.distinct or any(self._distinct.values())

    def admit(self, row: Row) -> bool:
        """Return whether a line differs enough from those admitted so far. If so, record it."""
        if not self._has_rules:
            return True
        keys: list[object] = [(row.kind, n, row.values[n], 0) for n in self._distinct[row.kind]]
        if self._lines.simple:
            first, second = row.kind.pair_columns
            one, other = row.values[first], row.values[second]
            if one == other:
                return False
            keys.append((one, other) if one < other else (other, one))
        elif self._lines.distinct:
            keys.append(pair_of(row))
        if not self._seen.isdisjoint(keys):
            return False
        self._seen.update(keys)
        return True

    def restore_order(self, slots: list[Row | None]) -> bool:
        """Sort the lines by their first sorted field. Return whether they have such a field."""
        has_order = False
        for kind in self._lines.kinds:
            for column, field in enumerate(kind.fields):
                if (field.sorted or field.descending) and not field.length:
                    rows = {p: row for p, row in enumerate(slots) if row and row.kind is kind}
                    keys = order_keys([row.values[column] for row in rows.values()])
                    key_of = dict(zip(rows, keys, strict=True))
                    order = sorted(rows, key=key_of.__getitem__, reverse=field.descending)
                    for position, source in zip(rows, order, strict=True):
                        slots[position] = rows[source]
                    has_order = True
                    break
        return has_order


def _possible_counts(lines: Lines, values: Values, count: int) -> tuple[int, int]:
    """Return the fewest and the most edges that a `simple` or `connected` graph can have."""
    if not (lines.simple or lines.connected):
        return count, count
    numbers = vertices(lines.kinds[0], values, count)
    vertex_count = max(0, numbers.stop - numbers.start)
    fewest = max(0, vertex_count - 1) if lines.connected else 0
    return fewest, vertex_count * (vertex_count - 1) // 2 if lines.simple else max(count, fewest)


def _edges(
    lines: Lines, kind: Kind, values: Values, count: int, shape: Shape
) -> list[tuple[int, int]] | None:
    """Return the first two numbers of `count` lines, or None if they are not chosen as edges."""
    if not count or sum(each.is_whole_number and not each.is_size for each in kind.pair) < 2:
        return None
    numbers = vertices(kind, values, count)
    if not 0 < numbers.stop - numbers.start <= _MAX_VERTICES:
        return None
    if lines.connected and count < len(numbers) - 1:
        raise NoInput(f"line {lines.line} of the spec has too few edges to connect its vertices")
    edges = shape.edges(lines, kind, len(numbers), count)
    if edges is None and not lines.connected:
        return None
    edges = (edges or [])[:count]
    ends = shape.random.choices(range(len(numbers)), k=2 * (count - len(edges)))
    edges += zip(ends[::2], ends[1::2], strict=True)
    if lines.connected:
        edges = connected_edges(edges, len(numbers), shape.random)
    return [(one + numbers.start, other + numbers.start) for one, other in edges]
