"""The --html FILE option. The code that makes a page is imported only if the option is given."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from judge import log
from judge.cli.parser import CommandParser
from judge.cli.signals import InterruptDelay
from judge.model.checker import Exact
from judge.model.errors import JudgeError
from judge.model.verdict import ExitStatus

if TYPE_CHECKING:
    from judge.judging.plan import Keep
    from judge.judging.session import Session
    from judge.model.evidence import Evidence
    from judge.model.problem import Problem
    from judge.model.result import ProblemResult, Result
    from judge.output.html.page_file import PageFile


def add_html_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--html", type=Path, metavar="FILE", help="also write an HTML report to this file"
    )


class PageCommandParser(CommandParser):
    """The parser of a command that has --html. It also shows usage errors on the page."""

    _arguments: Sequence[str] = ()

    def parse_with_page(self, arguments: list[str]) -> argparse.Namespace:
        """Parse the arguments, and add the command's `HtmlPage` to the options as `page`."""
        self._arguments = arguments
        options = self.parse_intermixed_args(arguments)
        options.page = HtmlPage(options, self.prog)
        return options

    def error(self, message: str) -> NoReturn:
        # Parsing may have stopped before it reached the options that name the page.
        finder = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
        finder.add_argument("-C", dest="folder", type=Path)
        add_html_option(finder)
        with suppress(argparse.ArgumentError):
            options, _ = finder.parse_known_args(self._arguments)
            HtmlPage(options, self.prog).write_failure(JudgeError(message), message)
        super().error(message)


class HtmlPage:
    """The page that shows the latest results. Without --html, its methods do nothing.

    `begin` replaces the previous results with a notice, so that nobody mistakes them for the new
    results, even if the judge is killed.
    """

    def __init__(self, options: argparse.Namespace, prog: str) -> None:
        self._path = None if options.html is None else (options.folder or Path()) / options.html
        self._command = prog.removeprefix("judge ")
        self._file: PageFile | None = None
        self._has_results = False

    def begin(self) -> None:
        """Say on the page that judging has started. Raise JudgeError if FILE cannot be written."""
        if self._path:
            from judge.output.html.gather import OutputQuota
            from judge.output.html.notice_page import render_started

            # With --watch, this is called for each judging. Reset the disk quota for kept outputs,
            # and check FILE again.
            self._quota, self._file, self._has_results = OutputQuota(), None, False
            self._write_notice(self._path, render_started(self._command))

    def write_failure(self, error: BaseException, message: str = "") -> None:
        """Show the error or the interrupt on the page, unless it already has the results."""
        if self._path and not self._has_results:
            from judge.output.html.notice_page import render_error, render_interrupted

            if isinstance(error, KeyboardInterrupt):
                notice = render_interrupted(self._command)
            else:
                notice = render_error(self._command, message, getattr(error, "__notes__", ()))
            # Ignore a failure to write the page, so that it does not hide `error`. `error` may
            # itself be that the page cannot be written.
            with log.ignoring("cannot write the error to the page", JudgeError):
                self._write_notice(self._path, notice)

    def keep(self, problem: Problem) -> Keep:
        """Return which outputs of the solutions must be kept for the page.

        An output that passes an exact check equals the answer, so the page does not need it. It
        does need the transcript of every interactive run.
        """
        if self._file is None:
            return "none"
        return "wrong" if isinstance(problem.checker, Exact) and not problem.interactor else "all"

    def add(self, result: Result) -> None:
        """Keep a new result's output for the page, or delete it if it is over the disk quota."""
        if self._file:
            self._quota.add(result)

    def write_results(self, page: str) -> None:
        """Replace the notice with the page of results that the command has rendered."""
        if self._file:
            # An interrupt between these two steps would replace the new results with a notice.
            interrupt_delay = InterruptDelay()
            interrupt_delay.begin()
            try:
                self._file.replace(page)
                self._has_results = True
            finally:
                interrupt_delay.end()

    def _write_notice(self, path: Path, notice: str) -> None:
        from judge.output.html.page_file import PageFile

        self._file = self._file or PageFile(path)
        self._file.replace_own_page(notice)


def collect_evidence(
    session: Session, problem_result: ProblemResult
) -> tuple[Evidence, ProblemResult]:
    """Read the files and draw the pictures that a page shows, while the session still has them.

    Also return the problem's result, marked as interrupted if the user interrupted the visualizer.
    """
    from judge.model.evidence import Pictures
    from judge.output.html.gather import gather_evidence, most_useful_first
    from judge.testgen.visualizer import draw_pictures

    results = most_useful_first(problem_result.results)
    pictures = Pictures({}, {})
    if problem_result.status is not ExitStatus.INTERRUPTED:
        try:
            pictures = draw_pictures(session, results)
        except KeyboardInterrupt:
            problem_result = problem_result._replace(status=ExitStatus.INTERRUPTED)
    return gather_evidence(session.problem, results, pictures), problem_result
