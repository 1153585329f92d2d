"""Search for a failing input. Each round generates one input from a seed, and tests it.

Rounds use quick forked runs, so a failure counts only if it happens again in new processes.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from judge import log
from judge.commands.stress.failures import FailureFinder
from judge.commands.stress.result import InputFailure, StressProgress, how_to_limit_inputs
from judge.commands.stress.slow_voters import SlowVoterLimit
from judge.execution.helper_programs import NO_INPUT
from judge.execution.runner import Runner
from judge.files.chunks import is_blank
from judge.model.errors import JudgeError
from judge.model.quantities import count
from judge.testgen.empty_outputs import EmptyOutputs
from judge.testgen.input_source import InputSource

DEFAULT_ROUNDS, DEFAULT_SECONDS = 1000, 20
MAX_ROUNDS = 10**12
# Validate each of the first 100 inputs, and then one input in 10. An input on which anything fails
# is always validated.
_VALIDATED_AT_FIRST, _THEN_VALIDATE_ONE_IN = 100, 10
# How many times to try to confirm a failure, because a solution may fail only on some runs.
_CONFIRM_TRIES = 3


class FailingInput(NamedTuple):
    """An input on which a solution failed, also when it was run again in a new process."""

    failure: InputFailure
    seed: int
    input: Path


class StressRounds:
    """Runs the rounds of a search in parallel.

    Rounds finish in any order, but only the failure or error with the earliest seed counts. So -j
    does not change the result.
    """

    def __init__(
        self,
        finder: FailureFinder,
        source: InputSource,
        first_seed: int,
        max_rounds: int | None,
        budget_s: float | None,
    ) -> None:
        self._finder = finder
        self._source = source
        self._first_seed = first_seed
        self._max_rounds = max_rounds or (MAX_ROUNDS if budget_s else DEFAULT_ROUNDS)
        self._seconds = budget_s or (float("inf") if max_rounds else DEFAULT_SECONDS)
        self._voter_limit = SlowVoterLimit(finder.voter_limit_s) if finder.voter_limit_s else None
        # The failure or error of each round that had one, by the round's number.
        self._failed_rounds: dict[int, InputFailure | JudgeError] = {}
        # Such an input may be illegal, so it is reported only if the search finds nothing else.
        self._rounds_where_both_crash: list[int] = []
        self._empty_outputs = EmptyOutputs(finder.oracle)
        # Why each round was skipped, by the round's number. The skip is counted only when all
        # earlier rounds have finished.
        self._skip_reasons: dict[int, str] = {}
        self._started = time.monotonic()
        self.unconfirmed: list[int] = []
        # The seeds of the inputs that the reference solution could not finish.
        self.skipped: list[int] = []
        # The number of rounds before the first unfinished one. If 0, 1 and 3 have finished, it is
        # 2.
        self.done = 0

    @property
    def progress(self) -> StressProgress:
        elapsed_s = time.monotonic() - self._started
        share = max(self.done / self._max_rounds, elapsed_s / self._seconds)
        return StressProgress(self.done, elapsed_s, share)

    def search(self, on_progress: Callable[[StressProgress], None]) -> FailingInput | None:
        """Run rounds until one fails, and return its input. Return None if the search ends first.

        Raise JudgeError if every input was skipped, because then nothing was tested.
        """
        pool = self._finder.session.pool
        while self.progress.share < 1:
            self._failed_rounds, self._skip_reasons = {}, {}
            ended = set()
            numbers = self._next_rounds(self.done)
            for number in pool.map(self._run_round, numbers, ahead=pool.far_ahead):
                ended.add(number)
                while self.done in ended and self.done not in self._failed_rounds:
                    ended.remove(self.done)
                    self._count_if_skipped(self.done)
                    self.done += 1
                on_progress(self.progress)
            if self._failed_rounds:
                self.done = min(self._failed_rounds)
                # Confirm with nothing else running, because other runs can make a run seem slower.
                found = pool.call(self._confirm, self.done, alone=True)
                self.done += 1
                if found:
                    self._warn_about_empty_answer()
                    return found
                self._note_unconfirmed(self.done - 1)
        if self._rounds_where_both_crash:
            found = pool.call(self._confirm, min(self._rounds_where_both_crash), alone=True)
            if found:
                return found
        if self.skipped and len(self.skipped) == self.done:
            raise JudgeError(
                f"nothing was tested: {count(self.done, 'input')} tried, and all were skipped; "
                f"{how_to_limit_inputs(self._source.problem)} for inputs that the reference can "
                "solve. If it only needs more time or memory, raise --time-limit or --memory-limit"
            )
        self._empty_outputs.require_output()
        return None

    def require_trusted(self, failure: InputFailure) -> None:
        """Raise JudgeError if the failure's answer is empty and probably should not be saved.

        That is so if no case has an empty answer, and the solutions have printed nothing on any
        input.
        """
        if failure.answer and self._empty_outputs.is_suspicious and is_blank(failure.answer):
            raise JudgeError(
                "nothing was saved, because the answer is empty; if that is right, add the input "
                f"with `judge add NAME --answer {NO_INPUT}`"
            )

    def _next_rounds(self, start: int) -> Iterator[int]:
        """Yield the numbers of the next rounds, until a round fails or the search is over."""
        for number in range(start, self._max_rounds):
            if self._failed_rounds or self.progress.share >= 1:
                return
            yield number

    def _run_round(self, runner: Runner, number: int) -> int | None:
        """Run one round and return its number. Return None if the round is no longer needed."""
        out_of_time = number > 0 and self.progress.share >= 1
        if out_of_time or any(earlier < number for earlier in list(self._failed_rounds)):
            return None
        seed = self._first_seed + number
        input_file = None
        try:
            input_file = self._source.generate(runner, seed)
            if number < _VALIDATED_AT_FIRST or number % _THEN_VALIDATE_ONE_IN == 0:
                self._source.require_valid(runner, input_file, seed)
            finder, voter_limit = self._finder, self._voter_limit
            if voter_limit:
                finder = finder._replace(voter_limit_s=voter_limit.time_s)
            with finder.vote(runner, input_file, seed) as vote:
                if voter_limit:
                    voter_limit.record(vote)
                if not (skip_reason := finder.skip_reason(vote)):
                    self._empty_outputs.record(runner, vote)
                failure = finder.find_failure(runner, vote)
                if failure and failure.reference_crashed:
                    self._rounds_where_both_crash.append(number)
                if failure and not failure.reference_crashed:
                    self._failed_rounds[number] = failure
                elif skip_reason:
                    self._skip_reasons[number] = skip_reason
        except JudgeError as error:
            log.ignored(f"stress: seed {seed} could not be judged", error)
            self._failed_rounds[number] = error
        finally:
            if input_file:
                input_file.unlink()
        return number

    def _confirm(self, runner: Runner, number: int) -> FailingInput | None:
        """Repeat a failed round in new processes, and return its failure if it fails again.

        The first try may have ended with a JudgeError instead of a failure. If so, and the repeat
        finds no failure, raise that error.
        """
        seed = self._first_seed + number
        input_file = self._source.generate(runner, seed, forked=False)
        self._source.require_valid(runner, input_file, seed, forked=False)
        finder = self._finder._replace(forked=False)
        for _ in range(_CONFIRM_TRIES):
            with finder.vote(runner, input_file, seed) as vote:
                if not (skip_reason := finder.skip_reason(vote)):
                    self._empty_outputs.record(runner, vote)
                if failure := finder.find_failure(runner, vote):
                    vote.keep(failure.answer)
                    return FailingInput(failure, seed, input_file)
                if skip_reason:
                    break
        input_file.unlink()
        if isinstance(failed := self._failed_rounds.get(number), JudgeError):
            raise failed
        return None

    def _count_if_skipped(self, number: int) -> None:
        if reason := self._skip_reasons.pop(number, None):
            self.skipped.append(self._first_seed + number)
            if len(self.skipped) == 1:
                self._finder.session.note(f"{reason}; inputs that it cannot finish are skipped")

    def _warn_about_empty_answer(self) -> None:
        if self._empty_outputs.is_suspicious:
            self._finder.session.note(
                "the expected output is empty, and no case has an empty answer; "
                + self._empty_outputs.advice
            )

    def _note_unconfirmed(self, number: int) -> None:
        failed = self._failed_rounds[number]
        self.unconfirmed.append(self._first_seed + number)
        if isinstance(failed, InputFailure) and len(self.unconfirmed) == 1:
            result = failed.result
            self._finder.session.note(
                f"{result.solution.name} got {result.verdict} on {result.case.name}, but passed "
                f"{_CONFIRM_TRIES} times when run again alone; it may be close to a limit, or not "
                "deterministic"
            )
