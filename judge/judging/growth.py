"""Estimate how a solution's time grows with the input size, for example as size^2."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

_MIN_SIZES = 3
# The largest input must be at least this many times as large as the smallest. It is a little under
# 4, so that a 4 times larger n is enough even if the input has a header of fixed size.
_MIN_SIZE_RATIO = 3.5
# A case's "work" is its time minus the fixed cost that every run has, such as start-up. A case is
# used only if its work is at least this many seconds, and at least this share of the fixed cost.
# Less work cannot be told apart from the noise in the fixed cost.
_MIN_WORK_S = 0.001
_MIN_WORK_SHARE = 0.5
_MAX_STANDARD_ERROR = 0.15
# A lower exponent is not reported. It usually comes from a large fixed cost, such as a table that
# the solution builds at the start.
_MIN_EXPONENT = 0.3
# A case is tiny if its size is at most this share of the largest. Its time shows the fixed cost of
# a run, including imports.
_TINY_SHARE = 0.01

# The size of a case's input, in any unit such as bytes, and the CPU seconds for that case.
Point = tuple[int, float]


class Growth(NamedTuple):
    """How CPU time grows with the input: about `fixed_s + scale_s * size ** exponent`."""

    exponent: float
    standard_error: float
    scale_s: float
    fixed_s: float
    # The range of input sizes that was fitted, and the number of cases in that range.
    from_size: int
    to_size: int
    case_count: int


def fit_growth(points: Sequence[Point], start_up_s: float | None) -> Growth | str:
    """Find the curve `time = fixed + scale * size ** exponent` that best fits the points.

    If the points do not give a reliable curve, return a message that says why.
    """
    if not _has_enough_sizes([point for point in points if point[0]]):
        return f"needs {_MIN_SIZES} input sizes, the largest {_MIN_SIZE_RATIO} times the smallest"
    largest = max(size for size, _ in points)
    tiny = [cpu_s for size, cpu_s in points if size <= _TINY_SHARE * largest]
    fixed_costs = [start_up_s or 0.0]
    if tiny:
        # Take the lower quartile. Noise only adds time, but the minimum of many would be too low.
        fixed_costs.append(sorted(tiny)[len(tiny) // 4])
    fits = [fit for fixed_s in fixed_costs if (fit := _fit(points, fixed_s))]
    if not fits:
        return "too few cases take much longer than start-up"
    best = min(fits, key=lambda fit: _squared_error(fit, points))
    if best.standard_error > _MAX_STANDARD_ERROR:
        return "no power of the size fits the times"
    return best if best.exponent >= _MIN_EXPONENT else "the time hardly grows with the size"


def _fit(points: Sequence[Point], fixed_s: float) -> Growth | None:
    """Fit a curve to the points, assuming that every run has a fixed cost of `fixed_s`.

    This fits a straight line to log(time - fixed_s) against log(size), by least squares. The slope
    is the exponent. Return None if too few sizes take measurably longer than `fixed_s`.
    """
    min_work_s = max(_MIN_WORK_S, _MIN_WORK_SHARE * fixed_s)
    # Find the largest case that is too quick to measure, and use only larger cases. Among the
    # smaller ones, only those that noise made slower would be used.
    too_small = max((size for size, cpu_s in points if cpu_s - fixed_s < min_work_s), default=0)
    work = [(size, cpu_s - fixed_s) for size, cpu_s in points if size > too_small]
    if not _has_enough_sizes(work):
        return None
    xs = [math.log(size) for size, _ in work]
    ys = [math.log(work_s) for _, work_s in work]
    slope, intercept = statistics.linear_regression(xs, ys)
    residual = sum((y - intercept - slope * x) ** 2 for x, y in zip(xs, ys, strict=True))
    error = math.sqrt(residual / (len(xs) - 2) / (len(xs) * statistics.pvariance(xs)))
    return Growth(
        exponent=slope,
        standard_error=error,
        scale_s=math.exp(intercept),
        fixed_s=fixed_s,
        from_size=min(work)[0],
        to_size=max(work)[0],
        case_count=len(work),
    )


def _squared_error(fit: Growth, points: Sequence[Point]) -> float:
    """Return how far the curve is from the points: the sum of log(predicted / measured) ** 2.

    This includes the small cases that `_fit` left out, because they show whether the curve's
    constant term (the time that does not depend on the input's size) is right.
    """
    return sum(
        math.log((fit.fixed_s + fit.scale_s * size**fit.exponent) / cpu_s) ** 2
        for size, cpu_s in points
        if size
    )


def _has_enough_sizes(points: Sequence[Point]) -> bool:
    sizes = sorted(size for size, _ in points)
    # Sizes that are nearly equal count as one size. Otherwise two tight groups of points would be
    # enough, and a straight line always fits two groups well.
    distinct = sizes[:1]
    for size in sizes:
        if size >= 1.25 * distinct[-1]:
            distinct.append(size)
    return len(distinct) >= _MIN_SIZES and sizes[-1] >= _MIN_SIZE_RATIO * sizes[0]
