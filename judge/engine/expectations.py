"""Decide whether each solution did what was expected of it, and so the exit status."""

from collections.abc import Iterable

from judge.model.problem import Problem, Solution
from judge.model.result import Judgement, Result, Standing
from judge.model.verdict import Status, Verdict


def conclude(problem: Problem, results: Iterable[Result], *, interrupted: bool) -> Judgement:
    by_run = {(result.solution.name, result.case.name): result for result in results}
    standings = []
    for solution in problem.solutions:
        keys = ((solution.name, case.name) for case in problem.cases)
        own = tuple(by_run[key] for key in keys if key in by_run)
        standings.append(Standing(solution, own, _as_expected(problem, solution, own)))

    if interrupted:
        status = Status.INTERRUPTED
    elif any(result.verdict is Verdict.JE for result in by_run.values()):
        status = Status.ERROR
    elif any(standing.as_expected is False for standing in standings):
        status = Status.FAILED
    else:
        status = Status.OK
    return Judgement(problem, tuple(standings), status)


def _as_expected(problem: Problem, solution: Solution, results: tuple[Result, ...]) -> bool | None:
    verdicts = {result.verdict for result in results}
    finished = len(results) == len(problem.cases) and Verdict.JE not in verdicts
    if solution.must_get is None:
        if verdicts - {Verdict.AC, Verdict.JE}:
            return False
        return True if finished else None
    if solution.must_get in verdicts:
        return True
    # A case that did not run may be the one that catches it, unless it cannot run at all.
    if Verdict.CE in verdicts or (finished and not problem.cases_left_out):
        return False
    return None
