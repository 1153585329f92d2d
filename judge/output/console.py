"""Write to stdout and stderr, and find out what the terminal supports."""

import io
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from judge.files.shown_paths import problem_folder, with_shown_locations, with_shown_paths
from judge.model.errors import JudgeError
from judge.model.problem import QuotingNote, WarningNote
from judge.output.text import printable

_MIN_WIDTH = 40
_stdout_closed = False
# The problem that notes and errors are about, while a command works on a contest.
_subject: Path | None = None


def write(text: str) -> None:
    """Write to stdout. Ignore a closed pipe, and raise JudgeError for any other write error."""
    global _stdout_closed
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        print(text, end="", flush=True)
    except OSError as error:
        _stdout_closed = True
        # Send stdout to /dev/null. Otherwise Python retries the write as it exits, and prints an
        # error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A reader such as `head` may exit early. That must not change the exit status.
        if not isinstance(error, BrokenPipeError):
            raise JudgeError(f"cannot write the report: {error.strerror}") from None


def write_all(pieces: Iterable[str]) -> None:
    """Write a report piece by piece, because all of it may not fit in memory."""
    for piece in pieces:
        write(piece)


def stdout_is_closed() -> bool:
    """Return whether a write to stdout has failed, usually because the reader has exited."""
    return _stdout_closed


@contextmanager
def notes_about(problem: Path) -> Iterator[None]:
    """Start each note, error and status line with this problem's folder or zip."""
    global _subject
    _subject = problem
    try:
        yield
    finally:
        _subject = None


def with_subject(message: str) -> str:
    """Add the folder from `notes_about`, unless the message starts with a path in that folder."""
    if _subject is None or message.startswith((f"{_subject}/", f"{_subject}: ")):
        return message
    return f"{_subject}: {message}"


def note(message: str) -> None:
    """Print a note or a warning to stderr."""
    kind = "warning" if isinstance(message, WarningNote) else "note"
    _print_to_stderr(f"{kind}: {with_subject(with_shown_paths(message, problem_folder()))}")
    # These lines get no prefix, so that an editor can recognize a file and a line at their start.
    for line in message.lines if isinstance(message, QuotingNote) else ():
        _print_to_stderr(line.expandtabs(4), "")


def report_error(error: JudgeError | OSError) -> str:
    """Print the error and its notes to stderr, and return its message."""
    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    _print_to_stderr(f"error: {with_subject(with_shown_paths(message, problem_folder()))}")
    for line in getattr(error, "__notes__", ()):
        _print_to_stderr(with_shown_locations(line, problem_folder()).expandtabs(4), "  | ")
    return message


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def wants_colour() -> bool:
    return is_terminal(sys.stdout) and not os.environ.get("NO_COLOR")


def width() -> int:
    return max(_MIN_WIDTH, shutil.get_terminal_size().columns)


def _print_to_stderr(message: str, prefix: str = "judge: ") -> None:
    # If there is no stderr, print() writes to stdout, which would corrupt the report.
    if sys.stderr is not None:
        print(prefix + printable(message), file=sys.stderr, flush=True)
