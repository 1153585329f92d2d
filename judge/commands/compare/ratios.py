"""Bound the ratio of two variants' times. docs/internals/statistics.md gives the method."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from judge.commands.compare.result import Ratio
from judge.commands.compare.thresholds import t_for_every_look, t_for_one_look

# One variant's CPU seconds, by case and then by round.
Times = Sequence[Sequence[float]]

# The share of the risk that is kept for the look at the end of the budget. That look is the same
# whatever the times say, so it may use an ordinary interval, which is far narrower in few rounds.
_LAST_LOOK = 0.4
# On a machine with two speeds, fewer pairs of runs than this too often lean the same way by luck.
_LEAST_PAIRS = 5
# What is then assumed of a pair: far more noise than machines have, and a hiccup in one run.
_ASSUMED_NOISE = 0.5
_HICCUP_S = 0.01
# A clock that moves in ticks can give the same reading every time, which is not zero noise.
_LEAST_NOISE = 0.01
# An interval wider than this, as a logarithm, bounds nothing.
_WIDEST = 10


class _Case(NamedTuple):
    """The logarithm of the ratio on one case."""

    centre: float
    variance: float
    # Its share of the two variants' time.
    weight: float
    slower_s: float


def totals(times: Times) -> tuple[float, ...]:
    return tuple(map(sum, zip(*times, strict=True)))


def ratio_of(times: Times, best: Times, risk: float, *, budget_spent: bool) -> Ratio:
    """`risk` is the chance that the interval misses the true ratio in any round at all."""
    value = statistics.median(totals(times)) / statistics.median(totals(best))
    centre, cases = _weighed(times, best)
    rounds = len(times[0])
    error, freedom = _within_cases(cases, rounds) if rounds > 1 else _across_cases(cases, centre)
    radius = error * t_for_every_look(rounds, freedom, (1 - _LAST_LOOK) * risk)
    if budget_spent:
        if rounds * _effective_count([case.weight for case in cases]) >= _LEAST_PAIRS:
            last = error * t_for_one_look(freedom, _LAST_LOOK * risk)
        else:
            reach = statistics.NormalDist().inv_cdf(1 - _LAST_LOOK * risk / 2)
            last = _assumed_error(cases, rounds) * reach
        radius = min(radius, last)
    if radius > _WIDEST:
        return Ratio(value, None)
    low, high = math.exp(centre - radius), math.exp(centre + radius)
    # Paired runs and plain medians may disagree. Then neither is trusted over the other.
    return Ratio(value, (min(low, value), max(high, value)))


def _weighed(times: Times, best: Times) -> tuple[float, list[_Case]]:
    """Return the logarithm of the ratio of the totals, and the cases that it rests on."""
    paired = [_paired(ours, theirs) for ours, theirs in zip(times, best, strict=True)]
    # Both times are taken from the middle, so that swapping the variants only inverts the ratio.
    fitted = []
    for ours, theirs, (centre, _) in zip(times, best, paired, strict=True):
        middle_s = math.sqrt(statistics.median(ours) * statistics.median(theirs))
        fitted.append((middle_s * math.exp(centre / 2), middle_s / math.exp(centre / 2)))
    our_total, their_total = map(sum, zip(*fitted, strict=True))
    return math.log(our_total / their_total), [
        _Case(*pair, (our_s / our_total + their_s / their_total) / 2, max(our_s, their_s))
        for pair, (our_s, their_s) in zip(paired, fitted, strict=True)
    ]


def _paired(ours: Sequence[float], theirs: Sequence[float]) -> tuple[float, float]:
    """Return the mean of the log ratios, and the variance of that mean."""
    logs = [math.log(a / b) for a, b in zip(ours, theirs, strict=True)]
    mean = statistics.fmean(logs)
    noise = sum((each - mean) ** 2 for each in logs) / max(len(logs) - 1, 1)
    return mean, max(noise, _LEAST_NOISE**2) / len(logs)


def _within_cases(cases: list[_Case], rounds: int) -> tuple[float, float]:
    """Return the standard error, and Welch's degrees of freedom."""
    shares = [case.weight**2 * case.variance for case in cases]
    freedom = (rounds + 1) * _effective_count(shares) - 2
    # A case that dwarfs the rest counts as one, even where it shows little noise by luck.
    most = (rounds - 1) * _effective_count([case.weight**2 for case in cases])
    return math.sqrt(sum(shares)), min(freedom, most)


def _across_cases(cases: list[_Case], centre: float) -> tuple[float, float]:
    """One round shows no noise within a case, so all that the cases differ by counts as noise."""
    freedom = _effective_count([case.weight for case in cases]) - 1
    scatter = sum(case.weight**2 * ((case.centre - centre) ** 2 + case.variance) for case in cases)
    return math.sqrt(scatter * (freedom + 1) / max(freedom, 1)), freedom


def _assumed_error(cases: list[_Case], rounds: int) -> float:
    def variance(case: _Case) -> float:
        return max(case.variance, (_ASSUMED_NOISE + _HICCUP_S / case.slower_s) ** 2 / rounds)

    return math.sqrt(sum(case.weight**2 * variance(case) for case in cases))


def _effective_count(parts: list[float]) -> float:
    return sum(parts) ** 2 / sum(part**2 for part in parts)
