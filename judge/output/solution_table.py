"""The solution table, which has one row for each solution.

It is used when there are too many solutions to give each a column in the verdict grid.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from judge.model.quantities import duration, short_list, size
from judge.model.result import ProblemResult, SolutionResult
from judge.model.verdict import Verdict
from judge.output.grid import Cell

SOLUTION_TABLE_HEADER = ("solution", "verdict", "passed", "slowest", "memory", "first failure")
# The table removes "line 3, column 5: " from the start of a message. It shows no diff, so the
# position is of little use and only takes space.
_LINE_AND_COLUMN = re.compile(r"^line [\d,]+, column [\d,]+: ")


class SolutionSummary(NamedTuple):
    """One solution's row in the solution table."""

    verdict: Cell
    passed: str
    slowest: str
    memory: str
    # The case and the message of the first failure, not escaped. Both are empty if none failed.
    case: str
    message: str

    @property
    def failure(self) -> str:
        """The text for the `first failure` column."""
        reason = _LINE_AND_COLUMN.sub("", self.message.partition("\n")[0])
        return ": ".join(filter(None, (self.case, reason)))


def summarize_solution(
    problem_result: ProblemResult, solution_result: SolutionResult
) -> SolutionSummary:
    failures = solution_result.failures
    passed = f"{len(solution_result.results) - len(failures)}/{len(problem_result.problem.cases)}"
    if problem_result.not_run(solution_result) and not solution_result.with_verdict(Verdict.CE):
        # Some cases were not run, so the solution may pass more. Show that this is not a final
        # score.
        passed = "≥" + passed
    slowest = memory = "-"
    if ran := [result.execution for result in solution_result.results if result.execution]:
        longest = max(ran, key=lambda execution: execution.time_s)
        slowest = ">" * (longest.stopped_for == "time") + duration(longest.time_s)
        memory = size(max(execution.memory_bytes for execution in ran))
    if not failures:
        complete = not problem_result.not_run(solution_result)
        verdict = Cell("AC", Verdict.AC) if complete else Cell("-", None)
        return SolutionSummary(verdict, passed, slowest, memory, "", "")
    # A JE from a broken case must not hide the solution's own failure.
    first = next((each for each in failures if each.verdict is not Verdict.JE), failures[0])
    case = "" if first.verdict is Verdict.CE else first.case.name
    diagnosis = first.diagnosis
    message = f"line {diagnosis.line}: {diagnosis.message}" if diagnosis else first.message
    return SolutionSummary(
        Cell(first.verdict, first.verdict), passed, slowest, memory, case, message
    )


def overview(
    problem_result: ProblemResult, solution_results: Sequence[SolutionResult]
) -> list[str]:
    """Return the summary lines that go below the solution table.

    They say how many solutions got each verdict, and which cases were failed most often. The case
    names are not escaped.
    """
    verdict_counts = Counter(
        summarize_solution(problem_result, each).verdict.verdict for each in solution_results
    )
    counts = [
        f"{verdict_counts[each]:,} {each or 'unfinished'}"
        for each in (*Verdict, None)
        if verdict_counts[each]
    ]
    lines = [f"Verdicts: {', '.join(counts)}"]
    failures_by_case = Counter(
        result.case.name
        for solution_result in solution_results
        for result in solution_result.failures
        if result.verdict not in (Verdict.CE, Verdict.JE)
    )
    if failures_by_case:
        cases = [f"{name} ({number:,})" for name, number in failures_by_case.most_common(3)]
        lines.append(f"Failed most often: {short_list(cases)}")
    return lines
