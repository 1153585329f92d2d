"""Copy what the program prints to the judge's own stdout and stderr, while the program runs.

The program writes to files, and a thread reads them as they grow. So a slow reader, such as `less`,
never blocks the program, and does not change its time.
"""

import os
import re
import select
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from judge.execution.pool import start_thread
from judge.files.chunks import CHUNK_BYTES
from judge.model.errors import JudgeError
from judge.output.terminal_filter import TerminalFilter

STDOUT, STDERR = 1, 2
_POLL_S = 0.01
# After Ctrl-C, the judge waits only this long for a write that a slow reader has blocked.
_INTERRUPTED_WAIT_S = 0.5


def write_all(descriptor: int, data: bytes) -> None:
    """Write all of `data`, even if another program has made the descriptor non-blocking."""
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(descriptor, rest) :]
        except BlockingIOError:
            select.select([], [descriptor], [])


class Destination:
    """The judge's stdout or stderr. It gets the exact bytes, unless it is a terminal."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._filter = (
            TerminalFilter(not os.environ.get("NO_COLOR")) if os.isatty(descriptor) else None
        )
        self._is_closed = False
        self._is_mid_line = False

    def write(self, data: bytes) -> None:
        self._write(self._filter.convert(data) if self._filter else data)
        self._is_mid_line = not data.endswith(b"\n") if data else self._is_mid_line

    def finish(self) -> None:
        """Prepare for the judge's own messages: reset the colour, and start a new line.

        Nothing is added to a stdout that is not a terminal.
        """
        if self._filter:
            self._write(self._filter.finish())
            self._is_mid_line = self._filter.is_mid_line
        if self._is_mid_line and (self._filter or self._descriptor == STDERR):
            self.write(b"\n")

    def _write(self, data: bytes) -> None:
        try:
            if not self._is_closed:
                write_all(self._descriptor, data)
        except OSError as error:
            self._is_closed = True
            # A reader such as `head` may exit early. That must not change the exit status.
            if not isinstance(error, BrokenPipeError):
                raise JudgeError(f"cannot write the program's output: {error.strerror}") from None


class GrowingFile:
    """A file that the program writes to, and the place that its content is copied to."""

    def __init__(self, path: Path, destination: Destination, removed: bytes | None = None) -> None:
        """`removed` is a regular expression for text that is left out of the copy."""
        self.destination = destination
        self._path = path
        self._removed = removed
        self._file: BinaryIO | None = None

    def copy_more(self) -> bool:
        """Copy one chunk, and return whether there was anything to copy."""
        if self._file is None and not self._path.exists():
            return False
        self._file = self._file or self._path.open("rb", buffering=0)
        chunk = self._file.read(CHUNK_BYTES)
        # Keep lines whole if possible, so that `removed` matches, and so that `2>&1` does not mix
        # the two streams in the middle of a line.
        if len(chunk) == CHUNK_BYTES and (end := chunk.rfind(b"\n") + 1):
            self._file.seek(end - len(chunk), os.SEEK_CUR)
            chunk = chunk[:end]
        self.destination.write(re.sub(self._removed, b"", chunk) if self._removed else chunk)
        return bool(chunk)

    def close(self) -> None:
        if self._file:
            self._file.close()


@contextmanager
def copying(files: Sequence[GrowingFile]) -> Iterator[None]:
    """Copy the files while the `with` block runs, and copy the rest of them when it ends."""
    ended = threading.Event()

    def copy_some() -> bool:
        had_more = [each.copy_more() for each in files]
        return any(had_more)

    errors: list[Exception] = []

    def copy_until_ended() -> None:
        try:
            while not ended.wait(0 if copy_some() else _POLL_S):
                pass
        except (JudgeError, OSError) as error:
            errors.append(error)

    thread = start_thread(copy_until_ended)
    try:
        yield
        ended.set()
        thread.join()
        if errors:
            raise errors[0]
        while copy_some():
            pass
    finally:
        ended.set()
        thread.join(_INTERRUPTED_WAIT_S)
        for each in files if not thread.is_alive() else ():
            each.close()
            each.destination.finish()
