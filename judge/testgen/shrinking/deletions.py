"""Smaller texts that might still be valid inputs, by the ways in which inputs are usually laid out.

Each function yields its boldest cuts first. Only a validator can tell which of them make sense.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice

from judge.testgen.shrinking.layout import NUMBER, Layout, Place, Table
from judge.testgen.shrinking.ranges import Runs

_MAX_COUNTERS = 3
_LONGEST_HEADER = 4


def without_records(layout: Layout, runs: Runs) -> Iterator[Table]:
    """A record, such as a test or an edge, runs from a line to the next one of the same shape."""
    starts: dict[tuple[bool, ...], list[int]] = {}
    for row, shape in enumerate(layout.each(layout.shapes)):
        starts.setdefault(shape, []).append(row)
    # The first line may be a header that only looks like the records.
    choices = [rows[skip:] for rows in starts.values() for skip in range(1 + (rows[0] == 0))]
    for rows in sorted(filter(None, choices), key=len):
        bounds = [*rows, len(layout.table)]
        for run in runs.of(rows[0], len(rows)):
            yield from _without_lines(layout, bounds[run.start], bounds[run.stop], len(run))


def without_lines(layout: Layout, runs: Runs) -> Iterator[Table]:
    for run in runs.of(0, len(layout.table)):
        yield from _without_lines(layout, run.start, run.stop, len(run))


def without_sections(layout: Layout, _: Runs) -> Iterator[Table]:
    """Cut a line with the few after it, or with as many as one of its numbers says."""
    table = layout.table
    for row in layout.each(reversed(range(len(table)))):
        counts = [int(word) for word in table[row][:_LONGEST_HEADER] if NUMBER.fullmatch(word)]
        for following in dict.fromkeys((1, 2, *counts)):
            if 0 < following < len(table) - row:
                yield from _without_lines(layout, row, row + 1 + following, 1)


def without_words(layout: Layout, runs: Runs) -> Iterator[Table]:
    """Cut the same words from neighbouring lines of one length, as in a matrix, or from one."""
    table = layout.table
    for rows in _blocks(layout, table):
        length = len(table[rows[0]])
        if length < 2:
            continue
        counters = _counters(layout, rows[0], _near(length))
        for run in runs.of(rows, length):
            block = [table[r][: run.start] + table[r][run.stop :] for r in layout.each(rows)]
            cut = table[: rows.start] + block + table[rows.stop :]
            yield from _recounted(layout, cut, counters, len(run))
            if run.start and table[rows[0]][0] == b"%d" % (length - 1):
                yield layout.with_numbers(cut, {(rows[0], 0): length - 1 - len(run)})


def without_characters(layout: Layout, runs: Runs) -> Iterator[Table]:
    """Cut the same characters from neighbouring lines of one length, as in a grid, or from one."""
    table, lines = layout.table, layout.lines
    for rows in _blocks(layout, lines):
        length = len(lines[rows[0]])
        if len(table[rows[0]]) > 1 and all(layout.shapes[rows[0]]):
            continue
        counters = _counters(layout, rows[0], _near(length))
        for run in runs.of(rows, length):
            block = (lines[r][: run.start] + lines[r][run.stop :] for r in layout.each(rows))
            cut = table[: rows.start] + [line.split(b" ") for line in block] + table[rows.stop :]
            yield from _recounted(layout, cut, counters, len(run))


def without_labels(layout: Layout, _: Runs) -> Iterator[Table]:
    """Delete a vertex: close the gap in the numbering, and drop the lines that name it."""
    table, numbers, each = layout.table, layout.numbers, layout.each
    for header, column in _counters(layout, min(2, len(table)), lambda n: 1 < n <= len(numbers)):
        ends = {(r, c): n for (r, c), n in each(numbers.items()) if r > header and c < 2}
        others = [(r, c) for r, c in each(numbers) if r == header and c != column]
        labels = {n for n in each(ends.values()) if n <= numbers[header, column]}
        for label in sorted(labels, reverse=True):
            rows = {row for (row, _), number in each(ends.items()) if number == label}
            changes = {place: n - 1 for place, n in each(ends.items()) if n > label}
            changes[header, column] = numbers[header, column] - 1
            renumbered = layout.with_numbers(table, changes)
            cut = [line for row, line in enumerate(each(renumbered)) if row not in rows]
            yield from _recounted(layout, cut, others[:_MAX_COUNTERS], len(rows))


def _without_lines(layout: Layout, start: int, stop: int, items: int) -> Iterator[Table]:
    table = layout.table
    counters = _counters(layout, start, lambda number: items <= number <= len(table) + 1)
    return _recounted(layout, table[:start] + table[stop:], counters, items)


def _recounted(
    layout: Layout, cut: Table, counters: Sequence[Place], items: int
) -> Iterator[Table]:
    """Lower each number that may count the items, then all those in a line, then none."""
    lines = [list(group) for _, group in groupby(counters, key=lambda place: place[0])]
    for places in (*([each] for each in counters), *(each for each in lines if len(each) > 1)):
        yield layout.with_numbers(cut, {(r, c): int(cut[r][c]) - items for r, c in places})
    yield cut


def _counters(layout: Layout, before: int, fits: Callable[[int], bool]) -> list[Place]:
    """Look in the nearest short lines that differ in shape from the next, and in the first two."""

    def in_rows(rows: Iterable[int]) -> Iterator[Place]:
        for row in layout.each(rows):
            line = layout.table[row]
            for column, word in enumerate(line if len(line) <= _LONGEST_HEADER else ()):
                if NUMBER.fullmatch(word) and fits(int(word)):
                    yield row, column

    headers = layout.headers
    earlier = (headers[index] for index in reversed(range(bisect_left(headers, before - 1))))
    nearest = islice(in_rows(chain([before - 1] if before else [], earlier)), _MAX_COUNTERS)
    return list(dict.fromkeys((*in_rows(range(min(2, before))), *nearest)))


def _blocks(layout: Layout, lines: Sequence[Sequence[object]]) -> Iterator[range]:
    """Yield the runs of lines that have one length, and each line alone; the longest first."""
    every_row = range(len(lines))
    groups = (list(rows) for _, rows in groupby(layout.each(every_row), lambda r: len(lines[r])))
    blocks = [range(rows[0], rows[-1] + 1) for rows in groups if len(rows) > 1]
    blocks += [range(row, row + 1) for row in layout.each(every_row)]

    def size(rows: range) -> int:
        return len(rows) * len(lines[rows[0]])

    return layout.each(sorted(blocks, key=size, reverse=True))


def _near(length: int) -> Callable[[int], bool]:
    """A tree of n vertices may be given as n - 1 parents."""
    return lambda number: number in (length, length + 1)
