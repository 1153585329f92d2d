"""Guess how the numbers of a line relate to each other: intervals, and the edges of a graph."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from operator import eq, le, lt, ne
from typing import NamedTuple

from judge.specs.graphs import Components
from judge.specs.guess.evidence import Purpose, distinct_bits
from judge.specs.guess.fields import Column, GuessedField
from judge.specs.guess.formulas import INDEX, Formula, constant, plus
from judge.specs.guess.numbers import Roles, add_list_rules

_Edges = Sequence[tuple[int, int]]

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


def relate_fields(
    fields: Sequence[GuessedField], purpose: Purpose, roles: Roles, *, is_query: bool
) -> PairRules:
    """Add the bounds and rules that tie the fields of a repeated line to each other.

    Return the rules about its first two numbers. `is_query` says that the line has several kinds.
    """
    free = [
        each
        for each in fields
        if each.numbers and not each.column.is_array and each.column.key not in roles.sizes
    ]
    pair = PairRules()
    if len(free) >= 2 and free[0] is fields[0] and free[1] is fields[1]:
        pair = _guess_pair(free[0], free[1], purpose, roles)
    if is_query:
        # The queries of one kind are too few to show a rule about all of them together.
        never_equal = pair.must_differ or not {"simple", "connected"}.isdisjoint(pair.rules)
        pair = PairRules(pair.are_indexes, (), never_equal and len(free[0].numbers) >= 3)
    related = free[:2] if pair.are_indexes else []
    for index, later in enumerate(free):
        # A weight is not compared with the ends of its edge. In `x1 y1 x2 y2`, x1 and x2 are two
        # fields apart.
        first = max(index - 2, 2 * (pair.is_graph and index >= 2))
        for earlier in reversed(free[first:index]):
            if _add_order(earlier, later, purpose, roles, is_graph=pair.is_graph and index == 1):
                related += [earlier, later]
                break
    for each in free:
        if not is_query and each not in related and each.high.keys != (INDEX,):
            add_list_rules(each, purpose, is_first=each is fields[0])
    if pair.rules == ("distinct",) and any("distinct" in each.options for each in free[:2]):
        pair = pair._replace(rules=())
    if pair.must_differ and free[0].column.key not in free[1].low.keys + free[1].high.keys:
        free[1].differs_from = free[0]
    return pair


def _guess_pair(
    first: GuessedField, second: GuessedField, purpose: Purpose, roles: Roles
) -> PairRules:
    """Give two neighbouring fields the same bounds if that fits, and return their rules."""
    column = first.column
    lists = column.lists(list(zip(first.numbers, second.numbers, strict=True)))
    low = min(1, *first.numbers, *second.numbers)
    tops = list(map(max, first.numbers, second.numbers))
    tree_bound = _tree_bound(column, lists, low, tops)
    high = tree_bound or _shared_bound(first, second, low, tops)
    if high is None:
        _share_constants(first, second)
        spans = [len({a for a, _ in each}) * len({b for _, b in each}) for each in lists]
        # The cells of a grid are usually distinct, so they need no evidence.
        are_cells = bool(first.high.keys and second.high.keys)
        keeps = purpose.keeps(distinct_bits(lists, spans), 0, 0 if are_cells else 5)
        return PairRules(rules=("distinct",) * (keeps and len(tops) >= len(lists) + 3))
    first.low = second.low = constant(low)
    first.high = second.high = high
    roles.bounds.update(high.keys)
    if any(map(eq, first.numbers, second.numbers)):
        choices = [each**2 for each in column.outer.values(high)]
        keeps = purpose.keeps(distinct_bits(lists, choices), 0.5, 3)
        return PairRules(True, ("distinct",) * keeps)
    roles.smallest[high.keys[0]] = 2
    if tree_bound and column.count and column.count.keys == high.keys:
        # N-1 edges that connect N vertices cannot have a loop or a repeated edge.
        return PairRules(True, ("connected",))
    rules = []
    if all(len(set(map(frozenset, edges))) == len(edges) for edges in lists):
        rules.append("simple")
    elif all(len(set(edges)) == len(edges) for edges in lists):
        rules.append("distinct")
    if tree_bound or _are_connected(lists, low, column.outer.values(high)):
        rules.append("connected")
    return PairRules(True, tuple(rules), must_differ="simple" not in rules)


def _add_order(
    earlier: GuessedField,
    later: GuessedField,
    purpose: Purpose,
    roles: Roles,
    *,
    is_graph: bool = False,
) -> bool:
    """Bound `later` by `earlier` if one of them is never the larger. Return whether it did."""
    is_single = later.column.is_single
    if later.high.keys == (earlier.column.key,):
        return False
    if later.low.keys or later.low.is_same(later.high):
        return False
    if _keeps_order(earlier, later, purpose):
        is_strict = all(map(lt, earlier.numbers, later.numbers)) and (
            is_graph or purpose.keeps(len(later.numbers), 3, 10)
        )
        later.low = plus(earlier.column.key, int(is_strict))
        if earlier.high.keys != (INDEX,):
            # `earlier` must leave room for `later`.
            are_constants = not later.high.keys and not earlier.high.keys
            is_too_high = are_constants and earlier.high.compute() > later.high.compute()
            if is_too_high or (not is_single and (are_constants or later.high.keys)):
                earlier.high = _minus_one(later.high) if is_strict else later.high
        if is_strict and len(later.high.keys) == 1:
            roles.smallest[later.high.keys[0]] = 2
        return True
    if not is_single and _keeps_order(later, earlier, purpose):
        is_strict = all(map(lt, later.numbers, earlier.numbers))
        later.high = plus(earlier.column.key, -int(is_strict))
        return True
    return False


def relate_singles(
    earlier: GuessedField, later: GuessedField, purpose: Purpose, roles: Roles
) -> bool:
    """Order two neighbouring single numbers if that fits. Return whether they must differ."""
    # A size that is below the next number in every sample is common, and seldom a rule.
    if {earlier.column.key, later.column.key} & roles.sizes:
        return False
    if _add_order(earlier, later, purpose, roles):
        return False
    # Two indexes, such as the start and the end of a path, are usually different.
    are_indexes = bool(later.high.keys) and later.high.is_same(earlier.high)
    return are_indexes and all(map(ne, earlier.numbers, later.numbers))


def _keeps_order(smaller: GuessedField, larger: GuessedField, purpose: Purpose) -> bool:
    """Return whether one field is never above the other, and that is probably a rule."""
    if not all(map(le, smaller.numbers, larger.numbers)):
        return False
    if min(smaller.numbers) < 0 < min(larger.numbers):
        # The signs explain the order, and the larger number may have to be positive.
        return False
    column, is_forward = larger.column, smaller.column.key < larger.column.key
    if column.is_single:
        is_close = any(map(lambda a, b: 10 * a + 100 >= b, smaller.numbers, larger.numbers))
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
    if smaller.high.keys and smaller.high.is_same(larger.high):
        # Two indexes that are in order are usually an interval, even if there are few of them.
        if is_forward:
            return True
        bits = max(bits, sum(map(lt, smaller.numbers, larger.numbers)))
    return purpose.keeps(bits, 2.5, 5)


def _tree_bound(
    column: Column, lists: Sequence[_Edges], low: int, tops: list[int]
) -> Formula | None:
    """Return the highest vertex, if each list is a tree. `tops` has each edge's higher end."""
    for key in column.outer.usable_keys() if low >= 0 else ():
        high = plus(key, low - 1)
        if (
            column.outer.gives(plus(key, -1), column.counts)
            and all(map(le, tops, column.scope.values(high)))
            and _are_connected(lists, low, column.outer.values(high))
        ):
            return high
    return None


def _shared_bound(
    first: GuessedField, second: GuessedField, low: int, tops: list[int]
) -> Formula | None:
    """Return the bound of both fields, if they seem to be indexes of the same things."""
    column, scope = first.column, first.column.scope
    bounds = [each.high for each in (first, second) if each.high.keys]
    if any(INDEX in each.keys for each in bounds):
        return None
    own = column.count.keys if column.count else ()
    if len({each.keys for each in bounds if each.keys != own}) > 1 or low < 0:
        return None
    # A field whose few values have all been seen, such as a colour, is not an index.
    if any(not each.high.keys and each.high.compute() < 10 for each in (first, second)):
        return None
    bounds.sort(key=lambda each: (each.keys == own, each.template != plus(INDEX, low - 1).template))
    return next((each for each in bounds if all(map(le, tops, scope.values(each)))), None)


def _share_constants(first: GuessedField, second: GuessedField) -> None:
    """Give one upper bound to two fields such as x and y, whose values have a similar size."""
    if first.high.keys or second.high.keys:
        return
    highs = sorted(each.high.compute() for each in (first, second))
    if highs[0] >= 10 and highs[1] <= 10 * highs[0]:
        first.high = second.high = constant(highs[1])


def _are_connected(lists: Sequence[_Edges], low: int, highs: Iterable[int]) -> bool:
    for edges, high in zip(lists, highs, strict=True):
        components = Components(high - low + 1)
        for u, v in edges:
            components.join(u, v)
        if components.count > 1:
            return False
    return True


def _minus_one(formula: Formula) -> Formula:
    if not formula.keys:
        number = formula.compute()
        text = f"{number}-1" if number >= 10**4 else str(number - 1)
        return Formula(text, (), lambda: number - 1)
    if formula.template in ("{0}", "{0}-1", "{0}+1"):
        return plus(formula.keys[0], formula.compute(0) - 1)
    return formula
