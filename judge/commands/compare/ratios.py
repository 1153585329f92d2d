"""Compute a confidence interval for the ratio of two variants' times.

docs/internals/statistics.md explains the method. A "look" is one test of the times measured so far,
and `freedom` means degrees of freedom.
"""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from judge.commands.compare.result import Ratio
from judge.commands.compare.thresholds import t_for_every_look, t_for_one_look

# One variant's CPU seconds, by case and then by round.
Times = Sequence[Sequence[float]]

# The share of the risk that is kept for the last look, when the budget ends. The moment of that
# look does not depend on the ratio. So it can use an ordinary t interval, which is much narrower
# when there are few rounds.
_LAST_LOOK_SHARE = 0.4
# If a machine has two speeds, fewer pairs of runs than this may all favour one variant by luck.
_MIN_PAIRS = 5
# With fewer pairs, assume far more noise than real machines have, and a short delay in one run.
_ASSUMED_NOISE = 0.5
_ASSUMED_DELAY_S = 0.01
# A coarse clock can give the same reading every time. That does not mean that there is no noise.
_MIN_NOISE = 0.01
# An interval with a larger radius, on the logarithmic scale, is too wide to be useful.
_MAX_RADIUS = 10


class _CaseRatio(NamedTuple):
    """The logarithm of the ratio of two variants' times on one case."""

    log_ratio: float
    variance: float
    # This case's share of the total time, averaged over the two variants.
    weight: float
    # The time of the slower variant on this case.
    slower_s: float


def totals(times: Times) -> tuple[float, ...]:
    """Return the total time over all cases, for each round."""
    return tuple(map(sum, zip(*times, strict=True)))


def ratio_of(times: Times, best: Times, risk: float, *, budget_spent: bool) -> Ratio:
    """Return the ratio of the median total of `times` to that of `best`, with its interval.

    `risk` is the probability that the interval misses the true ratio in one or more rounds.
    """
    value = statistics.median(totals(times)) / statistics.median(totals(best))
    log_ratio, cases = _combine_cases(times, best)
    rounds = len(times[0])
    error, freedom = (
        _error_within_cases(cases, rounds) if rounds > 1 else _error_across_cases(cases, log_ratio)
    )
    radius = error * t_for_every_look(rounds, freedom, (1 - _LAST_LOOK_SHARE) * risk)
    if budget_spent:
        if rounds * _effective_count([case.weight for case in cases]) >= _MIN_PAIRS:
            last_radius = error * t_for_one_look(freedom, _LAST_LOOK_SHARE * risk)
        else:
            z_score = statistics.NormalDist().inv_cdf(1 - _LAST_LOOK_SHARE * risk / 2)
            last_radius = _assumed_error(cases, rounds) * z_score
        radius = min(radius, last_radius)
    if radius > _MAX_RADIUS:
        return Ratio(value, None)
    low, high = math.exp(log_ratio - radius), math.exp(log_ratio + radius)
    # The paired runs and the ratio of the medians may disagree. Widen the interval to cover both.
    return Ratio(value, (min(low, value), max(high, value)))


def _combine_cases(times: Times, best: Times) -> tuple[float, list[_CaseRatio]]:
    """Return the logarithm of the ratio of the total times, and the estimate for each case."""
    paired = [_mean_log_ratio(ours, theirs) for ours, theirs in zip(times, best, strict=True)]
    # Derive both times from their geometric mean, so that swapping the two variants only inverts
    # the ratio.
    fitted = []
    for ours, theirs, (log_ratio, _) in zip(times, best, paired, strict=True):
        middle_s = math.sqrt(statistics.median(ours) * statistics.median(theirs))
        fitted.append((middle_s * math.exp(log_ratio / 2), middle_s / math.exp(log_ratio / 2)))
    our_total, their_total = map(sum, zip(*fitted, strict=True))
    return math.log(our_total / their_total), [
        _CaseRatio(*pair, (our_s / our_total + their_s / their_total) / 2, max(our_s, their_s))
        for pair, (our_s, their_s) in zip(paired, fitted, strict=True)
    ]


def _mean_log_ratio(ours: Sequence[float], theirs: Sequence[float]) -> tuple[float, float]:
    """Return the mean of the log ratios, and the variance of that mean."""
    logs = [math.log(a / b) for a, b in zip(ours, theirs, strict=True)]
    mean = statistics.fmean(logs)
    noise = sum((each - mean) ** 2 for each in logs) / max(len(logs) - 1, 1)
    return mean, max(noise, _MIN_NOISE**2) / len(logs)


def _error_within_cases(cases: list[_CaseRatio], rounds: int) -> tuple[float, float]:
    """Return the standard error and Welch's degrees of freedom, from the noise between rounds."""
    shares = [case.weight**2 * case.variance for case in cases]
    freedom = (rounds + 1) * _effective_count(shares) - 2
    # If one case takes nearly all the time, the degrees of freedom are those of a single case, even
    # if that case shows little noise by luck.
    max_freedom = (rounds - 1) * _effective_count([case.weight**2 for case in cases])
    return math.sqrt(sum(shares)), min(freedom, max_freedom)


def _error_across_cases(cases: list[_CaseRatio], log_ratio: float) -> tuple[float, float]:
    """Return the standard error and the degrees of freedom after a single round.

    No case has been repeated, so all variation between the cases counts as noise.
    """
    freedom = _effective_count([case.weight for case in cases]) - 1
    scatter = sum(
        case.weight**2 * ((case.log_ratio - log_ratio) ** 2 + case.variance) for case in cases
    )
    return math.sqrt(scatter * (freedom + 1) / max(freedom, 1)), freedom


def _assumed_error(cases: list[_CaseRatio], rounds: int) -> float:
    """Return a cautious standard error, for when there are too few runs to measure the noise."""

    def variance(case: _CaseRatio) -> float:
        return max(case.variance, (_ASSUMED_NOISE + _ASSUMED_DELAY_S / case.slower_s) ** 2 / rounds)

    return math.sqrt(sum(case.weight**2 * variance(case) for case in cases))


def _effective_count(parts: list[float]) -> float:
    """Return the effective number of parts: n if all n are equal, near 1 if one dominates."""
    return sum(parts) ** 2 / sum(part**2 for part in parts)
