"""`judge run` in a folder of problems."""

import os
from argparse import Namespace
from functools import partial
from pathlib import Path
from urllib.parse import quote

from judge.cli.contest import ContestCommand
from judge.cli.html_page import HtmlPage
from judge.cli.shared_options import load_selected
from judge.cli.signals import InterruptDelay
from judge.commands.run.once import import_report, judge_once
from judge.formats.contest import Contest, ContestProblem
from judge.model.quantities import duration, exact_duration
from judge.model.result import ProblemResult, SolutionResult
from judge.model.verdict import ExitStatus, Verdict
from judge.output.contest import (
    ContestReport,
    ContestSummary,
    JsonReport,
    MarkdownReport,
    ProblemRow,
    TableReport,
)
from judge.output.summary import must_fail_outcome


def run_contest(options: Namespace, contest: Contest) -> ExitStatus:
    """Judge every problem, print the report, and return the worst exit status."""
    command = _RunContest(options, contest, _report(options))
    options.page.begin()
    summary = command.run()
    if options.html:
        options.page.write_results(_summary_page(options, summary))
    return summary.status


class _RunContest(ContestCommand[ProblemResult]):
    columns = ("solutions", "cases", "slowest AC")

    def options_for(self, problem: ContestProblem) -> Namespace:
        options = super().options_for(problem)
        if options.html:
            options.html = _page_of(options.folder.parent / options.html, problem.name)
        options.page = HtmlPage(options, "judge run")
        return options

    def work(self, options: Namespace, interrupt_delay: InterruptDelay) -> ProblemResult:
        return judge_once(options, partial(load_selected, options), interrupt_delay)

    def row(self, folder: str, outcome: ProblemResult) -> ProblemRow:
        problem, solutions = outcome.problem, outcome.solution_results
        good = sum(each.as_expected is True for each in solutions)
        times = [
            result.time_s
            for each in solutions
            if each.solution.expectation.must_pass
            for result in each.with_verdict(Verdict.AC)
        ]
        limit = exact_duration(problem.limits.time_s)
        slowest = f"{duration(max(times))} of {limit}" if times else "-"
        figures = (f"{good:,}/{len(solutions):,}", f"{len(problem.cases):,}", slowest)
        return ProblemRow(folder, outcome.status, problem.name, figures, _reason(outcome))


def _reason(problem_result: ProblemResult) -> str:
    """Describe the first solution that did not do what was expected, and count the others."""
    solutions = problem_result.solution_results
    bad = [each for each in solutions if each.with_verdict(Verdict.JE)]
    bad = bad or [each for each in solutions if each.as_expected is False]
    if not bad:
        return ""
    more = f" (and {len(bad) - 1:,} more)" if len(bad) > 1 else ""
    return f"{bad[0].solution.name}{more}: {_failure(bad[0])}"


def _failure(solution_result: SolutionResult) -> str:
    errors = solution_result.with_verdict(Verdict.JE)
    if solution_result.has_special_expectation and not errors:
        return must_fail_outcome(solution_result)[1]
    first = (errors or solution_result.failures)[0]
    return "CE" if first.verdict is Verdict.CE else f"{first.verdict} on {first.case.name}"


def _report(options: Namespace) -> ContestReport[ProblemResult]:
    if options.format == "junit":
        from judge.commands.run.junit_contest import JunitReport

        return JunitReport(options.folder or Path())
    render = import_report(options.format)
    if options.format == "json":
        return JsonReport(render, options.empty_json)
    return MarkdownReport(render) if options.format == "markdown" else TableReport(render)


def _page_of(summary_page: Path, folder: str) -> Path:
    """Return the absolute path of a problem's page: report-A.html beside report.html."""
    return summary_page.absolute().with_name(f"{summary_page.stem}-{folder}.html")


def _summary_page(options: Namespace, summary: ContestSummary) -> str:
    from judge.output.html.document import render_page

    links = [quote(os.fsencode(_page_of(options.html, row.folder).name)) for row in summary.rows]
    return render_page(
        Path(__file__).parent,
        "contest",
        name=(options.folder or Path()).resolve().name,
        status=summary.status.name.lower(),
        conclusion=summary.conclusion,
        summary=summary,
        links=links,
    )
