"""Carry words between a solution and its interactor."""

import fcntl
import os
import select
import sys
import termios

from judge.execution.launcher.transcript import TranscriptBuffer

# Kattis buffers this much each way, so a solution may ask many questions before it reads a reply.
_HELD_BYTES = 2**20
_READ_BYTES = 2**16
_KEPT_LATE_BYTES = 2**14


class Lane:
    """One direction. It holds a bounded amount, so a side that is not read from blocks."""

    def __init__(self, source: int, sink: int) -> None:
        os.set_blocking(source, False)
        os.set_blocking(sink, False)
        self.source: int | None = source
        self.sink: int | None = sink
        self.held = bytearray()
        # What came in and was not read on the other side, counted once the sink is closed.
        self.lost_bytes = 0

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
            words = os.read(self.source, _READ_BYTES)
            if not words:
                self.close_source()
            elif self.sink is not None:
                self.held += words
            else:
                self.lost_bytes += len(words)
        if self.held and self.sink is not None and (words or self.sink in ready):
            try:
                del self.held[: os.write(self.sink, self.held)]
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
            self.lost_bytes = len(self.held) + _bytes_in_pipe(self.sink)
            os.close(self.sink)
        self.sink = None
        self.held.clear()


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
        self._transcript = TranscriptBuffer()
        # The start and the size of what the solution said after the interactor's output had ended.
        self._late, self._late_bytes = b"", 0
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
            if self.down.source is not None:
                self._transcript.add(True, said)
            else:
                self._late += said[: _KEPT_LATE_BYTES - len(self._late)]
                self._late_bytes += len(said)
        if heard := self.down.carry(ready):
            self._transcript.add(False, heard)
        self.chunk_count += bool(said) + bool(heard)
        if self.down.spent:
            self.down.close_sink()
        return said

    def left_unread(self) -> bool:
        """Ask only after the solution's end."""
        waiting = select.select([self._unread], (), (), 0)[0]
        return bool(self.down.held or (waiting and os.read(self._unread, 1)))

    def transcript(self) -> TranscriptBuffer:
        """Return the conversation, without what the solution printed after the interactor quit.

        Ask only once, after the end of both.
        """
        self.up.close_sink()
        if was_read := self._late[: max(0, self._late_bytes - self.up.lost_bytes)]:
            self._transcript.add(True, was_read)
        return self._transcript

    def close(self) -> None:
        for lane in (self.down, self.up):
            lane.close_source()
            lane.close_sink()
        os.close(self._unread)


def _bytes_in_pipe(end: int) -> int:
    """Linux answers this at either end of a pipe: see FIONREAD in pipe(7)."""
    try:
        return int.from_bytes(fcntl.ioctl(end, termios.FIONREAD, bytes(4)), sys.byteorder)
    except OSError:
        return 0
