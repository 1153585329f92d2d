"""The order in which to try deleting "chunks", which are ranges of consecutive items."""

from collections.abc import Hashable, Iterator

# With more items than this, only large chunks are tried. Single items would use up any budget.
MANY_ITEMS = 1000
_MAX_CHUNKS_IF_MANY = 64


def chunks_of(count: int, deleted: range | None = None) -> Iterator[range]:
    """Yield the chunks of `count` items: all the items, then halves, and so on to single items.

    For 4 items, the chunks are 0-3, then 2-3 and 0-1, and then 3, 2, 1 and 0.

    Chunks of one length go from the end to the start, so a deletion does not move the chunks that
    are still to come. If a chunk was just `deleted`, the order continues from there, and longer
    chunks are not tried again.
    """
    length, last = (len(deleted), min(deleted.start, count)) if deleted else (count, count)
    while length and (count <= MANY_ITEMS or length * _MAX_CHUNKS_IF_MANY >= count):
        yield from (range(max(0, stop - length), stop) for stop in range(last, 0, -length))
        length, last = (min(length, count) + 1) // 2 if length > 1 else 0, count


class ChunkOrder:
    """Yields the chunks of several sequences, and remembers the last deletion in each sequence."""

    def __init__(self) -> None:
        self._deleted: dict[Hashable, range] = {}
        self._latest: dict[Hashable, range] = {}

    def of(self, sequence: Hashable, count: int) -> Iterator[range]:
        """Yield the chunks to try deleting from a sequence of `count` items.

        `sequence` is any key that identifies it. If a chunk was deleted from that sequence before,
        the order continues from there.
        """
        for chunk in chunks_of(count, self._deleted.get(sequence)):
            self._latest = {sequence: chunk}
            yield chunk

    def note_deletion(self) -> None:
        """Record that the chunk that was yielded last has been deleted."""
        self._deleted |= self._latest
