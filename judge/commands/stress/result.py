"""The results of `judge stress`, from which its reports are made."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

from judge.model.problem import Problem, Solution
from judge.model.result import Result
from judge.model.verdict import ExitStatus, Verdict

_EXCEPTION = rb"\b\w+(?:Error|Exception)\b"


class InputFailure(NamedTuple):
    """What went wrong on one input: a solution failed, or the solutions disagree."""

    # The failed run. If the solutions only disagree, it is a run from the second of `groups`,
    # judged with the first group's output as the answer.
    result: Result
    # The trusted answer, if there is one, and the solutions that gave it.
    answer: Path | None = None
    majority: tuple[Solution, ...] = ()
    # The groups of solutions that agree with each other. This is set only if there is no majority.
    groups: tuple[tuple[Solution, ...], ...] = ()
    # Whether the solution and the reference both crashed. The input may then be illegal.
    reference_crashed: bool = False

    @property
    def failed_solution(self) -> Solution | None:
        """The solution that failed, or None if the solutions only disagree."""
        return None if self.groups else self.result.solution

    def is_same_kind(self, original: "InputFailure") -> bool:
        """Return whether the same solution fails in the same way as in the `original` failure.

        This input may have an answer although the original has none. That happens if the original
        is too large for the reference solution.
        """
        return self._kind == original._kind and bool(self.answer or not original.answer)

    @property
    def _kind(self) -> tuple[object, ...]:
        verdict, execution = self.result.verdict, self.result.execution
        kind = (self.failed_solution, verdict, verdict is Verdict.WA and self.answer is None)
        if verdict is not Verdict.RTE or execution is None:
            return kind
        # Tell crashes apart. A very small input often causes a different crash, and shrinking must
        # not replace the crash that was found with that one.
        exception = re.findall(_EXCEPTION, execution.stderr_tail)[-1:]
        # A debug build ends in the same way after every error, so only the line tells them apart.
        diagnosis = self.result.diagnosis if self.result.was_examined else None
        line = diagnosis and (diagnosis.file, diagnosis.line)
        return *kind, execution.exit_status, execution.signal, exception, line


class StressFailure(NamedTuple):
    """The failure that the report shows, with its shrunk input."""

    details: InputFailure
    seed: int
    input: bytes
    # The size of the input before shrinking.
    generated_lines: int
    generated_bytes: int
    # The files and the name of the new case, if the input was saved.
    saved: tuple[str, ...] = ()
    saved_name: str | None = None
    # Whether the input depends on a guessed spec, and no validator has accepted it.
    is_unchecked: bool = False
    # If the input breaks the printed guess, such as with a smaller value, this says where.
    outside_guess: str | None = None


class StressOutcome(NamedTuple):
    """The result of one `judge stress` command."""

    problem: Problem
    tested: tuple[Solution, ...]
    # The solutions that give the answer: the reference solution alone, or all that have a vote.
    voters: tuple[Solution, ...]
    first_seed: int
    rounds: int
    elapsed_s: float
    failure: StressFailure | None
    # The seeds of the rounds that failed once, but passed when they were run again.
    unconfirmed: tuple[int, ...]
    # The seeds of the rounds that had no answer, because the reference solution did not finish.
    skipped: tuple[int, ...]
    status: ExitStatus
    inputs_from: Literal["generator", "spec", "samples"] = "generator"
    # The text of the spec that was guessed from the samples, or from the generator's outputs.
    guessed_spec: str | None = None

    @property
    def compares_outputs(self) -> bool:
        """Whether outputs were checked. With one solution, only a crash or a limit can fail it."""
        names = {each.name for each in (*self.tested, *self.voters)}
        return bool(self.problem.interactor) or len(names) > 1


class StressProgress(NamedTuple):
    """The numbers for the status line."""

    rounds: int
    elapsed_s: float
    # How much of the search is done, from 0 to 1.
    share: float
    # The size of the smallest failing input so far. This is None until shrinking starts.
    shrunk_bytes: int | None = None


def how_to_limit_inputs(problem: Problem) -> str:
    """Return the advice on how to get other inputs, for example smaller ones."""
    if problem.generator:
        return "give the generator arguments (after `--`)"
    return f"change {problem.spec.name}" if problem.spec else "name a spec with --spec"


def line_count(text: bytes) -> int:
    """Count the lines, including a last line that has no newline."""
    return text.count(b"\n") + (text[-1:] not in (b"", b"\n"))
