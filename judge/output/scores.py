"""The score table, which has a row for each solution and a column for each group."""

import math
from typing import NamedTuple

from judge.model.quantities import points
from judge.model.result import ProblemResult, SolutionResult
from judge.model.scoring import GroupResult, Scoring
from judge.model.verdict import Verdict
from judge.output.grid import Cell
from judge.output.tabulating import fold_cell, plain_table, split_columns
from judge.output.text import clip_distinct, printable
from judge.output.view import View, short_names

_HEADER_WIDTH = 16
_UNKNOWN = "?"


class ScoreTable(NamedTuple):
    """The score table for any output format. Its texts are printable, but have no other escapes."""

    # The heading of each column after the solution's name: the total first, and then the groups.
    headers: list[str]
    rows: list[tuple[str, list[Cell]]]


def score_table(problem_result: ProblemResult) -> ScoreTable | None:
    """Return the table, or None if the problem has no points or nothing was judged."""
    scoring = problem_result.problem.scoring
    if not (scoring and problem_result.results):
        return None
    maxima = {group.name: group.max_score for group in scoring.root.all_groups()}
    headers = ["score (lower is better)" if scoring.minimizes else "score"]
    for name, label in _group_labels(scoring).items():
        has_maximum = math.isfinite(maxima[name]) and maxima[name]
        headers.append(f"{label} ({points(maxima[name])})" if has_maximum else label)
    names, labels = short_names(problem_result), _group_labels(scoring)
    rows = []
    for each in problem_result.solution_results:
        assert each.score
        total = each.score.total
        cells = [_group_cell(each.score.groups[name], labels) for name in scoring.shown]
        is_best = total.score is not None and total.score == scoring.best_score
        total_cell = Cell(out_of(total), Verdict.AC if is_best else None)
        if total.score is None and scoring.minimizes and total.verdict:
            total_cell = Cell(total.verdict, total.verdict)
        rows.append((names[each.solution.name], [total_cell, *cells]))
    return ScoreTable(headers, rows)


def plain_score_tables(table: ScoreTable, view: View) -> list[str]:
    """Return the table for a terminal, split into several tables if it is too wide."""
    clipped = clip_distinct((name for name, _ in table.rows), view.width * 3 // 8)
    labels = [clipped[name] for name, _ in table.rows]
    headers = [fold_cell(header, _HEADER_WIDTH) for header in table.headers]
    columns = [
        [header, *(view.paint_cell(cells[index]) for _, cells in table.rows)]
        for index, header in enumerate(headers)
    ]
    # A long name makes the table wider. It must not put each column in a table of its own.
    parts = split_columns(["solution", *labels], columns, view.width)
    labels = ["solution", *([name for name, _ in table.rows] if view.whole_names else labels)]
    tables = []
    for indexes in parts:
        header, *body = map(list, zip(labels, *(columns[index] for index in indexes), strict=True))
        tables.append(plain_table(header, body))
    return tables


def out_of(result: GroupResult) -> str:
    """Format a score with its maximum, if it has one: `30/100`."""
    score = _UNKNOWN if result.score is None else points(result.score)
    return f"{score}/{points(result.max_score)}" if math.isfinite(result.max_score) else score


def score_fields(solution_result: SolutionResult, scoring: Scoring | None) -> dict[str, object]:
    """Return the JSON fields for a solution's score."""
    if not (scoring and (score := solution_result.score)):
        return {"score": None, "max_score": None, "groups": []}
    groups = [
        {
            "group": name,
            "verdict": score.groups[name].verdict,
            **_numbers(score.groups[name]),
            "blocked_by": score.groups[name].blocked_by or None,
        }
        for name in scoring.shown
    ]
    return {**_numbers(score.total), "groups": groups}


def _numbers(result: GroupResult) -> dict[str, float | None]:
    return {"score": plain_score(result.score), "max_score": plain_score(result.max_score)}


def plain_score(score: float | None) -> float | None:
    """Return a score for JSON and CSV: `30` and not `30.0`, and None in place of infinity."""
    if score is None or math.isinf(score):
        return None
    return int(score) if score % 1 == 0 else score


def _group_labels(scoring: Scoring) -> dict[str, str]:
    """Return a short name for each group: `small` for `secret/small`, if that is unique."""
    short = [name.rpartition("/")[2] for name in scoring.shown]
    return {
        name: printable(each if short.count(each) == 1 else name)
        for name, each in zip(scoring.shown, short, strict=True)
    }


def _group_cell(result: GroupResult, labels: dict[str, str]) -> Cell:
    verdict = result.verdict
    score = _UNKNOWN if result.score is None else points(result.score)
    if result.blocked_by:
        return Cell(f"0 (needs {labels.get(result.blocked_by, result.blocked_by)})", verdict)
    if verdict and not result.max_score:
        return Cell(verdict, verdict)
    return Cell(score if verdict in (None, Verdict.AC) else f"{score} ({verdict})", verdict)
