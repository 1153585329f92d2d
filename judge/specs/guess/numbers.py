"""Guess the bounds and the rules of one field of numbers."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from operator import le, mul

from judge.specs.guess.evidence import Purpose, distinct_bits, order_of
from judge.specs.guess.fields import Column, GuessedField
from judge.specs.guess.formulas import INDEX, Formula, Key, constant, plus

REAL_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]{1,30})?")

_MODULI = (998244353, 10**9 + 7, 10**9 + 9)
# An earlier number is taken as a bound only if some value is at least this part of it.
_NEAR = 1 / 4


@dataclass
class Roles:
    """What the lines of a spec use the numbers of earlier lines for."""

    # The numbers that are counts or lengths.
    sizes: set[Key] = field(default_factory=set)
    # The numbers that are bounds of many values, as N is for the edges of a graph.
    bounds: set[Key] = field(default_factory=set)
    # The smallest value that makes sense for a number, if that is not 1. A tree needs 2 vertices.
    smallest: dict[Key, int] = field(default_factory=dict)
    # The letter that statements use for a number, such as H for the height of a grid.
    letters: dict[Key, str] = field(default_factory=dict)
    # The numbers that count the tests of an input.
    test_counts: set[Key] = field(default_factory=set)
    # The characters of each string that is not repeated.
    characters: dict[Key, Counter[str]] = field(default_factory=dict)

    def add_size(self, formula: Formula) -> None:
        """Record a count or a length, which should not be 0 for the smallest input."""
        self.sizes.update(formula.keys)
        if len(formula.keys) == 1 and formula.compute(1) < 1:
            self.smallest[formula.keys[0]] = 2 if formula.compute(2) >= 1 else 3


def guess_whole_numbers(column: Column, purpose: Purpose, roles: Roles) -> GuessedField:
    numbers = list(map(int, column.all_tokens))
    guessed = GuessedField(column, numbers=numbers)
    is_size = column.key in roles.sizes or (column.is_single and column.key in roles.bounds)
    guessed.low, guessed.high = guess_range(column, numbers, purpose, roles, is_size=is_size)
    different = set(numbers)
    if not is_size and not guessed.high.keys and guessed.low.is_same(guessed.high):
        return guessed
    if len({each % 2 for each in different}) == 1:
        # People like round numbers, so those do not show that a number must be even.
        if purpose.keeps(sum(each % 10 != 0 for each in different), 8, 12):
            guessed.conditions.append(f"{{0}} % 2 == {numbers[0] % 2}")
    elif 0 not in different and min(different) < 0 < max(different):
        small = sum(abs(each) <= 2 for each in numbers)
        if purpose.keeps(small * math.log2(5 / 4), 3, 5):
            guessed.conditions.append("{0} != 0")
    return guessed


def guess_real_numbers(column: Column, purpose: Purpose) -> GuessedField:
    numbers = list(map(float, column.all_tokens))
    decimals = max(len(token.partition(".")[2]) for token in column.all_tokens)
    high = round_up(math.ceil(max(map(abs, numbers))))
    if len(numbers) >= 4 and max(map(abs, numbers)) <= 1:
        high = 1
    low = column.all_tokens[numbers.index(min(numbers))]
    if purpose is not Purpose.LIKE_SAMPLES and min(numbers) != 0:
        low = str(-high) if min(numbers) < 0 else f"{10**-decimals:.{decimals}f}"
    return GuessedField(
        column, Formula(low, (), int), constant(high), options=[f"decimals {decimals}"]
    )


def add_list_rules(guessed: GuessedField, purpose: Purpose, *, is_first: bool) -> None:
    """Add `distinct` and an order to an array, or to a field of a repeated line.

    `is_first` is false for the later fields of a repeated line, which are distinct less often.
    """
    lists = guessed.column.lists(guessed.numbers)
    spans = [max(each, default=0) - min(each, default=0) + 1 for each in lists]
    bits = distinct_bits(lists, spans)
    pairs = sum(len(each) * (len(each) - 1) // 2 for each in lists)
    # Each list is 1 to its length, or 0 to its length - 1, in some order.
    is_permutation = bits > 0 and guessed.high.keys and spans == list(map(len, lists))
    # A list of indexes without a repeat is usually a set of things, such as marked vertices.
    strong = 1.5 if guessed.high.keys and is_first else 5
    is_distinct = purpose.keeps(bits, 0 if is_first else 2, strong) or is_permutation
    if pairs >= 2 and (is_distinct or (purpose is Purpose.SHRINKING and bits >= 0)):
        guessed.options.append("distinct")
    if order := order_of(lists, purpose):
        guessed.options.append(order)


def guess_range(
    column: Column, numbers: list[int], purpose: Purpose, roles: Roles, *, is_size: bool
) -> tuple[Formula, Formula]:
    """Return the bounds of the numbers, of which there is one for each token of the column."""
    least, most = min(numbers), max(numbers)
    if least == most and not is_size and _is_constant(most, len(numbers), column, purpose):
        if bound := purpose is Purpose.SHRINKING and _size_above(column, numbers, roles):
            return constant(most), _smaller_of(bound, most)
        return constant(most), constant(most)
    low = constant(_lowest(column, numbers, purpose, roles, is_size=is_size))
    if purpose is Purpose.SHRINKING and (tie := _tie(column, numbers, roles)):
        return tie, tie
    bound = upper_bound(column, numbers, roles)
    if not is_size and _fills_its_range(numbers, least, most, bound, column):
        bound, high = None, most
    elif _stays_small(numbers, purpose) and not is_size:
        high = most
    else:
        # A size that has had only one value needs room to vary.
        high = round_up(max(most, -least) + (is_size and least == most and most <= 10))
    if bound and column.is_single and not _is_likely(bound, column, numbers, purpose, roles):
        bound = None
    if bound and not column.is_single:
        roles.bounds.update(bound.keys)
        # An index can be 1, even if no sample has that one.
        return constant(min(least, 1)), bound
    if not bound and purpose is Purpose.SHRINKING and not is_size:
        above = _size_above(column, numbers, roles)
        bound = above and _smaller_of(above, high)
    return low, bound or constant(high)


def round_up(number: int) -> int:
    """Return the limit that a statement probably has, if this is the largest value seen."""
    if number >= 99 and not str(number).strip("9"):
        return number
    # The limit may be one such as 2**30 - 1. One between 1e18 and 2**63 is there to fit 64 bits.
    if (number > 1000 and number & (number + 1) == 0) or 10**18 < number < 2**64:
        return number
    power: int = 10 ** len(str(max(number - 1, 0)))
    # Small limits are often 20, 300 or 5000. Those above a million are usually a power of ten.
    tenths = (2, 3, 5, 10) if 10 < power <= 10**6 else (10,)
    return next(power * each // 10 for each in tenths if power * each >= 10 * number)


def upper_bound(column: Column, numbers: Sequence[int], roles: Roles) -> Formula | None:
    """Return the formula of earlier numbers that bounds these numbers best, if there is one."""
    if min(numbers) < -1:
        return None
    if column.is_array and (bound := _bound_by_position(column, list(numbers))):
        return bound
    weights = list(map(len, column.tokens))
    tops = numbers
    if column.is_array:
        tops = [max(each, default=-(10**40)) for each in column.lists(list(numbers))]
    base = min(1, *numbers)
    best: tuple[float, Formula] | None = None
    for formula in _bound_formulas(column, base, roles):
        if not all(map(le, tops, column.scope.values(formula))):
            continue
        limits = list(column.scope.values(formula))
        if not any(top >= max(1, _NEAR * limit) for top, limit in zip(tops, limits, strict=True)):
            continue
        choices = (max(limit - base + 1, 1) for limit in limits)
        bits = formula.cost + sum(map(mul, weights, map(math.log2, choices)))
        if formula.keys == (INDEX,) and len(numbers) < 5:
            continue
        if best is None or bits < best[0]:
            best = bits, formula
    return best and best[1]


def _bound_formulas(column: Column, base: int, roles: Roles) -> Iterator[Formula]:
    """Yield the formulas that can be an upper bound. Their costs are in bits."""
    keys = column.scope.usable_keys()
    if column.count and not column.is_array:
        # relations.py compares the fields of a repeated line with each other.
        keys = [key for key in keys if key[0] != column.key[0]]
    if column.count and column.count.cost == 1 and not column.is_array:
        # N-1 lines can give the parent of each vertex of a tree.
        yield plus(INDEX, 0, 5)
        yield plus(INDEX, -1, 6)
        yield plus(INDEX, 1, 7)
    for rank, key in enumerate(keys):
        # The first number is usually the one that indexes refer to, and not the number of queries.
        cost = rank / 2
        cost += 3 * bool(rank and column.count and key in column.count.keys)
        if key in roles.test_counts and len(set(column.scope.numbers[key])) < 3:
            continue
        yield plus(key, 0, cost)
        yield plus(key, -1, cost + (8 if base == 1 or column.is_single else 0))
    if not column.is_single:
        for formula in _length_formulas(column):
            yield formula._replace(cost=6)
        sizes = [key for key in keys if key in roles.sizes]
        if column.is_array and column.count:
            yield from (Formula("{0}*{1}", pair, mul, 8) for pair in combinations(sizes, 2))


def _length_formulas(column: Column) -> Iterator[Formula]:
    """Yield the formula of the number of values, such as 2*N for a permutation of 2*N numbers."""
    for formula in (column.length, column.count):
        if formula and formula.cost > 1 and formula.keys and INDEX not in formula.keys:
            yield formula


def _bound_by_position(column: Column, numbers: list[int]) -> Formula | None:
    """Return `i` or `i-1` if the lists are like the parents of a tree's vertices."""
    lists = column.lists(numbers)
    # A tree has N-1 parents. A list of another length needs more values to show the rule.
    enough = 4 if column.length and column.length.cost == 1 else 20
    if len(numbers) < enough or len(set(numbers)) < min(3, enough // 2):
        return None
    # People often write 1 2 3 4 as a sample of any array.
    if all(b == a + 1 for items in lists for a, b in pairwise(items)):
        return None
    excess = max(each - index for items in lists for index, each in enumerate(items, 1))
    return plus(INDEX, excess) if excess in (-1, 0) else None


def _lowest(
    column: Column, numbers: list[int], purpose: Purpose, roles: Roles, *, is_size: bool
) -> int:
    """Return the lower bound: the smallest number seen, or what is usual below it."""
    least, most = min(numbers), max(numbers)
    usual = min(least, roles.smallest.get(column.key, 1))
    if least < -1 or (least < 0 and numbers.count(-1) == 1):
        usual = -round_up(max(most, -least))
    if column.key in roles.test_counts:
        return usual
    if purpose is Purpose.LIKE_SAMPLES:
        return least
    # The smallest value is probably the limit if it comes up often, and is not the only value.
    is_limit = least < most and numbers.count(least) >= 4 and (not is_size or least <= 3)
    if is_limit and (purpose is Purpose.SHRINKING or not is_size):
        return least
    if purpose is Purpose.SHRINKING and not is_size:
        # Random numbers from 1 to 1e9 do not include 1, but they come close to it.
        return usual if least - usual <= 10 * (most - least) / len(numbers) else least
    return usual


def _is_constant(value: int, times: int, column: Column, purpose: Purpose) -> bool:
    """Return whether a number that has had only one value must have that value."""
    if purpose is Purpose.SHRINKING or value in _MODULI:
        return True
    return times >= (4 if column.is_single else 6)


def _fills_its_range(
    numbers: list[int], least: int, most: int, bound: Formula | None, column: Column
) -> bool:
    """Return whether the numbers are a small set, such as 0 and 1, that has been seen in full."""
    span = most - least + 1
    if span > 30 or len(numbers) < (4 if (least, most) == (0, 1) else 4 * span):
        return False
    if bound is None:
        return True
    if bound.keys == (INDEX,):
        return span <= 2
    # A bound explains the numbers better, unless they often stay far below it.
    limits = column.scope.values(bound)
    far = sum(len(each) for each, limit in zip(column.tokens, limits, strict=True) if limit > most)
    return far >= 4 * span


def _stays_small(numbers: list[int], purpose: Purpose) -> bool:
    """Return whether to try larger numbers only late, because a limit such as 4 or 6 is likely."""
    return (
        purpose is Purpose.LIKE_SAMPLES
        and len(numbers) >= 5
        and 0 <= min(numbers) < max(numbers) < 10
    )


def _is_likely(
    bound: Formula, column: Column, numbers: list[int], purpose: Purpose, roles: Roles
) -> bool:
    """Return whether to keep a bound such as K <= N, which has only one value in each sample."""
    (key,) = bound.keys
    is_count = column.key in roles.sizes or not column.all_tokens[0].isdigit()
    if key in roles.sizes and not is_count:
        return True
    if roles.letters.get(key) == "H":
        return False
    # Two counts that are always equal, as they are in many generators, show no order.
    if key in roles.sizes and column.scope.gives(bound, numbers):
        return False
    return purpose.keeps(len(column.tokens), 3, 7)


def _size_above(column: Column, numbers: list[int], roles: Roles) -> Formula | None:
    """Return a size that a single number never exceeds. Shrinking must not go below the number."""
    if not column.is_single:
        return None
    keys = (key for key in column.scope.usable_keys() if key in roles.sizes - roles.test_counts)
    above = (key for key in keys if all(map(le, numbers, column.scope.numbers[key])))
    return next((plus(key, 0) for key in above), None)


def _smaller_of(size: Formula, number: int) -> Formula:
    return Formula(f"min({{0}}, {number})", size.keys, lambda value: min(value, number))


def _tie(column: Column, numbers: list[int], roles: Roles) -> Formula | None:
    """Return the earlier number that a single number always equals, or is always one below."""
    if not column.is_single:
        return None
    for key in column.scope.usable_keys():
        # Two counts can be equal in all of a generator's outputs, and still be free to differ.
        if key in roles.test_counts or {key, column.key} <= roles.sizes:
            continue
        for formula in (plus(key, 0), plus(key, -1)):
            if column.scope.gives(formula, numbers):
                return formula
    return None
