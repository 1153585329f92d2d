"""Get the program's input from a file, a pipe or the keyboard.

An input that is complete before the program starts is given to it as a file, exactly as in
`judge run`. Otherwise the program starts with a pipe, and gets each line when it arrives.
"""

import os
import select
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from judge import log
from judge.cli.paste import is_background_job, line_editing_off, typed_lines
from judge.commands.try_once.program_output import write_all
from judge.execution.pool import start_thread
from judge.files.chunks import CHUNK_BYTES, read_chunks
from judge.files.normalize import normalize_file, normalize_stream
from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.model.quantities import MB, exact_size
from judge.output import console

# If a pipe is silent for this long, its writer may be waiting for the program's output. The program
# then starts with what has arrived so far.
_SILENT_PIPE_S = 1.0
# The program also starts after this much has come from a pipe, because the pipe may be endless.
_MAX_PIPED_BYTES = 256 * MB
# A paste has ended when no key has arrived for this long.
_END_OF_PASTE_S = 0.05


class Source(NamedTuple):
    """Where the input comes from."""

    descriptor: int
    # The name for messages.
    label: str
    # If the source is the keyboard: the keys that were pressed before the command started.
    typed_ahead: bytes | None = None


class ProgramInput(NamedTuple):
    """The input, ready for the run."""

    # The normalized input. If there is a `pipe`, this file gets a copy of all that goes into the
    # pipe, so that a crash can be repeated for its diagnosis.
    file: Path
    # The reading end of the pipe that the program gets as stdin, if the input is still arriving.
    pipe: int | None = None


@contextmanager
def open_source(path: Path | None) -> Iterator[Source]:
    """Open the file at `path`, or stdin if `path` is None.

    Call this before the build. A user may paste during the build, and the terminal would then cut
    long lines.
    """
    if path is not None:
        with path.open("rb") as file:
            if not (file.isatty() and os.path.sameopenfile(file.fileno(), 0)):
                yield Source(file.fileno(), str(path))
                return
    if not os.isatty(0):
        yield Source(0, "stdin")
    elif is_background_job():
        console.note("the input is empty, because a background job cannot read the keyboard")
        with open(os.devnull, "rb") as file:
            yield Source(file.fileno(), "stdin")
    else:
        with line_editing_off() as keys:
            try:
                yield Source(0, "the typed input", keys)
            finally:
                if not is_background_job():
                    _discard_rest_of_paste()


@contextmanager
def connect(source: Source, session: Session) -> Iterator[ProgramInput]:
    """Prepare the input. If it is still arriving, pass it on until the `with` block ends."""
    problem, workspace = session.problem, session.pool.workspace
    # A program that reads a file needs the whole input before it starts.
    must_be_whole = problem.file_io.input is not None
    raw, normalized = workspace / "raw-input", workspace / "input"
    raw.touch()
    with _Feeder() as feeder:
        if source.typed_ahead is None:
            is_whole = _copy_until_silent(source, raw, must_be_whole)
            chunks: Iterable[bytes] = chain(read_chunks(raw), feeder.read(source.descriptor))
        else:
            _echo(_prompt(problem.file_io.input))
            chunks = typed_lines(chain([source.typed_ahead], feeder.read(0)), _echo)
            if is_whole := must_be_whole:
                raw.write_bytes(b"".join(chunks))
        if is_whole:
            has_changed = not problem.raw_cases and normalize_file(raw, normalized, source.label)
            yield ProgramInput(normalized if has_changed else raw)
        else:
            chunks = chunks if problem.raw_cases else normalize_stream(chunks, source.label)
            normalized.touch()
            yield ProgramInput(normalized, feeder.start(chunks, normalized))


def _prompt(input_name: str | None) -> str:
    if input_name:
        return f"Paste or type the content of {input_name}, then press Ctrl-D:\n"
    return "Paste or type the input. Enter sends a line, and Ctrl-D ends the input:\n"


def _copy_until_silent(source: Source, copy: Path, must_be_whole: bool) -> bool:
    """Copy the input until it ends, and return True. Return False if it is not worth waiting."""
    is_file = stat.S_ISREG(os.fstat(source.descriptor).st_mode)
    timeout_s: float | None = _SILENT_PIPE_S
    with copy.open("wb") as file:
        while is_file or file.tell() <= _MAX_PIPED_BYTES:
            if select.select([source.descriptor], [], [], timeout_s)[0]:
                if not file.write(os.read(source.descriptor, CHUNK_BYTES)):
                    return True
            elif must_be_whole:
                console.note(f"waiting for {source.label} to end, because the program reads a file")
                timeout_s = None
            else:
                return False
    if must_be_whole:
        limit = exact_size(_MAX_PIPED_BYTES)
        raise JudgeError(
            f"{source.label}: is a pipe with over {limit}; give --input a file instead"
        )
    return False


class _Feeder(ExitStack):
    """Writes the input into the program's pipe, on its own thread, until the `with` block ends."""

    def __init__(self) -> None:
        super().__init__()
        # A byte in this pipe tells the thread to stop.
        self._stopped, self._stop = os.pipe()
        self.callback(os.close, self._stopped)
        self.callback(os.close, self._stop)
        self._error: Exception | None = None

    def read(self, descriptor: int) -> Iterator[bytes]:
        """Yield what arrives on `descriptor`, until it ends or the feeder is stopped."""
        while self._stopped not in select.select([descriptor, self._stopped], [], [])[0]:
            if not (chunk := os.read(descriptor, CHUNK_BYTES)):
                return
            yield chunk

    def start(self, chunks: Iterable[bytes], copy: Path) -> int:
        """Start to write `chunks` to a new pipe and to `copy`. Return the pipe's reading end."""
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        self.callback(os.close, reader)
        self.callback(self._raise_any_error)
        self.callback(start_thread(self._feed, chunks, writer, copy).join)
        self.callback(os.write, self._stop, b"!")
        return reader

    def _feed(self, chunks: Iterable[bytes], pipe: int, copy: Path) -> None:
        try:
            with copy.open("wb") as file:
                for chunk in chunks:
                    file.write(chunk)
                    file.flush()
                    rest = memoryview(chunk)
                    while rest and not select.select([self._stopped], [pipe], [])[0]:
                        rest = rest[os.write(pipe, rest) :]
        except (JudgeError, OSError) as error:
            # Stopping may cut a UTF-16 character in half, which is not an error in the input.
            if not select.select([self._stopped], [], [], 0)[0]:
                self._error = error
        finally:
            os.close(pipe)

    def _raise_any_error(self) -> None:
        if self._error:
            raise self._error


def _discard_rest_of_paste() -> None:
    """Read the keys that the program did not need. The shell would run them as commands."""
    with log.ignoring("cannot read from the terminal", OSError):
        while select.select([0], [], [], _END_OF_PASTE_S)[0] and os.read(0, CHUNK_BYTES):
            pass


def _echo(text: str) -> None:
    """Show text on the terminal that the user types at, even if stderr goes to a file."""
    with log.ignoring("cannot write to the terminal", OSError):
        write_all(0, text.encode(errors="backslashreplace"))
