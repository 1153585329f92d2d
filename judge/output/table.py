"""The report for a terminal."""

import unicodedata
from collections.abc import Iterator, Sequence

from judge.model.result import ProblemResult, SolutionResult
from judge.model.verdict import ExitStatus
from judge.output import summary
from judge.output.failure import accepted_messages, failure_blocks
from judge.output.grid import TOTALS_HEADER, Cell, grid_rows, totals
from judge.output.solution_table import SOLUTION_TABLE_HEADER, entry, overview
from judge.output.tabulating import tabulate
from judge.output.text import clip_distinct, clip_end, fold, printable, width_of
from judge.output.view import BOLD, GREEN, RED, YELLOW, View, short_names

_HEADER_WIDTH = 16
_LEAST_MESSAGE = 12
# The width that a roster needs besides its names.
_ROSTER_FIGURES = 59
# tabulate puts two spaces between columns, and makes each two wider than its header.
_GAP = _HEADER_PADDING = 2
_OUTCOME_COLOURS = {True: GREEN, False: RED, None: YELLOW}


def render(problem_result: ProblemResult, view: View) -> Iterator[str]:
    for block in _blocks(problem_result, view):
        yield block + "\n\n"
    colour = GREEN if problem_result.status is ExitStatus.OK else RED
    yield view.paint(view.wrap(summary.conclusion(problem_result)), colour) + "\n"


def _blocks(problem_result: ProblemResult, view: View) -> Iterator[str]:
    names = short_names(problem_result)
    shows_in_full, roster = view.grid_columns(problem_result), view.roster(problem_result)
    yield view.paint(view.wrap(summary.heading(problem_result)), BOLD)
    if shows_in_full and (view.verbose or not roster):
        yield from _grids(problem_result, shows_in_full, names, view)
    if roster:
        yield _roster(problem_result, roster, names, view)
        yield "\n".join(map(view.wrap, overview(problem_result, roster)))
    elif shows_in_full:
        yield _totals(problem_result, shows_in_full, names, view)
    if remarks := [
        *filter(None, [summary.close_to_limit_remark(problem_result, names)]),
        *summary.remarks(problem_result),
    ]:
        yield view.paint("\n".join(map(view.wrap, remarks)), YELLOW)
    if said := accepted_messages(problem_result, view, names):
        yield said
    if must_fail := problem_result.with_special_expectation:
        yield _must_fail(must_fail, names, view)
    yield from failure_blocks(problem_result, view)


def _grids(
    problem_result: ProblemResult,
    solution_results: list[SolutionResult],
    names: dict[str, str],
    view: View,
) -> Iterator[str]:
    """Yield the grid, cut into as many tables as the width asks for."""
    rows = grid_rows(problem_result.problem.cases, solution_results, view.verbose)
    clipped = clip_distinct((printable(row.label) for row in rows), view.width * 3 // 8)
    labels = [clipped[printable(row.label)] for row in rows]
    headers = [fold(names[each.solution.name], _HEADER_WIDTH) for each in solution_results]
    room = view.width - max(len("case") + _HEADER_PADDING, *map(width_of, labels))

    bands: list[list[int]] = []
    left = 0
    for index, header in enumerate(headers):
        needed = _GAP + max(
            *(width_of(line) + _HEADER_PADDING for line in header),
            *(len(row.cells[index].text) for row in rows),
        )
        if needed > left:
            bands.append([])
            left = room
        bands[-1].append(index)
        left -= needed

    for band in bands:
        body = [
            [label, *(_painted(row.cells[index], view) for index in band)]
            for label, row in zip(labels, rows, strict=True)
        ]
        yield plain_table(["case", *("\n".join(headers[index]) for index in band)], body)


def _painted(cell: Cell, view: View) -> str:
    return view.paint_verdict(cell.text, cell.verdict) if cell.verdict else cell.text


def _totals(
    problem_result: ProblemResult,
    solution_results: list[SolutionResult],
    names: dict[str, str],
    view: View,
) -> str:
    figures = [totals(solution_result) for solution_result in solution_results]
    solution_least, passed_least, total_least, _, memory_least = (
        len(header) + _HEADER_PADDING for header in TOTALS_HEADER
    )
    # Names get what the figures and the gaps leave over.
    room = view.width - 4 * _GAP
    room -= max(passed_least, *(len(each.passed) for each in figures))
    room -= max(total_least, *(len(each.total) for each in figures))
    room -= max(len(each.slowest_time) for each in figures)
    room -= max(memory_least, *(len(each.memory) for each in figures))
    labels = [fold(names[each.solution.name], max(room // 2, 8)) for each in solution_results]
    label_width = max(width_of(line) for label in labels for line in label)
    case_width = max(room - max(label_width, solution_least), 8)
    cases = clip_distinct(
        (printable(case.name) for case in problem_result.problem.cases), case_width
    )
    body = []
    for solution_result, label, each in zip(solution_results, labels, figures, strict=True):
        passed = view.paint(each.passed, RED if solution_result.failures else GREEN)
        slowest = cases.get(printable(each.slowest_case), each.slowest_case) + each.slowest_time
        body.append(["\n".join(label), passed, each.total, slowest, each.memory])
    return plain_table(TOTALS_HEADER, body)


def _roster(
    problem_result: ProblemResult,
    solution_results: list[SolutionResult],
    names: dict[str, str],
    view: View,
) -> str:
    entries = [entry(problem_result, solution_result) for solution_result in solution_results]
    clipped = clip_distinct(names.values(), max(min(view.width - _ROSTER_FIGURES, 40), 12))
    labels = [clipped[names[solution_result.solution.name]] for solution_result in solution_results]
    body = [
        [label, each.verdict.text, each.passed, each.slowest, each.memory]
        for label, each in zip(labels, entries, strict=True)
    ]
    room = view.width - sum(
        _GAP + max(len(header) + _HEADER_PADDING, *map(width_of, column))
        for header, column in zip(SOLUTION_TABLE_HEADER, zip(*body, strict=True), strict=False)
    )
    room = max(room, len(SOLUTION_TABLE_HEADER[-1]))
    cases = clip_distinct((printable(each.case) for each in entries), room)
    for row, each in zip(body, entries, strict=True):
        row[1] = _painted(each.verdict, view)
        failure = printable(each.failure)
        has_room = width_of(printable(each.case)) + _LEAST_MESSAGE <= room
        row.append(clip_end(failure, room) if has_room else cases[printable(each.case)])
    return plain_table(SOLUTION_TABLE_HEADER, body)


def _must_fail(solution_results: list[SolutionResult], names: dict[str, str], view: View) -> str:
    lines = [f"{summary.must_fail_title(solution_results)}:"]
    for solution_result in solution_results:
        word, evidence = summary.must_fail_outcome(solution_result)
        line = view.wrap(f"{word} {names[solution_result.solution.name]}: {evidence}", "  ", "    ")
        painted = view.paint(word, _OUTCOME_COLOURS[solution_result.as_expected])
        lines.append(line.replace(word, painted, 1))
    return "\n".join(lines)


def plain_table(header: Sequence[str], body: list[list[str]]) -> str:
    # Number parsing would turn a case called 007 into 7.
    rows = [[_measurable(text) for text in row] for row in body]
    table = tabulate(rows, [_measurable(text) for text in header], disable_numparse=True)
    return "\n".join(line.rstrip() for line in table.replace("\0", "").split("\n"))


def _measurable(text: str) -> str:
    """Add a filler after each double-width character.

    tabulate measures with len() unless wcwidth is installed, which takes longer to import than a
    run takes to judge. To wcwidth the filler has no width, so the columns line up either way.
    """
    if text.isascii():
        return text
    composed = unicodedata.normalize("NFC", text)
    return "".join(each + "\0" * (width_of(each) == 2) for each in composed)
