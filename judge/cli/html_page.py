"""--html FILE. Without the option, nothing that makes a page is imported."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from judge.cli.options import CommandParser
from judge.model.checker import Exact
from judge.model.verdict import Status

if TYPE_CHECKING:
    from judge.engine.plan import Keep
    from judge.engine.session import Session
    from judge.model.comparison import Comparison
    from judge.model.evidence import Evidence
    from judge.model.problem import Problem
    from judge.model.result import Judgement, Result
    from judge.reports.view import View


def add_html_option(parser: CommandParser) -> None:
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write a page to this file")


class HtmlPage:
    """Make it before judging, for it refuses a FILE that cannot be written."""

    def __init__(self, options: Namespace) -> None:
        self._file = None
        if options.html is not None:
            from judge.cli.page_file import PageFile
            from judge.workflows.evidence import OutputShelf

            self._file = PageFile((options.folder or Path()) / options.html)
            self._shelf = OutputShelf()

    def keep(self, problem: Problem) -> Keep:
        """Say which outputs the page needs. One that passes an exact check is the answer."""
        if self._file is None:
            return "none"
        return "wrong" if isinstance(problem.checker, Exact) else "all"

    def add(self, result: Result) -> None:
        """Take each result as it comes, to delete the outputs for which there is no room."""
        if self._file:
            self._shelf.add(result)

    def write_run(self, session: Session, judgement: Judgement, view: View) -> Judgement:
        """Return the judgement, marked as interrupted if that happened meanwhile."""
        if self._file:
            from judge.reports.html.run_page import render

            evidence, judgement = _gather(session, judgement)
            self._file.replace(render(judgement, evidence, view))
        return judgement

    def write_comparison(self, session: Session, comparison: Comparison, view: View) -> Comparison:
        """Return the comparison, marked as interrupted if that happened meanwhile."""
        if self._file:
            from judge.reports.html.compare_page import render

            evidence, judgement = _gather(session, comparison.judgement)
            comparison = comparison._replace(judgement=judgement)
            self._file.replace(render(comparison, evidence, view))
        return comparison


def _gather(session: Session, judgement: Judgement) -> tuple[Evidence, Judgement]:
    from judge.model.evidence import Drawings
    from judge.workflows.evidence import gather_evidence, most_telling_first
    from judge.workflows.pictures import draw_pictures

    results = most_telling_first(judgement.results)
    drawings = Drawings({}, {})
    if judgement.status is not Status.INTERRUPTED:
        try:
            drawings = draw_pictures(session, results)
        except KeyboardInterrupt:
            judgement = judgement._replace(status=Status.INTERRUPTED)
    return gather_evidence(session.problem, results, drawings), judgement
