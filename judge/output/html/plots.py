"""Where the marks of a plot go, as shares of its width and height. The templates draw them."""

import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from judge.model.quantities import MB

# As many as have a shape and a colour of their own.
MAX_SERIES = 8
_MAX_TICKS, _MAX_DOTS, _DOTS_IN_ALL, _SIZE_BINS = 6, 120, 2400, 50
# A log axis has no zero.
_LEAST = 1e-5
_ROUND_NUMBERS = [step * 10.0**power for power in range(-7, 6) for step in (1, 2, 5)]
_BYTE_UNITS = {MB: "MB", 1024: "KB", 1: "B"}

Point = tuple[float, float]


class Axis(NamedTuple):
    """A log scale."""

    low: float
    high: float
    ticks: list[tuple[float, str]]

    def position(self, value: float) -> float:
        return math.log(max(value, _LEAST) / self.low) / math.log(self.high / self.low)

    def contains(self, value: float) -> bool:
        return self.low <= value <= self.high


class Strip(NamedTuple):
    name: str
    # Its meaning in words, for a screen reader and as a tooltip.
    description: str
    # Five numbers for a distribution; an estimate between its bounds for a ratio.
    summary: list[float]
    dots: list[float]


class Strips(NamedTuple):
    axis: Axis
    rows: list[Strip]
    # Whether some dots stand for several values.
    sampled: bool


class Series(NamedTuple):
    name: str
    # Input bytes and seconds.
    points: Sequence[Point]
    curve: Sequence[Point] = ()
    remark: str = ""
    # The case of each point, unless a point stands for several.
    cases: Sequence[str] = ()


class Scatter(NamedTuple):
    x_axis: Axis
    y_axis: Axis
    series: list[Series]
    binned: bool


def seconds(value: float) -> str:
    return f"{value * 1000:.3g}ms" if value < 0.9995 else f"{float(f'{value:.3g}'):g}s"


def byte_count(value: float) -> str:
    return min((f"{value / unit:.4g}{name}" for unit, name in _BYTE_UNITS.items()), key=len)


def strips(samples: Sequence[tuple[str, Sequence[float]]]) -> Strips | None:
    samples = [(name, sorted(values)) for name, values in samples if values]
    if not samples:
        return None
    axis = _axis((value for _, values in samples for value in values), seconds)
    most = max(2, min(_MAX_DOTS, _DOTS_IN_ALL // len(samples)))
    rows = []
    for name, values in samples:
        quartiles = statistics.quantiles(values * (1 + (len(values) == 1)), method="inclusive")
        summary = [values[0], *quartiles, values[-1]]
        description = "median {2}, middle half {1} to {3}, range {0} to {4}".format(
            *map(seconds, summary)
        )
        step = max(1, (len(values) - 1) / (most - 1))
        dots = [values[round(index * step)] for index in range(min(most, len(values)))]
        rows.append(
            Strip(name, description, [*map(axis.position, summary)], [*map(axis.position, dots)])
        )
    return Strips(axis, rows, any(len(values) > most for _, values in samples))


def ratio_axis(ratios: Iterable[float]) -> Axis:
    return _axis(ratios, "{:.4g}\N{MULTIPLICATION SIGN}".format)


def scatter(series: Sequence[Series]) -> Scatter | None:
    """Return None where the inputs have one size."""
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
    ordered = sorted(max(value, _LEAST) for value in values)
    margin = max(1.08, (ordered[-1] / ordered[0]) ** 0.05)
    axis = Axis(ordered[0] / margin, ordered[-1] * margin, [])
    ticks = [(axis.position(each), label(each)) for each in _ticks(axis.low, axis.high, units)]
    return axis._replace(ticks=[tick for tick in ticks if 0.02 < tick[0] < 0.98])


def _ticks(low: float, high: float, units: Sequence[int]) -> list[float]:
    """Give even steps over a short range; else 1, 2, 5 and so on, or only the powers of ten."""
    if high / low < 6:
        unit = max((each for each in units if each <= high), default=1)
        steps = (unit * each for each in _ROUND_NUMBERS if not units or unit * each >= 1)
        step = next(each for each in steps if (high - low) / each <= _MAX_TICKS)
        return [step * each for each in range(math.ceil(low / step), int(high / step) + 1)]
    rungs = [unit * each for unit in units for each in _ROUND_NUMBERS if 1 <= each < 999]
    rungs = rungs or _ROUND_NUMBERS
    within = [rung for rung in rungs if low <= rung <= high]
    if len(within) > _MAX_TICKS:
        within = [rung for rung in rungs[::3] if low <= rung <= high]
    return within[:: math.ceil(len(within) / _MAX_TICKS) or 1]
