"""The HTML report of `judge grade`."""

from pathlib import Path
from typing import NamedTuple

from judge.commands.grade import report
from judge.commands.grade.result import GradeReport
from judge.model.evidence import Evidence
from judge.model.result import ProblemResult
from judge.output.html.document import render_page, results_values
from judge.output.text import printable
from judge.output.view import View

_MAX_ROWS = 5000


class Runs(NamedTuple):
    """The single runs of a class, for the page's verdict grid."""

    problem_result: ProblemResult
    evidence: Evidence
    view: View
    # Each student's name, by the name of their solution.
    students: dict[str, str]


def render(grades: GradeReport, runs: Runs | None = None) -> str:
    values: dict[str, object] = {}
    # For each student who failed: the positions of the solution and of its first failed case.
    links: dict[str | int, tuple[int, int]] = {}
    if runs:
        labels = {solution: printable(name) for solution, name in runs.students.items()}
        values = results_values(runs.problem_result, runs.evidence, runs.view, labels)
        for number, each in enumerate(runs.problem_result.solution_results):
            if each.failures:
                student = runs.students[each.solution.name]
                links[student] = number, each.results.index(each.failures[0])
    rows = grades.rows[:_MAX_ROWS]
    values |= {
        "name": grades.problem.name if grades.problem else "Submissions",
        "scope": report.scope(grades),
        "status": grades.status.name.lower(),
        "conclusion": report.conclusion(grades),
        "remarks": [],
        "summary": report.summary_lines(grades)[:1],
        "header": ["student" if grades.problem else "id", "verdict", *report.FIGURES_HEADER],
        "rows": [(row, report.figures(row.grade), links.get(row.id)) for row in rows],
        "left_out": grades.count - len(rows),
    }
    return render_page(Path(__file__).parent, "grade", **values)
