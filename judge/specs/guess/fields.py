"""The values that the inputs have for one field of a spec, and what is guessed about that field."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import TypeVar

from judge.specs.guess.formulas import Formula, Key, Scope, constant

_Item = TypeVar("_Item")


@dataclass
class Column:
    """The tokens of one field."""

    key: Key
    # The tokens in each row. There is exactly one, unless the field is an array.
    tokens: list[list[str]]
    # The numbers that come before the field, with a visit for each row.
    scope: Scope
    is_array: bool
    # The length of an array, if a formula gives it.
    length: Formula | None
    # The count of the line and the number of rows at each visit, if the line is repeated.
    count: Formula | None
    counts: list[int]
    # The numbers that come before the line, with one visit for each item of `counts`.
    outer: Scope

    @cached_property
    def all_tokens(self) -> list[str]:
        return list(chain.from_iterable(self.tokens))

    @property
    def is_single(self) -> bool:
        """Whether the field is one value on a line that is not repeated."""
        return not self.is_array and self.count is None

    def lists(self, items: list[_Item]) -> list[list[_Item]]:
        """Split one item for each token into the lists that `distinct` and `sorted` apply to."""
        lengths = map(len, self.tokens) if self.is_array else self.counts
        return [items[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]


@dataclass(eq=False)
class GuessedField:
    """A field of the spec that is being written. It is a range of numbers, unless it says more."""

    column: Column
    # The bounds of a number, or of the length of a string.
    low: Formula = field(default_factory=lambda: constant(1))
    high: Formula = field(default_factory=lambda: constant(1))
    # All the values of a field of whole numbers.
    numbers: list[int] = field(default_factory=list)
    alphabet: str = ""
    words: tuple[str, ...] = ()
    # What follows the range, such as `distinct` and `decimals 3`.
    options: list[str] = field(default_factory=list)
    # An earlier field that never has the same value.
    differs_from: "GuessedField | None" = None
    # Conditions on each value, with `{0}` in place of the value.
    conditions: list[str] = field(default_factory=list)
    # Conditions on the whole array or on all the repetitions, with `{0}` in place of the name.
    totals: list[str] = field(default_factory=list)

    def values_text(self, names: Mapping[Key, str]) -> str:
        """Return the text that follows the field's name, such as `1..N distinct`."""
        values = range_text(self.low, self.high, names)
        if self.words:
            values = "/".join(map(word_text, self.words))
            values = quoted(self.words[0]) if len(self.words) == 1 else values
        elif self.alphabet:
            values = f'"{self.alphabet}"{{{values}}}'
        return " ".join([values, *self.options])


def range_text(low: Formula, high: Formula, names: Mapping[Key, str]) -> str:
    return "..".join(dict.fromkeys(_with_exponents(each.text(names)) for each in (low, high)))


def _with_exponents(text: str) -> str:
    """Write round numbers as statements do: 2e5 for 200000."""
    return re.sub(r"\b([1-9])(0{4,})\b", lambda match: f"{match[1]}e{len(match[2])}", text)


def escaped(text: str) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", text)


def quoted(word: str) -> str:
    return f'"{escaped(word)}"'


def word_text(word: str, *, alone: bool = False) -> str:
    """Return a word as a spec has it, in quotes if it could be read as something else."""
    is_plain = re.fullmatch(r"-?[A-Za-z0-9]+", word) and word not in ("x", "where", "sum")
    return word if is_plain and not (alone and word.isidentifier()) else quoted(word)
