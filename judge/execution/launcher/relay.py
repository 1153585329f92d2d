"""Pass data between a solution and its interactor, and record it for the transcript."""

import fcntl
import os
import select
import sys
import termios

from judge.execution.launcher.transcript import TranscriptBuffer

# The buffer for each direction is as large as on the Kattis judge, so a solution may ask many
# questions before it reads a reply.
_MAX_BUFFER_BYTES = 2**20
_READ_BYTES = 2**16
_MAX_LATE_BYTES = 2**14


class Direction:
    """Passes data one way between two programs, from the pipe `source` to the pipe `sink`.

    The buffer between the pipes has a size limit. So a program that keeps writing will block if the
    other program does not read.
    """

    def __init__(self, source: int, sink: int) -> None:
        os.set_blocking(source, False)
        os.set_blocking(sink, False)
        self.source: int | None = source
        self.sink: int | None = sink
        self.buffer = bytearray()
        # How many bytes the receiving program never read. This is known once the sink is closed.
        self.lost_bytes = 0

    @property
    def full(self) -> bool:
        return len(self.buffer) >= _MAX_BUFFER_BYTES

    @property
    def drained(self) -> bool:
        """Whether the source has ended and all its data has been passed on."""
        return self.source is None and not self.buffer

    def transfer(self, ready: list[int]) -> bytes:
        """Read and write what is possible without blocking, and return the data that was read.

        `ready` lists the descriptors that `select` reported as ready.
        """
        data = b""
        if self.source is not None and self.source in ready:
            data = os.read(self.source, _READ_BYTES)
            if not data:
                self.close_source()
            elif self.sink is not None:
                self.buffer += data
            else:
                self.lost_bytes += len(data)
        if self.buffer and self.sink is not None and (data or self.sink in ready):
            try:
                del self.buffer[: os.write(self.sink, self.buffer)]
            except BlockingIOError:
                pass
            except BrokenPipeError:
                # The receiving program has closed its stdin. Keep reading from the sending program.
                # Otherwise SIGPIPE might or might not kill it, depending on which program ends
                # first.
                self.close_sink()
        return data

    def close_source(self) -> None:
        if self.source is not None:
            os.close(self.source)
        self.source = None

    def close_sink(self) -> None:
        if self.sink is not None:
            self.lost_bytes = len(self.buffer) + bytes_in_pipe(self.sink)
            os.close(self.sink)
        self.sink = None
        self.buffer.clear()


class Relay:
    """Passes data in both directions between a solution and its interactor.

    `pipes` holds the two pipes from and to the interactor, which the relay keeps for itself. The
    constructor changes that list: afterwards it holds new pipes for the solution's stdin and
    stdout.
    """

    def __init__(self, pipes: list[int]) -> None:
        from_interactor, to_interactor = pipes
        stdin, to_solution = os.pipe()
        from_solution, stdout = os.pipe()
        # This copy keeps the solution's stdin open after the solution has ended. Data that it did
        # not read then stays in the pipe, and further data fills the buffer.
        self._solution_stdin = os.dup(stdin)
        self.to_solution = Direction(from_interactor, to_solution)
        self.to_interactor = Direction(from_solution, to_interactor)
        pipes[:] = stdin, stdout
        self._transcript = TranscriptBuffer()
        # What the solution printed after the interactor's output had ended: the first bytes of it,
        # and its total size.
        self._late, self._late_bytes = b"", 0
        # The number of reads that returned data. It shows whether anything moved between samples.
        self.chunk_count = 0

    def descriptors_to_watch(self) -> tuple[list[int], list[int]]:
        """Return the descriptors that the relay wants to read from, and those to write to."""
        readers, writers = [], []
        for direction in (self.to_solution, self.to_interactor):
            if direction.source is not None and not direction.full:
                readers.append(direction.source)
            if direction.sink is not None and direction.buffer:
                writers.append(direction.sink)
        return readers, writers

    def has_work(self) -> bool:
        """Return whether any data can be read or written right now."""
        return any(select.select(*self.descriptors_to_watch(), (), 0))

    def transfer(self, ready: list[int]) -> bytes:
        """Move data in both directions, and return the solution's new output."""
        if output := self.to_interactor.transfer(ready):
            if self.to_solution.source is not None:
                self._transcript.add(True, output)
            else:
                self._late += output[: _MAX_LATE_BYTES - len(self._late)]
                self._late_bytes += len(output)
        if reply := self.to_solution.transfer(ready):
            self._transcript.add(False, reply)
        self.chunk_count += bool(output) + bool(reply)
        if self.to_solution.drained:
            self.to_solution.close_sink()
        return output

    def left_unread(self) -> bool:
        """Return whether the solution left any input unread. Call this only after it has ended."""
        waiting = select.select([self._solution_stdin], (), (), 0)[0]
        return bool(self.to_solution.buffer or (waiting and os.read(self._solution_stdin, 1)))

    def transcript(self) -> TranscriptBuffer:
        """Return the transcript, without what the solution printed after the interactor quit.

        Call this only once, after both programs have ended.
        """
        self.to_interactor.close_sink()
        if was_read := self._late[: max(0, self._late_bytes - self.to_interactor.lost_bytes)]:
            self._transcript.add(True, was_read)
        return self._transcript

    def close(self) -> None:
        for direction in (self.to_solution, self.to_interactor):
            direction.close_source()
            direction.close_sink()
        os.close(self._solution_stdin)


def bytes_in_pipe(end: int) -> int:
    """Return how many unread bytes a pipe holds, or 0 if that is unknown.

    On Linux this works at either end of the pipe. See FIONREAD in pipe(7).
    """
    try:
        return int.from_bytes(fcntl.ioctl(end, termios.FIONREAD, bytes(4)), sys.byteorder)
    except OSError:
        return 0
