"""The report's tables and lists, for any text format. They hold raw names."""

import math
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from judge.commands.compare.report import wording
from judge.commands.compare.report.wording import byte_count, fine_duration
from judge.commands.compare.result import CONFIDENCE, CaseTiming, Comparison, Variant
from judge.model.quantities import count, size
from judge.output.view import short_names

_MAX_CASE_ROWS = 12
_SIZE_BANDS = 6
_WITHOUT_START_UP = "median without start-up"
_TOO_SMALL = "too small to measure"
_TOO_SMALL_NOTE = (
    f'"{_TOO_SMALL}": these runs cannot tell the variant from an empty program. '
    "The ratio compares the medians, which include start-up."
)


class ReportSection(NamedTuple):
    title: str
    # The first row is the header, and the first column names the rows.
    table: Sequence[Sequence[str]] = ()
    lines: Sequence[str] = ()


def sections(comparison: Comparison, verbose: bool) -> Iterator[ReportSection]:
    if not comparison.variants:
        return
    short = short_names(comparison.problem_result)
    names = [short[each.solution.name] for each in comparison.variants]
    yield _ranking(comparison, names)
    yield _costs(comparison, names)
    if len(comparison.cases) > 1:
        yield _by_case(comparison, names, verbose)
        yield _growth(comparison, names)


def _ranking(comparison: Comparison, names: list[str]) -> ReportSection:
    table = [["variant", "median", "spread", f"ratio ({CONFIDENCE:.0%} CI)", _WITHOUT_START_UP]]
    for name, variant in zip(names, comparison.variants, strict=True):
        table.append(
            [
                name,
                fine_duration(variant.total.median_s),
                wording.spread_text(variant.total),
                wording.ratio_text(variant.ratio) if len(names) > 1 else "-",
                _without_start_up(comparison, variant),
            ]
        )
    title = f"CPU time over {count(len(comparison.cases), 'case')}"
    notes = [_TOO_SMALL_NOTE] * any(row[-1] == _TOO_SMALL for row in table)
    return ReportSection(title, table, [wording.method(comparison), *notes])


def _without_start_up(comparison: Comparison, variant: Variant) -> str:
    start_up = comparison.start_up(variant)
    if start_up is None:
        return "-"
    runs = len(comparison.cases)
    rest_s = variant.total.median_s - start_up.median_s * runs
    noise_s = math.hypot(variant.total.error_s, start_up.error_s * runs)
    return fine_duration(rest_s) if rest_s > 2 * noise_s else _TOO_SMALL


def _costs(comparison: Comparison, names: list[str]) -> ReportSection:
    table = [["variant", "language", "start-up", "peak memory", "headroom", "source"]]
    for name, variant in zip(names, comparison.variants, strict=True):
        start_up_s = comparison.start_up_s(variant)
        table.append(
            [
                name,
                variant.solution.program.language.name,
                "-" if start_up_s is None else fine_duration(start_up_s),
                size(variant.memory_bytes),
                f"{math.floor(100 * comparison.headroom(variant))}%",
                byte_count(variant.source_bytes),
            ]
        )
    return ReportSection("Start-up and limits, for one run", table)


def _by_case(comparison: Comparison, names: list[str], verbose: bool) -> ReportSection:
    cases = comparison.cases
    shown = cases if verbose else _most_telling(cases)
    solutions = [each.solution for each in comparison.variants]
    table = [["case", "input", *names]]
    for each in shown:
        cells = (
            fine_duration(sample.median_s) + " *" * (solution == each.fastest)
            for sample, solution in zip(each.samples, solutions, strict=True)
        )
        table.append([each.case.name, byte_count(each.input_bytes), *cells])

    lines = []
    if len(shown) < len(cases):
        lines.append(f"{count(len(cases) - len(shown), 'more case')}; -v shows them all.")
    wins = [sum(each.fastest == solution for each in cases) for solution in solutions]
    tally = [f"{name} on {won:,}" for name, won in zip(names, wins, strict=True) if won]
    if tally:
        tally += [f"none on {len(cases) - sum(wins):,}"] * (sum(wins) < len(cases))
        lines.append(f"* measurably fastest: {', '.join(tally)}.")
    elif len(names) > 1:
        lines.append("No case has a measurably fastest; with --case, each gets more rounds.")
    return ReportSection("By case", table, lines)


def _most_telling(cases: Sequence[CaseTiming]) -> list[CaseTiming]:
    """Choose each winner's longest case, then those with a winner, then the longest."""
    longest = sorted(cases, key=lambda each: -max(sample.median_s for sample in each.samples))
    won = [each for each in longest if each.fastest]
    firsts = {each.fastest: each for each in reversed(won)}.values()
    in_turn = dict.fromkeys(each.case.name for each in (*firsts, *won, *longest))
    chosen = set(list(in_turn)[:_MAX_CASE_ROWS])
    return [each for each in cases if each.case.name in chosen]


def _growth(comparison: Comparison, names: list[str]) -> ReportSection:
    table = [["input", "cases", *names]]
    for band in _size_bands(comparison.cases):
        ends = dict.fromkeys(byte_count(each.input_bytes) for each in (band[0], band[-1]))
        times = (
            fine_duration(statistics.median(sample.median_s for sample in samples))
            for samples in zip(*(each.samples for each in band), strict=True)
        )
        table.append([" to ".join(ends), f"{len(band):,}", *times])
    fits = [wording.growth_text(each.growth) for each in comparison.variants]
    lines = [f"{name}: {fit}" for name, fit in zip(names, fits, strict=True)]
    if len(set(fits)) == 1 < len(fits):
        lines = [f"{fits[0][0].upper()}{fits[0][1:]}."]
    return ReportSection("Growth with the input's size", table if len(table) > 2 else (), lines)


def _size_bands(cases: Sequence[CaseTiming]) -> list[list[CaseTiming]]:
    """Group the cases by size, each band being the same multiple of the one before."""
    by_size = sorted(cases, key=lambda each: each.input_bytes)
    logs = [math.log(max(each.input_bytes, 1)) for each in by_size]
    step = max((logs[-1] - logs[0]) / (_SIZE_BANDS - 1), math.log(1.5))
    bands: dict[int, list[CaseTiming]] = {}
    for each, log in zip(by_size, logs, strict=True):
        bands.setdefault(round((log - logs[0]) / step), []).append(each)
    return list(bands.values())
