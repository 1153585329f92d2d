"""Compute where a plot's marks go, as fractions of its width and height. Templates draw them."""

import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from judge.model.quantities import MB

# A scatter plot shows at most this many solutions, because each needs its own shape and colour.
MAX_SERIES = 8
_MAX_TICKS, _MAX_DOTS, _MAX_TOTAL_DOTS, _SIZE_BINS = 6, 120, 2400, 50
# A log scale cannot show zero, so smaller values are raised to this.
_MIN_VALUE = 1e-5
_ROUND_NUMBERS = [step * 10.0**power for power in range(-7, 6) for step in (1, 2, 5)]
_BYTE_UNITS = {MB: "MB", 1024: "KB", 1: "B"}

Point = tuple[float, float]


class Axis(NamedTuple):
    """An axis with a log scale."""

    low: float
    high: float
    # The position and the label of each tick.
    ticks: list[tuple[float, str]]

    def position(self, value: float) -> float:
        """Return the value's position on the axis, from 0 at `low` to 1 at `high`."""
        return math.log(max(value, _MIN_VALUE) / self.low) / math.log(self.high / self.low)

    def contains(self, value: float) -> bool:
        return self.low <= value <= self.high


class Strip(NamedTuple):
    """One solution's row in a plot that shows its times as dots along a line.

    `summary` and `dots` hold positions on the axis, from 0 to 1.
    """

    name: str
    # The text for a screen reader and for the tooltip.
    description: str
    # For a distribution: the minimum, the three quartiles and the maximum. For a ratio: the lower
    # bound, the estimate and the upper bound.
    summary: list[float]
    dots: list[float]


class Strips(NamedTuple):
    """A plot with one row of dots for each solution, all on the same axis (a "strip plot")."""

    axis: Axis
    rows: list[Strip]
    # Whether the dots show only a sample of the values.
    sampled: bool


class Series(NamedTuple):
    """One solution's points in a scatter plot."""

    name: str
    # Each point is an input size in bytes and a time in seconds.
    points: Sequence[Point]
    # The fitted growth curve, if there is one.
    curve: Sequence[Point] = ()
    remark: str = ""
    # The case name for each point. It is empty if a point stands for several cases.
    cases: Sequence[str] = ()


class Scatter(NamedTuple):
    """A scatter plot of time against input size."""

    x_axis: Axis
    y_axis: Axis
    series: list[Series]
    # Whether each point is the median of the cases of a similar size.
    binned: bool


def seconds(value: float) -> str:
    return f"{value * 1000:.3g}ms" if value < 0.9995 else f"{float(f'{value:.3g}'):g}s"


def byte_count(value: float) -> str:
    return min((f"{value / unit:.4g}{name}" for unit, name in _BYTE_UNITS.items()), key=len)


def strips(samples: Sequence[tuple[str, Sequence[float]]]) -> Strips | None:
    """Return a plot with a row of dots for each (name, times), or None if there are no times."""
    samples = [(name, sorted(values)) for name, values in samples if values]
    if not samples:
        return None
    axis = _axis((value for _, values in samples for value in values), seconds)
    max_dots = max(2, min(_MAX_DOTS, _MAX_TOTAL_DOTS // len(samples)))
    rows = []
    for name, values in samples:
        quartiles = statistics.quantiles(values * (1 + (len(values) == 1)), method="inclusive")
        summary = [values[0], *quartiles, values[-1]]
        description = "median {2}, middle half {1} to {3}, range {0} to {4}".format(
            *map(seconds, summary)
        )
        step = max(1, (len(values) - 1) / (max_dots - 1))
        dots = [values[round(index * step)] for index in range(min(max_dots, len(values)))]
        rows.append(
            Strip(name, description, [*map(axis.position, summary)], [*map(axis.position, dots)])
        )
    return Strips(axis, rows, any(len(values) > max_dots for _, values in samples))


def ratio_axis(ratios: Iterable[float]) -> Axis:
    return _axis(ratios, "{:.4g}\N{MULTIPLICATION SIGN}".format)


def scatter(series: Sequence[Series]) -> Scatter | None:
    """Return a scatter plot, or None if all the inputs have the same size."""
    series = [each._replace(points=[(max(x, 1), y) for x, y in each.points]) for each in series]
    sizes = {x for each in series for x, _ in each.points}
    if len(sizes) < 2:
        return None
    x_axis = _axis(sizes, byte_count, sorted(_BYTE_UNITS))
    binned = any(len(each.points) > _SIZE_BINS for each in series)
    if binned:
        series = [each._replace(points=_binned(each.points, x_axis), cases=()) for each in series]
    times = (y for each in series for _, y in (*each.points, *each.curve))
    return Scatter(x_axis, _axis(times, seconds), list(series), binned)


def _binned(points: Sequence[Point], x_axis: Axis) -> list[Point]:
    """Group the points by similar input size, and return one median point for each group."""
    bins: dict[int, list[Point]] = {}
    for point in points:
        bins.setdefault(int(x_axis.position(point[0]) * _SIZE_BINS), []).append(point)
    return [
        (statistics.median(x for x, _ in each), statistics.median(y for _, y in each))
        for each in bins.values()
    ]


def _axis(
    values: Iterable[float], label: Callable[[float], str], units: Sequence[int] = ()
) -> Axis:
    ordered = sorted(max(value, _MIN_VALUE) for value in values)
    margin = max(1.08, (ordered[-1] / ordered[0]) ** 0.05)
    axis = Axis(ordered[0] / margin, ordered[-1] * margin, [])
    ticks = [(axis.position(each), label(each)) for each in _ticks(axis.low, axis.high, units)]
    return axis._replace(ticks=[tick for tick in ticks if 0.02 < tick[0] < 0.98])


def _ticks(low: float, high: float, units: Sequence[int]) -> list[float]:
    """Return the values to label on an axis from `low` to `high`.

    A short range gets evenly spaced values. A longer range gets 1, 2, 5, 10 and so on, or only the
    powers of ten if that would be too many.
    """
    if high / low < 6:
        unit = max((each for each in units if each <= high), default=1)
        steps = (unit * each for each in _ROUND_NUMBERS if not units or unit * each >= 1)
        step = next(each for each in steps if (high - low) / each <= _MAX_TICKS)
        return [step * each for each in range(math.ceil(low / step), int(high / step) + 1)]
    candidates = [unit * each for unit in units for each in _ROUND_NUMBERS if 1 <= each < 999]
    candidates = candidates or _ROUND_NUMBERS
    within = [value for value in candidates if low <= value <= high]
    if len(within) > _MAX_TICKS:
        within = [value for value in candidates[::3] if low <= value <= high]
    return within[:: math.ceil(len(within) / _MAX_TICKS) or 1]
