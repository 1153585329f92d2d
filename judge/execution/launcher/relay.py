"""Carry words between a solution and its interactor, and keep the last of them."""

import os
import select

_HELD_BYTES = 2**16
_KEPT_CHUNKS = 200
_KEPT_CHUNK_BYTES = 2048


class Lane:
    """One direction. It holds a bounded amount, so a side that is not read from blocks."""

    def __init__(self, source: int, sink: int) -> None:
        os.set_blocking(source, False)
        os.set_blocking(sink, False)
        self.source: int | None = source
        self.sink: int | None = sink
        self.held = b""

    @property
    def full(self) -> bool:
        return len(self.held) >= _HELD_BYTES

    @property
    def spent(self) -> bool:
        """Whether all has been passed on but the end of the file."""
        return self.source is None and not self.held

    def carry(self, ready: list[int]) -> bytes:
        """Return the words that came in."""
        words = b""
        if self.source is not None and self.source in ready:
            words = os.read(self.source, _HELD_BYTES)
            if not words:
                self.close_source()
            elif self.sink is not None:
                self.held += words
        if self.held and self.sink is not None and (words or self.sink in ready):
            try:
                self.held = self.held[os.write(self.sink, self.held) :]
            except BlockingIOError:
                pass
            except BrokenPipeError:
                # The writer is not told, so it cannot die of a race with the reader's end.
                self.close_sink()
        return words

    def close_source(self) -> None:
        if self.source is not None:
            os.close(self.source)
        self.source = None

    def close_sink(self) -> None:
        if self.sink is not None:
            os.close(self.sink)
        self.sink, self.held = None, b""


class Relay:
    """Takes over the interactor's `pipes`, and puts those for the solution in their place."""

    def __init__(self, pipes: list[int]) -> None:
        from_interactor, to_interactor = pipes
        stdin, to_solution = os.pipe()
        from_solution, stdout = os.pipe()
        # With this copy open, what a solution leaves unread fills the lane, even after its end.
        self._unread = os.dup(stdin)
        self.down = Lane(from_interactor, to_solution)
        self.up = Lane(from_solution, to_interactor)
        pipes[:] = stdin, stdout
        # Each chunk, and whether the solution said it.
        self._chunks: list[tuple[bool, bytes]] = []
        self.chunk_count = 0

    def awaited(self) -> tuple[list[int], list[int]]:
        readers, writers = [], []
        for lane in (self.down, self.up):
            if lane.source is not None and not lane.full:
                readers.append(lane.source)
            if lane.sink is not None and lane.held:
                writers.append(lane.sink)
        return readers, writers

    def has_work(self) -> bool:
        return any(select.select(*self.awaited(), (), 0))

    def carry(self, ready: list[int]) -> bytes:
        """Return what the solution said."""
        if said := self.up.carry(ready):
            self._keep(True, said)
        if heard := self.down.carry(ready):
            self._keep(False, heard)
        if self.down.spent:
            self.down.close_sink()
        return said

    def left_unread(self) -> bool:
        """Ask only after the solution's end."""
        waiting = select.select([self._unread], (), (), 0)[0]
        return bool(self.down.held or (waiting and os.read(self._unread, 1)))

    def transcript(self) -> list[tuple[bool, bytes]]:
        return self._chunks[-_KEPT_CHUNKS:]

    def close(self) -> None:
        for lane in (self.down, self.up):
            lane.close_source()
            lane.close_sink()
        os.close(self._unread)

    def _keep(self, by_solution: bool, words: bytes) -> None:
        if len(words) > _KEPT_CHUNK_BYTES:
            words = words[: _KEPT_CHUNK_BYTES // 2] + b" ... " + words[-_KEPT_CHUNK_BYTES // 2 :]
        self._chunks.append((by_solution, words))
        self.chunk_count += 1
        if len(self._chunks) > 2 * _KEPT_CHUNKS:
            del self._chunks[:_KEPT_CHUNKS]
