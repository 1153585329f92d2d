"""Bound the ratio of two variants' times. docs/comparing.md gives the method in words."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from judge.model.comparison import Ratio
from judge.workflows.comparison.thresholds import t_for_every_look, t_for_one_look

# One variant's CPU seconds, by case and then by round.
Times = Sequence[Sequence[float]]

# The share of the risk that is kept for the look at the end of the budget. That look is the same
# whatever the times say, so it may use an ordinary interval, which is far narrower in few rounds.
_LAST_LOOK = 0.4
# On a machine with two speeds, fewer pairs of runs than this too often lean the same way by luck.
_LEAST_PAIRS = 5
# A clock that moves in ticks can give the same reading every time, which is not zero noise.
_LEAST_NOISE = 0.01
# An interval wider than this, as a logarithm, bounds nothing.
_WIDEST = 10


class _Estimate(NamedTuple):
    """Of the logarithm of a ratio."""

    centre: float
    variance: float
    degrees_of_freedom: float
    # Of runs. Those of the quicker cases count for less.
    pairs: float


def totals(times: Times) -> tuple[float, ...]:
    return tuple(map(sum, zip(*times, strict=True)))


def ratio_of(times: Times, best: Times, risk: float, *, budget_spent: bool) -> Ratio:
    """`risk` is the chance that the interval misses the true ratio in any round at all."""
    value = statistics.median(totals(times)) / statistics.median(totals(best))
    estimate = _estimate(times, best)
    freedom = estimate.degrees_of_freedom
    reach = t_for_every_look(len(times[0]), freedom, (1 - _LAST_LOOK) * risk)
    if budget_spent and estimate.pairs >= _LEAST_PAIRS:
        reach = min(reach, t_for_one_look(freedom, _LAST_LOOK * risk))
    radius = reach * math.sqrt(estimate.variance)
    if radius > _WIDEST:
        return Ratio(value, None)
    low, high = math.exp(estimate.centre - radius), math.exp(estimate.centre + radius)
    # Paired runs and plain medians may disagree. Then neither is trusted over the other.
    return Ratio(value, (min(low, value), max(high, value)))


def _estimate(times: Times, best: Times) -> _Estimate:
    """Estimate each case's ratio from its paired runs, and weigh the cases by their time."""
    cases = [_paired(ours, theirs) for ours, theirs in zip(times, best, strict=True)]
    # The time halfway between the two variants', so that swapping them only inverts the ratio.
    middles = [
        math.sqrt(statistics.median(ours) * statistics.median(theirs))
        for ours, theirs in zip(times, best, strict=True)
    ]
    ours = [each * math.exp(case.centre / 2) for each, case in zip(middles, cases, strict=True)]
    theirs = [each / math.exp(case.centre / 2) for each, case in zip(middles, cases, strict=True)]
    our_total, their_total = sum(ours), sum(theirs)
    centre = math.log(our_total / their_total)
    weights = [(a / our_total + b / their_total) / 2 for a, b in zip(ours, theirs, strict=True)]
    if len(times[0]) == 1:
        return _across_cases(centre, cases, weights)

    shares = [weight**2 * case.variance for weight, case in zip(weights, cases, strict=True)]
    # Welch's degrees of freedom: one case that dwarfs the rest counts as one case. The weights cap
    # them, for in few rounds that case may show little noise by luck.
    each = cases[0].degrees_of_freedom
    most = each * _effective_count([weight**2 for weight in weights])
    freedom = min((each + 2) * _effective_count(shares) - 2, most)
    return _Estimate(centre, sum(shares), freedom, cases[0].pairs * _effective_count(weights))


def _paired(ours: Sequence[float], theirs: Sequence[float]) -> _Estimate:
    logs = [math.log(a / b) for a, b in zip(ours, theirs, strict=True)]
    mean = statistics.fmean(logs)
    freedom = len(logs) - 1
    noise = sum((each - mean) ** 2 for each in logs) / max(freedom, 1)
    return _Estimate(mean, max(noise, _LEAST_NOISE**2) / len(logs), freedom, len(logs))


def _across_cases(centre: float, cases: list[_Estimate], weights: list[float]) -> _Estimate:
    """One round shows no noise within a case, so all that the cases differ by counts as noise."""
    freedom = _effective_count(weights) - 1
    scatter = sum(
        weight**2 * ((case.centre - centre) ** 2 + case.variance)
        for weight, case in zip(weights, cases, strict=True)
    )
    return _Estimate(centre, scatter * (freedom + 1) / max(freedom, 1), freedom, freedom + 1)


def _effective_count(parts: list[float]) -> float:
    return sum(parts) ** 2 / sum(part**2 for part in parts)
