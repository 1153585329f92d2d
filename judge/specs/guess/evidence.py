"""Decide which of the rules that the inputs never break go into a spec.

A few samples obey many rules by chance. So each rule gets an amount of evidence, in bits: with 3
bits, one in 8 sets of samples would obey the rule by chance.
"""

import math
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise
from operator import ge, le
from typing import TypeVar

_Value = TypeVar("_Value", int, str)


class Purpose(Enum):
    """What a guessed spec is for."""

    # Generating inputs that are like the samples.
    LIKE_SAMPLES = auto()
    # Generating inputs with smaller values too, and without the rules that have little evidence.
    WIDER = auto()
    # Shrinking an input that a generator printed.
    SHRINKING = auto()

    def keeps(self, bits: float, weak: float, strong: float) -> bool:
        """Return whether to keep a rule. WIDER needs `strong` evidence, the others `weak`."""
        return bits >= (strong if self is Purpose.WIDER else weak)


def distinct_bits(lists: Sequence[Sequence[object]], choices: Sequence[int]) -> float:
    """Return the evidence that the items of a list are distinct, or -1 if some list has a repeat.

    `choices` has the number of possible values for each list.
    """
    if any(len(set(items)) < len(items) for items in lists):
        return -1
    # This is the chance of no equal pair, as in the birthday problem.
    return sum(
        len(items) * (len(items) - 1) / 2 / max(possible, len(items), 1) / math.log(2)
        for items, possible in zip(lists, choices, strict=True)
    )


def order_of(lists: Sequence[Sequence[_Value]], purpose: Purpose) -> str | None:
    """Return `sorted` or `descending` if all the lists are in that order, and not by chance."""
    for option, in_order in (("sorted", le), ("descending", ge)):
        if all(all(map(in_order, items, items[1:])) for items in lists):
            # A list with k different values has at least k! orders.
            steps = (sum(a != b for a, b in pairwise(items[:100])) for items in lists)
            bits = sum(math.log2(math.factorial(count + 1)) for count in steps)
            if purpose.keeps(bits, 4, 11):
                return option
    return None
