"""Judge every selected solution on every selected case, or only up to its first failure."""

from collections.abc import Callable, Iterator

from judge.execution.runner import Runner
from judge.judging.expectations import evaluate_results, is_decisive
from judge.judging.input_previews import with_input_previews
from judge.judging.invalid_inputs import InvalidInputs, Validations
from judge.judging.plan import Keep, PlannedRun
from judge.judging.result_store import RunMode
from judge.judging.scheduler import judge_runs
from judge.judging.session import Session
from judge.model.problem import Case, Problem, Solution
from judge.model.result import ProblemResult, Result
from judge.model.verdict import Verdict


def judge_problem(
    session: Session,
    on_result: Callable[[Result], None],
    *,
    fast: bool = False,
    keep: Keep = "none",
    first_failure: bool = False,
    validations: Validations | None = None,
    cases: tuple[Case, ...] | None = None,
    diagnose: Callable[[list[Result]], list[Result]] | None = None,
) -> ProblemResult:
    """Judge the session's problem. After Ctrl-C, return the results that were finished.

    A run whose result is in `session.results` is not repeated, and a case in `validations` is not
    validated again. New results and validations are added to them. `on_result` is called with each
    result, stored or new, before a failure on an invalid input is changed to JE. If `cases` is
    given, only those cases are judged. `diagnose` gets the results at the end, and returns those
    that it has added a diagnosis or a remark to.
    """
    problem = session.problem if cases is None else session.problem._replace(cases=cases)
    invalid_inputs = InvalidInputs(session, {} if validations is None else validations)
    judging = _Judging(session, problem, RunMode(fast, keep), invalid_inputs, first_failure)
    interrupted = False
    try:
        judging.run_all(on_result)
        for result in diagnose(judging.on_valid_inputs()) if diagnose else ():
            session.results.add(result, RunMode(fast, keep))
    except KeyboardInterrupt:
        interrupted = True
    finally:
        judging.has_ended = True
    invalid_inputs.note_errors()
    results = (result for each in problem.solutions for result in judging.results_of(each))
    problem_result = evaluate_results(
        problem, with_input_previews(results), interrupted=interrupted
    )
    forked = fast and any(
        each.execution and each.execution.forked for each in problem_result.results
    )
    return problem_result._replace(fast=forked, first_failure=first_failure)


class _Judging:
    """Runs the solutions on the cases, in one or more passes.

    With `first_failure`, a solution that fails gets no later cases in that pass. The failure may
    turn out not to count, because the run passes when it is repeated alone or because the input is
    invalid. The next pass then continues with the following cases.
    """

    def __init__(
        self,
        session: Session,
        problem: Problem,
        mode: RunMode,
        invalid_inputs: InvalidInputs,
        first_failure: bool,
    ) -> None:
        self._session = session
        self._store = session.results
        self._suggesting_grader = session.grader._replace(suggests_checker=True)
        self._mode = mode
        self._invalid_inputs = invalid_inputs
        self._first_failure = first_failure
        self._problem, self._cases = problem, problem.cases
        self._indexes = {case.name: index for index, case in enumerate(self._cases)}
        # For each solution, the index of the last case that it needs in this pass.
        self._last_needed: dict[str, int] = {}
        # Set when judging has ended. Runs that are killed while the pool closes have no real
        # verdict, so their results must not be stored.
        self.has_ended = False

    def run_all(self, on_result: Callable[[Result], None]) -> None:
        """Carry out every needed run that has no stored result."""
        session, solutions, mode = self._session, self._problem.solutions, self._mode
        stored = self._store.get_all(self._problem, mode)
        for result in stored:
            on_result(result)
        self._invalid_inputs.validate_remaining(stored)
        while True:
            self._last_needed = {each.name: self._last_index(each) for each in solutions}
            runs = (
                self._plan(solution, case)
                for index, case in enumerate(self._cases)
                for solution in solutions
                if index <= self._last_needed[solution.name]
                and not self._store.get(solution, case, mode)
            )
            ran_any = False
            for result in judge_runs(
                session.pool, runs, is_needed=self._is_needed, on_attempt=self._record
            ):
                ran_any = True
                on_result(result)
                self._invalid_inputs.validate_remaining([result])
            if not (ran_any and self._first_failure):
                return

    def results_of(self, solution: Solution) -> Iterator[Result]:
        """Yield the solution's results. With `first_failure`, stop at the first failure.

        Later cases may have run too, but which ones depends on the number of jobs.
        """
        for case in self._cases[: self._last_index(solution) + 1]:
            if result := self._store.get(solution, case, self._mode):
                yield self._invalid_inputs.apply_to(result)

    def _plan(self, solution: Solution, case: Case) -> PlannedRun:
        session, mode = self._session, self._mode
        run = session.plan(solution, case, forked=mode.forked, keep=mode.keep)
        # A solution that is wrong on purpose needs no advice on how to make it pass.
        if solution.expectation.expects(case.name, Verdict.WA):
            return run
        return run._replace(grader=self._suggesting_grader)

    def on_valid_inputs(self) -> list[Result]:
        """Return the results to report, as they are stored, except those that became JE."""
        stored = (
            self._store.get(solution, result.case, self._mode)
            for solution in self._problem.solutions
            for result in self.results_of(solution)
            if result.verdict is not Verdict.JE
        )
        return list(filter(None, stored))

    def _last_index(self, solution: Solution) -> int:
        """Return the index of the case at which `first_failure` stops this solution.

        If there is no such case, return the number of cases.
        """
        for index, case in enumerate(self._cases if self._first_failure else ()):
            result = self._store.get(solution, case, self._mode)
            if result and is_decisive(self._invalid_inputs.apply_to(result)):
                return index
        return len(self._cases)

    def _is_needed(self, run: PlannedRun) -> bool:
        return self._indexes[run.case.name] <= self._last_needed[run.solution.name]

    def _record(self, runner: Runner, result: Result, is_final: bool) -> None:
        """Store a result and validate its case. This is called on a runner's thread."""
        if self.has_ended:
            return
        if is_final:
            self._store.add(result, self._mode)
        if self._first_failure and is_decisive(result):
            # Two threads may race here. That only costs a few extra runs, which are not reported.
            name = result.solution.name
            self._last_needed[name] = min(self._last_needed[name], self._indexes[result.case.name])
        self._invalid_inputs.validate(runner, result)
