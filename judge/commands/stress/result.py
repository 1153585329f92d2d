"""What stress testing found."""

import re
from pathlib import Path
from typing import NamedTuple

from judge.model.problem import Problem, Solution
from judge.model.result import Result
from judge.model.verdict import ExitStatus, Verdict

_EXCEPTION = rb"\b\w+(?:Error|Exception)\b"


class InputFailure(NamedTuple):
    """One input on which not all is well."""

    # In a disagreement, the second camp's output held against the first camp's.
    result: Result
    # The right output, where one is known, and the solutions that gave it.
    answer: Path | None = None
    witnesses: tuple[Solution, ...] = ()
    # Only where no output has a majority: the solutions that agree with each other.
    camps: tuple[tuple[Solution, ...], ...] = ()

    @property
    def culprit(self) -> Solution | None:
        return None if self.camps else self.result.solution

    def is_like(self, other: "InputFailure") -> bool:
        """Whether they fail in the same way."""
        return self._kind == other._kind

    @property
    def _kind(self) -> tuple[object, ...]:
        verdict, execution = self.result.verdict, self.result.execution
        kind = (self.culprit, verdict, self.answer is None)
        if verdict is not Verdict.RTE or execution is None:
            return kind
        # Tiny inputs often bring out a second crash, which would hide the one that was found.
        exception = re.findall(_EXCEPTION, execution.stderr_tail)[-1:]
        return *kind, execution.exit_status, execution.signal, exception


class StressFailure(NamedTuple):
    finding: InputFailure
    seed: int
    input: bytes
    # The size of the input as the seed makes it.
    generated_lines: int
    generated_bytes: int
    # The files of the case that it was saved as.
    saved: tuple[str, ...] = ()
    saved_name: str | None = None


class StressOutcome(NamedTuple):
    problem: Problem
    judged: tuple[Solution, ...]
    # Those whose output is trusted: the reference, or all that have a vote.
    panel: tuple[Solution, ...]
    first_seed: int
    rounds: int
    elapsed_s: float
    failure: StressFailure | None
    # The seeds of the rounds that failed once, and not when they were run again.
    unconfirmed: tuple[int, ...]
    # The seeds of the rounds that had no answer, as the reference did not finish.
    skipped: tuple[int, ...]
    status: ExitStatus


class StressProgress(NamedTuple):
    rounds: int
    elapsed_s: float
    # How near the search is to its end, from 0 to 1.
    share: float
    # Once a failure is being shrunk: the size of the smallest input so far.
    shrunk_bytes: int | None = None


def line_count(text: bytes) -> int:
    return text.count(b"\n") + (text[-1:] not in (b"", b"\n"))
