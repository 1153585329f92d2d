"""Shrink an input as text, for generators whose draws are out of reach. Needs a validator."""

from collections.abc import Callable, Iterator
from itertools import islice

from judge.engine.shrinking import deletions
from judge.engine.shrinking.deletions import Place, Table, numbers_in, to_table, with_numbers
from judge.engine.shrinking.search import Search, lower

# Each kind of cut first gets this many tries, so that a kind which does not suit the input cannot
# use up the budget while it is large.
_FIRST_PATIENCE = 12
_PLAINEST_CHARACTERS = 3


def shrink_text(search: Search) -> None:
    before = None
    while before != search.best:
        before = search.best
        _delete(search)
        _rank_numbers(search)
        _lower_numbers(search)
        _apply(search, _with_plainer_characters, None)


def _delete(search: Search) -> None:
    kinds = (
        deletions.without_records,
        deletions.without_words,
        deletions.without_lines,
        deletions.without_characters,
        deletions.without_labels,
        deletions.without_sections,
    )
    for patience in (_FIRST_PATIENCE, 4 * _FIRST_PATIENCE, None):
        before = None
        while before != search.best:
            before = search.best
            for kind in kinds:
                _apply(search, kind, patience)


def _apply(search: Search, kind: Callable[[Table], Iterator[Table]], patience: int | None) -> None:
    while any(_offer(search, each) for each in islice(kind(to_table(search.best)), patience)):
        pass


def _rank_numbers(search: Search) -> None:
    """Make numbers as small as they can be while they compare as they did; spare any header."""
    for first_row in (1, 2, 0):
        for first_rank in (0, 1):
            table = to_table(search.best)
            numbers = {place: n for place, n in numbers_in(table).items() if place[0] >= first_row}
            sizes = sorted(set(map(abs, numbers.values())))
            ranks = {size: rank for rank, size in enumerate(sizes, first_rank)}
            ranks |= {-size: -rank for size, rank in ranks.items() if size}
            _offer(search, with_numbers(table, {place: ranks[n] for place, n in numbers.items()}))


def _lower_numbers(search: Search) -> None:
    """Equal numbers go first and together, since a bug may need them equal."""
    numbers = numbers_in(to_table(search.best))
    equal: dict[int, list[Place]] = {}
    for place, number in numbers.items():
        equal.setdefault(number, []).append(place)
    for places in equal.values():
        for group in (places, [place for place in places if place[0]]):
            if len(group) > 1:
                _lower_together(search, group)
    for place in numbers:
        _lower_together(search, [place])


def _lower_together(search: Search, places: list[Place]) -> None:
    table = to_table(search.best)
    row, column = places[0]
    lower(
        int(table[row][column]),
        lambda number: _offer(search, with_numbers(table, dict.fromkeys(places, number))),
    )


def _with_plainer_characters(table: Table) -> Iterator[Table]:
    """Replace a character everywhere, and then in one place, with one that sorts before it."""
    text = deletions.to_text(table)
    present = sorted(set(text) - set(b" \n0123456789"))
    plain = sorted({*present[:_PLAINEST_CHARACTERS], *(b"ab" if text.islower() else b"")})
    swaps = [(bytes([old]), bytes([new])) for old in present for new in plain if new < old]
    for old, new in swaps:
        yield to_table(text.replace(old, new))
    for old, new in swaps:
        places = (index for index, byte in enumerate(text) if byte == old[0])
        yield from (to_table(text[:index] + new + text[index + 1 :]) for index in places)


def _offer(search: Search, table: Table) -> bool:
    text = deletions.to_text(table)
    if (len(text), text) >= (len(search.best), search.best) or not search.is_new(text):
        return False
    search.spend()
    return search.offer(text)
