"""The order in which runs of neighbouring items are tried for deletion."""

from collections.abc import Hashable, Iterator

# More items than this are not tried one by one: no budget would last.
MANY = 1000
_MAX_RUNS_OF_MANY = 64


def runs_of(count: int, deleted: range | None = None) -> Iterator[range]:
    """Cover `count` items with ever shorter runs, down to single ones, each time from the end.

    Going backwards keeps the runs that are still to come in place when one is deleted. So after
    a run was `deleted`, the order goes on from there, and the longer runs are not tried again.
    """
    length, last = (len(deleted), min(deleted.start, count)) if deleted else (count, count)
    while length and (count <= MANY or length * _MAX_RUNS_OF_MANY >= count):
        yield from (range(max(0, stop - length), stop) for stop in range(last, 0, -length))
        length, last = (min(length, count) + 1) // 2 if length > 1 else 0, count


class Runs:
    """Gives the runs of several sequences, and remembers for each where the last deletion was."""

    def __init__(self) -> None:
        self._deleted: dict[Hashable, range] = {}
        self._latest: dict[Hashable, range] = {}

    def of(self, sequence: Hashable, count: int) -> Iterator[range]:
        for run in runs_of(count, self._deleted.get(sequence)):
            self._latest = {sequence: run}
            yield run

    def note_deletion(self) -> None:
        """Record that the run given last was deleted."""
        self._deleted |= self._latest
