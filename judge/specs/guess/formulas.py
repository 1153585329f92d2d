"""The numbers that an input has given so far, and the counts and bounds that they can make."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain, combinations, repeat
from operator import add, eq, mul, sub
from typing import NamedTuple

# Names a value before it has a name in the spec: the number of its line in the spec, and its
# position on that line.
Key = tuple[int, int]
# The key of `i`, which counts the repetitions of a line or a block.
INDEX: Key = (-1, 0)

# With more numbers in scope than this, formulas use only the first and the last ones.
_MAX_KEYS = 8


class Formula(NamedTuple):
    """An expression such as `N-1`. The more unusual it is in problems, the higher its `cost`."""

    # The expression, with `{0}` and `{1}` in place of the names of `keys`.
    template: str
    keys: tuple[Key, ...]
    compute: Callable[..., int]
    cost: float = 0

    def is_same(self, other: "Formula | None") -> bool:
        return other is not None and (self.template, self.keys) == (other.template, other.keys)

    def text(self, names: Mapping[Key, str]) -> str:
        return self.template.format(*(names[key] for key in self.keys))


def constant(number: int, cost: float = 0) -> Formula:
    return Formula(str(number), (), lambda: number, cost)


def plus(key: Key, offset: int, cost: float = 0) -> Formula:
    """Return the formula that adds `offset` to one number."""
    template = f"{{0}}{offset:+}" if offset else "{0}"
    return Formula(template, (key,), offset.__add__, cost)


class Scope(NamedTuple):
    """The whole numbers that are known at one line of a spec.

    The inputs reach that line `size` times in all: once for each input, or once for each repetition
    of the repeats around the line. Each key has one value for each of these visits.
    """

    size: int
    numbers: dict[Key, list[int]]

    def extended(self, numbers: Mapping[Key, list[int]]) -> "Scope":
        return Scope(self.size, {**self.numbers, **numbers})

    def repeated(self, counts: Sequence[int]) -> "Scope":
        """Return the scope inside a repeat that has one of these counts for each visit."""
        numbers = {
            key: list(chain.from_iterable(map(repeat, self.numbers[key], counts)))
            for key in self.usable_keys()
        }
        numbers[INDEX] = list(chain.from_iterable(range(1, count + 1) for count in counts))
        return Scope(sum(counts), numbers)

    def only(self, visits: Sequence[int]) -> "Scope":
        """Return the scope with only these visits."""
        numbers = {key: [each[n] for n in visits] for key, each in self.numbers.items()}
        return Scope(len(visits), numbers)

    def usable_keys(self) -> list[Key]:
        """Return the keys that formulas may use, in the order of the input, without `i`."""
        keys = [key for key in self.numbers if key != INDEX]
        half = _MAX_KEYS // 2
        return keys if len(keys) <= _MAX_KEYS else keys[:half] + keys[-half:]

    def values(self, formula: Formula) -> Iterator[int]:
        if not formula.keys:
            return repeat(formula.compute(), self.size)
        return map(formula.compute, *(self.numbers[key] for key in formula.keys))

    def gives(self, formula: Formula, wanted: Sequence[int]) -> bool:
        """Return whether the formula has the wanted value at every visit."""
        return all(map(eq, self.values(formula), wanted))


def _power(base: int, exponent: int) -> int:
    # No input has 2**40 items, so -1 stands for a count that cannot be right.
    return int(base**exponent) if 0 <= exponent < 40 else -1


_OF_ONE: tuple[tuple[str, Callable[[int], int], float], ...] = (
    ("{0}", lambda n: n, 0),
    ("{0}-1", lambda n: n - 1, 1),
    ("{0}+1", lambda n: n + 1, 2.5),
    ("2*{0}", lambda n: 2 * n, 2.5),
    ("2**{0}", partial(_power, 2), 3.5),
    ("3*{0}", lambda n: 3 * n, 4),
    ("{0}-2", lambda n: n - 2, 4.5),
    ("2*{0}-1", lambda n: 2 * n - 1, 4.5),
    ("2*{0}+1", lambda n: 2 * n + 1, 5),
    ("2**{0}-1", lambda n: _power(2, n) - 1, 5),
    ("{0}*{0}", lambda n: n * n, 5),
    ("{0}*({0}-1)//2", lambda n: n * (n - 1) // 2, 5),
    ("3**{0}", partial(_power, 3), 7),
    ("4*{0}-1", lambda n: 4 * n - 1, 7),
    *((f"{factor}*{{0}}", partial(mul, factor), 7) for factor in range(4, 8)),
)
_OF_TWO = (("{0}*{1}", mul, 4.5), ("{0}+{1}", add, 4.5), ("{0}-{1}", sub, 6))
# The lengths of the rows of a triangle.
_WITH_INDEX: tuple[tuple[str, Callable[[int, int], int], float], ...] = (
    ("{0}-{1}", sub, 2),
    ("{0}-{1}+1", lambda n, i: n - i + 1, 2),
    ("2*{0}-{1}", lambda n, i: 2 * n - i, 3),
)


def count_formulas(scope: Scope) -> Sequence[Formula]:
    """Return the formulas that can be a count or a length in this scope."""
    return _count_formulas(tuple(scope.usable_keys()), INDEX in scope.numbers)


def formulas_for(scope: Scope, wanted: Sequence[int]) -> list[Formula]:
    """Return the count formulas that have the wanted value at every visit."""
    # Most formulas are already wrong for the largest value, and one visit is quick to check.
    largest = max(wanted)
    visit = wanted.index(largest)
    numbers = {key: values[visit] for key, values in scope.numbers.items()}
    return [
        each
        for each in count_formulas(scope)
        if each.compute(*map(numbers.__getitem__, each.keys)) == largest
        and scope.gives(each, wanted)
    ]


@lru_cache(maxsize=256)
def _count_formulas(keys: tuple[Key, ...], has_index: bool) -> Sequence[Formula]:
    formulas = [Formula(text, (key,), rule, cost) for text, rule, cost in _OF_ONE for key in keys]
    for text, operator, cost in _OF_TWO:
        formulas += [Formula(text, pair, operator, cost) for pair in combinations(keys, 2)]
    if has_index:
        formulas += [plus(INDEX, 0, 2), plus(INDEX, 1, 3)]
        for text, compute, cost in _WITH_INDEX:
            formulas += [Formula(text, (key, INDEX), compute, cost) for key in keys]
    return formulas
