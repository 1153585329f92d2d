"""Try seed after seed, and find the first on which a failure shows in fresh processes."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from judge import log
from judge.commands.stress.failures import Jury
from judge.commands.stress.result import InputFailure, StressProgress
from judge.execution.helper_programs import NO_INPUT
from judge.execution.runner import Runner
from judge.files.chunks import is_blank
from judge.model.errors import JudgeError
from judge.model.quantities import count
from judge.testgen.empty_outputs import EmptyOutputs
from judge.testgen.input_source import InputSource
from judge.testgen.oracle import describe_unfinished

DEFAULT_ROUNDS, DEFAULT_SECONDS = 1000, 20
# An input on which anything fails is always validated. Of the others, these are.
_VALIDATED_AT_FIRST, _THEN_ONE_IN = 100, 10
# A solution may fail only now and then.
_FRESH_TRIES = 3


class Caught(NamedTuple):
    finding: InputFailure
    seed: int
    input: Path


class StressRounds:
    """Rounds end in any order, but only the earliest trouble counts, so -j changes nothing."""

    def __init__(self, jury: Jury, source: InputSource, first_seed: int, most: int | None) -> None:
        self._jury = jury
        self._source = source
        self._first_seed = first_seed
        self._most = most or DEFAULT_ROUNDS
        self._seconds = float("inf") if most else DEFAULT_SECONDS
        self._troubles: dict[int, InputFailure | JudgeError] = {}
        self._empty_outputs = EmptyOutputs(jury.oracle)
        # Why a round was skipped, until its turn comes to be counted.
        self._reasons: dict[int, str] = {}
        self._started = time.monotonic()
        self.unconfirmed: list[int] = []
        # The seeds of the inputs that the reference could not finish.
        self.skipped: list[int] = []
        # Every round before this one has ended well, or been dealt with.
        self.done = 0

    @property
    def progress(self) -> StressProgress:
        elapsed_s = time.monotonic() - self._started
        share = max(self.done / self._most, elapsed_s / self._seconds)
        return StressProgress(self.done, elapsed_s, share)

    def search(self, on_progress: Callable[[StressProgress], None]) -> Caught | None:
        """Return the first failure, if any. Raises JudgeError if no round tested anything."""
        pool = self._jury.session.pool
        while self.progress.share < 1:
            self._troubles, self._reasons = {}, {}
            ended = set()
            for number in pool.map(self._play, self._numbers(self.done)):
                ended.add(number)
                while self.done in ended and self.done not in self._troubles:
                    ended.remove(self.done)
                    self._count_if_skipped(self.done)
                    self.done += 1
                on_progress(self.progress)
            if self._troubles:
                self.done = min(self._troubles)
                # Alone, since a run beside others may seem slower than it is.
                (caught,) = pool.map(self._confirm, [self.done], alone=True)
                self.done += 1
                if caught:
                    self._warn_of_empty_answer()
                    return caught
                self._note_unconfirmed(self.done - 1)
        if self.skipped and len(self.skipped) == self.done:
            raise JudgeError(
                f"nothing was tested: {count(self.done, 'input')} tried, and all were skipped; "
                "give the generator arguments (after `--`) for smaller inputs, or raise "
                "--time-limit or --memory-limit"
            )
        self._empty_outputs.require_output()
        return None

    def require_trusted(self, finding: InputFailure) -> None:
        """Raise JudgeError if the answer is empty, and nothing shows that an answer may be."""
        if finding.answer and self._empty_outputs.is_suspicious and is_blank(finding.answer):
            raise JudgeError(
                "nothing was saved, because the answer is empty; if that is right, add the input "
                f"with `judge add NAME --answer {NO_INPUT}`"
            )

    def _numbers(self, start: int) -> Iterator[int]:
        for number in range(start, self._most):
            if self._troubles or self.progress.share >= 1:
                return
            yield number

    def _play(self, runner: Runner, number: int) -> int | None:
        """Play a round and return its number, or None if it is no longer wanted."""
        is_late = number > 0 and self.progress.share >= 1
        if is_late or any(earlier < number for earlier in list(self._troubles)):
            return None
        seed = self._first_seed + number
        given = None
        try:
            given = self._source.generate(runner, seed)
            if number < _VALIDATED_AT_FIRST or number % _THEN_ONE_IN == 0:
                self._source.require_valid(runner, given, seed)
            with self._jury.vote(runner, given, seed) as vote:
                if vote.is_skipped:
                    self._reasons[number] = describe_unfinished(vote.unfinished[0])
                    return number
                self._empty_outputs.record(runner, vote)
                if finding := self._jury.find_failure(vote):
                    self._troubles[number] = finding
        except JudgeError as error:
            log.ignored(f"stress: seed {seed} could not be judged", error)
            self._troubles[number] = error
        finally:
            if given:
                given.unlink()
        return number

    def _confirm(self, runner: Runner, number: int) -> Caught | None:
        seed = self._first_seed + number
        given = self._source.generate(runner, seed, forked=False)
        self._source.require_valid(runner, given, seed, forked=False)
        jury = self._jury._replace(forked=False)
        for _ in range(_FRESH_TRIES):
            with jury.vote(runner, given, seed) as vote:
                if vote.is_skipped:
                    break
                self._empty_outputs.record(runner, vote)
                if finding := jury.find_failure(vote):
                    vote.keep(finding.answer)
                    return Caught(finding, seed, given)
        given.unlink()
        if isinstance(trouble := self._troubles[number], JudgeError):
            raise trouble
        return None

    def _count_if_skipped(self, number: int) -> None:
        if reason := self._reasons.pop(number, None):
            self.skipped.append(self._first_seed + number)
            if len(self.skipped) == 1:
                self._jury.session.note(f"{reason}; inputs that it cannot finish are skipped")

    def _warn_of_empty_answer(self) -> None:
        if self._empty_outputs.is_suspicious:
            self._jury.session.note(
                "the expected output is empty, and no case has an empty answer; check that the "
                "solution which gave it prints to stdout"
            )

    def _note_unconfirmed(self, number: int) -> None:
        trouble = self._troubles[number]
        self.unconfirmed.append(self._first_seed + number)
        if isinstance(trouble, InputFailure) and len(self.unconfirmed) == 1:
            result = trouble.result
            self._jury.session.note(
                f"{result.solution.name} got {result.verdict} on {result.case.name}, but passed "
                f"{_FRESH_TRIES} times when run again alone; it may be close to a limit, or not "
                "deterministic"
            )
