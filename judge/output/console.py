"""Standard output and standard error, and what a terminal on them allows."""

import io
import os
import shutil
import sys
from collections.abc import Iterable
from typing import TextIO

from judge.model.errors import JudgeError
from judge.model.problem import WarningNote
from judge.output.text import printable

_NARROWEST = 40
_reader_left = False


def write(text: str) -> None:
    global _reader_left
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        print(text, end="", flush=True)
    except OSError as error:
        _reader_left = True
        # Otherwise Python tries the write again as it exits, and prints that failure.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A reader such as `head` may leave early; the verdict's status still stands.
        if not isinstance(error, BrokenPipeError):
            raise JudgeError(f"cannot write the report: {error.strerror}") from None


def write_all(pieces: Iterable[str]) -> None:
    """Write a report that may be too large to hold."""
    for piece in pieces:
        write(piece)


def stdout_is_closed() -> bool:
    return _reader_left


def note(message: str) -> None:
    _tell(f"{'warning' if isinstance(message, WarningNote) else 'note'}: {message}")


def report_error(error: JudgeError | OSError) -> str:
    """Print the error, and return its words."""
    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    _tell(f"error: {message}")
    for line in getattr(error, "__notes__", ()):
        _tell(line.expandtabs(4), "  | ")
    return message


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def wants_colour() -> bool:
    return is_terminal(sys.stdout) and not os.environ.get("NO_COLOR")


def width() -> int:
    return max(_NARROWEST, shutil.get_terminal_size().columns)


def _tell(message: str, prefix: str = "judge: ") -> None:
    # With no stderr, print() would fall back on stdout and spoil a report there.
    if sys.stderr is not None:
        print(prefix + printable(message), file=sys.stderr, flush=True)
