"""What `judge check` found in a problem. See docs/reference/check.md."""

from typing import Literal, NamedTuple

from judge.model.problem import Problem
from judge.model.result import Result, SolutionResult
from judge.model.verdict import ExitStatus

Kind = Literal[
    "no_cases",
    "no_solutions",
    "no_answer",
    "no_input",
    "stray_file",
    "duplicate",
    "conflict",
    "no_validator",
    "invalid_input",
    "broken_program",
    "accepts_wrong",
    "may_accept_wrong",
    "checker_crash",
    "reference_fails",
    "not_judged",
    "failing",
    "not_caught",
    "slow",
]
_WARNINGS = (
    *("stray_file", "duplicate", "no_validator", "slow"),
    *("may_accept_wrong", "checker_crash", "reference_fails"),
)
_FAILURES = ("failing", "not_caught")


class Finding(NamedTuple):
    kind: Kind
    # From the problem folder.
    file: str
    # Raw. It says what is wrong and the mend.
    message: str
    evidence: Result | None = None
    # Where a package's rules are broken; a report says which.
    solution_result: SolutionResult | None = None

    @property
    def status(self) -> ExitStatus:
        """OK for a warning."""
        if self.kind in _WARNINGS:
            return ExitStatus.OK
        return ExitStatus.FAILED if self.kind in _FAILURES else ExitStatus.ERROR


class CheckSection(NamedTuple):
    topic: str
    # What holds where there are no findings.
    all_well: str
    findings: tuple[Finding, ...] = ()


class CheckReport(NamedTuple):
    problem: Problem
    sections: tuple[CheckSection, ...]
    interrupted: bool = False
    # Whether a warning fails the check.
    strict: bool = False

    @property
    def findings(self) -> list[Finding]:
        return [finding for section in self.sections for finding in section.findings]

    @property
    def status(self) -> ExitStatus:
        if self.interrupted:
            return ExitStatus.INTERRUPTED
        least = ExitStatus.FAILED if self.strict else ExitStatus.OK
        return max((max(least, finding.status) for finding in self.findings), default=ExitStatus.OK)
