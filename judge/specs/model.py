"""The parts of a parsed spec.

The parts are compared by identity, so two fields with the same text are different keys in a dict.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from judge.specs.expressions import Expression

# Inside a repeat or an array, this name counts the repetitions from 1.
INDEX = "i"


class Range(NamedTuple):
    """Two inclusive bounds. For an exact count such as `N`, both are the same expression."""

    low: Expression
    high: Expression

    @property
    def is_exact(self) -> bool:
        return self.low is self.high

    @property
    def names(self) -> frozenset[str]:
        return self.low.names | self.high.names

    @property
    def text(self) -> str:
        return self.low.text if self.is_exact else f"{self.low.text}..{self.high.text}"


class Numbers(NamedTuple):
    """The numbers in a range: `1..N`, or `0..1 decimals 3`."""

    range: Range
    # The most digits after the decimal point. It is 0 for whole numbers.
    decimals: int = 0


class Strings(NamedTuple):
    """The strings over an alphabet: `"a-z"{1..N}`. `alphabet` has every allowed character."""

    alphabet: str
    length: Range


class Words(NamedTuple):
    """One of some words: `L/R/U/D`. Fixed text, such as the `1` of a query, is a single word."""

    words: tuple[str, ...]


@dataclass(eq=False)
class Field:
    """One value on a line of the input, or one array of values."""

    # Empty for a field that has only words, as in `2/3`.
    name: str
    domain: Numbers | Strings | Words
    # The length of the array, or None if the field is a single value.
    length: Range | None = None
    # These three apply to the items of an array. For a single value in a repeated line, they apply
    # to that field's values in all the repetitions.
    distinct: bool = False
    sorted: bool = False
    descending: bool = False
    # Whether a count or a length depends on this number, as on the N of `A[N]`.
    is_size: bool = False
    # The `sum` rules that use this field.
    sums: tuple["Sum", ...] = ()

    @cached_property
    def names(self) -> frozenset[str]:
        """The names that the bounds of one value depend on."""
        return self.range.names if self.range else frozenset()

    @cached_property
    def range(self) -> Range | None:
        """The range of a number, or of the length of a string. Words have none."""
        if isinstance(self.domain, Words):
            return None
        return self.domain.range if isinstance(self.domain, Numbers) else self.domain.length

    @cached_property
    def decimals(self) -> int:
        return self.domain.decimals if isinstance(self.domain, Numbers) else 0

    @cached_property
    def has_spaces(self) -> bool:
        """Whether the field is a string that can have spaces. It takes the rest of its line."""
        return isinstance(self.domain, Strings) and " " in self.domain.alphabet

    @property
    def is_whole_number(self) -> bool:
        """Whether the field is one whole number, and not an array."""
        return isinstance(self.domain, Numbers) and not (self.domain.decimals or self.length)


@dataclass(eq=False)
class Kind:
    """The fields of a line. A line with `|` has several kinds."""

    fields: tuple[Field, ...]

    @cached_property
    def pair(self) -> tuple[Field, ...]:
        """The first two fields that are not fixed text. In a graph, they are an edge."""
        free = (
            each
            for each in self.fields
            if not (isinstance(each.domain, Words) and len(each.domain.words) == 1)
        )
        return tuple(free)[:2]

    @cached_property
    def pair_columns(self) -> tuple[int, ...]:
        return tuple(map(self.fields.index, self.pair))


@dataclass(eq=False)
class Where:
    """A condition: `where EXPR`."""

    condition: Expression


@dataclass(eq=False)
class Sum:
    """A bound on the sum of `term` over the whole input: `sum N <= 2e5`."""

    term: Expression
    limit: Expression
    # The fields that the term uses, in the order of the input. Each value of the last one adds to
    # the sum. If that field is an array, each of its items does.
    fields: tuple[Field, ...]


@dataclass(eq=False)
class Lines:
    """One line of the input, or with a `count`, a repeated line: `M x u 1..N, v 1..N ; simple`."""

    # The number of the line in the spec.
    line: int
    kinds: tuple[Kind, ...]
    count: Range | None = None
    # The rules after `;` about `Kind.pair`.
    distinct: bool = False
    simple: bool = False
    connected: bool = False
    # The `; where` rules. Each repetition must obey those that use only names of its own kind.
    conditions: tuple[Where, ...] = ()

    @property
    def fields(self) -> list[Field]:
        return [field for kind in self.kinds for field in kind.fields]

    @cached_property
    def own_names(self) -> frozenset[str]:
        """The names that can have another value in each repetition."""
        return frozenset({INDEX, *(field.name for field in self.fields)})

    def conditions_of(self, kind: Kind) -> list[Expression]:
        """Return the `; where` conditions that apply to a line of this kind."""
        missing = self.own_names - {INDEX, *(field.name for field in kind.fields)}
        return [each.condition for each in self.conditions if not each.condition.names & missing]


@dataclass(eq=False)
class Block:
    """Several lines that are repeated together: `T x`, and the indented lines below it."""

    line: int
    count: Range
    body: tuple["Part", ...]


Part = Lines | Block | Where


class Spec(NamedTuple):
    """A parsed spec."""

    # The name of the spec's file, for messages.
    name: str
    text: str
    body: tuple[Part, ...]


def walk(body: tuple[Part, ...]) -> Iterator[Part]:
    """Yield the parts in the order of the spec's text, including those inside blocks."""
    for part in body:
        yield part
        if isinstance(part, Block):
            yield from walk(part.body)


def fields_of(body: tuple[Part, ...]) -> list[Field]:
    """Return all the fields in these parts, including those inside blocks."""
    return [field for part in walk(body) if isinstance(part, Lines) for field in part.fields]
