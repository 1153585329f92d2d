"""The result of adding one case. See docs/reference/add.md."""

from typing import NamedTuple

from judge.model.problem import Solution
from judge.model.result import Result
from judge.model.verdict import ExitStatus, Verdict


class Agreement(NamedTuple):
    """The results of the solutions on a new input, all judged against the same answer."""

    results: tuple[Result, ...]
    # The solution whose output is the answer. None if the user gave the answer, or if no solution
    # produced one.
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
    """An input or answer file that was saved, as the report shows it."""

    label: str
    byte_count: int
    # The first few lines of the file, and whether they are the whole file.
    head: tuple[str, ...]
    head_is_all: bool


class Addition(NamedTuple):
    """The result of trying to add one case."""

    name: str
    agreement: Agreement = Agreement(())
    answer_given: bool = False
    interactive: bool = False
    validators: tuple[str, ...] = ()
    input_repairs: tuple[str, ...] = ()
    answer_repairs: tuple[str, ...] = ()
    # The input file and the answer file, or None if nothing was saved.
    saved: tuple[SavedFile, SavedFile] | None = None
    replaced: bool = False
    # The labels of the other input files that have the same content.
    duplicates: tuple[str, ...] = ()

    @property
    def status(self) -> ExitStatus:
        return ExitStatus.OK if self.saved else self.agreement.status
