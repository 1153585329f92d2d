"""Choose sizes so that a generated input stays within its `sum` rules, and within a size limit."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

from judge.specs.expressions import Values
from judge.specs.model import Block, Field, Lines, Strings, Sum
from judge.specs.shape import Shape
from judge.specs.values import bounds, numbers_of_rows

# The most values in a generated input. Characters are quicker to make, so several count as one.
MAX_VALUES, CHARACTERS_PER_VALUE = 4 * 10**6, 4
# Stop trying again when the failed tries have generated this many values.
_MAX_WASTED_VALUES = 2 * 10**6


class TooLarge(Exception):
    """The input would have more than `MAX_VALUES` values."""

    def __init__(self, values: int) -> None:
        super().__init__(f"the input would have more than {MAX_VALUES:,} values")
        # Dividing the sizes by this may be enough, if the input is a square grid.
        self.excess = max(2, math.isqrt(values // MAX_VALUES))


class Totals:
    """What one input has used so far."""

    def __init__(self, max_size: int | None) -> None:
        """No size is chosen above `max_size`, unless its lower bound is."""
        self._max_size = max_size
        self._used: Counter[object] = Counter()
        self._values = self._wasted = 0
        self.largest_size = 0
        # How many more times the current block will be generated, counting all outer blocks.
        self.repeats_left = 0

    def save(self) -> tuple[Counter[object], int]:
        return self._used.copy(), self._values

    def restore(self, saved: tuple[Counter[object], int]) -> None:
        """Forget everything that was generated after `save`."""
        self._wasted += self._values - saved[1]
        self._used, self._values = saved

    @property
    def has_wasted_too_much(self) -> bool:
        return self._wasted > _MAX_WASTED_VALUES

    def require_room(self, values: int) -> None:
        if self._values + values > MAX_VALUES:
            raise TooLarge(self._values + values)

    def add_values(self, values: int) -> None:
        self.require_room(values)
        self._values += values

    def choose_size(
        self,
        shape: Shape,
        owner: Field | Lines | Block,
        low: int,
        high: int,
        lines_left: int = 0,
        limits: tuple[int, int] | None = None,
    ) -> int:
        """Let the shape choose a size, and leave enough for the later values of the same size.

        `lines_left` is how many lines of the current repeat follow. `limits` is the result of
        `limits_by_sums`, if the size is in a `sum` rule.
        """
        if low == high:
            return low
        if not limits:
            left = max(shape.max_total, high) - self._used[owner]
            later = (self.repeats_left + 1) * (lines_left + 1) - 1
            limits = left - later * low, left // (later + 1)
        if self._max_size is not None:
            high = min(high, self._max_size)
        high = max(low, min(high, limits[0]))
        size = max(low, min(high, shape.size(owner, low, high, max(low, min(high, limits[1])))))
        self._used[owner] += size
        self.largest_size = max(self.largest_size, size)
        return size

    def limits_by_sums(
        self, field: Field, values: Values, low: int, high: int, lines_left: int
    ) -> tuple[int, int]:
        """Return the highest value that leaves enough for the later ones, and an equal share."""
        later = (self.repeats_left + 1) * (lines_left + 1) - 1
        most, share = high, high
        for rule in field.sums:
            term, left = _term_of(rule, field, values), self._left(rule, values)
            most = _highest(term, low, most, left - later * term(low))
            share = _highest(term, low, share, left // (later + 1))
        return most, share

    def add_to_sums(self, field: Field, values: Values, value: Any) -> bool:
        """Add a value to the sums that end with its field. Return False if one becomes too large.

        The value of a string is its length.
        """
        terms = {
            rule: _term_of(rule, field, values)(value)
            for rule in field.sums
            if rule.fields[-1] is field
        }
        if any(term > self._left(rule, values) for rule, term in terms.items()):
            return False
        self._used.update(terms)
        return True

    def _left(self, rule: Sum, values: Values) -> Any:
        return numbers_of_rows(rule.limit, values, {}, 1)[0] - self._used[rule]


def _term_of(rule: Sum, field: Field, values: Values) -> Callable[[Any], Any]:
    """Return a sum's term as a function of one field, with the later fields at their lowest."""
    values = dict(values)
    for later in rule.fields[rule.fields.index(field) + 1 :]:
        low = 1
        if later.range and not later.range.low.names:
            low = bounds(later.range._replace(high=later.range.low), {})[0]
        values[later.name] = _as_value(later, low)

    def term(value: Any) -> Any:
        values[field.name] = _as_value(field, value)
        return numbers_of_rows(rule.term, values, {}, 1)[0]

    return term


def _as_value(field: Field, number: Any) -> Any:
    """Return the number, or for a string something of that length, so that `len` works on it."""
    return range(number) if isinstance(field.domain, Strings) else number


def _highest(term: Callable[[int], Any], low: int, high: int, limit: Any) -> int:
    """Return the highest value whose term is within the limit, or `low` if there is none."""
    if low <= limit < high and term(guess := int(limit)) <= limit < term(guess + 1):
        return guess
    return highest_where(lambda value: term(value) <= limit, low, high)


def highest_where(holds: Callable[[int], bool], low: int, high: int) -> int:
    """Return the highest number for which `holds` is true, by binary search, or else `low`."""
    if holds(high):
        return high
    if not holds(low):
        return low
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low
