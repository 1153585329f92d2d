"""Judge every selected solution on every selected case, or up to its first failure."""

from collections.abc import Callable, Iterator
from itertools import product

from judge.engine.expectations import conclude, decides
from judge.engine.plan import Keep, PlannedRun
from judge.engine.schedule import judge_runs
from judge.engine.session import Session
from judge.execution.runner import Runner
from judge.model.problem import Solution
from judge.model.result import Judgement, Result
from judge.workflows.blame import Blame, Findings
from judge.workflows.ledger import Ledger


def judge_problem(
    session: Session,
    on_result: Callable[[Result], None],
    *,
    fast: bool = False,
    keep: Keep = "none",
    first_failure: bool = False,
    ledger: Ledger | None = None,
    findings: Findings | None = None,
) -> Judgement:
    """After an interrupt, return what had finished.

    What is in `ledger` and `findings` is not found out again, and they are given all that is new.
    `on_result` sees each new result before its case has been validated.
    """
    blame = Blame(session, {} if findings is None else findings)
    judging = _Judging(session, ledger or Ledger(), blame, first_failure)
    interrupted = False
    try:
        judging.finish(on_result, fast, keep)
    except KeyboardInterrupt:
        interrupted = True
    finally:
        judging.over = True
    blame.note_breakdown()
    problem = session.problem
    results = (result for each in problem.solutions for result in judging.results_of(each))
    judgement = conclude(problem, results, interrupted=interrupted)
    forked = fast and any(each.execution and each.execution.forked for each in judgement.results)
    return judgement._replace(fast=forked, first_failure=first_failure)


class _Judging:
    """Works in passes. With `first_failure`, any failure holds its solution for the rest of a pass.

    If it was cleared when run alone, or was the case's fault, the next pass goes on from there.
    """

    def __init__(self, session: Session, ledger: Ledger, blame: Blame, first_failure: bool) -> None:
        self._session = session
        self._ledger = ledger
        self._blame = blame
        self._first_failure = first_failure
        self._cases = session.problem.cases
        self._places = {case.name: place for place, case in enumerate(self._cases)}
        # The place of the last case that each solution needs in this pass.
        self._ends: dict[str, int] = {}
        # A run that is cut off as the pool closes has no verdict.
        self.over = False

    def finish(self, on_result: Callable[[Result], None], fast: bool, keep: Keep) -> None:
        session, solutions = self._session, self._session.problem.solutions
        if session.problem.timing:
            self._take_timed_runs(on_result, fast, keep)
        known = (self._ledger.get(each, case) for case in self._cases for each in solutions)
        self._blame.see_to(list(filter(None, known)))
        while True:
            self._ends = {each.name: self._end_of(each) for each in solutions}
            runs = (
                session.plan(solution, case, warm=fast, keep=keep)
                for place, case in enumerate(self._cases)
                for solution in solutions
                if place <= self._ends[solution.name] and not self._ledger.get(solution, case)
            )
            judged = False
            for result in judge_runs(
                session.pool, runs, wanted=self._wanted, seen=self._seen, known=session.known_result
            ):
                judged = True
                on_result(result)
                self._blame.see_to([result])
            if not (judged and self._first_failure):
                return

    def results_of(self, solution: Solution) -> Iterator[Result]:
        """Leave out what ran past the first failure, which depends on the number of jobs."""
        for case in self._cases[: self._end_of(solution) + 1]:
            if result := self._ledger.get(solution, case):
                yield self._blame.applied(result)

    def _take_timed_runs(self, on_result: Callable[[Result], None], fast: bool, keep: Keep) -> None:
        """Do not repeat the runs from which the time limit was derived."""
        session = self._session
        for solution, case in product(session.problem.solutions, self._cases):
            result = session.known_result(session.plan(solution, case, warm=fast, keep=keep))
            if result and not self._ledger.get(solution, case):
                self._ledger.add(result)
                on_result(result)

    def _end_of(self, solution: Solution) -> int:
        for place, case in enumerate(self._cases if self._first_failure else ()):
            result = self._ledger.get(solution, case)
            if result and decides(self._blame.applied(result)):
                return place
        return len(self._cases)

    def _wanted(self, run: PlannedRun) -> bool:
        return self._places[run.case.name] <= self._ends[run.solution.name]

    def _seen(self, runner: Runner, result: Result, final: bool) -> None:
        if self.over:
            return
        if final:
            self._ledger.add(result)
        if self._first_failure and decides(result):
            # Two threads may race here. That costs a few runs, which are then left out.
            name = result.solution.name
            self._ends[name] = min(self._ends[name], self._places[result.case.name])
        self._blame.examine(runner, result)
