"""Read the stack trace that a crashed program printed, and find the user's innermost line in it."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from judge import log
from judge.execution.endings import MAX_TRACE_BYTES, read_tail
from judge.languages.user_files import UserFiles
from judge.model.quantities import truncate
from judge.model.result import Diagnosis, Result, SourceLine

_MAX_MESSAGE_CHARACTERS = 200
# How much of each end of a long line is kept. An error is at the start of its line, and the file of
# a stack frame may be at the end.
_LINE_END_CHARACTERS = 1000
_OVERFLOW_ERRORS = (
    r"RecursionError|java\.lang\.StackOverflowError|RangeError: Maximum call stack"
    r"|fatal error: stack overflow"
)


class _Trace(NamedTuple):
    """An error, and the user's lines in its stack trace with the innermost first."""

    error: str
    lines: list[SourceLine]


def with_trace_diagnosis(result: Result, stderr: Path, workspace: Path) -> Result:
    """Return the result with the diagnosis that the run's own stderr gives, if it gives one."""
    files = UserFiles(result.solution.program, workspace)
    return result._replace(diagnosis=read_stack_trace(read_stderr(stderr), files))


def read_stderr(stderr: Path) -> str:
    """Return as much of the end of a run's stderr as a stack trace may need.

    The middle of a very long line is left out. A program can print anything, and a regular
    expression could take hours on a line of several megabytes.
    """
    text = ""
    # The program may have made the file unreadable. That must not stop the judging of the others.
    with log.ignoring("cannot read the stderr of a run", OSError):
        text = read_tail(stderr, MAX_TRACE_BYTES).decode(errors="surrogateescape")
    kept = _LINE_END_CHARACTERS
    return "\n".join(
        f"{line[:kept]}...{line[-kept:]}" if len(line) > 2 * kept else line
        for line in text.split("\n")
    )


def read_stack_trace(stderr: str, files: UserFiles) -> Diagnosis | None:
    """Return the diagnosis from a stack trace in any of the known formats, or None.

    Every format is tried, so a language that the user has defined needs no setting for this.
    """
    for read in _READERS:
        trace = read(stderr, files)
        if trace and trace.lines:
            error = shortened(trace.error)
            is_overflow = re.match(_OVERFLOW_ERRORS, error) is not None
            message = f"stack overflow ({error})" if is_overflow else error
            return Diagnosis(*trace.lines[0], message, is_stack_overflow=is_overflow)
    return None


def shortened(message: str) -> str:
    """Return an error message as one short line."""
    return truncate(" ".join(message.split()), _MAX_MESSAGE_CHARACTERS)


def _last_match(pattern: str, text: str) -> re.Match[str] | None:
    matches = list(re.finditer(pattern, text, re.MULTILINE))
    return matches[-1] if matches else None


def _python(stderr: str, files: UserFiles) -> _Trace | None:
    # The frames are indented, and the error is the first line after them that is not.
    trace = _last_match(r'^(  File ".*", line \d+.*\n(?: .*\n)*+)(.*)', stderr)
    if not trace:
        return None
    frames = re.findall(r'(?m)^  File "(.*)", line (\d+)', trace[1])
    return _Trace(trace[2], files.lines(reversed(frames)))


def _jvm(stderr: str, files: UserFiles) -> _Trace | None:
    start = _last_match(r'Exception in thread "[^"\n]{0,200}" ', stderr)
    if not start:
        return None
    # An error in a static initializer, for example, is wrapped in another error.
    for cause in reversed(stderr[start.end() :].split("\nCaused by: ")):
        # The frames of the JDK have a module's name, as in `java.base/java.util.Scanner.next`.
        frames = re.findall(r"(?m)^\tat (?!kotlin\.)[^/(\n]+\((.+):(\d+)\)$", cause)
        if lines := files.lines((files.source_named(name), line) for name, line in frames):
            return _Trace(cause.partition("\n")[0], lines)
    return None


def _rust(stderr: str, files: UserFiles) -> _Trace | None:
    # Before Rust 1.73, the message came first, in quotes.
    pattern = r"^thread '(?>.*?' (?:\(\d+\) )?panicked at )(?>'(.*)', )?(.+):(\d+):\d+(?::\n(.*))?$"
    # If a thread panics, the main thread often panics too. The first panic is the cause.
    panic = re.search(pattern, stderr, re.MULTILINE)
    if not panic:
        return None
    backtrace = re.findall(r"(?m)^ +at (.+):(\d+):\d+$", stderr[panic.end() :])
    return _Trace(panic[1] or panic[4] or "panic", files.lines([(panic[2], panic[3]), *backtrace]))


def _go(stderr: str, files: UserFiles) -> _Trace | None:
    panic = _last_match(r"^(?:panic|fatal error): .*", stderr)
    if not panic:
        return None
    frames = re.findall(r"(?m)^\t(.+\.go):(\d+)(?: .*)?$", stderr[panic.end() :])
    return _Trace(panic[0], files.lines(frames))


def _javascript(stderr: str, files: UserFiles) -> _Trace | None:
    trace = _last_match(r"^(\w*Error\b.*)\n((?:    at .*\n)+)", stderr)
    if not trace:
        return None
    frame = r"(?m)^    at (?>(?:.*?\()??(file://)?(?=/))(.*):(\d+):\d+\)?(?: \{)?$"
    frames = re.findall(frame, trace[2])
    paths = ((unquote(path) if is_url else path, line) for is_url, path, line in frames)
    return _Trace(trace[1], files.lines(paths))


def _c_assertion(stderr: str, files: UserFiles) -> _Trace | None:
    # glibc prints "PROGRAM: FILE:LINE: FUNCTION: Assertion `CONDITION' failed."
    last_line = stderr.removesuffix("\n").rpartition("\n")[2]
    failed = re.search(r"main: (?>(.+?):(\d+): .*?: Assertion [`'])(.*)' failed\.$", last_line)
    if not failed:
        return None
    return _Trace(f"assertion failed: {failed[3]}", files.lines([(failed[1], failed[2])]))


_READERS: tuple[Callable[[str, UserFiles], _Trace | None], ...] = (
    _python,
    _jvm,
    _rust,
    _go,
    _javascript,
    _c_assertion,
)
