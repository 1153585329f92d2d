"""Smaller texts that might still be valid inputs, by the ways in which inputs are usually laid out.

Each function yields its boldest cuts first. Only a validator can tell which of them make sense.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, product

from judge.engine.shrinking.loops import spans_from
from judge.engine.shrinking.search import runs_of

# Lines of words.
Table = list[list[bytes]]
# A line and a word in it.
Place = tuple[int, int]

_NUMBER = re.compile(rb"0|-?[1-9]\d{0,39}")
_MOST_COUNTERS = 3
_LONGEST_HEADER = 4


def to_table(text: bytes) -> Table:
    return [line.split(b" ") for line in text.removesuffix(b"\n").split(b"\n")]


def to_text(table: Table) -> bytes:
    return b"".join(b" ".join(line) + b"\n" for line in table)


def numbers_in(table: Table) -> dict[Place, int]:
    return {
        (row, column): int(word)
        for row, line in enumerate(table)
        for column, word in enumerate(line)
        if _NUMBER.fullmatch(word)
    }


def with_numbers(table: Table, numbers: dict[Place, int]) -> Table:
    changed = [list(line) for line in table]
    for (row, column), number in numbers.items():
        changed[row][column] = b"%d" % number
    return changed


def without_records(table: Table) -> Iterator[Table]:
    """A record, such as a test or an edge, runs from a line to the next one of the same shape."""
    starts: dict[object, list[int]] = {}
    for row, line in enumerate(table):
        starts.setdefault(_shape(line), []).append(row)
    # The first line may be a header that only looks like the records.
    choices = [rows[skip:] for rows in starts.values() for skip in range(1 + (rows[0] == 0))]
    for rows in sorted(filter(None, choices), key=len):
        records = spans_from(rows, len(table))
        for run in runs_of(len(records)):
            yield from _without_lines(table, records[run[0]][0], records[run[-1]].stop, len(run))


def without_lines(table: Table) -> Iterator[Table]:
    for run in runs_of(len(table)):
        yield from _without_lines(table, run.start, run.stop, len(run))


def without_sections(table: Table) -> Iterator[Table]:
    """Cut a line with the few after it, or with as many as one of its numbers says."""
    for row, line in reversed(list(enumerate(table))):
        counts = [int(word) for word in line[:_LONGEST_HEADER] if _NUMBER.fullmatch(word)]
        for following in dict.fromkeys((1, 2, *counts)):
            if 0 < following < len(table) - row:
                yield from _without_lines(table, row, row + 1 + following, 1)


def without_words(table: Table) -> Iterator[Table]:
    """Cut the same words from neighbouring lines of one length, as in a matrix, or from one."""
    for rows in _blocks(table, len):
        length = len(table[rows[0]])
        for run in runs_of(length) if length > 1 else ():
            cut = [_cut(line, run) if row in rows else line for row, line in enumerate(table)]
            yield from _recounted(cut, _counters(table, rows[0], _near(length)), len(run))
            if run.start and table[rows[0]][0] == b"%d" % (length - 1):
                yield with_numbers(cut, {(rows[0], 0): length - 1 - len(run)})


def without_characters(table: Table) -> Iterator[Table]:
    """Cut the same characters from neighbouring lines of one length, as in a grid, or from one."""
    lines = [b" ".join(line) for line in table]
    for rows in _blocks(table, lambda line: len(b" ".join(line))):
        length = len(lines[rows[0]])
        if len(table[rows[0]]) > 1 and all(_shape(table[rows[0]])):
            continue
        for run in runs_of(length):
            cut = [
                (line[: run.start] + line[run.stop :] if row in rows else line).split(b" ")
                for row, line in enumerate(lines)
            ]
            yield from _recounted(cut, _counters(table, rows[0], _near(length)), len(run))


def without_labels(table: Table) -> Iterator[Table]:
    """Delete a vertex: close the gap in the numbering, and drop the lines that name it."""
    numbers = numbers_in(table)
    for header, column in _counters(table, min(2, len(table)), lambda n: 1 < n <= len(numbers)):
        ends = {(r, c): n for (r, c), n in numbers.items() if r > header and c < 2}
        for label in sorted(
            {n for n in ends.values() if n <= numbers[header, column]}, reverse=True
        ):
            rows = {row for (row, _), number in ends.items() if number == label}
            changes = {place: number - 1 for place, number in ends.items() if number > label}
            changes[header, column] = numbers[header, column] - 1
            renumbered = with_numbers(table, changes)
            cut = [line for row, line in enumerate(renumbered) if row not in rows]
            others = [(r, c) for r, c in numbers if r == header and c != column]
            yield from _recounted(cut, others[:_MOST_COUNTERS], len(rows))


def _without_lines(table: Table, start: int, stop: int, items: int) -> Iterator[Table]:
    counters = _counters(table, start, lambda number: items <= number <= len(table) + 1)
    return _recounted(table[:start] + table[stop:], counters, items)


def _recounted(cut: Table, counters: Sequence[Place], items: int) -> Iterator[Table]:
    """Lower each number that may count the items, then all those in a line, then none."""
    lines = [list(group) for _, group in groupby(counters, key=lambda place: place[0])]
    for places in (*([each] for each in counters), *(each for each in lines if len(each) > 1)):
        yield with_numbers(cut, {(r, c): int(cut[r][c]) - items for r, c in places})
    yield cut


def _counters(table: Table, before: int, fits: Callable[[int], bool]) -> list[Place]:
    """Look in the nearest short lines that differ in shape from the next, and in the first two."""

    def in_rows(rows: Iterator[int] | range) -> Iterator[Place]:
        for row, column in product(rows, range(_LONGEST_HEADER)):
            line = table[row]
            is_short = column < len(line) <= _LONGEST_HEADER
            if is_short and _NUMBER.fullmatch(line[column]) and fits(int(line[column])):
                yield row, column

    rows = range(before - 1, -1, -1)
    headers = (r for r in rows if r + 1 == before or _shape(table[r]) != _shape(table[r + 1]))
    nearest = list(in_rows(headers))[:_MOST_COUNTERS]
    return list(dict.fromkeys((*in_rows(range(min(2, before))), *nearest)))


def _blocks(table: Table, length: Callable[[list[bytes]], int]) -> list[range]:
    """Return the runs of lines that have one length, and then each line; the longest first."""
    groups = [list(rows) for _, rows in groupby(range(len(table)), lambda r: length(table[r]))]
    blocks = [range(rows[0], rows[-1] + 1) for rows in groups if len(rows) > 1]
    blocks += [range(row, row + 1) for row in range(len(table))]
    return sorted(blocks, key=lambda rows: -len(rows) * length(table[rows[0]]))


def _near(length: int) -> Callable[[int], bool]:
    """A tree of n vertices may be given as n - 1 parents."""
    return lambda number: number in (length, length + 1)


def _shape(line: list[bytes]) -> tuple[bool, ...]:
    return tuple(bool(_NUMBER.fullmatch(word)) for word in line)


def _cut(line: list[bytes], run: range) -> list[bytes]:
    return line[: run.start] + line[run.stop :]
