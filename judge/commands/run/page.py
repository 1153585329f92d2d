"""The page of `judge run`."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from judge.model.evidence import Evidence
from judge.model.result import Judgement, Result, Standing
from judge.model.verdict import Verdict
from judge.output.grid import Totals, totals
from judge.output.html import plots
from judge.output.html.document import fill, results_values
from judge.output.summary import close_calls, conclusion, must_fail_outcome, remarks
from judge.output.view import View, short_names


class SolutionRow(NamedTuple):
    name: str
    as_expected: bool | None
    outcome: str
    reason: str
    # The position of the case that `reason` is about.
    case_number: int
    totals: Totals
    passed_share: float


def render(judgement: Judgement, evidence: Evidence, view: View) -> str:
    names = short_names(judgement)
    numbers = {case.name: number for number, case in enumerate(judgement.problem.cases)}
    ran = [each for each in judgement.standings if _timed(each)]
    # A class has too many for one plot; those that passed the most cases say the most.
    plotted = [each for each in ran if view.in_full(each)] or ran
    plotted.sort(key=lambda each: -len(each.with_verdict(Verdict.AC)))
    times = [(names[each.solution.name], [run.time_s for run in _timed(each)]) for each in ran]
    times.sort(key=lambda each: median(each[1]))
    series = [_series(each, names, evidence) for each in plotted[: plots.MOST_SERIES]]
    return fill(
        Path(__file__).parent,
        "run",
        **results_values(judgement, evidence, view),
        solutions=[_row(each, names[each.solution.name], numbers) for each in judgement.standings],
        conclusion=conclusion(judgement),
        remarks=list(filter(None, [close_calls(judgement, names), *remarks(judgement)])),
        strips=plots.strips(times),
        scatter=plots.scatter(series),
        plottable=len(plotted),
        fast=judgement.fast,
    )


def _row(standing: Standing, name: str, case_numbers: dict[str, int]) -> SolutionRow:
    outcome, reason = "passed" if standing.as_expected else "unfinished", ""
    named: Sequence[Result] = standing.failures or standing.results
    if standing.has_own_terms:
        outcome, reason = must_fail_outcome(standing)
        named = standing.deciding_results or named
    elif failures := standing.failures:
        outcome = "failed" if standing.as_expected is False else "not judged"
        reason = f"{failures[0].verdict} on {failures[0].case.name}"
        reason += f" and {len(failures) - 1:,} more" * (len(failures) > 1)
    share = len(standing.with_verdict(Verdict.AC)) / max(1, len(standing.results))
    number = case_numbers[named[0].case.name] if named else 0
    return SolutionRow(
        name=name,
        as_expected=standing.as_expected,
        outcome=outcome,
        reason=reason,
        case_number=number,
        totals=totals(standing),
        passed_share=share,
    )


def _timed(standing: Standing) -> list[Result]:
    """With --fast a failure is run afresh, and its start-up would pass for a slow case."""
    ran = [(run, run.execution) for run in standing.results if run.execution]
    some_forked = any(execution.forked for _, execution in ran)
    return [
        run
        for run, execution in ran
        if execution.forked or not some_forked or run.verdict in (Verdict.AC, Verdict.TLE)
    ]


def _series(standing: Standing, names: dict[str, str], evidence: Evidence) -> plots.Series:
    points = {
        run.case.name: (evidence.inputs[run.case.name].size, run.time_s)
        for run in _timed(standing)
        if run.case.name in evidence.inputs
    }
    return plots.Series(names[standing.solution.name], [*points.values()], cases=[*points])
