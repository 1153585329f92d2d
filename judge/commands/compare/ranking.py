"""Decide who is ahead, and whether more rounds could still change the answer."""

import math
import random
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from judge.commands.compare.ratios import Times, ratio_of, totals
from judge.commands.compare.result import CONFIDENCE, Ratio

_LEAST_ROUNDS = 6
# Variants that are proved to be this near each other are not worth more rounds.
_TIE = 1.03
# A case on which one variant seems this far ahead is worth more rounds, to prove it.
_WIDE_LEAD = 1.2


class Ranking(NamedTuple):
    # In the order that the variants were given. None for the one with the lowest median.
    ratios: tuple[Ratio | None, ...]

    @property
    def others(self) -> list[Ratio]:
        return [ratio for ratio in self.ratios if ratio]

    @property
    def fastest(self) -> int | None:
        ahead = self.others and all(ratio.is_slower for ratio in self.others)
        return self.ratios.index(None) if ahead else None


def rank(variants: Sequence[Times], *, budget_spent: bool = False, rankings: int = 1) -> Ranking:
    """`rankings` is how many rankings, this one among them, must be right together."""
    medians = [statistics.median(totals(times)) for times in variants]
    best = medians.index(min(medians))
    # The data chose the best, so the risk is shared among all the pairs that it might have made.
    risk = (1 - CONFIDENCE) / rankings / max(math.comb(len(variants), 2), 1)
    return Ranking(
        tuple(
            None
            if index == best
            else ratio_of(times, variants[best], risk, budget_spent=budget_spent)
            for index, times in enumerate(variants)
        )
    )


def rank_each_case(variants: Sequence[Times], *, budget_spent: bool = False) -> Iterator[Ranking]:
    for on_case in zip(*variants, strict=True):
        yield rank(
            [[rounds] for rounds in on_case], budget_spent=budget_spent, rankings=len(variants[0])
        )


def is_clear(variants: Sequence[Times]) -> bool:
    rounds = len(variants[0][0])
    # Looking after every round would take longer than the rounds of very quick programs.
    if rounds < _LEAST_ROUNDS or rounds % (1 + rounds // 20):
        return False
    return all(map(_is_settled, rank(variants).others)) and not any(
        map(_has_unproved_lead, rank_each_case(variants))
    )


def orders(count: int, rng: random.Random) -> Iterator[list[int]]:
    """Yield the order of the variants on one case, round after round.

    Going first can cost time, as the input is not yet in the processor's cache. Chance alone may
    put one variant first in all of a few rounds, so each random order is turned through every
    place before the next is drawn.
    """
    while True:
        order = rng.sample(range(count), count)
        for turn in range(count):
            yield order[turn:] + order[:turn]


def _is_settled(ratio: Ratio) -> bool:
    if ratio.interval is None:
        return False
    low, high = ratio.interval
    # A lead is worth knowing to within a third of itself.
    known_lead = ratio.is_slower and math.sqrt(high / low) <= ratio.value ** (1 / 3)
    return known_lead or 1 / _TIE <= low <= high <= _TIE


def _has_unproved_lead(ranking: Ranking) -> bool:
    lead = min((ratio.value for ratio in ranking.others), default=1)
    return ranking.fastest is None and lead >= _WIDE_LEAD
