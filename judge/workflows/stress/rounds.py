"""Try seed after seed, and find the first on which a failure shows in fresh processes."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from judge.engine.shrinking.inputs import InputSource
from judge.execution.runner import Runner
from judge.model.errors import JudgeError
from judge.model.stress import Finding, StressProgress
from judge.workflows.stress.jury import Jury, discard

DEFAULT_ROUNDS, DEFAULT_SECONDS = 1000, 20
# An input on which anything fails is always validated. Of the others, these are.
_VALIDATED_AT_FIRST, _THEN_ONE_IN = 100, 10
# A solution may fail only now and then.
_FRESH_TRIES = 3


class Caught(NamedTuple):
    finding: Finding
    seed: int
    input: Path


class Rounds:
    """Rounds end in any order, but only the earliest trouble counts, so -j changes nothing."""

    def __init__(self, jury: Jury, source: InputSource, first_seed: int, most: int | None) -> None:
        self._jury = jury
        self._source = source
        self._first_seed = first_seed
        self._most = most or DEFAULT_ROUNDS
        self._seconds = float("inf") if most else DEFAULT_SECONDS
        self._troubles: dict[int, Finding | JudgeError] = {}
        self._started = time.monotonic()
        self.unconfirmed: list[int] = []
        # Every round before this one has ended well, or been dealt with.
        self.done = 0

    @property
    def progress(self) -> StressProgress:
        elapsed_s = time.monotonic() - self._started
        share = max(self.done / self._most, elapsed_s / self._seconds)
        return StressProgress(self.done, elapsed_s, share)

    def search(self, on_progress: Callable[[StressProgress], None]) -> Caught | None:
        pool = self._jury.session.pool
        while self.progress.share < 1:
            self._troubles = {}
            ended = set()
            for number in pool.map(self._play, self._numbers(self.done)):
                ended.add(number)
                while self.done in ended and self.done not in self._troubles:
                    ended.remove(self.done)
                    self.done += 1
                on_progress(self.progress)
            if self._troubles:
                # Alone, since a run beside others may seem slower than it is.
                (caught,) = pool.map(self._confirm, [self.done], alone=True)
                self.done += 1
                if caught:
                    return caught
                self._note_unconfirmed(self.done - 1)
        return None

    def _numbers(self, start: int) -> Iterator[int]:
        for number in range(start, self._most):
            if self._troubles or self.progress.share >= 1:
                return
            yield number

    def _play(self, runner: Runner, number: int) -> int:
        if any(earlier < number for earlier in list(self._troubles)):
            return number
        seed = self._first_seed + number
        given = None
        try:
            given = self._source.generate(runner, seed)
            if number < _VALIDATED_AT_FIRST or number % _THEN_ONE_IN == 0:
                self._source.require_valid(runner, given, seed)
            if finding := self._jury.examine(runner, given, seed):
                discard(finding)
                self._troubles[number] = finding
        except JudgeError as error:
            self._troubles[number] = error
        finally:
            if given:
                given.unlink()
        return number

    def _confirm(self, runner: Runner, number: int) -> Caught | None:
        seed = self._first_seed + number
        given = self._source.generate(runner, seed, warm=False)
        self._source.require_valid(runner, given, seed, warm=False)
        for _ in range(_FRESH_TRIES):
            if finding := self._jury._replace(warm=False).examine(runner, given, seed):
                return Caught(finding, seed, given)
        given.unlink()
        if isinstance(trouble := self._troubles[number], JudgeError):
            raise trouble
        return None

    def _note_unconfirmed(self, number: int) -> None:
        trouble = self._troubles[number]
        self.unconfirmed.append(self._first_seed + number)
        if isinstance(trouble, Finding) and len(self.unconfirmed) == 1:
            result = trouble.result
            self._jury.session.note(
                f"{result.solution.name} got {result.verdict} on {result.case.name}, but passed "
                f"{_FRESH_TRIES} times when run again alone; it may be close to a limit, or not "
                "deterministic"
            )
