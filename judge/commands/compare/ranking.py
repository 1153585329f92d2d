"""Rank the variants by their times, and decide when the timing can stop."""

import math
import random
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from judge.commands.compare.ratios import Times, ratio_of, totals
from judge.commands.compare.result import CONFIDENCE, Ratio

_MIN_ROUNDS = 6
# Two variants count as equally fast if their times are proved to differ by at most this factor.
# They then need no more rounds.
_TIE_RATIO = 1.03
# If a variant seems faster by this factor on a case, more rounds are run to prove it.
_LARGE_RATIO = 1.2


class Ranking(NamedTuple):
    """Each variant's time divided by that of the best variant, which has the lowest median time."""

    # In the order in which the variants were given. None for the variant with the lowest median.
    ratios: tuple[Ratio | None, ...]

    @property
    def others(self) -> list[Ratio]:
        """The ratios of all variants except the best."""
        return [ratio for ratio in self.ratios if ratio]

    @property
    def fastest(self) -> int | None:
        """The index of the variant that is proved faster than every other, if there is one."""
        has_winner = self.others and all(ratio.is_slower for ratio in self.others)
        return self.ratios.index(None) if has_winner else None


def rank(
    variants: Sequence[Times], *, budget_spent: bool = False, ranking_count: int = 1
) -> Ranking:
    """Compare every variant with the variant that has the lowest median total time.

    Each ratio gets a confidence interval. `ranking_count` is the number of rankings that are made
    together, such as one for each case. More rankings give wider intervals, so that the probability
    that all of them contain their true ratios is still `CONFIDENCE`.
    """
    medians = [statistics.median(totals(times)) for times in variants]
    best = medians.index(min(medians))
    # `risk` is the allowed probability that one interval misses its true ratio. Any variant could
    # have turned out to be the best, so the total is divided among all pairs of variants.
    risk = (1 - CONFIDENCE) / ranking_count / max(math.comb(len(variants), 2), 1)
    return Ranking(
        tuple(
            None
            if index == best
            else ratio_of(times, variants[best], risk, budget_spent=budget_spent)
            for index, times in enumerate(variants)
        )
    )


def rank_each_case(variants: Sequence[Times], *, budget_spent: bool = False) -> Iterator[Ranking]:
    """Yield a separate ranking for each case."""
    for on_case in zip(*variants, strict=True):
        yield rank(
            [[rounds] for rounds in on_case],
            budget_spent=budget_spent,
            ranking_count=len(variants[0]),
        )


def is_clear(variants: Sequence[Times]) -> bool:
    """Return whether the result is clear enough to stop timing."""
    rounds = len(variants[0][0])
    # Test less often as the rounds add up. For very quick programs, a test after every round would
    # take longer than the rounds themselves.
    if rounds < _MIN_ROUNDS or rounds % (1 + rounds // 20):
        return False
    return all(map(_is_decided, rank(variants).others)) and not any(
        map(_has_unproved_winner, rank_each_case(variants))
    )


def run_orders(count: int, rng: random.Random) -> Iterator[list[int]]:
    """Yield the order in which the variants run on one case, for each round.

    Running first can cost time, because the input is not yet in the processor's cache. With only a
    few rounds, random orders could put the same variant first every time. So each random order is
    used in all its rotations, such as BAC, ACB, CBA, before a new one is chosen.
    """
    while True:
        order = rng.sample(range(count), count)
        for shift in range(count):
            yield order[shift:] + order[:shift]


def _is_decided(ratio: Ratio) -> bool:
    """Return whether this ratio is known well enough that it needs no more rounds.

    Either the variant must be proved slower than the best, with a narrow interval, or the two must
    be proved almost equally fast.
    """
    if ratio.interval is None:
        return False
    low, high = ratio.interval
    # The error must be at most a third of the difference: about ±10% for a 30% slower variant.
    is_precise = ratio.is_slower and math.sqrt(high / low) <= ratio.value ** (1 / 3)
    return is_precise or 1 / _TIE_RATIO <= low <= high <= _TIE_RATIO


def _has_unproved_winner(ranking: Ranking) -> bool:
    """Return whether the best variant seems much faster, but this is not yet proved."""
    runner_up_ratio = min((ratio.value for ratio in ranking.others), default=1)
    return ranking.fastest is None and runner_up_ratio >= _LARGE_RATIO
