"""Find the layout of the inputs: which lines are repeated, and which numbers count them.

Many layouts can fit a few small samples. Each part of a layout has a cost, which is low for what is
usual in problems. The search adds one part at a time, always to the cheapest unfinished layout, and
reads all the inputs together.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count as counter
from typing import NamedTuple

from judge.specs.guess.formulas import INDEX, Formula, Key, Scope, constant, count_formulas
from judge.specs.guess.rows import Fit, Row, cost_of, fit_rows, whole_numbers

# The costs of the parts. rows.py has the costs of what is on a line.
_LINE, _BLOCK, _CONSTANT_COUNT, _UNTIL_THE_END, _UNUSED_FIRST_NUMBER = 1, 2, 4, 12, 2.5
# A layout that costs more than this only lists the lines of the samples, and explains nothing.
_MAX_COST = 60
_MAX_DEPTH, _MAX_BODY = 2, 8
# How many layouts that have read the same lines are continued. There are more inside a block, where
# only the first repetition has been read, and a first test is often so small that anything fits it.
_MAX_TIES, _MAX_TIES_IN_BLOCK = 3, 24
# The search gives up after this much work. A unit is about the time that it takes to read one row.
_MAX_WORK, _WORK_PER_ROW, _WORK_PER_FIT, _WORK_PER_COUNT = 500_000, 12, 150, 8

# The count of a repeat that goes on until the end of the input, or until a last line such as `0 0`.
UNTIL_THE_END = Formula("", (), lambda: -1, _UNTIL_THE_END)
FIRST_NUMBER: Key = (0, 0)


@dataclass
class Lines:
    """One line of a spec, with all the rows of the inputs that it describes."""

    number: int
    # None if the line is not repeated.
    count: Formula | None
    # The number of rows at each visit of this line.
    counts: list[int]
    rows: list[Row]
    fit: Fit


@dataclass
class Block:
    """Several lines of a spec that are repeated together."""

    count: Formula
    counts: list[int]
    body: tuple["Lines | Block", ...]


Layout = tuple[Lines | Block, ...]


class _Draft(NamedTuple):
    """An unfinished layout. Inside a block, it has read only the block's first repetition."""

    cost: float
    body: Layout
    scope: Scope
    # For each visit: the index of the next row, and the index at which that visit's input ends.
    positions: tuple[int, ...]
    ends: tuple[int, ...]
    next_number: int = 0
    # The numbers that are already counts or lengths.
    used: frozenset[Key] = frozenset()
    # Inside a block: the draft before the block started, and the block's count.
    outer: "tuple[_Draft, Formula] | None" = None
    is_finished: bool = False

    @property
    def depth(self) -> int:
        return self.outer[0].depth + 1 if self.outer else 0

    @property
    def progress(self) -> tuple[object, ...]:
        """What the draft has read. Drafts with the same progress compete with each other."""
        if self.outer is None:
            return (self.positions,)
        before, count = self.outer
        return (self.positions, before.progress, count.template, count.keys)


def find_layouts(inputs: Sequence[Sequence[Row]]) -> Iterator[Layout]:
    """Yield the layouts that fit all the inputs, the most likely one first."""
    return _Search(inputs).layouts()


def lines_of(body: Layout) -> Iterator[Lines]:
    """Yield the lines of a layout in order, including those inside blocks."""
    for part in body:
        yield from lines_of(part.body) if isinstance(part, Block) else [part]


def counted_by(body: Layout) -> set[Key]:
    """Return the numbers that the counts of the repeats use."""
    keys = {key for part in body if part.count for key in part.count.keys}
    return keys.union(*(counted_by(part.body) for part in body if isinstance(part, Block)))


class _Search:
    def __init__(self, inputs: Sequence[Sequence[Row]]) -> None:
        self._rows: list[Row] = []
        starts, ends = [], []
        for rows in inputs:
            starts.append(len(self._rows))
            ends.append(len(self._rows) + len(rows))
            # An input may end with an empty array, whose empty line is left out.
            self._rows += [*rows, []]
        self._start = _Draft(0, (), Scope(len(inputs), {}), tuple(starts), tuple(ends))
        self._work_left = _MAX_WORK + _WORK_PER_ROW * len(self._rows)

    def layouts(self) -> Iterator[Layout]:
        order = counter()
        queue = [(0.0, next(order), self._start)]
        ties: Counter[tuple[object, ...]] = Counter()
        while queue:
            draft = heapq.heappop(queue)[2]
            if draft.is_finished:
                yield draft.body
                continue
            ties[draft.progress] += 1
            if ties[draft.progress] > (_MAX_TIES_IN_BLOCK if draft.outer else _MAX_TIES):
                continue
            if draft.outer is None and not any(_rows_left(draft)):
                following: Iterator[_Draft] = iter([_finished(draft)])
            else:
                following = self._continue(draft)
            for each in following:
                if each.cost <= _MAX_COST:
                    heapq.heappush(queue, (each.cost, next(order), each))

    def _continue(self, draft: _Draft) -> Iterator[_Draft]:
        """Yield the drafts that have one more part, or that start or end a block."""
        if self._work_left <= 0:
            return
        if draft.outer and (closed := self._close_block(draft)):
            yield closed
        if draft.outer and len(draft.body) == _MAX_BODY:
            return
        yield from self._add_lines(draft, None, [1] * draft.scope.size)
        for count, counts in self._counts(draft):
            if self._work_left <= 0:
                return
            yield from self._add_lines(draft, count, counts)
            if draft.depth < _MAX_DEPTH and count.keys and count.cost <= 1 and any(counts):
                yield _open_block(draft, count, counts)
        if draft.outer is None and not draft.used and len(draft.body) <= 1:
            yield from self._until_the_end(draft)

    def _counts(self, draft: _Draft) -> Iterator[tuple[Formula, list[int]]]:
        """Yield the counts that a repeat can have here, each with its value at every visit."""
        left = _rows_left(draft)
        for formula in count_formulas(draft.scope):
            self._work_left -= _WORK_PER_COUNT
            counts = list(draft.scope.values(formula))
            if INDEX in formula.keys or not all(
                0 <= count <= most for count, most in zip(counts, left, strict=True)
            ):
                continue
            # One repetition or none shows nothing, so it is not enough for an unusual formula.
            is_test_count = formula.keys == (FIRST_NUMBER,) and len(draft.scope.numbers) == 1
            may_be_small = formula.cost <= 1 if draft.outer else is_test_count and not formula.cost
            if max(counts) > 1 or may_be_small or (len(set(counts)) > 1 and not formula.cost):
                yield formula, counts
        run = min(map(self._similar_rows, draft.positions, draft.ends))
        if run >= 3:
            yield constant(run, _CONSTANT_COUNT + 2 * math.log2(run)), [run] * len(left)

    def _similar_rows(self, start: int, end: int) -> int:
        """Count the rows from `start` that have as many tokens as the first of them, up to 100."""
        rows = self._rows[start : min(end, start + 100)]
        return next((n for n, row in enumerate(rows) if len(row) != len(rows[0])), len(rows))

    def _add_lines(
        self, draft: _Draft, count: Formula | None, counts: list[int]
    ) -> Iterator[_Draft]:
        """Yield a draft for each way to read `counts` more rows with one line."""
        if any(map(int.__gt__, draft.positions, draft.ends)):
            return
        positions = tuple(map(int.__add__, draft.positions, counts))
        for each in self._fit_lines(draft, count, counts, draft.positions)[: 1 if count else 2]:
            yield each._replace(positions=positions)

    def _fit_lines(
        self, draft: _Draft, count: Formula | None, counts: list[int], starts: Sequence[int]
    ) -> list[_Draft]:
        """Return the drafts with one more line, for the rows at `starts`, the cheapest first."""
        rows = [
            row
            for start, length in zip(starts, counts, strict=True)
            for row in self._rows[start : start + length]
        ]
        self._work_left -= _WORK_PER_FIT + len(rows)
        number, cost, used = draft.next_number, draft.cost + _LINE, draft.used
        if count:
            cost, used = cost + cost_of(count, used), used.union(count.keys)
            cost += _surprise(count, counts, rows, draft.scope)
        scope = draft.scope.repeated(counts) if count else draft.scope
        drafts = []
        for fit in fit_rows(rows, scope, number, used, repeated=count is not None):
            numbers = {} if count else whole_numbers(rows, number, fit.forms[""].before)
            drafts.append(
                draft._replace(
                    cost=cost + fit.cost,
                    body=(*draft.body, Lines(number, count, counts, rows, fit)),
                    scope=draft.scope.extended(numbers),
                    next_number=number + 1,
                    used=used | fit.keys,
                )
            )
        return drafts

    def _until_the_end(self, draft: _Draft) -> Iterator[_Draft]:
        """Yield the drafts that repeat a line or a block without a count."""
        counts = list(map(int.__sub__, self._ends_of_tests(draft), draft.positions))
        if min(counts) >= 1 and max(counts) >= 2:
            yield from self._add_lines(draft, UNTIL_THE_END, counts)
            yield _open_block(draft, UNTIL_THE_END, counts)

    def _ends_of_tests(self, draft: _Draft) -> list[int]:
        """Return where each input ends, not counting a last line such as `0 0` that all have."""
        last = {" ".join(self._rows[end - 1]) for end in draft.ends}
        has_end_line = len(last) == 1 and set(min(last).upper().split()) <= END_TOKENS
        return [end - has_end_line for end in draft.ends]

    def _close_block(self, draft: _Draft) -> _Draft | None:
        """Read all the repetitions of the open block. Return None if they do not fit its body."""
        assert draft.outer
        before, count = draft.outer
        if all(part.count is None for part in draft.body) and len(draft.body) < 2:
            return None
        block = Block(count, [], draft.body)
        ends = self._ends_of_tests(before) if count is UNTIL_THE_END else before.ends
        visits: dict[int, list[tuple[int, int]]] = {}
        positions = []
        for visit, (start, end) in enumerate(zip(before.positions, ends, strict=True)):
            known = {key: each[visit] for key, each in before.scope.numbers.items()}
            position = self._walk((block,), start, end, known, visits)
            if position is None:
                return None
            positions.append(position)
        closed = self._refit(before, block, visits)
        return closed and closed._replace(positions=tuple(positions))

    def _walk(
        self,
        body: Layout,
        position: int,
        end: int,
        known: dict[Key, int],
        visits: dict[int, list[tuple[int, int]]],
    ) -> int | None:
        """Follow the counts of `body` through one input, and return the position after it.

        Add the position and the count of each visit of a part to `visits`, under the part's id.
        Return None if a count is missing or too large.
        """
        for part in body:
            self._work_left -= 1
            count = 1
            if part.count is UNTIL_THE_END:
                count = end - position
            elif part.count:
                if not all(key in known for key in part.count.keys):
                    return None
                count = part.count.compute(*(known[key] for key in part.count.keys))
            if not 0 <= count <= end - position + (part.count is None):
                return None
            start = position
            if isinstance(part, Lines):
                position += count
                if part.count is None:
                    _remember(self._rows[start], part, known)
            else:
                for done in range(count):
                    if part.count is UNTIL_THE_END and position >= end:
                        count = done
                        break
                    after = self._walk(part.body, position, end, known, visits)
                    if after is None or after == position:
                        return None
                    position = after
            visits.setdefault(id(part), []).append((start, count))
        return position

    def _refit(
        self, draft: _Draft, block: Block, visits: dict[int, list[tuple[int, int]]]
    ) -> _Draft | None:
        """Add a block to the draft, and find the forms of its lines from all their rows."""
        counts = [count for _, count in visits.get(id(block), [])]
        needed = counted_by(block.body)
        inner: _Draft | None = draft._replace(
            cost=draft.cost + _cost_of_block(draft, block.count),
            body=(),
            scope=draft.scope.repeated(counts),
            used=draft.used.union(block.count.keys),
        )
        for part in block.body:
            assert inner
            if not inner.scope.size or not {*(part.count.keys if part.count else ())} <= {
                *inner.scope.numbers
            }:
                return None
            if isinstance(part, Block):
                inner = self._refit(inner, part, visits)
            else:
                starts, lengths = zip(*visits[id(part)], strict=True)
                wanted = {key for key in needed if key[0] == part.number}
                drafts = self._fit_lines(inner, part.count, list(lengths), starts)
                inner = next((each for each in drafts if wanted <= {*each.scope.numbers}), None)
                inner = inner if draft.outer or any(lengths) else None
            if inner is None:
                return None
        assert inner
        body = (*draft.body, Block(block.count, counts, inner.body))
        return inner._replace(body=body, scope=draft.scope)


END_TOKENS = frozenset({"0", "-1", "0.0", "#", "*", ".", "END"})


def _rows_left(draft: _Draft) -> list[int]:
    return [max(end - at, 0) for at, end in zip(draft.positions, draft.ends, strict=True)]


def _remember(row: Row, line: Lines, known: dict[Key, int]) -> None:
    """Put the numbers at the start of the row into `known`, in place of their earlier values."""
    for position in range(line.fit.forms[""].before):
        token = row[position] if position < len(row) else ""
        if token.isascii() and token.isdigit() and len(token) < 10:
            known[line.number, position] = int(token)
        else:
            known.pop((line.number, position), None)


def _surprise(count: Formula, counts: list[int], rows: list[Row], scope: Scope) -> float:
    """Return a small cost that decides between counts that have the same values.

    If N and M are equal in every sample, `N M` is probably followed by M edges, but by N of
    anything else.
    """
    if len(count.keys) != 1 or not rows or len(rows[0]) not in (2, 3):
        return 0
    line, position = count.keys[0]
    return 0.1 * (scope.numbers.get((line, position + 1)) == counts)


def _cost_of_block(draft: _Draft, count: Formula) -> float:
    return _BLOCK + cost_of(count, draft.used)


def _open_block(draft: _Draft, count: Formula, counts: list[int]) -> _Draft:
    visits = [visit for visit, each in enumerate(counts) if each]
    return draft._replace(
        cost=draft.cost + _cost_of_block(draft, count),
        body=(),
        scope=draft.scope.only(visits),
        positions=tuple(draft.positions[visit] for visit in visits),
        ends=tuple(draft.ends[visit] for visit in visits),
        used=draft.used.union(count.keys),
        outer=(draft, count),
    )


def _finished(draft: _Draft) -> _Draft:
    """Mark a draft that has read all the rows. A number alone on line 1 should count something."""
    first = draft.body[0]
    is_alone = isinstance(first, Lines) and len(first.rows[0]) == 1
    is_unused = is_alone and FIRST_NUMBER in draft.scope.numbers and FIRST_NUMBER not in draft.used
    return draft._replace(cost=draft.cost + _UNUSED_FIRST_NUMBER * is_unused, is_finished=True)
