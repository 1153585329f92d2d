"""Judge every selected solution on every selected case, or up to its first failure."""

from collections.abc import Callable, Iterator

from judge.execution.runner import Runner
from judge.judging.expectations import evaluate_results, is_decisive
from judge.judging.invalid_inputs import Findings, InvalidInputs
from judge.judging.plan import Keep, PlannedRun
from judge.judging.result_store import RunMode
from judge.judging.scheduler import judge_runs
from judge.judging.session import Session
from judge.model.problem import Solution
from judge.model.result import ProblemResult, Result


def judge_problem(
    session: Session,
    on_result: Callable[[Result], None],
    *,
    fast: bool = False,
    keep: Keep = "none",
    first_failure: bool = False,
    findings: Findings | None = None,
) -> ProblemResult:
    """After an interrupt, return what had finished.

    A run whose result is in `session.results` is not repeated, and a case in `findings` is not
    validated again. New results and findings are added to them. `on_result` gets each result,
    stored or new, before its case has been validated.
    """
    invalid_inputs = InvalidInputs(session, {} if findings is None else findings)
    judging = _Judging(session, RunMode(fast, keep), invalid_inputs, first_failure)
    interrupted = False
    try:
        judging.finish(on_result)
    except KeyboardInterrupt:
        interrupted = True
    finally:
        judging.over = True
    invalid_inputs.note_breakdown()
    problem = session.problem
    results = (result for each in problem.solutions for result in judging.results_of(each))
    problem_result = evaluate_results(problem, results, interrupted=interrupted)
    forked = fast and any(
        each.execution and each.execution.forked for each in problem_result.results
    )
    return problem_result._replace(fast=forked, first_failure=first_failure)


class _Judging:
    """Works in passes. With `first_failure`, any failure holds its solution for the rest of a pass.

    If it was cleared when run alone, or was the case's fault, the next pass goes on from there.
    """

    def __init__(
        self, session: Session, mode: RunMode, invalid_inputs: InvalidInputs, first_failure: bool
    ) -> None:
        self._session = session
        self._store = session.results
        self._mode = mode
        self._invalid_inputs = invalid_inputs
        self._first_failure = first_failure
        self._cases = session.problem.cases
        self._places = {case.name: place for place, case in enumerate(self._cases)}
        # The place of the last case that each solution needs in this pass.
        self._ends: dict[str, int] = {}
        # A run that is cut off as the pool closes has no verdict.
        self.over = False

    def finish(self, on_result: Callable[[Result], None]) -> None:
        session, solutions, mode = self._session, self._session.problem.solutions, self._mode
        stored = self._store.get_all(session.problem, mode)
        for result in stored:
            on_result(result)
        self._invalid_inputs.see_to(stored)
        while True:
            self._ends = {each.name: self._end_of(each) for each in solutions}
            runs = (
                session.plan(solution, case, forked=mode.forked, keep=mode.keep)
                for place, case in enumerate(self._cases)
                for solution in solutions
                if place <= self._ends[solution.name] and not self._store.get(solution, case, mode)
            )
            judged = False
            for result in judge_runs(session.pool, runs, wanted=self._wanted, seen=self._seen):
                judged = True
                on_result(result)
                self._invalid_inputs.see_to([result])
            if not (judged and self._first_failure):
                return

    def results_of(self, solution: Solution) -> Iterator[Result]:
        """Leave out what ran past the first failure, which depends on the number of jobs."""
        for case in self._cases[: self._end_of(solution) + 1]:
            if result := self._store.get(solution, case, self._mode):
                yield self._invalid_inputs.applied(result)

    def _end_of(self, solution: Solution) -> int:
        for place, case in enumerate(self._cases if self._first_failure else ()):
            result = self._store.get(solution, case, self._mode)
            if result and is_decisive(self._invalid_inputs.applied(result)):
                return place
        return len(self._cases)

    def _wanted(self, run: PlannedRun) -> bool:
        return self._places[run.case.name] <= self._ends[run.solution.name]

    def _seen(self, runner: Runner, result: Result, final: bool) -> None:
        if self.over:
            return
        if final:
            self._store.add(result, self._mode)
        if self._first_failure and is_decisive(result):
            # Two threads may race here. That costs a few runs, which are then left out.
            name = result.solution.name
            self._ends[name] = min(self._ends[name], self._places[result.case.name])
        self._invalid_inputs.examine(runner, result)
