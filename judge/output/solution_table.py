"""A row for each solution, for a class that no grid could hold."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from judge.model.quantities import duration, size, some
from judge.model.result import ProblemResult, SolutionResult
from judge.model.verdict import Verdict
from judge.output.grid import Cell

SOLUTION_TABLE_HEADER = ("solution", "verdict", "passed", "slowest", "memory", "first failure")
# Without the diff, this says little and takes the room of what was wrong.
_PLACE = re.compile(r"^line [\d,]+, column [\d,]+: ")


class Entry(NamedTuple):
    verdict: Cell
    passed: str
    slowest: str
    memory: str
    # Of the first failure. Raw, and empty where there is none.
    case: str
    message: str

    @property
    def failure(self) -> str:
        reason = _PLACE.sub("", self.message.partition("\n")[0])
        return ": ".join(filter(None, (self.case, reason)))


def entry(problem_result: ProblemResult, solution_result: SolutionResult) -> Entry:
    failures = solution_result.failures
    passed = f"{len(solution_result.results) - len(failures)}/{len(problem_result.problem.cases)}"
    if problem_result.not_run(solution_result) and not solution_result.with_verdict(Verdict.CE):
        # It must not be taken for a mark.
        passed = "≥" + passed
    slowest = memory = "-"
    if ran := [result.execution for result in solution_result.results if result.execution]:
        longest = max(ran, key=lambda execution: execution.time_s)
        slowest = ">" * (longest.stopped_for == "time") + duration(longest.time_s)
        memory = size(max(execution.memory_bytes for execution in ran))
    if not failures:
        complete = not problem_result.not_run(solution_result)
        verdict = Cell("AC", Verdict.AC) if complete else Cell("-", None)
        return Entry(verdict, passed, slowest, memory, "", "")
    # A faulty case must not hide the solution's own fault.
    first = next((each for each in failures if each.verdict is not Verdict.JE), failures[0])
    case = "" if first.verdict is Verdict.CE else first.case.name
    return Entry(Cell(first.verdict, first.verdict), passed, slowest, memory, case, first.message)


def overview(
    problem_result: ProblemResult, solution_results: Sequence[SolutionResult]
) -> list[str]:
    """Return raw sentences on the class as a whole."""
    tally = Counter(entry(problem_result, each).verdict.verdict for each in solution_results)
    counts = [f"{tally[each]:,} {each or 'unfinished'}" for each in (*Verdict, None) if tally[each]]
    lines = [f"Verdicts: {', '.join(counts)}"]
    traps = Counter(
        result.case.name
        for solution_result in solution_results
        for result in solution_result.failures
        if result.verdict not in (Verdict.CE, Verdict.JE)
    )
    if traps:
        cases = [f"{name} ({number:,})" for name, number in traps.most_common(3)]
        lines.append(f"Failed most often: {some(cases)}")
    return lines
