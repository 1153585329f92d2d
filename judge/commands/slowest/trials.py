"""Run the solution on the inputs of a search, and keep the slowest of them."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from judge.commands.slowest.result import was_stopped
from judge.commands.slowest.shapes.hostile import Recipe
from judge.commands.slowest.shapes.sizes import Owner, Size
from judge.execution.runner import Runner
from judge.formats.case_store import case_with_input
from judge.judging.attempt import attempt
from judge.judging.session import Session
from judge.judging.validators import (
    Rejection,
    SpecValidator,
    confirmed_rejection,
    prepare_validators,
)
from judge.model.problem import Case, Solution
from judge.model.result import Result
from judge.model.verdict import Verdict
from judge.testgen.oracle import require_judged

_CASE_NAME = "this input"
# The time of a run beside others is uncertain, so a few inputs are kept to be timed again alone.
_KEPT_INPUTS = 3
# A smaller input is reported only if it is clearly slower than those of the largest size.
_SMALL_INPUT_WEIGHT = 0.5
# If the solution fails on this many inputs and passes none, more inputs would show nothing new.
_MAX_FAILURES_WITHOUT_PASS = 12


class Candidate(NamedTuple):
    """An input in a temporary file, and how it was made."""

    path: Path
    input_bytes: int
    shape: str
    # For an input from a generator: its seed.
    seed: int | None = None
    # For an input from a spec: its recipe, the share of the largest sizes that it has, the
    # indexes of the choices that had an effect, its sizes, and the CPU time for making it.
    recipe: Recipe = Recipe((), 0)
    scale: Fraction = Fraction(1)
    used: frozenset[int] = frozenset()
    sizes: Mapping[Owner, Size] = MappingProxyType({})
    making_s: float = 0.0


class Trial(NamedTuple):
    """A run of the solution on a legal input."""

    candidate: Candidate
    result: Result
    # Whether nothing else ran at the same time.
    alone: bool = False

    @property
    def time_s(self) -> float:
        return self.result.time_s

    @property
    def failed(self) -> bool:
        return self.result.verdict is not Verdict.AC

    @property
    def is_too_slow(self) -> bool:
        return self.result.verdict is Verdict.TLE

    @property
    def rank(self) -> tuple[bool, bool, float]:
        """A key by which the trial to report is the greatest.

        TLE comes first. Any other failure comes next, however quick it was: the user must not be
        told that all is well if the solution crashes on a legal input.
        """
        weight = 1 if self.candidate.scale == 1 else _SMALL_INPUT_WEIGHT
        return self.is_too_slow, self.failed, weight * self.time_s


class Trials:
    """The runs of one search. Any thread may call `run`, and only the session's thread the rest."""

    def __init__(
        self,
        session: Session,
        solution: Solution,
        save_as: str | None,
        on_trial: Callable[[], None],
        *,
        from_spec: bool,
    ) -> None:
        """The inputs get the settings of the case `save_as`, such as its group's constraints."""
        self._case_name = save_as or _CASE_NAME
        self._session, self._solution, self._on_trial = session, solution, on_trial
        # Reading an input by the spec is slow, and the spec's own inputs already follow it.
        self._validators = [
            each
            for each in prepare_validators(session)
            if not (from_spec and isinstance(each, SpecValidator))
        ]
        # The best trials, with the best first. Only their input files still exist.
        self.best: list[Trial] = []
        self.count = 0
        self.passed_s: float | None = None
        self.rejections: list[Rejection] = []

    @property
    def is_finished(self) -> bool:
        """Whether more inputs cannot change the report."""
        if self.passed_s is None and self.count >= _MAX_FAILURES_WITHOUT_PASS:
            return True
        if any(each.result.verdict is Verdict.CE for each in self.best):
            return True
        stopped = (each for each in self.best if was_stopped(each.result))
        return any(each.alone or each.candidate.scale == 1 for each in stopped)

    def run(
        self, runner: Runner, candidate: Candidate, limit_s: float | None = None
    ) -> Trial | Rejection:
        """Validate the input, and run the solution on it. `limit_s` replaces the time limit."""
        rejection = confirmed_rejection(runner, self._validators, self._case(candidate))
        return rejection or self._run_solution(runner, candidate, limit_s)

    def run_alone(self, candidate: Candidate) -> Trial | Rejection:
        """Wait until nothing else runs, and then do what `run` does."""
        outcome = self._session.pool.call(self.run, candidate, alone=True)
        return outcome._replace(alone=True) if isinstance(outcome, Trial) else outcome

    def repeat_alone(self, trial: Trial) -> Trial:
        """Wait until nothing else runs, and then run the solution on a trial's input again."""
        again = self._session.pool.call(self._run_solution, trial.candidate, None, alone=True)
        return again._replace(alone=True)

    def record(self, candidate: Candidate, outcome: Trial | Rejection) -> None:
        """Count a run of the search, and remove the input files that are no longer needed."""
        if isinstance(outcome, Rejection):
            self.rejections.append(outcome)
            candidate.path.unlink()
        else:
            self.count += 1
            if not outcome.failed:
                self.passed_s = max(outcome.time_s, self.passed_s or 0)
            ranked = sorted([*self.best, outcome], key=lambda each: each.rank, reverse=True)
            self.best = ranked[:_KEPT_INPUTS]
            for dropped in ranked[_KEPT_INPUTS:]:
                dropped.candidate.path.unlink()
        self._on_trial()

    def _case(self, candidate: Candidate) -> Case:
        case = case_with_input(self._session.problem, self._case_name, candidate.path)
        return case._replace(name=_CASE_NAME, input_label=_CASE_NAME)

    def _run_solution(self, runner: Runner, candidate: Candidate, limit_s: float | None) -> Trial:
        problem = self._session.problem
        run = self._session.plan(self._solution, self._case(candidate))
        # There is no answer, so the output is not checked. An interactor needs none.
        run = run._replace(
            grader=run.grader if problem.interactor else None,
            limits=run.limits._replace(time_s=limit_s or run.limits.time_s),
        )
        return Trial(candidate, require_judged(attempt(runner, run).result))
