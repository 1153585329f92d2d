"""What judging found: for one run, for one solution, and for the whole problem."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from judge.model.execution import Execution
from judge.model.expectation import Rule
from judge.model.problem import Case, Problem, Solution
from judge.model.verdict import ExitStatus, Verdict


class Excerpt(NamedTuple):
    """A few lines of a file, each with its line end and clipped to a bounded length."""

    before: tuple[str, ...]
    # The line that differs, split at the first difference. Both are empty past the file's end.
    prefix: str
    rest: str
    after: tuple[str, ...]


class Difference(NamedTuple):
    """Where an output first leaves its answer. Lines and columns count from 1, in characters."""

    line: int
    column: int
    expected: Excerpt
    actual: Excerpt


class TranscriptLine(NamedTuple):
    # False for a line that the interactor printed.
    by_solution: bool
    text: str


class Transcript(NamedTuple):
    """The lines of an interaction, or its last lines if it is long."""

    lines: tuple[TranscriptLine, ...]
    # False if earlier lines were left out, or a long line was shortened.
    is_complete: bool
    # Whether the solution crashed after the interactor had rejected it. Its stderr then shows a
    # crash that did not cause the verdict.
    crashed_later: bool = False


class Detail(NamedTuple):
    title: str
    # As many as suit a terminal.
    lines: tuple[str, ...]
    # For an interaction: a longer record, for the HTML page.
    transcript: Transcript | None = None


class CheckerResult(NamedTuple):
    """A checker's word on one output: AC, WA, or JE where the checker itself failed."""

    verdict: Verdict
    message: str = ""
    difference: Difference | None = None


class Result(NamedTuple):
    solution: Solution
    case: Case
    verdict: Verdict
    # May quote the program's raw text; reports make it safe to show.
    message: str
    # None where the program never ran.
    execution: Execution | None = None
    difference: Difference | None = None
    close_to_limit: bool = False
    # Where it was asked for. It lasts as long as the session.
    output: Path | None = None
    # Longer evidence, raw: the compiler's words, or the end of an interaction.
    detail: Detail | None = None
    # Whether it got this AC in a fresh process after a WA in a forked one, or on PyPy.
    varies: bool = False
    # Set where `difference`, `detail` and stderr were moved to disk; it brings them back.
    load_spilled: Callable[["Result"], "Result"] | None = None

    def whole(self) -> "Result":
        """Return the result with all its evidence."""
        return self.load_spilled(self) if self.load_spilled else self

    def with_remark(self, remark: str) -> "Result":
        """Return the result with a remark added to its message."""
        return self._replace(message=f"{self.message}; {remark}" if self.message else remark)

    @property
    def crashed_later(self) -> bool:
        """Whether it crashed after an interactor had rejected it."""
        transcript = self.detail and self.detail.transcript
        return bool(transcript and transcript.crashed_later)

    @property
    def time_s(self) -> float:
        return self.execution.time_s if self.execution else 0.0

    @property
    def memory_bytes(self) -> int:
        return self.execution.memory_bytes if self.execution else 0


class SolutionResult(NamedTuple):
    """One solution's results, in the order of the cases, and how they meet its expectation."""

    solution: Solution
    results: tuple[Result, ...]
    # Whether it did what was expected of it; None where the cases that ran cannot tell.
    as_expected: bool | None
    # The results that break a rule.
    forbidden: tuple[Result, ...]
    # The names of the cases that it failed in a way that its rules permit or require.
    expected_failures: frozenset[str]
    # The first rule that a result breaks.
    broken_rule: Rule | None
    # The first rule that requires something that no result gave, with only that part left in it.
    unmet_rule: Rule | None
    # The results that explain `as_expected`: if it is true, the failures that the rules require,
    # and otherwise the results that break `broken_rule`.
    deciding_results: tuple[Result, ...]

    def with_verdict(self, verdict: Verdict) -> list[Result]:
        return [result for result in self.results if result.verdict is verdict]

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.results if result.verdict is not Verdict.AC]

    @property
    def has_special_expectation(self) -> bool:
        """Whether its verdicts alone do not say how it did: it may fail, or broke another rule."""
        must_pass = self.solution.expectation.must_pass
        return not must_pass or (self.as_expected is False and not self.failures)

    @property
    def total_time_s(self) -> float:
        return sum(result.time_s for result in self.results)


class ProblemResult(NamedTuple):
    problem: Problem
    solution_results: tuple[SolutionResult, ...]
    status: ExitStatus
    # Whether Python solutions were forked from a warm interpreter, which leaves out start-up.
    fast: bool = False
    # Whether each solution's results stop at the case that decided it.
    first_failure: bool = False

    def not_run(self, solution_result: SolutionResult) -> int:
        return len(self.problem.cases) - len(solution_result.results)

    @property
    def results(self) -> list[Result]:
        return [
            result
            for solution_result in self.solution_results
            for result in solution_result.results
        ]

    @property
    def with_special_expectation(self) -> list[SolutionResult]:
        return [
            solution_result
            for solution_result in self.solution_results
            if solution_result.has_special_expectation
        ]
