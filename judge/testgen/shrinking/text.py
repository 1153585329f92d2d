"""Shrink an input as text, for generators whose draws are out of reach. Needs a validator."""

from collections.abc import Callable, Iterator
from itertools import islice

from judge.testgen.shrinking import deletions
from judge.testgen.shrinking.layout import Layout, Place, Table
from judge.testgen.shrinking.ranges import MANY, Runs
from judge.testgen.shrinking.search import Search, lower, ranks_of

# Each kind of cut gets this many tries at first, and more later, so that a kind which does not
# suit the input cannot use up the budget while it is large.
_PATIENCE = (12, 48, 192)
_DELETIONS = (
    deletions.without_records,
    deletions.without_words,
    deletions.without_lines,
    deletions.without_characters,
    deletions.without_labels,
    deletions.without_sections,
)
_PLAINEST_CHARACTERS = 3
_FEW_NUMBERS = 24


def shrink_text(search: Search) -> None:
    _TextShrinker(search).run()


class _TextShrinker:
    def __init__(self, search: Search) -> None:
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
            self._apply(_with_plainer_characters, _PATIENCE[0] if search.is_large else None)

    def _delete(self) -> None:
        search = self._search
        for patience in (*_PATIENCE, None):
            before = None
            while before != search.best and (patience or not search.is_large):
                before = search.best
                for kind in _DELETIONS:
                    self._apply(kind, patience)
                if search.is_large:
                    self._lower_short_lines()

    def _apply(self, kind: Callable[[Layout, Runs], Iterator[Table]], patience: int | None) -> None:
        runs = Runs()
        while any(map(self._offer, islice(kind(self._layout, runs), patience))):
            runs.note_deletion()

    def _rank_numbers(self) -> None:
        """Make numbers as small as they can be while they compare as they did; spare any header."""
        for first_row in (1, 2, 0):
            for first_rank in (0, 1):
                layout = self._layout
                numbers = {p: n for p, n in self._each(layout.numbers.items()) if p[0] >= first_row}
                ranks = ranks_of(numbers.values(), first_rank, self._search.deadline)
                changes = {place: ranks[number] for place, number in self._each(numbers.items())}
                self._offer(layout.with_numbers(layout.table, changes))

    def _lower_numbers(self) -> None:
        """Equal numbers go first and together, since a bug may need them equal."""
        numbers = self._layout.numbers
        if len(numbers) > MANY:
            return
        equal: dict[int, list[Place]] = {}
        for place, number in numbers.items():
            equal.setdefault(number, []).append(place)
        for places in equal.values():
            for group in (places, [place for place in places if place[0]]):
                if len(group) > 1:
                    self._lower_together(group)
        for place in numbers:
            self._lower_together([place])

    def _lower_short_lines(self) -> None:
        """Lower the few numbers beside a long line. As indexes, they keep it from being cut."""
        layout = self._layout
        places = (
            (row, column)
            for row, line in enumerate(self._each(layout.table))
            if len(line) <= _FEW_NUMBERS
            for column, is_number in enumerate(layout.shapes[row])
            if is_number
        )
        few = list(islice(places, _FEW_NUMBERS + 1))
        for place in few if len(few) <= _FEW_NUMBERS else ():
            self._lower_together([place])

    def _lower_together(self, places: list[Place]) -> None:
        layout = self._layout
        row, column = places[0]

        def accepts(number: int) -> bool:
            return self._offer(layout.with_numbers(layout.table, dict.fromkeys(places, number)))

        lower(int(layout.table[row][column]), accepts)

    def _offer(self, table: Table) -> bool:
        search = self._search
        text = self._last_layout.to_text(table)
        if (len(text), text) >= (len(search.best), search.best) or not search.is_new(text):
            return False
        search.deadline.count_try()
        return search.offer(text)


def _with_plainer_characters(layout: Layout, _: Runs) -> Iterator[Table]:
    """Replace a character everywhere, and then in one place, with one that sorts before it."""
    text = layout.text
    present = sorted(set(text) - set(b" \n0123456789"))
    plain = sorted({*present[:_PLAINEST_CHARACTERS], *(b"ab" if text.islower() else b"")})
    swaps = [(bytes([old]), bytes([new])) for old in present for new in plain if new < old]
    for old, new in swaps:
        yield layout.to_table(text.replace(old, new))
    for old, new in swaps if len(text) <= MANY else ():
        places = (index for index, byte in enumerate(text) if byte == old[0])
        yield from (layout.to_table(text[:index] + new + text[index + 1 :]) for index in places)
