"""What came of adding one case. See docs/reference/add.md."""

from typing import NamedTuple

from judge.model.problem import Solution
from judge.model.result import Result
from judge.model.verdict import ExitStatus, Verdict


class Agreement(NamedTuple):
    """How the solutions that must pass did against one answer."""

    results: tuple[Result, ...]
    # Whose output the answer is. None where it was given, or no solution made one.
    source: Solution | None = None

    @property
    def passes(self) -> list[Result]:
        return [result for result in self.results if result.verdict is Verdict.AC]

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.results if result.verdict is not Verdict.AC]

    @property
    def status(self) -> ExitStatus:
        if any(result.verdict is Verdict.JE for result in self.results):
            return ExitStatus.ERROR
        return ExitStatus.FAILED if self.failures else ExitStatus.OK


class SavedFile(NamedTuple):
    label: str
    byte_count: int
    # Its first few lines, clipped, and whether they are all of it.
    head: tuple[str, ...]
    head_is_all: bool


class Addition(NamedTuple):
    name: str
    agreement: Agreement = Agreement(())
    answer_given: bool = False
    interactive: bool = False
    validators: tuple[str, ...] = ()
    input_repairs: tuple[str, ...] = ()
    answer_repairs: tuple[str, ...] = ()
    # The input and the answer, or None where nothing was stored.
    saved: tuple[SavedFile, SavedFile] | None = None
    replaced: bool = False
    # The other inputs that are the same as this one.
    twins: tuple[str, ...] = ()

    @property
    def status(self) -> ExitStatus:
        return ExitStatus.OK if self.saved else self.agreement.status
