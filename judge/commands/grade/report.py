"""The reports of `judge grade`: a table for the terminal, and JSON."""

import math
from collections.abc import Iterator

from judge.commands.grade.result import Grade, GradeReport, Row
from judge.model.quantities import count, duration, points, size
from judge.model.verdict import ExitStatus, Verdict
from judge.output.json import document
from judge.output.progress import bar
from judge.output.summary import case_count, run_settings
from judge.output.tabulating import GAP, column_width, plain_table
from judge.output.text import clip_distinct, clip_end, printable
from judge.output.view import BOLD, GREEN, RED, View

FIGURES_HEADER = ("passed", "score", "slowest", "memory")
# A terminal leaves out the messages if there is less room for them.
_MIN_MESSAGE_WIDTH = 12


def progress(grades: GradeReport) -> str:
    total = max(grades.expected, grades.count, 1)
    return f"{bar(grades.count / total)} {grades.count:,}/{total:,} submissions"


def render_json(grades: GradeReport, view: View) -> Iterator[str]:
    yield document(
        grades.status,
        submissions=grades.count,
        verdicts={each: grades.verdicts[each] for each in Verdict},
        rows=[row.fields() for row in grades.rows] if grades.keeps_rows else None,
    )


def render_table(grades: GradeReport, view: View) -> Iterator[str]:
    view = view.keeping_paths()
    blocks = []
    if grades.problem:
        blocks.append(view.paint(view.wrap(f"{grades.problem.name}: {scope(grades)}"), BOLD))
    if grades.keeps_rows and grades.rows:
        blocks.append(_table(grades, view))
    blocks += grades.details or ()
    if grades.errors:
        blocks.append(_errors(grades, view))
    lines = [view.wrap(line) for line in summary_lines(grades)]
    colour = GREEN if grades.status is ExitStatus.OK else RED
    blocks.append("\n".join([*lines, view.paint(view.wrap(conclusion(grades)), colour)]))
    yield "\n\n".join(blocks) + "\n"


def scope(grades: GradeReport) -> str:
    """Say what was graded, as in "30 students, 5 cases (1s, 128MB)"."""
    if not (problem := grades.problem):
        return count(grades.count, "submission")
    return f"{count(grades.count, 'student')}, {case_count(problem)} ({run_settings(problem)})"


def summary_lines(grades: GradeReport) -> list[str]:
    counts = [f"{grades.verdicts[each]:,} {each}" for each in Verdict if grades.verdicts[each]]
    lines = [f"Verdicts: {', '.join(counts)}"] if counts else []
    if grades.judged is not None and grades.judged < grades.count - grades.verdicts[Verdict.JE]:
        judged = count(grades.judged, "program")
        lines.append(f"Judged {judged}. Copies, and programs with a stored grade, were not run.")
    if grades.output:
        lines.append(f"Wrote {count(grades.count, 'row')} to {grades.output}")
    return lines


def conclusion(grades: GradeReport) -> str:
    everyone = count(grades.count, "student" if grades.problem else "submission")
    if errors := grades.verdicts[Verdict.JE]:
        return f"ERROR: {errors:,} of {everyone} could not be judged"
    word = "OK" if grades.status is ExitStatus.OK else "Graded"
    return f"{word}: {grades.verdicts[Verdict.AC]:,} of {everyone} passed every case"


def figures(grade: Grade) -> list[str]:
    """Return the cells under `FIGURES_HEADER`."""
    score = "-"
    if grade.score is not None:
        # Round down, so that a score just below the maximum never looks like the maximum.
        score = points(math.floor(round(grade.score * 100, 6)) / 100)
        score += "" if grade.max_score is None else f"/{points(grade.max_score)}"
    return [
        "-" if grade.cases is None else f"{grade.passed}/{grade.cases}",
        score,
        "-" if grade.time_s is None else duration(grade.time_s),
        "-" if grade.memory_bytes is None else size(grade.memory_bytes),
    ]


def _table(grades: GradeReport, view: View) -> str:
    header = ["student" if grades.problem else "id", "verdict", *FIGURES_HEADER]
    body = [
        [_name(row), view.paint_verdict(row.grade.verdict, row.grade.verdict), *figures(row.grade)]
        for row in grades.rows
    ]
    messages = [row.grade.message for row in grades.rows]
    if not view.whole_names:
        widths = [GAP + column_width(column) for column in zip(header, *body, strict=True)]
        name_room = max(view.width - sum(widths[1:]) - GAP, _MIN_MESSAGE_WIDTH)
        names = clip_distinct((cells[0] for cells in body), name_room)
        body = [[names[name], *rest] for name, *rest in body]
        room = view.width - sum(widths)
        messages = [clip_end(each, room) for each in messages] if room >= _MIN_MESSAGE_WIDTH else []
    if not any(messages):
        return plain_table(header, body)
    with_messages = [[*cells, message] for cells, message in zip(body, messages, strict=True)]
    # The dashes under the header would be as long as the longest message.
    lines = plain_table([*header, "message"], with_messages).split("\n")
    lines[1] = lines[1][: max(view.width, len(lines[0]))]
    return "\n".join(lines)


def _errors(grades: GradeReport, view: View) -> str:
    lines = [view.paint("Not judged:", BOLD)]
    for row in grades.errors:
        line = f"{_name(row)}: {row.grade.message}"
        lines.append(f"  {line}" if view.whole_names else view.wrap(line, "  ", "    "))
    if rest := grades.verdicts[Verdict.JE] - len(grades.errors):
        lines.append(f"  and {rest:,} more, whose rows have the verdict JE")
    return "\n".join(lines)


def _name(row: Row) -> str:
    return printable(str(row.id))
