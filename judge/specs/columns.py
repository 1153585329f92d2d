"""Generate the values of many lines at once, one field after another.

A "column" holds the values of one field in all those lines. A shape proposes a whole column, so it
can give it a pattern, such as sorted. The items of an array are generated like a column too.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import compress
from typing import Any

from judge.specs.expressions import Expression, Values
from judge.specs.model import INDEX, Field, Kind, Range, Strings, Words
from judge.specs.read import order_keys
from judge.specs.shape import Shape
from judge.specs.totals import CHARACTERS_PER_VALUE, Totals, highest_where
from judge.specs.values import Row, bounds_of_rows, word_value

_STRING_TRIES = 10


class Columns:
    """The values of some lines of one kind. A line is dropped as soon as it breaks a rule."""

    def __init__(
        self,
        shape: Shape,
        totals: Totals,
        values: Values,
        positions: list[int],
        set_length: Callable[[Range, int], bool],
        *,
        repeated: bool,
    ) -> None:
        """`positions` are the indexes of the lines in their repeat.

        `set_length` is called when an array cannot be filled. It tries to make the array's length
        allow that number of items, and returns whether it did.
        """
        self._shape, self._totals, self._values = shape, totals, values
        self._set_length = set_length
        self.positions = positions
        self._columns: list[list[Any]] = []
        self._named: Values = {INDEX: [each + 1 for each in positions]} if repeated else {}
        # Whether the lines may break a rule that is not checked here.
        self.needs_check = False

    def rows(self, kind: Kind) -> list[Row]:
        return [Row(kind, list(values)) for values in zip(*self._columns, strict=True)]

    def fill(
        self,
        kind: Kind,
        conditions: Sequence[Expression],
        *,
        hints: Sequence[Expression] = (),
        edges: list[tuple[int, int]] | None = None,
    ) -> None:
        """Generate all fields, and keep the lines for which the `conditions` hold.

        A size is lowered if that makes a condition or one of the `hints` true. `edges` has the
        values of `kind.pair` for each line.
        """
        given: dict[Field, dict[int, int]] = {}
        if edges:
            ends = zip(*self._oriented(kind, edges), strict=True)
            for field, column in zip(kind.pair, ends, strict=True):
                given[field] = dict(zip(self.positions, column, strict=True))
        for field in kind.fields:
            if field.length:
                items = self._arrays(field, field.length)
            else:
                items = self._column(field, given.get(field))
            if field.is_size and len(items) == 1 and items[0] is not None:
                items = [self._lowered(field, items[0], kind, (*conditions, *hints))]
            self._columns.append(items)
            self._named[field.name] = items
            if None in items:
                self._keep([each is not None for each in items])
        for condition in conditions:
            self._keep(condition.evaluate_rows(self._values, self._named, len(self.positions)))

    def _keep(self, kept: Sequence[object]) -> None:
        self.positions = list(compress(self.positions, kept))
        self._columns = [list(compress(column, kept)) for column in self._columns]
        self._named = {name: list(compress(each, kept)) for name, each in self._named.items()}

    def _values_of(self, row: int) -> Values:
        return self._values | {name: column[row] for name, column in self._named.items()}

    def _bounds(self, limits: Range, decimals: int = 0) -> tuple[list[int], list[int]]:
        return bounds_of_rows(limits, self._values, self._named, len(self.positions), decimals)

    def _oriented(self, kind: Kind, edges: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """Swap the ends of each edge that is out of bounds, as 5 2 is for `u 1..N, v u+1..N`."""
        first, second = kind.pair
        assert first.range and second.range
        columns = {**self._named, first.name: [one for one, _ in edges]}
        limits = (
            *self._bounds(first.range),
            *bounds_of_rows(second.range, self._values, columns, len(edges)),
        )
        return [
            (u, v) if u_low <= u <= u_high and v_low <= v <= v_high else (v, u)
            for (u, v), u_low, u_high, v_low, v_high in zip(edges, *limits, strict=True)
        ]

    def _lowered(self, field: Field, size: int, kind: Kind, rules: Sequence[Expression]) -> int:
        """Return the size, or the highest lower one for which a rule such as `H*W <= 1e6` holds."""
        later = {each.name for each in kind.fields[kind.fields.index(field) + 1 :]}
        rules = [each for each in rules if field.name in each.names and not each.names & later]
        if not (rules and field.range):
            return size
        values = self._values_of(0)

        def holds(value: int) -> bool:
            return all(rule.evaluate({**values, field.name: value}) for rule in rules)

        return highest_where(holds, self._bounds(field.range)[0][0], size)

    def _arrays(self, field: Field, length: Range) -> list[Any]:
        """Return an array for each line, or None for a line whose array cannot be filled."""
        lows, highs = self._bounds(length)
        lengths = self._sizes(field, [max(0, low) for low in lows], highs, with_sums=False)
        self._totals.require_room(sum(filter(None, lengths)))
        arrays: list[Any] = [None] * len(lengths)
        outer = self._totals.repeats_left
        for row, wanted in enumerate(lengths):
            if wanted is None:
                continue
            self._totals.repeats_left = (outer + 1) * (len(lengths) - row) - 1
            values = self._values_of(row) if field.names or field.sums else self._values
            items = Columns(
                self._shape,
                self._totals,
                values,
                list(range(wanted)),
                self._set_length,
                repeated=INDEX in field.names,
            )
            array = [each for each in items._column(field, None) if each is not None]
            self.needs_check |= items.needs_check or len(array) < wanted
            can_change = length.names.isdisjoint(self._named)
            if len(array) >= lows[row] or (can_change and self._set_length(length, len(array))):
                arrays[row] = array
        self._totals.repeats_left = outer
        return arrays

    def _column(self, field: Field, given: dict[int, int] | None) -> list[Any]:
        """Return one value for each line, or None for a line that has no possible value."""
        count, domain = len(self.positions), field.domain
        self._totals.add_values(count)
        items: list[Any]
        if not count:
            return []
        if isinstance(domain, Words):
            words = list(map(word_value, domain.words))
            indexes = self._numbers(field, [0] * count, [len(words) - 1] * count)
            items = [None if index is None else words[index] for index in indexes]
        elif isinstance(domain, Strings):
            items = self._strings(field, domain)
        elif given:
            limits = zip(self.positions, *self._bounds(domain.range), strict=True)
            items = [given[p] if low <= given[p] <= high else None for p, low, high in limits]
        else:
            items = self._numbers(field, *self._bounds(domain.range, domain.decimals))
            if scale := domain.decimals and 10**domain.decimals:
                items = [None if each is None else Fraction(each, scale) for each in items]
        # The totals are exact only for a size or a length that is not changed after it is chosen.
        self.needs_check |= any(
            field.distinct or not (field.is_size or rule.term.text == f"len({field.name})")
            for rule in field.sums
        )
        if not (field.sorted or field.descending):
            return items
        self.needs_check |= bool(given or not field.names.isdisjoint(self._named))
        present = [each for each in items if each is not None]
        key_of = dict(zip(present, order_keys(present), strict=True))
        present.sort(key=key_of.__getitem__, reverse=field.descending)
        return present + [None] * (count - len(present))

    def _numbers(self, field: Field, lows: list[int], highs: list[int]) -> list[Any]:
        count, is_uniform = len(lows), field.names.isdisjoint(self._named)
        numbers: list[Any]
        if field.is_size or (field.sums and field.range and not field.decimals):
            numbers = self._sizes(field, lows, highs, with_sums=True)
        elif lows == highs:
            numbers = list(lows)
        elif is_uniform and lows[0] > highs[0]:
            return [None] * count
        elif is_uniform:
            numbers = self._shape.numbers(field, count, lows[0], highs[0])
        else:
            chosen = self._shape.numbers_between(field, lows, list(map(max, lows, highs)))
            numbers = [n if n <= high else None for n, high in zip(chosen, highs, strict=True)]
        return _without_repeats(numbers, lows, highs) if field.distinct else numbers

    def _sizes(
        self, field: Field, lows: list[int], highs: list[int], *, with_sums: bool
    ) -> list[Any]:
        """Choose a size for each line, within the totals. It is None if there is no such size."""
        has_sums, totals = with_sums and field.sums, self._totals
        if lows == highs and not has_sums:
            return list(lows)
        sizes: list[int | None] = []
        for row, (low, high) in enumerate(zip(lows, highs, strict=True)):
            lines_left = len(lows) - row - 1
            if low > high:
                sizes.append(None)
            elif has_sums:
                values = self._values_of(row)
                limits = totals.limits_by_sums(field, values, low, high, lines_left)
                size = totals.choose_size(self._shape, field, low, high, lines_left, limits)
                sizes.append(size if totals.add_to_sums(field, values, size) else None)
            else:
                sizes.append(totals.choose_size(self._shape, field, low, high, lines_left))
        return sizes

    def _strings(self, field: Field, domain: Strings) -> list[Any]:
        lows, highs = self._bounds(domain.length)
        lengths = self._sizes(field, [max(0, low) for low in lows], highs, with_sums=True)
        wanted = [length or 0 for length in lengths]
        self._totals.add_values(sum(wanted) // CHARACTERS_PER_VALUE)
        # An empty string leaves no token, so it can be read back only at the end of a line.
        self.needs_check |= 0 in lengths or field.has_spaces
        strings: list[Any] = self._shape.strings(field, wanted)
        seen: set[str] = set()
        for row, length in enumerate(lengths):
            if length is None:
                strings[row] = None
            elif field.distinct:
                others = (
                    "".join(self._shape.random.choices(domain.alphabet, k=length))
                    for _ in range(_STRING_TRIES)
                )
                if strings[row] in seen:
                    strings[row] = next((each for each in others if each not in seen), None)
                seen.add(strings[row])
        return strings


def _without_repeats(numbers: list[Any], lows: list[int], highs: list[int]) -> list[Any]:
    """Replace each repeated number with the next unused one, or with None if all are used."""
    if len(set(numbers)) == len(numbers):
        return numbers
    # For each used number, a higher number that may be unused. Following these links finds the
    # next unused number, as in a disjoint-set union.
    above: dict[int, int] = {}

    def next_unused(number: int) -> int:
        while number in above:
            above[number] = above.get(above[number], above[number])
            number = above[number]
        return number

    result: list[int | None] = []
    for number, low, high in zip(numbers, lows, highs, strict=True):
        if number is not None and (number := next_unused(number)) > high:
            # Go on from the lowest number that could still be needed, so large values stay large.
            number = next_unused(max(low, high - len(numbers) + 1))
        if number is None or number > high:
            result.append(None)
        else:
            above[number] = number + 1
            result.append(number)
    return result
