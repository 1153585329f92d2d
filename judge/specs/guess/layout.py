"""Find the layout of the inputs: which lines are repeated, and which numbers count them.

Many layouts can fit a few small samples. Each part of a layout has a cost, which is low for what is
usual in problems. The search adds one part at a time, always to the cheapest unfinished layout, and
reads all the inputs together.
"""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count as counter
from operator import le
from typing import NamedTuple

from judge.specs.guess.formulas import INDEX, Formula, Key, Scope, constant, count_formulas
from judge.specs.guess.rows import Fit, Form, Row, cost_of, fit_rows, whole_numbers

# The costs of the parts. rows.py has the costs of what is on a line.
_LINE, _TESTS, _BLOCK, _CONSTANT_COUNT, _UNUSED_FIRST_NUMBER = 1, 1, 4, 4, 4
# A layout that costs more than this only lists the lines of the samples, and explains nothing.
_MAX_COST = 60
_MAX_DEPTH, _MAX_BODY = 2, 8
# How many layouts that have read the same lines are continued. There are more inside a block, where
# only the first repetition has been read, and a first test is often so small that anything fits it.
_MAX_TIES, _MAX_TIES_IN_BLOCK = 3, 24
# The search gives up after this many steps, or when it has read this many rows. Large inputs may
# also be read a few more times. On samples, these limits are reached in less than a second.
_MAX_STEPS, _MAX_ROWS_READ, _MAX_READS_OF_ALL = 1200, 100_000, 10

# These stand for the count of a repeat that goes on until the end of the input, or until a last
# line such as `0 0`.
_UNTIL_THE_END, _UNTIL_A_LINE = Formula("", (), int, 10), Formula("", (), int, 5)
NO_COUNT = (_UNTIL_THE_END, _UNTIL_A_LINE)
_END_TOKENS = frozenset({"0", "-1", "0.0", "#", "*", ".", "END"})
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
    def has_read_all(self) -> bool:
        return self.outer is None and all(map(int.__ge__, self.positions, self.ends))

    @property
    def progress(self) -> tuple[object, ...]:
        """What the draft has read. Drafts with the same progress compete with each other."""
        if self.outer is None:
            return (self.positions,)
        before, count = self.outer
        return (self.positions, before.progress, count.template, count.keys)


# The queue holds drafts, and steps that make drafts.
_Entry = _Draft | Callable[[], Iterator[_Draft]]


def find_layout(inputs: Sequence[Sequence[Row]]) -> Layout | None:
    """Return the most likely layout that fits all the inputs, or None if none was found."""
    return _Search(inputs).run()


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
        self._steps_left = _MAX_STEPS
        self._rows_left_to_read = _MAX_ROWS_READ + _MAX_READS_OF_ALL * len(self._rows)
        self._queue: list[tuple[float, int, _Entry]] = []
        self._order = counter()

    def run(self) -> Layout | None:
        self._push(self._start.cost, self._start)
        ties: Counter[tuple[object, ...]] = Counter()
        while self._queue:
            entry = heapq.heappop(self._queue)[2]
            if isinstance(entry, _Draft) and entry.is_finished:
                return entry.body
            if isinstance(entry, _Draft) and entry.has_read_all:
                finished = _finished(entry)
                self._push(finished.cost, finished)
            elif min(self._steps_left, self._rows_left_to_read) <= 0:
                continue
            elif isinstance(entry, _Draft):
                ties[entry.progress] += 1
                if ties[entry.progress] <= (_MAX_TIES_IN_BLOCK if entry.outer else _MAX_TIES):
                    self._continue(entry)
            else:
                for draft in entry():
                    self._push(draft.cost, draft)
        return None

    def _push(self, cost: float, entry: _Entry) -> None:
        if cost <= _MAX_COST:
            heapq.heappush(self._queue, (cost, next(self._order), entry))

    def _continue(self, draft: _Draft) -> None:
        """Queue the ways to add a line to a draft, and to start or end a block."""
        if draft.outer and (closed := self._close_block(draft)):
            self._push(closed.cost, closed)
        if draft.outer and len(draft.body) == _MAX_BODY:
            return
        if draft.body and draft.body[-1].count in NO_COUNT:
            # Only the line that ends the input can follow.
            if list(draft.positions) == self._ends_of_tests(draft):
                self._queue_lines(draft, None, [1] * draft.scope.size)
            return
        self._queue_lines(draft, None, [1] * draft.scope.size)
        for count, counts in self._counts(draft):
            self._queue_lines(draft, count, counts)
            if count in NO_COUNT or (count.keys and count.cost <= 1 and any(counts)):
                self._queue_block(draft, count, counts)

    def _queue_lines(self, draft: _Draft, count: Formula | None, counts: list[int]) -> None:
        # Reading the rows is the slow step. It waits until nothing cheaper is left in the queue.
        least = draft.cost + _LINE + (cost_of(count, draft.used) if count else 0)
        self._push(least + 1, partial(self._add_lines, draft, count, counts))

    def _queue_block(self, draft: _Draft, count: Formula, counts: list[int]) -> None:
        # Each repetition of a block has at least two rows, unless a count inside it is 0.
        has_room = all(map(lambda n, left: 3 * n <= 2 * left, counts, _rows_left(draft)))
        if draft.depth < _MAX_DEPTH and (has_room or count in NO_COUNT):
            opened = _open_block(draft, count, counts)
            self._push(opened.cost, opened)

    def _counts(self, draft: _Draft) -> Iterator[tuple[Formula, list[int]]]:
        """Yield the counts that a repeat can have here, each with its value at every visit."""
        left = _rows_left(draft)
        for formula in count_formulas(draft.scope):
            if INDEX in formula.keys or not all(map(le, draft.scope.values(formula), left)):
                continue
            if min(counts := list(draft.scope.values(formula))) < 0:
                continue
            # One repetition or none shows nothing, so it is not enough for an unusual formula.
            is_test_count = formula.keys == (FIRST_NUMBER,) and len(draft.scope.numbers) == 1
            may_be_small = formula.cost <= 1 if draft.outer else is_test_count and not formula.cost
            may_be_small = may_be_small and (draft.outer is not None or any(counts))
            if max(counts) > 1 or may_be_small or (len(set(counts)) > 1 and not formula.cost):
                yield formula, counts
        run = min(map(self._similar_rows, draft.positions, draft.ends))
        if run >= 3:
            # The more inputs have that many rows, the less likely it is a coincidence.
            cost = _CONSTANT_COUNT + 1.7 * math.log2(run) / min(len(left), 1.5)
            yield constant(run, cost), [run] * len(left)
        if draft.outer is None and not draft.used and len(draft.body) <= 1:
            counts = list(map(int.__sub__, self._ends_of_tests(draft), draft.positions))
            if min(counts) >= 0 and max(counts) >= 2:
                yield _UNTIL_THE_END if counts == left else _UNTIL_A_LINE, counts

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
        self._steps_left -= 1
        self._rows_left_to_read -= len(rows)
        number, cost, used = draft.next_number, draft.cost + _LINE, draft.used
        if count:
            cost, used = cost + cost_of(count, used), used.union(count.keys)
            # An unusual formula easily has the right value once. So does N-1, for two lines.
            is_unusual = count.cost > 1 or (count.cost == 1 and max(counts) == 2)
            cost += 1.5 * (is_unusual and bool(count.keys) and len(set(counts)) == 1)
        scope = draft.scope.repeated(counts) if count else draft.scope
        drafts = []
        for fit in fit_rows(rows, scope, number, used, len(set(counts)) if count else None):
            if "" not in fit.forms and count and not count.keys and min(fit.forms).isdigit():
                # Without a count, lines that start with 1, 2 and 3 are too easily taken for kinds.
                continue
            numbers = {} if count else whole_numbers(rows, number, fit.forms[""].before)
            drafts.append(
                draft._replace(
                    cost=cost + fit.cost + _tie_breaker(count, counts, fit, draft.scope),
                    body=(*draft.body, Lines(number, count, counts, rows, fit)),
                    scope=draft.scope.extended(numbers),
                    next_number=number + 1,
                    used=used | fit.keys,
                )
            )
        return drafts

    def _ends_of_tests(self, draft: _Draft) -> list[int]:
        """Return where each input ends, not counting a last line such as `0 0` that all have."""
        last = {" ".join(self._rows[end - 1]) for end in draft.ends}
        has_end_line = len(last) == 1 and set(min(last).upper().split()) <= _END_TOKENS
        return [end - has_end_line for end in draft.ends]

    def _close_block(self, draft: _Draft) -> _Draft | None:
        """Read all the repetitions of the open block. Return None if they do not fit its body."""
        assert draft.outer
        before, count = draft.outer
        if all(part.count is None for part in draft.body) and len(draft.body) < 2:
            return None
        block = Block(count, [], draft.body)
        ends = self._ends_of_tests(before) if count in NO_COUNT else before.ends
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
            self._rows_left_to_read -= 1
            count = 1
            if part.count in NO_COUNT:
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
                    if part.count in NO_COUNT and position >= end:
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


def _tie_breaker(count: Formula | None, counts: list[int], fit: Fit, scope: Scope) -> float:
    """Return a small cost that decides between counts that have the same values.

    If N and M are equal in every sample, `N M` is probably followed by M edges, but by N of
    anything else.
    """
    if not count or len(count.keys) != 1 or fit.forms.get("") not in (Form(2), Form(3)):
        return 0
    line, position = count.keys[0]
    return 0.1 * (scope.numbers.get((line, position + 1)) == counts)


def _cost_of_block(draft: _Draft, count: Formula) -> float:
    is_usual = count.keys == (FIRST_NUMBER,) and len(draft.scope.numbers) == 1
    return (_TESTS if is_usual or count in NO_COUNT else _BLOCK) + cost_of(count, draft.used)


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
