"""The choices that a spec leaves open when an input is generated.

A shape only proposes sizes and values. generate.py then makes them obey the spec. For example, it
replaces the duplicates in a `distinct` array, and joins the parts of a `connected` graph.
"""

from collections.abc import Sequence
from random import Random

from judge.specs.model import Block, Field, Kind, Lines, Strings
from judge.specs.patterns import uniform


class Shape:
    """Proposes the largest sizes and uniform random values. A subclass proposes something else."""

    # If a spec has no `sum` for a size that is inside a repeat, the total of that size is kept
    # within this number, or within the size's own upper bound if that is larger.
    max_total = 10**6

    def __init__(self, seed: int | str) -> None:
        self.random = Random(seed)

    def size(self, owner: Field | Lines | Block, low: int, high: int, share: int) -> int:
        """Choose a size from `low` to `high`.

        `owner` is a number that a count depends on, or else a string, an array or a repeat whose
        length is a range. Inside a repeat, `high` takes all that is left of the size's total, and
        `share` takes an equal share of it. Outside a repeat, the two are the same.
        """
        return share

    def numbers(self, field: Field, count: int, low: int, high: int) -> list[int]:
        """Choose the values of an array, of a field in all repetitions of a line, or one value.

        Words are chosen by their index. A number with `decimals 2` is chosen in hundredths.
        """
        return uniform(self.random, count, low, high)

    def numbers_between(self, field: Field, lows: Sequence[int], highs: Sequence[int]) -> list[int]:
        """Choose values that each have their own bounds, as in `r l..N` and `P[N] 1..i`."""
        return list(map(self.random.randint, lows, highs))

    def strings(self, field: Field, lengths: Sequence[int]) -> list[str]:
        """Choose strings of these lengths: one string, an array of them, or the rows of a grid."""
        assert isinstance(field.domain, Strings)
        return ["".join(self.random.choices(field.domain.alphabet, k=n)) for n in lengths]

    def kinds(self, lines: Lines, count: int) -> list[int]:
        """Choose the kind of each repetition of a line, as an index into `lines.kinds`."""
        return self.random.choices(range(len(lines.kinds)), k=count)

    def edges(
        self, lines: Lines, kind: Kind, vertex_count: int, count: int
    ) -> list[tuple[int, int]] | None:
        """Choose `kind.pair` for up to `count` lines, as edges between vertices counted from 0.

        This is called for every repeated line that starts with two whole numbers, also if it has no
        rule such as `; simple`. Return None to have the two numbers chosen like any others.
        """
        return None
