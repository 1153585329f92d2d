"""Fit a power of the input's size to a variant's times, where the cases support one."""

import math
import statistics
from collections.abc import Sequence

from judge.commands.compare.result import Growth

_LEAST_SIZES = 3
# Two doublings, less a header line or so.
_LEAST_SPAN = 3.5
# Below these, a case's own work is lost in the noise of the cost that every run has.
_LEAST_WORK_S = 0.001
_LEAST_WORK_SHARE = 0.5
_MAX_ERROR = 0.15
# A slope below this is what a large fixed cost, such as a table made at the start, looks like.
_LEAST_EXPONENT = 0.3
# A case this much smaller than the largest shows the cost that every run has, imports and all.
_TINY_SHARE = 0.01

# A case's input size in bytes, and its median CPU seconds.
Point = tuple[int, float]


def fit_growth(points: Sequence[Point], start_up_s: float | None) -> Growth | str:
    """Return the fit, or why there is none."""
    if not _spread_out([point for point in points if point[0]]):
        return f"needs {_LEAST_SIZES} input sizes, the largest {_LEAST_SPAN} times the smallest"
    largest = max(size for size, _ in points)
    tiny = [cpu_s for size, cpu_s in points if size <= _TINY_SHARE * largest]
    fixed_costs = [start_up_s or 0.0]
    if tiny:
        # Noise only adds time, but the very lowest of many would be too low.
        fixed_costs.append(sorted(tiny)[len(tiny) // 4])
    fits = [fit for fixed_s in fixed_costs if (fit := _fit(points, fixed_s))]
    if not fits:
        return "too few sizes take much longer than start-up"
    best = min(fits, key=lambda fit: _misfit(fit, points))
    if best.standard_error > _MAX_ERROR:
        return "the times follow no power of the size"
    return best if best.exponent >= _LEAST_EXPONENT else "the time hardly grows with the size"


def _fit(points: Sequence[Point], fixed_s: float) -> Growth | None:
    least_s = max(_LEAST_WORK_S, _LEAST_WORK_SHARE * fixed_s)
    # Only sizes above every case without measurable work. Below, noise would choose the points.
    idle = max((size for size, cpu_s in points if cpu_s - fixed_s < least_s), default=0)
    work = [(size, cpu_s - fixed_s) for size, cpu_s in points if size > idle]
    if not _spread_out(work):
        return None
    xs = [math.log(size) for size, _ in work]
    ys = [math.log(work_s) for _, work_s in work]
    slope, intercept = statistics.linear_regression(xs, ys)
    residue = sum((y - intercept - slope * x) ** 2 for x, y in zip(xs, ys, strict=True))
    error = math.sqrt(residue / (len(xs) - 2) / (len(xs) * statistics.pvariance(xs)))
    return Growth(
        exponent=slope,
        standard_error=error,
        scale_s=math.exp(intercept),
        fixed_s=fixed_s,
        from_bytes=min(work)[0],
        to_bytes=max(work)[0],
        case_count=len(work),
    )


def _misfit(fit: Growth, points: Sequence[Point]) -> float:
    """Count the small cases too, which tell whether the fixed cost is right."""
    return sum(
        math.log((fit.fixed_s + fit.scale_s * size**fit.exponent) / cpu_s) ** 2
        for size, cpu_s in points
        if size
    )


def _spread_out(points: Sequence[Point]) -> bool:
    sizes = sorted(size for size, _ in points)
    # Two clusters fit any line, so sizes that are nearly the same count once.
    distinct = sizes[:1]
    for size in sizes:
        if size >= 1.25 * distinct[-1]:
            distinct.append(size)
    return len(distinct) >= _LEAST_SIZES and sizes[-1] >= _LEAST_SPAN * sizes[0]
