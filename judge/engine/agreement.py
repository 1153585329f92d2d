"""Run the solutions that must pass on a new input, and find the answer that they agree on."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from judge.engine.checking import check_output
from judge.engine.schedule import judge_runs
from judge.engine.session import Session
from judge.execution.runner import Runner
from judge.model.addition import Agreement
from judge.model.checker import ProtocolProgram
from judge.model.problem import Case
from judge.model.result import Result
from judge.model.verdict import Verdict
from judge.problem.chunks import digest
from judge.problem.saved_text import clean_file


class Poll:
    """Each of the session's solutions runs once, however many answers its output is held against.

    An interactive problem has no outputs, so there `against` is the only question to ask.
    """

    def __init__(self, session: Session, case: Case) -> None:
        self._session = session
        self._case = case

    def against(self, answer: Path) -> Agreement:
        case = self._case._replace(answer=answer)
        if self._session.problem.interactor:
            return Agreement(self._run(case))

        def check(runner: Runner, result: Result) -> Result:
            if result.output is None:
                return result
            verdict, message, difference = check_output(
                runner, self._session.referee, case, result.output
            )
            return result._replace(verdict=verdict, message=message, difference=difference)

        return Agreement(self._in_order(self._session.pool.map(check, self._results)))

    def own_answer(self) -> tuple[Agreement, Path | None]:
        """Hold all against the likeliest output, and return that. None where nothing ran well."""
        candidates = self._distinct_outputs()
        if not candidates:
            return Agreement(self._results), None
        agreement, answer = self._led_by(candidates[0])
        if isinstance(self._session.problem.checker, ProtocolProgram):
            # A checker may let an output beat the answer, or report that as its own failure.
            # Then the answer is what is wrong, which shows with the two changed over.
            rejected = {r.solution.name for r in agreement.failures if r.verdict is Verdict.WA}
            for rival in candidates[1:]:
                if rival.solution.name not in rejected and self._beats(rival, candidates[0]):
                    return self._led_by(rival)
        return agreement, answer

    @cached_property
    def _results(self) -> tuple[Result, ...]:
        """One that need not keep to the limits has no say where it does not, if another has."""
        results = self._run(self._case)
        for result in results if len(results) > 1 else ():
            if result.solution.must_get and result.verdict in (Verdict.TLE, Verdict.MLE):
                name = result.solution.name
                self._session.note(f"{name} gets {result.verdict} on this input, so it has no say")
                return tuple(each for each in results if each is not result)
        return results

    def _run(self, case: Case) -> tuple[Result, ...]:
        session = self._session
        plan = session.plan if session.problem.interactor else session.plan_answer
        runs = [plan(solution, case) for solution in session.problem.solutions]
        return self._in_order(judge_runs(session.pool, runs))

    def _in_order(self, results: Iterable[Result]) -> tuple[Result, ...]:
        by_name = {result.solution.name: result for result in results}
        solutions = self._session.problem.solutions
        return tuple(by_name[each.name] for each in solutions if each.name in by_name)

    def _distinct_outputs(self) -> list[Result]:
        """Return a result for each, the commonest first, and the reference's among equals."""
        reference = self._session.problem.reference
        trusted_first = sorted(
            self._results, key=lambda r: not (reference and r.solution.name == reference.name)
        )
        printed = [(digest(result.output), result) for result in trusted_first if result.output]
        first_to_print = dict(reversed(printed))
        return [first_to_print[key] for key, _ in Counter(key for key, _ in printed).most_common()]

    def _led_by(self, leader: Result) -> tuple[Agreement, Path]:
        answer = self._as_answer(leader)
        return self.against(answer)._replace(source=leader.solution), answer

    def _beats(self, rival: Result, leader: Result) -> bool:
        case = self._case._replace(answer=self._as_answer(rival))
        assert leader.output
        (ruling,) = self._session.pool.map(
            lambda runner, output: check_output(runner, self._session.referee, case, output),
            [leader.output],
        )
        return ruling.verdict is Verdict.WA

    def _as_answer(self, result: Result) -> Path:
        """Return the output as later runs would read it from a case file."""
        assert result.output
        if self._session.problem.raw_cases:
            return result.output
        copy = result.output.with_suffix(".clean")
        label = f"the output of {result.solution.name}"
        return copy if clean_file(result.output, copy, label) else result.output
