"""Shrink an input by editing its text. This works with any generator, but needs a validator.

The shrinker does not know the input's format. It guesses edits, and the validator rejects those
that give an invalid input.
"""

from collections.abc import Callable, Iterator
from itertools import islice

from judge.testgen.shrinking import deletions
from judge.testgen.shrinking.layout import Layout, Position, Table
from judge.testgen.shrinking.ranges import MANY_ITEMS, ChunkOrder
from judge.testgen.shrinking.search import ShrinkSearch, lower, ranks_of

# A kind of deletion is given up after this many unsuccessful tries in a row. All kinds first run
# with the lowest limit, and then with the higher ones. So a kind that does not suit a large input
# cannot use up the budget before the others are tried.
_MAX_TRIES = (12, 48, 192)
_DELETIONS = (
    deletions.without_records,
    deletions.without_tokens,
    deletions.without_lines,
    deletions.without_characters,
    deletions.without_vertices,
    deletions.without_sections,
)
# How many of the input's lowest characters are tried as replacements for the others.
_REPLACEMENT_CHARACTERS = 3
_FEW_NUMBERS = 24


def shrink_text(search: ShrinkSearch) -> None:
    """Edit the text of `search.best` until no edit gives a smaller failing input."""
    _TextShrinker(search).run()


class _TextShrinker:
    def __init__(self, search: ShrinkSearch) -> None:
        self._search = search
        self._each = search.deadline.each
        self._last_layout = Layout(search.best, search.deadline)

    @property
    def _layout(self) -> Layout:
        if self._last_layout.text is not self._search.best:
            self._last_layout = Layout(self._search.best, self._search.deadline)
        return self._last_layout

    def run(self) -> None:
        search = self._search
        before = None
        while before != search.best:
            before = search.best
            self._delete()
            self._rank_numbers()
            self._lower_numbers()
            self._apply(_with_simpler_characters, _MAX_TRIES[0] if search.is_large else None)

    def _delete(self) -> None:
        """Try every kind of deletion. The tries are unlimited only when the input is small."""
        search = self._search
        for max_tries in (*_MAX_TRIES, None):
            before = None
            while before != search.best and (max_tries or not search.is_large):
                before = search.best
                for kind in _DELETIONS:
                    self._apply(kind, max_tries)
                if search.is_large:
                    self._lower_short_lines()

    def _apply(
        self, kind: Callable[[Layout, ChunkOrder], Iterator[Table]], max_tries: int | None
    ) -> None:
        """Repeat one kind of edit until `max_tries` tries in a row do not help, or none is left."""
        order = ChunkOrder()
        while any(map(self._offer, islice(kind(self._layout, order), max_tries))):
            order.note_deletion()

    def _rank_numbers(self) -> None:
        """Replace the numbers with their ranks. For example, `70 5 300` becomes `1 0 2`.

        The first one or two lines may hold counts, so the first tries leave them unchanged.
        """
        for first_row in (1, 2, 0):
            for first_rank in (0, 1):
                layout = self._layout
                numbers = {p: n for p, n in self._each(layout.numbers.items()) if p[0] >= first_row}
                ranks = ranks_of(numbers.values(), first_rank, self._search.deadline)
                changes = {p: ranks[n] for p, n in self._each(numbers.items())}
                self._offer(layout.with_numbers(layout.table, changes))

    def _lower_numbers(self) -> None:
        """Lower each number. Lower equal numbers together first: a bug may need them equal."""
        numbers = self._layout.numbers
        if len(numbers) > MANY_ITEMS:
            return
        equal: dict[int, list[Position]] = {}
        for position, number in numbers.items():
            equal.setdefault(number, []).append(position)
        for positions in equal.values():
            for group in (positions, [position for position in positions if position[0]]):
                if len(group) > 1:
                    self._lower_together(group)
        for position in numbers:
            self._lower_together([position])

    def _lower_short_lines(self) -> None:
        """Lower the numbers in the short lines of a large input, if there are few such numbers.

        For example, a query `l r` may point into a long array. The array cannot be shortened until
        `l` and `r` are lowered.
        """
        layout = self._layout
        positions = (
            (row, column)
            for row, line in enumerate(self._each(layout.table))
            if len(line) <= _FEW_NUMBERS
            for column, is_number in enumerate(layout.shapes[row])
            if is_number
        )
        few = list(islice(positions, _FEW_NUMBERS + 1))
        for position in few if len(few) <= _FEW_NUMBERS else ():
            self._lower_together([position])

    def _lower_together(self, positions: list[Position]) -> None:
        """Lower the equal numbers at `positions`, and keep them equal."""
        layout = self._layout
        row, column = positions[0]

        def accepts(number: int) -> bool:
            return self._offer(layout.with_numbers(layout.table, dict.fromkeys(positions, number)))

        lower(int(layout.table[row][column]), accepts)

    def _offer(self, table: Table) -> bool:
        """Test a candidate if it is new, and is shorter than the best input or sorts before it."""
        search = self._search
        text = self._last_layout.to_text(table)
        if (len(text), text) >= (len(search.best), search.best) or not search.is_new(text):
            return False
        search.deadline.count_try()
        return search.offer(text)


def _with_simpler_characters(layout: Layout, _: ChunkOrder) -> Iterator[Table]:
    """Yield candidates in which a character is replaced with one that sorts before it.

    Each character is first replaced everywhere, and then at one position at a time.
    """
    text = layout.text
    present = sorted(set(text) - set(b" \n0123456789"))
    replacements = sorted({*present[:_REPLACEMENT_CHARACTERS], *(b"ab" if text.islower() else b"")})
    swaps = [(bytes([old]), bytes([new])) for old in present for new in replacements if new < old]
    for old, new in swaps:
        yield layout.to_table(text.replace(old, new))
    for old, new in swaps if len(text) <= MANY_ITEMS else ():
        positions = (index for index, byte in enumerate(text) if byte == old[0])
        yield from (layout.to_table(text[:index] + new + text[index + 1 :]) for index in positions)
