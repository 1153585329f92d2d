"""Render the findings of `judge check` as text or as JSON."""

from collections import Counter
from collections.abc import Iterator

from judge.commands.check.result import CheckReport, CheckSection, Finding
from judge.model.quantities import count
from judge.model.verdict import ExitStatus
from judge.output.failure import explain
from judge.output.json import document
from judge.output.summary import wrapped_heading
from judge.output.text import printable
from judge.output.view import GREEN, RED, YELLOW, View

_MAX_PER_KIND = 10
_MARK_WIDTH, _TOPIC_WIDTH = 9, 12
_INDENT = " " * (_MARK_WIDTH + _TOPIC_WIDTH)


def render(check_report: CheckReport, view: View) -> str:
    rows = [row for section in check_report.sections for row in _rows(section, view)]
    evidence = [finding.evidence for finding in check_report.findings if finding.evidence]
    shown = evidence if view.verbose else evidence[:_MAX_PER_KIND]
    blocks = [
        wrapped_heading(check_report.problem, view),
        "\n".join(rows),
        *(explain(each, view) for each in shown),
    ]
    return "\n\n".join([*filter(None, blocks), _conclusion(check_report, view)]) + "\n"


def render_json(check_report: CheckReport) -> str:
    findings = [
        {
            "severity": _severity(finding),
            "kind": finding.kind,
            "file": finding.file,
            "message": printable(finding.message),
        }
        for finding in check_report.findings
    ]
    return document(check_report.status, problem=check_report.problem.name, findings=findings)


def _rows(section: CheckSection, view: View) -> Iterator[str]:
    def row(mark: str, colour: str, text: str) -> str:
        line = view.wrap(text, f"{mark:<{_MARK_WIDTH}}{section.topic:<{_TOPIC_WIDTH}}", _INDENT)
        return view.paint(mark, colour) + line.removeprefix(mark)

    if not section.findings:
        yield row("ok", GREEN, section.ok_message)
    seen: Counter[str] = Counter()
    for finding in section.findings:
        seen[finding.kind] += 1
        if view.verbose or seen[finding.kind] <= _MAX_PER_KIND:
            colour = YELLOW if finding.status is ExitStatus.OK else RED
            yield row(_severity(finding), colour, f"{finding.file} {finding.message}")
    hidden = sum(max(0, number - _MAX_PER_KIND) for number in seen.values())
    if hidden and not view.verbose:
        yield f"{_INDENT}and {hidden:,} more like these; -v shows all"


def _severity(finding: Finding) -> str:
    return "warning" if finding.status is ExitStatus.OK else "error"


def _conclusion(check_report: CheckReport, view: View) -> str:
    counts = Counter(map(_severity, check_report.findings))
    found = ", ".join(count(counts[noun], noun) for noun in ("error", "warning") if counts[noun])
    colour = GREEN if check_report.status is ExitStatus.OK else RED
    so_far = " so far" if check_report.interrupted else ""
    return f"{view.paint(check_report.status.name, colour)}: {found or 'no fault found'}{so_far}"
