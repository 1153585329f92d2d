"""Guess how the numbers of a line relate to each other: intervals, and the edges of a graph."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from operator import le, lt
from typing import NamedTuple

from judge.specs.graphs import Components
from judge.specs.guess.evidence import Purpose, distinct_bits
from judge.specs.guess.fields import GuessedField
from judge.specs.guess.formulas import INDEX, Formula, constant, plus
from judge.specs.guess.numbers import Roles

# The first rows of each list are enough to estimate how likely an order is by chance.
_ROWS_TO_COMPARE = 200


class PairRules(NamedTuple):
    """The rules about the first two numbers of a repeated line."""

    # Whether the two numbers are indexes of the same things, such as vertices.
    are_indexes: bool = False
    # Some of `simple`, `connected` and `distinct`.
    rules: tuple[str, ...] = ()
    must_differ: bool = False

    @property
    def is_graph(self) -> bool:
        return self.are_indexes and bool(self.rules)


def guess_pair(
    first: GuessedField, second: GuessedField, purpose: Purpose, roles: Roles
) -> PairRules:
    """Give two neighbouring fields the same bounds if that fits, and return their rules."""
    column = first.column
    lists = column.lists(list(zip(first.numbers, second.numbers, strict=True)))
    if len(first.numbers) < 2:
        return PairRules()
    low = min(1, *first.numbers, *second.numbers)
    high = _shared_bound(first, second, lists, low)
    if high is None:
        _share_constants(first, second)
        spans = [len({a for a, _ in each}) * len({b for _, b in each}) for each in lists]
        bits = distinct_bits(lists, spans)
        # The cells of a grid are usually distinct.
        are_cells = bool(first.high.keys and second.high.keys)
        keeps = purpose.keeps(bits, 0, 0 if are_cells else 5)
        return PairRules(rules=("distinct",) * (keeps and len(first.numbers) >= len(lists) + 3))
    # A parent's bound, `i`, says more than the number of vertices does.
    for each in (first, second):
        if each.high.keys != (INDEX,) or purpose is Purpose.LOWER or _is_short(lists):
            each.low, each.high = constant(low), high
    roles.bounds.update(high.keys)
    if any(u == v for edges in lists for u, v in edges):
        bits = distinct_bits(lists, [1] * len(lists))
        return PairRules(True, ("distinct",) * purpose.keeps(bits, 3, 40))
    roles.smallest[high.keys[0]] = 2
    rules = []
    if all(len(set(map(frozenset, edges))) == len(edges) for edges in lists):
        rules.append("simple")
    elif all(len(set(edges)) == len(edges) for edges in lists):
        rules.append("distinct")
    if _are_connected(lists, low, _at_each_visit(first, high)):
        is_tree = column.counts == [each - low for each in _at_each_visit(first, high)]
        has_own_count = column.count is not None and column.count.keys != high.keys
        # N-1 edges that connect N vertices cannot have a loop or a repeated edge.
        rules = ["connected"] if is_tree and not has_own_count else [*rules, "connected"]
        return PairRules(True, tuple(rules), not is_tree and "simple" not in rules)
    return PairRules(True, tuple(rules), "simple" not in rules)


def add_order(earlier: GuessedField, later: GuessedField, purpose: Purpose, roles: Roles) -> bool:
    """Bound `later` by `earlier` if one of them is never the larger. Return whether it did."""
    is_single = later.column.is_single
    if later.low.keys or later.low.template == later.high.template:
        return False
    if _keeps_order(earlier, later, purpose):
        # Two numbers that are seldom equal by chance do not show that they must differ.
        is_strict = not is_single and all(map(lt, earlier.numbers, later.numbers))
        later.low = plus(earlier.column.key, int(is_strict))
        if earlier.high.keys != (INDEX,) and later.high.keys != (earlier.column.key,):
            is_wider = not later.high.keys and not earlier.high.keys
            if is_wider or (not is_single and later.high.keys):
                earlier.high = _minus_one(later.high) if is_strict else later.high
        if is_strict and len(later.high.keys) == 1:
            roles.smallest[later.high.keys[0]] = 2
        return True
    if not is_single and _keeps_order(later, earlier, purpose):
        is_strict = all(map(lt, later.numbers, earlier.numbers))
        later.high = plus(earlier.column.key, -int(is_strict))
        return True
    return False


def _keeps_order(smaller: GuessedField, larger: GuessedField, purpose: Purpose) -> bool:
    """Return whether one field is never above the other, and that is probably a rule."""
    if not all(map(le, smaller.numbers, larger.numbers)):
        return False
    column = larger.column
    if column.is_single:
        is_close = any(map(lambda a, b: 10 * a >= b, smaller.numbers, larger.numbers))
        return is_close and purpose.keeps(len(larger.numbers), 3, 7)
    # Compare values from different rows. If those are in order too, as an index and a large weight
    # are, the order within each row shows nothing.
    bits = 0.0
    for lows, highs in zip(
        column.lists(smaller.numbers), column.lists(larger.numbers), strict=True
    ):
        lows, highs = sorted(lows[:_ROWS_TO_COMPARE]), highs[:_ROWS_TO_COMPARE]
        if lows:
            chance = sum(bisect_right(lows, each) for each in highs) / len(lows) ** 2
            bits += len(lows) * min(1, -4 * math.log2(chance))
    if smaller.high.keys and smaller.high[:2] == larger.high[:2]:
        bits = max(bits, sum(map(lt, smaller.numbers, larger.numbers)))
    return purpose.keeps(bits, 2.5, 5)


def _shared_bound(
    first: GuessedField, second: GuessedField, lists: Sequence[Sequence[tuple[int, int]]], low: int
) -> Formula | None:
    """Return the bound of both fields, if they seem to be indexes of the same things."""
    column, scope = first.column, first.column.scope
    tops = list(map(max, first.numbers, second.numbers))
    for key in scope.usable_keys():
        formula = plus(key, low - 1)
        if low >= 0 and column.counts == [n - low for n in _at_each_visit(first, formula)]:
            fits = all(map(le, tops, scope.values(formula)))
            if fits and _are_connected(lists, low, _at_each_visit(first, formula)):
                return formula
    bounds = [each.high for each in (first, second) if each.high.keys not in ((), (INDEX,))]
    own = column.count.keys if column.count else ()
    if len({each.keys for each in bounds if each.keys != own}) > 1 or low < 0:
        return None
    # A field whose few values have all been seen, such as a colour, is not an index.
    if any(not each.high.keys and each.high.compute() < 10 for each in (first, second)):
        return None
    bounds.sort(key=lambda each: (each.keys == own, each.template != plus(INDEX, low - 1).template))
    return next((each for each in bounds if all(map(le, tops, scope.values(each)))), None)


def _share_constants(first: GuessedField, second: GuessedField) -> None:
    """Give the same range to two fields such as x and y, whose values have a similar size."""
    if first.high.keys or second.high.keys:
        return
    highs = sorted(each.high.compute() for each in (first, second))
    if highs[0] >= 10 and highs[1] <= 10 * highs[0]:
        first.high = second.high = constant(highs[1])
        lows = sorted(each.low.compute() for each in (first, second))
        if lows[0] > 0 or lows[1] < 0:
            first.low = second.low = constant(lows[0])


def _at_each_visit(guessed: GuessedField, formula: Formula) -> list[int]:
    """Return the formula's value for each list of rows. It is 1 for a list that has no rows."""
    lists = guessed.column.lists(list(guessed.column.scope.values(formula)))
    return [each[0] if each else 1 for each in lists]


def _are_connected(
    lists: Sequence[Sequence[tuple[int, int]]], low: int, highs: Sequence[int]
) -> bool:
    for edges, high in zip(lists, highs, strict=True):
        components = Components(high - low + 1)
        for u, v in edges:
            components.join(u, v)
        if components.count > 1:
            return False
    return True


def _is_short(lists: Sequence[Sequence[object]]) -> bool:
    return sum(map(len, lists)) < 30


def _minus_one(formula: Formula) -> Formula:
    if not formula.keys:
        return constant(formula.compute() - 1)
    if formula.template in ("{0}", "{0}-1", "{0}+1"):
        return plus(formula.keys[0], formula.compute(0) - 1)
    return formula
