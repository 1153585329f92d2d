"""The report for a terminal."""

import unicodedata
from collections.abc import Iterator, Sequence

from judge.model.result import Judgement, Standing
from judge.model.verdict import Status
from judge.output import summary
from judge.output.failure import accepted_remarks, failure_blocks
from judge.output.grid import TOTALS_HEADER, Cell, grid_rows, totals
from judge.output.solution_table import ROSTER_HEADER, entry, overview
from judge.output.tabulating import tabulate
from judge.output.text import clip_apart, clip_end, fold, printable, width_of
from judge.output.view import BOLD, GREEN, RED, YELLOW, View, short_names

_HEADER_WIDTH = 16
_LEAST_MESSAGE = 12
# The width that a roster needs besides its names.
_ROSTER_FIGURES = 59
# tabulate puts two spaces between columns, and makes each two wider than its header.
_GAP = _HEADER_PADDING = 2
_OUTCOME_COLOURS = {True: GREEN, False: RED, None: YELLOW}


def render(judgement: Judgement, view: View) -> Iterator[str]:
    for block in _blocks(judgement, view):
        yield block + "\n\n"
    colour = GREEN if judgement.status is Status.OK else RED
    yield view.paint(view.wrap(summary.conclusion(judgement)), colour) + "\n"


def _blocks(judgement: Judgement, view: View) -> Iterator[str]:
    names = short_names(judgement)
    in_full, roster = view.grid_columns(judgement), view.roster(judgement)
    yield view.paint(view.wrap(summary.heading(judgement)), BOLD)
    if in_full and (view.verbose or not roster):
        yield from _grids(judgement, in_full, names, view)
    if roster:
        yield _roster(judgement, roster, names, view)
        yield "\n".join(map(view.wrap, overview(judgement, roster)))
    elif in_full:
        yield _totals(judgement, in_full, names, view)
    if remarks := [
        *filter(None, [summary.close_calls(judgement, names)]),
        *summary.remarks(judgement),
    ]:
        yield view.paint("\n".join(map(view.wrap, remarks)), YELLOW)
    if said := accepted_remarks(judgement, view, names):
        yield said
    if must_fail := judgement.must_fail:
        yield _must_fail(must_fail, names, view)
    yield from failure_blocks(judgement, view)


def _grids(
    judgement: Judgement, standings: list[Standing], names: dict[str, str], view: View
) -> Iterator[str]:
    """Yield the grid, cut into as many tables as the width asks for."""
    rows = grid_rows(judgement.problem.cases, standings, view.verbose)
    clipped = clip_apart((printable(row.label) for row in rows), view.width * 3 // 8)
    labels = [clipped[printable(row.label)] for row in rows]
    headers = [fold(names[each.solution.name], _HEADER_WIDTH) for each in standings]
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
    judgement: Judgement, standings: list[Standing], names: dict[str, str], view: View
) -> str:
    figures = [totals(standing) for standing in standings]
    solution_least, passed_least, total_least, _, memory_least = (
        len(header) + _HEADER_PADDING for header in TOTALS_HEADER
    )
    # Names get what the figures and the gaps leave over.
    room = view.width - 4 * _GAP
    room -= max(passed_least, *(len(each.passed) for each in figures))
    room -= max(total_least, *(len(each.total) for each in figures))
    room -= max(len(each.slowest_time) for each in figures)
    room -= max(memory_least, *(len(each.memory) for each in figures))
    labels = [fold(names[each.solution.name], max(room // 2, 8)) for each in standings]
    label_width = max(width_of(line) for label in labels for line in label)
    case_width = max(room - max(label_width, solution_least), 8)
    cases = clip_apart((printable(case.name) for case in judgement.problem.cases), case_width)
    body = []
    for standing, label, each in zip(standings, labels, figures, strict=True):
        passed = view.paint(each.passed, RED if standing.failures else GREEN)
        slowest = cases.get(printable(each.slowest_case), each.slowest_case) + each.slowest_time
        body.append(["\n".join(label), passed, each.total, slowest, each.memory])
    return plain_table(TOTALS_HEADER, body)


def _roster(
    judgement: Judgement, standings: list[Standing], names: dict[str, str], view: View
) -> str:
    entries = [entry(judgement, standing) for standing in standings]
    clipped = clip_apart(names.values(), max(min(view.width - _ROSTER_FIGURES, 40), 12))
    labels = [clipped[names[standing.solution.name]] for standing in standings]
    body = [
        [label, each.verdict.text, each.passed, each.slowest, each.memory]
        for label, each in zip(labels, entries, strict=True)
    ]
    room = view.width - sum(
        _GAP + max(len(header) + _HEADER_PADDING, *map(width_of, column))
        for header, column in zip(ROSTER_HEADER, zip(*body, strict=True), strict=False)
    )
    room = max(room, len(ROSTER_HEADER[-1]))
    cases = clip_apart((printable(each.case) for each in entries), room)
    for row, each in zip(body, entries, strict=True):
        row[1] = _painted(each.verdict, view)
        failure = printable(each.failure)
        has_room = width_of(printable(each.case)) + _LEAST_MESSAGE <= room
        row.append(clip_end(failure, room) if has_room else cases[printable(each.case)])
    return plain_table(ROSTER_HEADER, body)


def _must_fail(standings: list[Standing], names: dict[str, str], view: View) -> str:
    lines = [f"{summary.must_fail_title(standings)}:"]
    for standing in standings:
        word, evidence = summary.must_fail_outcome(standing)
        line = view.wrap(f"{word} {names[standing.solution.name]}: {evidence}", "  ", "    ")
        painted = view.paint(word, _OUTCOME_COLOURS[standing.as_expected])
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
