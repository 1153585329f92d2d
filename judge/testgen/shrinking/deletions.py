"""Propose smaller inputs by deleting parts of the text, based on common input formats.

Each `without_...` function yields candidates, with the largest deletions first. A deletion usually
also needs a "counter" to be lowered: a number that says how many items follow. The counters are
only guessed, so a validator must decide which candidates are valid.

For example, `3 / 7 8 9` becomes `2 / 7 8`. In these examples, `/` is a line break.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice

from judge.testgen.shrinking.layout import NUMBER, Layout, Position, Table
from judge.testgen.shrinking.ranges import ChunkOrder

_MAX_COUNTERS = 3
# A line with more tokens than this is assumed to hold data, and no counters.
_MAX_HEADER_TOKENS = 4


def without_records(layout: Layout, order: ChunkOrder) -> Iterator[Table]:
    """Delete whole records, such as tests or edges. A record is one or more lines.

    It ends before the next line that has the same shape as its first line. Two lines have the same
    shape if they have equally many tokens, with numbers in the same columns.
    """
    starts: dict[tuple[bool, ...], list[int]] = {}
    for row, shape in enumerate(layout.each(layout.shapes)):
        starts.setdefault(shape, []).append(row)
    # The first line may be a header that only looks like the records.
    groups = [rows[skip:] for rows in starts.values() for skip in range(1 + (rows[0] == 0))]
    for rows in sorted(filter(None, groups), key=len):
        bounds = [*rows, len(layout.table)]
        for chunk in order.of(rows[0], len(rows)):
            yield from _without_lines(layout, bounds[chunk.start], bounds[chunk.stop], len(chunk))


def without_lines(layout: Layout, order: ChunkOrder) -> Iterator[Table]:
    """Delete consecutive lines."""
    for chunk in order.of(0, len(layout.table)):
        yield from _without_lines(layout, chunk.start, chunk.stop, len(chunk))


def without_sections(layout: Layout, _: ChunkOrder) -> Iterator[Table]:
    """Delete a line together with the next k lines.

    k is 1, 2, or a number in that line, because the line may say how many lines follow.
    """
    table = layout.table
    for row in layout.each(reversed(range(len(table)))):
        counts = [
            int(token) for token in table[row][:_MAX_HEADER_TOKENS] if NUMBER.fullmatch(token)
        ]
        for following in dict.fromkeys((1, 2, *counts)):
            if 0 < following < len(table) - row:
                yield from _without_lines(layout, row, row + 1 + following, 1)


def without_tokens(layout: Layout, order: ChunkOrder) -> Iterator[Table]:
    """Delete tokens from one line, or the same columns from lines of equal length (a matrix)."""
    table = layout.table
    for rows in _blocks(layout, table):
        length = len(table[rows[0]])
        if length < 2:
            continue
        counters = _find_counters(layout, rows[0], _may_count(length))
        for chunk in order.of(rows, length):
            block = [table[r][: chunk.start] + table[r][chunk.stop :] for r in layout.each(rows)]
            cut = table[: rows.start] + block + table[rows.stop :]
            yield from _with_lowered_counters(layout, cut, counters, len(chunk))
            # The line may start with its own count, as in `3 7 8 9`.
            if chunk.start and table[rows[0]][0] == b"%d" % (length - 1):
                yield layout.with_numbers(cut, {(rows[0], 0): length - 1 - len(chunk)})


def without_characters(layout: Layout, order: ChunkOrder) -> Iterator[Table]:
    """Delete characters from one line, or the same columns from lines of equal length (a grid)."""
    table, lines = layout.table, layout.lines
    for rows in _blocks(layout, lines):
        length = len(lines[rows[0]])
        if len(table[rows[0]]) > 1 and all(layout.shapes[rows[0]]):
            continue
        counters = _find_counters(layout, rows[0], _may_count(length))
        for chunk in order.of(rows, length):
            block = (lines[r][: chunk.start] + lines[r][chunk.stop :] for r in layout.each(rows))
            cut = table[: rows.start] + [line.split(b" ") for line in block] + table[rows.stop :]
            yield from _with_lowered_counters(layout, cut, counters, len(chunk))


def without_vertices(layout: Layout, _: ChunkOrder) -> Iterator[Table]:
    """Delete a vertex of a graph: remove the lines that name it, and renumber the later vertices.

    For example, without vertex 2, `3 2 / 1 2 / 1 3` becomes `2 1 / 1 2`.
    """
    table, numbers, each = layout.table, layout.numbers, layout.each
    for header, column in _find_counters(
        layout, min(2, len(table)), lambda n: 1 < n <= len(numbers)
    ):
        endpoints = {(r, c): n for (r, c), n in each(numbers.items()) if r > header and c < 2}
        others = [(r, c) for r, c in each(numbers) if r == header and c != column]
        vertices = {n for n in each(endpoints.values()) if n <= numbers[header, column]}
        for vertex in sorted(vertices, reverse=True):
            rows = {row for (row, _), number in each(endpoints.items()) if number == vertex}
            changes = {position: n - 1 for position, n in each(endpoints.items()) if n > vertex}
            changes[header, column] = numbers[header, column] - 1
            renumbered = layout.with_numbers(table, changes)
            cut = [line for row, line in enumerate(each(renumbered)) if row not in rows]
            yield from _with_lowered_counters(layout, cut, others[:_MAX_COUNTERS], len(rows))


def _without_lines(layout: Layout, start: int, stop: int, items: int) -> Iterator[Table]:
    """Delete the lines from `start` to just before `stop`, which hold `items` items."""
    table = layout.table
    counters = _find_counters(layout, start, lambda number: items <= number <= len(table) + 1)
    return _with_lowered_counters(layout, table[:start] + table[stop:], counters, items)


def _with_lowered_counters(
    layout: Layout, cut: Table, counters: Sequence[Position], items: int
) -> Iterator[Table]:
    """Yield copies of `cut`, an input that lost `items` items, with its counts lowered to match.

    `counters` are the positions of the numbers that may be such counts. First each is lowered
    alone, and then all those in one line together. Last, `cut` is yielded unchanged.
    """
    lines = [list(group) for _, group in groupby(counters, key=lambda position: position[0])]
    for positions in (*([each] for each in counters), *(each for each in lines if len(each) > 1)):
        yield layout.with_numbers(cut, {(r, c): int(cut[r][c]) - items for r, c in positions})
    yield cut


def _find_counters(layout: Layout, before: int, fits: Callable[[int], bool]) -> list[Position]:
    """Return the positions of the numbers that may count the items that start at row `before`.

    A number qualifies if its line is short and `fits` accepts it. The search covers the first two
    lines, the line just before the items, and the nearest header lines before that.
    """

    def in_rows(rows: Iterable[int]) -> Iterator[Position]:
        for row in layout.each(rows):
            line = layout.table[row]
            for column, token in enumerate(line if len(line) <= _MAX_HEADER_TOKENS else ()):
                if NUMBER.fullmatch(token) and fits(int(token)):
                    yield row, column

    headers = layout.headers
    earlier = (headers[index] for index in reversed(range(bisect_left(headers, before - 1))))
    nearest = islice(in_rows(chain([before - 1] if before else [], earlier)), _MAX_COUNTERS)
    return list(dict.fromkeys((*in_rows(range(min(2, before))), *nearest)))


def _blocks(layout: Layout, lines: Sequence[Sequence[object]]) -> Iterator[range]:
    """Yield ranges of rows: each block of equally long lines, and also each single line.

    The ranges with the most tokens or characters come first.
    """
    every_row = range(len(lines))
    groups = (list(rows) for _, rows in groupby(layout.each(every_row), lambda r: len(lines[r])))
    blocks = [range(rows[0], rows[-1] + 1) for rows in groups if len(rows) > 1]
    blocks += [range(row, row + 1) for row in layout.each(every_row)]

    def size(rows: range) -> int:
        return len(rows) * len(lines[rows[0]])

    return layout.each(sorted(blocks, key=size, reverse=True))


def _may_count(length: int) -> Callable[[int], bool]:
    """Return a test for whether a number may be the count of `length` items.

    It may be one more than `length`, because a tree of n vertices can be given as n - 1 parents.
    """
    return lambda number: number in (length, length + 1)
