"""The JUnit XML report of a contest: one document with the test suites of every problem."""

from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element

from judge.commands.run import junit
from judge.model.result import ProblemResult
from judge.model.verdict import ExitStatus
from judge.output import console
from judge.output.contest import ContestReport, ContestSummary, Spool
from judge.output.failure import explain
from judge.output.text import printable
from judge.output.view import View


class JunitReport(ContestReport[ProblemResult]):
    """The report of the contest in `folder`. Each suite's name starts with its problem's folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._suites = Spool()
        self._totals = junit.Totals()

    def add(self, folder: str, outcome: ProblemResult, view: View) -> None:
        self._add_suites(folder, junit.suites_of(outcome, lambda result: explain(result, view)))

    def add_error(self, folder: str, status: ExitStatus, message: str) -> None:
        self._add_suites(folder, [junit.error_suite_of(self._folder / folder, message)])

    def finish(self, summary: ContestSummary, view: View) -> None:
        name = self._folder.resolve().name
        console.write_all(junit.document(name, self._totals, self._suites.take()))

    def _add_suites(self, folder: str, suites: Iterable[Element]) -> None:
        for suite in suites:
            suite.set("name", f"{printable(folder)}/{suite.attrib['name']}")
            self._totals.add(suite)
            self._suites.add([junit.suite_text(suite)])
