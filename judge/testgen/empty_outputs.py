"""Detect solutions that agree only because they all print nothing to stdout.

That happens, for example, if they use `freopen` to write to a file.
"""

from functools import cached_property

from judge.execution.runner import Runner
from judge.files.chunks import is_blank
from judge.formats.case_store import answered_cases
from judge.judging.attempt import attempt
from judge.model.errors import JudgeError
from judge.model.problem import Case, Solution, WarningNote
from judge.model.quantities import short_list
from judge.model.result import Result
from judge.testgen.oracle import Oracle, Vote


class EmptyOutputs:
    """Notices when the solutions give only empty answers to new inputs. Any thread may use it."""

    def __init__(self, oracle: Oracle) -> None:
        self._oracle = oracle
        self._saw_empty = self._saw_output = False
        # By a solution's name: whether it prints nothing on a case whose answer is not empty.
        self._silent: dict[str, bool] = {}
        self._file_hint = ""

    def record(self, runner: Runner, vote: Vote) -> None:
        """Record whether the answer that the solutions agreed on is empty.

        If it is, run those solutions on an existing case whose answer is not empty. Raise
        JudgeError if they all print nothing there too.
        """
        if self._saw_output or not vote.majority:
            return
        if vote.answer and not is_blank(vote.answer):
            self._saw_output = True
            # A C++ solution whose `freopen` failed often prints 0, which looks like an answer.
            if hint := _file_hint(vote.majority[:1]):
                self._oracle.session.note(WarningNote(f"the answer may be wrong; {hint}"))
            return
        self._saw_empty = True
        self._file_hint = _file_hint(vote.majority) or self._file_hint
        voters, case = [each.solution for each in vote.majority], self._smallest_with_answer
        if case and all(self._prints_nothing(runner, each, case) for each in voters):
            raise JudgeError(
                f"the output of {short_list([each.name for each in voters])} is empty on "
                f"{vote.case.name}, and also on {case.input_label}, whose answer is not empty; "
                + self._advice_about_streams
            )

    @property
    def _advice_about_streams(self) -> str:
        if self._file_hint or self._oracle.session.problem.file_io.uses_files:
            return self.advice
        return (
            "a solution must read stdin and print to stdout, so remove any `freopen` or output "
            "file, or name the files with --file-io"
        )

    @property
    def advice(self) -> str:
        """What the user should do about empty outputs. It names --file-io if that would help."""
        output = self._oracle.session.problem.file_io.output
        where = f"write to {output}" if output else "print to stdout"
        return self._file_hint or f"check that the solutions {where}"

    @property
    def is_suspicious(self) -> bool:
        """Whether every answer so far was empty, although no case has an empty answer."""
        return self._saw_empty and not self._saw_output and not self._has_empty_case

    def require_output(self) -> None:
        """Raise JudgeError if a search has compared only empty outputs, and so tested nothing."""
        if self.is_suspicious:
            raise JudgeError(
                f"every output was empty, and no case has an empty answer; {self.advice}"
                + ", and that they can read what the generator prints" * (not self._file_hint)
            )

    @cached_property
    def _cases(self) -> list[Case]:
        return answered_cases(self._oracle.session.problem)

    @cached_property
    def _has_empty_case(self) -> bool:
        return any(is_blank(case.answer) for case in self._cases)

    @cached_property
    def _smallest_with_answer(self) -> Case | None:
        """The case with the smallest input, among the cases whose answer is not empty."""
        by_size = sorted(self._cases, key=lambda case: case.input.stat().st_size)
        return next((case for case in by_size if not is_blank(case.answer)), None)

    def _prints_nothing(self, runner: Runner, solution: Solution, case: Case) -> bool:
        if solution.name not in self._silent:
            output = attempt(runner, self._oracle.plan(solution, case)).result.output
            self._silent[solution.name] = output is not None and is_blank(output)
        return self._silent[solution.name]


def _file_hint(results: list[Result]) -> str:
    """Return the first advice about --file-io in these results with its solution's name, or ""."""
    hints = (f"{each.solution.name}: {each.file_hint}" for each in results if each.file_hint)
    return next(hints, "")
