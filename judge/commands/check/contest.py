"""`judge check` in a folder of problems."""

from argparse import Namespace

from judge.cli.contest import ContestCommand
from judge.cli.signals import InterruptDelay
from judge.commands.check.once import check_once
from judge.commands.check.report import render, render_json
from judge.commands.check.result import CheckReport
from judge.formats.contest import Contest
from judge.model.verdict import ExitStatus
from judge.output.contest import ContestReport, JsonReport, ProblemRow, TableReport


def check_contest(options: Namespace, contest: Contest) -> ExitStatus:
    """Check every problem, print the report, and return the worst exit status."""
    report: ContestReport[CheckReport]
    if options.format == "json":
        report = JsonReport(lambda outcome, _: [render_json(outcome)], options.empty_json)
    else:
        report = TableReport(lambda outcome, view: [render(outcome, view)])
    return _CheckContest(options, contest, report).run().status


class _CheckContest(ContestCommand[CheckReport]):
    columns = ("errors", "warnings")

    def work(self, options: Namespace, interrupt_delay: InterruptDelay) -> CheckReport:
        return check_once(options)

    def row(self, folder: str, outcome: CheckReport) -> ProblemRow:
        findings = outcome.findings
        warnings = sum(each.status is ExitStatus.OK for each in findings)
        figures = (f"{len(findings) - warnings:,}", f"{warnings:,}")
        reason = ""
        if outcome.status in (ExitStatus.FAILED, ExitStatus.ERROR):
            worst = max(findings, key=lambda each: each.status)
            reason = f"{worst.file} {worst.message}"
        return ProblemRow(folder, outcome.status, outcome.problem.name, figures, reason)
