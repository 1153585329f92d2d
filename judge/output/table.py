"""The report as plain-text tables, for a terminal."""

from collections.abc import Iterator

from judge.model.result import ProblemResult, SolutionResult
from judge.model.verdict import ExitStatus
from judge.output import summary
from judge.output.failure import failure_blocks
from judge.output.grid import TOTALS_HEADER, grid_rows, totals
from judge.output.run_details import accepted_blocks
from judge.output.solution_table import SOLUTION_TABLE_HEADER, overview, summarize_solution
from judge.output.tabulating import (
    GAP,
    HEADER_PADDING,
    column_width,
    fold_cell,
    plain_table,
    split_columns,
)
from judge.output.text import clip_distinct, clip_end, fold, printable, width_of
from judge.output.view import BOLD, GREEN, RED, YELLOW, View, short_names

_HEADER_WIDTH = 16
_MIN_MESSAGE_WIDTH = 12
# The width that the solution table needs for everything except the solutions' names.
_WIDTH_WITHOUT_NAMES = 59
_OUTCOME_COLOURS = {True: GREEN, False: RED, None: YELLOW}


def render(problem_result: ProblemResult, view: View) -> Iterator[str]:
    for block in _blocks(problem_result, view):
        yield block + "\n\n"
    colour = GREEN if problem_result.status is ExitStatus.OK else RED
    yield view.paint(view.wrap(summary.conclusion(problem_result)), colour) + "\n"


def _blocks(problem_result: ProblemResult, view: View) -> Iterator[str]:
    names = short_names(problem_result)
    columns, listed = view.grid_columns(problem_result), view.solution_table_rows(problem_result)
    yield view.paint(summary.wrapped_heading(problem_result.problem, view), BOLD)
    if columns and (view.verbose or not listed):
        yield from _grids(problem_result, columns, names, view)
    if listed:
        yield _solution_table(problem_result, listed, names, view)
        yield "\n".join(map(view.wrap, overview(problem_result, listed)))
    elif columns:
        yield _totals(problem_result, columns, names, view)
    if problem_result.problem.scoring:
        from judge.output.scores import plain_score_tables, score_table

        if scores := score_table(problem_result):
            yield from plain_score_tables(scores, view)
    if remarks := summary.remarks(problem_result, names):
        yield view.paint("\n".join(map(view.wrap, remarks)), YELLOW)
    yield from accepted_blocks(problem_result, view, names)
    if must_fail := problem_result.with_special_expectation:
        yield _must_fail(must_fail, names, view)
    yield from failure_blocks(problem_result, view)


def _grids(
    problem_result: ProblemResult,
    solution_results: list[SolutionResult],
    names: dict[str, str],
    view: View,
) -> Iterator[str]:
    """Yield the verdict grid, split into several tables if it is wider than the terminal."""
    rows = grid_rows(problem_result.problem.cases, solution_results, view.verbose)
    clipped = clip_distinct((printable(row.label) for row in rows), view.width * 3 // 8)
    labels = [clipped[printable(row.label)] for row in rows]
    headers = [names[each.solution.name] for each in solution_results]
    if not view.whole_names:
        headers = [fold_cell(header, _HEADER_WIDTH) for header in headers]
    columns = [
        [header, *(row.cells[index].text for row in rows)] for index, header in enumerate(headers)
    ]
    for indexes in split_columns(["case", *labels], columns, view.width):
        body = [
            [label, *(view.paint_cell(row.cells[index]) for index in indexes)]
            for label, row in zip(labels, rows, strict=True)
        ]
        yield plain_table(["case", *(headers[index] for index in indexes)], body)


def _totals(
    problem_result: ProblemResult,
    solution_results: list[SolutionResult],
    names: dict[str, str],
    view: View,
) -> str:
    figures = [totals(solution_result) for solution_result in solution_results]
    solution_min, passed_min, total_min, _, memory_min = (
        len(header) + HEADER_PADDING for header in TOTALS_HEADER
    )
    # The names get the width that is left after the numbers and the gaps.
    room = view.width - 4 * GAP
    room -= max(passed_min, *(len(each.passed) for each in figures))
    room -= max(total_min, *(len(each.total) for each in figures))
    room -= max(len(each.slowest_time) for each in figures)
    room -= max(memory_min, *(len(each.memory) for each in figures))
    labels = [fold(names[each.solution.name], max(room // 2, 8)) for each in solution_results]
    label_width = max(width_of(line) for label in labels for line in label)
    case_width = max(room - max(label_width, solution_min), 8)
    cases = clip_distinct(
        (printable(case.name) for case in problem_result.problem.cases), case_width
    )
    if view.whole_names:
        labels = [[names[each.solution.name]] for each in solution_results]
    body = []
    for solution_result, label, each in zip(solution_results, labels, figures, strict=True):
        passed = view.paint(each.passed, RED if solution_result.failures else GREEN)
        slowest = cases.get(printable(each.slowest_case), each.slowest_case) + each.slowest_time
        body.append(["\n".join(label), passed, each.total, slowest, each.memory])
    return plain_table(TOTALS_HEADER, body)


def _solution_table(
    problem_result: ProblemResult,
    solution_results: list[SolutionResult],
    names: dict[str, str],
    view: View,
) -> str:
    """Return the table with one row for each solution, which is used if there are many."""
    summaries = [
        summarize_solution(problem_result, solution_result) for solution_result in solution_results
    ]
    clipped = clip_distinct(names.values(), max(min(view.width - _WIDTH_WITHOUT_NAMES, 40), 12))
    labels = [clipped[names[solution_result.solution.name]] for solution_result in solution_results]
    body = [
        [label, each.verdict.text, each.passed, each.slowest, each.memory]
        for label, each in zip(labels, summaries, strict=True)
    ]
    room = view.width - sum(
        GAP + column_width([header, *column])
        for header, column in zip(SOLUTION_TABLE_HEADER, zip(*body, strict=True), strict=False)
    )
    room = max(room, len(SOLUTION_TABLE_HEADER[-1]))
    cases = clip_distinct((printable(each.case) for each in summaries), room)
    for row, solution_result, each in zip(body, solution_results, summaries, strict=True):
        # A long name makes the table wider, so that the failure keeps its room.
        if view.whole_names:
            row[0] = names[solution_result.solution.name]
        row[1] = view.paint_cell(each.verdict)
        failure = printable(each.failure)
        has_room = width_of(printable(each.case)) + _MIN_MESSAGE_WIDTH <= room
        row.append(clip_end(failure, room) if has_room else cases[printable(each.case)])
    return plain_table(SOLUTION_TABLE_HEADER, body)


def _must_fail(solution_results: list[SolutionResult], names: dict[str, str], view: View) -> str:
    lines = [f"{summary.must_fail_title(solution_results)}:"]
    for solution_result in solution_results:
        outcome, reason = summary.must_fail_outcome(solution_result)
        colour = _OUTCOME_COLOURS[solution_result.as_expected]
        rest = f" {names[solution_result.solution.name]}: {reason}"
        lines.append(view.labelled(outcome, colour, rest, "  ", "    "))
    return "\n".join(lines)
