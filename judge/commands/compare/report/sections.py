"""Build the tables and notes that the terminal, Markdown and HTML reports share.

The names in them are not escaped. Each format must escape them.
"""

import math
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from judge.commands.compare.report import wording
from judge.commands.compare.report.wording import fine_duration
from judge.commands.compare.result import CONFIDENCE, CaseTiming, Comparison, Variant
from judge.model.quantities import count, file_size, size
from judge.output.view import short_names

_MAX_CASE_ROWS = 12
_SIZE_RANGES = 6
_WITHOUT_START_UP = "median without start-up"
_TOO_SMALL = "too small to measure"
_TOO_SMALL_NOTE = (
    f'"{_TOO_SMALL}": the variant is not measurably slower than an empty program. '
    "The ratio compares the medians, which include start-up."
)


class ReportSection(NamedTuple):
    """One part of the report: a title, a table, and lines of text below the table."""

    title: str
    # The first row is the header, and the first column names the rows.
    table: Sequence[Sequence[str]] = ()
    lines: Sequence[str] = ()


def sections(comparison: Comparison, verbose: bool) -> Iterator[ReportSection]:
    if not comparison.variants:
        return
    short = short_names(comparison.problem_result)
    names = [short[each.solution.name] for each in comparison.variants]
    yield _ranking_section(comparison, names)
    yield _costs_section(comparison, names)
    if len(comparison.cases) > 1:
        yield _cases_section(comparison, names, verbose)
        yield _growth_section(comparison, names)


def _ranking_section(comparison: Comparison, names: list[str]) -> ReportSection:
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
    return ReportSection(title, table, [wording.rounds_text(comparison), *notes])


def _without_start_up(comparison: Comparison, variant: Variant) -> str:
    """Format a variant's median time, minus the time that an empty program would take.

    If the difference is within the noise, say that it is too small to measure.
    """
    start_up = variant.start_up
    if start_up is None:
        return "-"
    runs = len(comparison.cases)
    rest_s = variant.total.median_s - start_up.median_s * runs
    noise_s = math.hypot(variant.total.error_s, start_up.error_s * runs)
    return fine_duration(rest_s) if rest_s > 2 * noise_s else _TOO_SMALL


def _costs_section(comparison: Comparison, names: list[str]) -> ReportSection:
    table = [["variant", "language", "start-up", "peak memory", "headroom", "source"]]
    for name, variant in zip(names, comparison.variants, strict=True):
        table.append(
            [
                name,
                variant.solution.program.language.name,
                fine_duration(variant.start_up.median_s) if variant.start_up else "-",
                size(variant.memory_bytes),
                f"{math.floor(100 * comparison.headroom(variant))}%",
                file_size(variant.source_bytes),
            ]
        )
    return ReportSection("Start-up and limits, for one run", table)


def _cases_section(comparison: Comparison, names: list[str], verbose: bool) -> ReportSection:
    cases = comparison.cases
    shown = cases if verbose else _main_cases(cases)
    solutions = [each.solution for each in comparison.variants]
    table = [["case", "input", *names]]
    for each in shown:
        cells = (
            fine_duration(sample.median_s) + " *" * (solution == each.fastest)
            for sample, solution in zip(each.samples, solutions, strict=True)
        )
        table.append([each.case.name, file_size(each.input_bytes), *cells])

    lines = []
    if len(shown) < len(cases):
        lines.append(f"{count(len(cases) - len(shown), 'more case')}; -v shows them all.")
    wins = [sum(each.fastest == solution for each in cases) for solution in solutions]
    win_counts = [f"{name} on {won:,}" for name, won in zip(names, wins, strict=True) if won]
    if win_counts:
        win_counts += [f"none on {len(cases) - sum(wins):,}"] * (sum(wins) < len(cases))
        lines.append(f"* measurably fastest: {', '.join(win_counts)}.")
    elif len(names) > 1:
        lines.append("No case has a measurable winner; use --case to give a few cases more rounds.")
    return ReportSection("By case", table, lines)


def _main_cases(cases: Sequence[CaseTiming]) -> list[CaseTiming]:
    """Choose the cases to show when there are too many.

    First take the slowest case that each variant wins, then the other cases that have a winner, and
    then the slowest of the rest.
    """
    slowest_first = sorted(cases, key=lambda each: -max(sample.median_s for sample in each.samples))
    won = [each for each in slowest_first if each.fastest]
    slowest_wins = {each.fastest: each for each in reversed(won)}.values()
    by_priority = dict.fromkeys(each.case.name for each in (*slowest_wins, *won, *slowest_first))
    chosen = set(list(by_priority)[:_MAX_CASE_ROWS])
    return [each for each in cases if each.case.name in chosen]


def _growth_section(comparison: Comparison, names: list[str]) -> ReportSection:
    table = [["input", "cases", *names]]
    for group in _group_by_size(comparison.cases):
        ends = dict.fromkeys(file_size(each.input_bytes) for each in (group[0], group[-1]))
        times = (
            fine_duration(statistics.median(sample.median_s for sample in samples))
            for samples in zip(*(each.samples for each in group), strict=True)
        )
        table.append([" to ".join(ends), f"{len(group):,}", *times])
    fits = [wording.growth_text(each.growth) for each in comparison.variants]
    lines = [f"{name}: {fit}" for name, fit in zip(names, fits, strict=True)]
    if len(set(fits)) == 1 < len(fits):
        lines = [f"{fits[0][0].upper()}{fits[0][1:]}."]
    return ReportSection("Growth with input size", table if len(table) > 2 else (), lines)


def _group_by_size(cases: Sequence[CaseTiming]) -> list[list[CaseTiming]]:
    """Group the cases into ranges of input size, such as 1 to 10KB and 10 to 100KB.

    The ranges are equally wide on a logarithmic scale.
    """
    by_size = sorted(cases, key=lambda each: each.input_bytes)
    logs = [math.log(max(each.input_bytes, 1)) for each in by_size]
    step = max((logs[-1] - logs[0]) / (_SIZE_RANGES - 1), math.log(1.5))
    groups: dict[int, list[CaseTiming]] = {}
    for each, log in zip(by_size, logs, strict=True):
        groups.setdefault(round((log - logs[0]) / step), []).append(each)
    return list(groups.values())
