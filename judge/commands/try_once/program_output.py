"""Copy what the program prints to the judge's own stdout and stderr, while the program runs.

The program writes to files, and the judge reads them as they grow. So a slow reader, such as
`less`, never blocks the program, and does not change its time.
"""

import os
import select
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from judge.execution.pool import start_thread
from judge.files.chunks import CHUNK_BYTES
from judge.model.errors import JudgeError
from judge.model.result import Result
from judge.output.terminal_filter import TerminalFilter

STDOUT, STDERR = 1, 2
_POLL_S = 0.01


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
        except KeyboardInterrupt:
            # If a slow reader has blocked this write, it would block `finish` too.
            self._is_closed = not self._filter
            raise
        except OSError as error:
            self._is_closed = True
            # A reader such as `head` may exit early. That must not change the exit status.
            if not isinstance(error, BrokenPipeError):
                raise JudgeError(f"cannot write the program's output: {error.strerror}") from None


class GrowingFile:
    """A file that the program writes to, and the place that its content is copied to."""

    def __init__(
        self, path: Path, destination: Destination, rewrite: Callable[[bytes], bytes] = bytes
    ) -> None:
        """`rewrite` is applied to each chunk before it is copied."""
        self._path = path
        self._destination = destination
        self._rewrite = rewrite
        self._file: BinaryIO | None = None

    def copy_more(self) -> bool:
        """Copy one chunk, and return whether there was anything to copy."""
        if self._file is None and not self._path.exists():
            return False
        self._file = self._file or self._path.open("rb", buffering=0)
        chunk = self._file.read(CHUNK_BYTES)
        # Keep lines whole if possible, so that `rewrite` sees whole paths, and so that `2>&1` does
        # not mix the two streams in the middle of a line.
        if len(chunk) == CHUNK_BYTES and (end := chunk.rfind(b"\n") + 1):
            self._file.seek(end - len(chunk), os.SEEK_CUR)
            chunk = chunk[:end]
        self._destination.write(self._rewrite(chunk))
        return bool(chunk)

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._destination.finish()


def run_while_copying(run: Callable[[], Result], files: Sequence[GrowingFile]) -> Result:
    """Call `run` on another thread, copy the files until it has ended, and return its result.

    The copying is done by the main thread, because Python handles signals only there. So Ctrl-C
    also stops a write that a slow reader has blocked.
    """
    outcomes: list[Result | Exception] = []

    def run_and_record() -> None:
        try:
            outcomes.append(run())
        except Exception as error:
            outcomes.append(error)

    thread = start_thread(run_and_record)
    with ExitStack() as cleanup:
        for each in files:
            cleanup.callback(each.close)
        while True:
            has_ended = not thread.is_alive()
            had_more = [each.copy_more() for each in files]
            if not any(had_more):
                if has_ended:
                    break
                thread.join(_POLL_S)
    if isinstance(outcome := outcomes[0], Exception):
        raise outcome
    return outcome
