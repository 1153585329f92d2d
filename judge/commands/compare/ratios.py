"""Compute a confidence interval for the ratio of two variants' times.

docs/internals/statistics.md explains the method. The interval is computed again as rounds are
added, and each time is called a "look". `risk` is the allowed probability that an interval misses
the true ratio. `freedom` means degrees of freedom.
"""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from judge.commands.compare.result import Ratio
from judge.commands.compare.thresholds import t_for_every_look, t_for_one_look

# One variant's CPU seconds, by case and then by round.
Times = Sequence[Sequence[float]]

# The share of the risk that is kept for the last interval, which is computed when the time budget
# ends. That moment does not depend on the measured ratio. So an ordinary Student's t interval is
# valid there, and it is much narrower when there are few rounds.
_LAST_LOOK_SHARE = 0.4
# A pair is one run of each variant on the same case. At least this many pairs are needed to measure
# the noise. Some machines switch between a fast and a slow speed, and in fewer pairs one variant
# could get the fast speed every time.
_MIN_PAIRS = 5
# With fewer than `_MIN_PAIRS` pairs, the noise is assumed and not measured. It is this share of a
# run's time, which is far more than on real machines, plus a delay of this many seconds.
_ASSUMED_NOISE = 0.5
_ASSUMED_DELAY_S = 0.01
# The noise is taken to be at least this share of the time. A coarse clock can give the same reading
# for every run, although the real times vary.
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
    """Return one variant's time divided by the best variant's, with a confidence interval.

    The ratio compares the median time of a whole round. The interval may be computed again after
    every round. `risk` is the allowed probability that any of those intervals misses the true
    ratio. `budget_spent` says that the time for measuring is used up, so this interval is the last.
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
    # The interval comes from the ratios of single runs, but `value` comes from the medians. So
    # `value` may be outside the interval. If it is, widen the interval to include it.
    return Ratio(value, (min(low, value), max(high, value)))


def _combine_cases(times: Times, best: Times) -> tuple[float, list[_CaseRatio]]:
    """Return the logarithm of the ratio of the total times, and the estimate for each case."""
    paired = [_mean_log_ratio(ours, theirs) for ours, theirs in zip(times, best, strict=True)]
    # Estimate both variants' times on each case from the geometric mean of their medians. This
    # treats them alike: if they are swapped, a ratio of r becomes exactly 1 / r.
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
    """Return the mean of log(ours[i] / theirs[i]) over the rounds, and that mean's variance."""
    logs = [math.log(a / b) for a, b in zip(ours, theirs, strict=True)]
    mean = statistics.fmean(logs)
    noise = sum((each - mean) ** 2 for each in logs) / max(len(logs) - 1, 1)
    return mean, max(noise, _MIN_NOISE**2) / len(logs)


def _error_within_cases(cases: list[_CaseRatio], rounds: int) -> tuple[float, float]:
    """Return the standard error of the overall log ratio, and its degrees of freedom.

    The error comes from how much each case varies between rounds, so it needs at least two rounds.
    The degrees of freedom use Welch's approximation.
    """
    shares = [case.weight**2 * case.variance for case in cases]
    freedom = (rounds + 1) * _effective_count(shares) - 2
    # Limit the degrees of freedom. If one case takes nearly all the time, the result depends on the
    # runs of that case alone, even if they show little noise by luck.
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
    """Return roughly how many of the numbers matter in their sum.

    For example, [1, 1, 1] gives 3, and [100, 1, 1] gives about 1.
    """
    return sum(parts) ** 2 / sum(part**2 for part in parts)
