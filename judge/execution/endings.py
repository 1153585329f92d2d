"""Describe how a process ended, from its exit status and its stderr. This gives no verdict."""

import os
import re
import signal
from pathlib import Path

from judge.model.execution import Execution
from judge.model.program import Language

# A stack trace from Python, the JVM, Node.js, Go or a sanitizer.
_STACK_TRACE = (
    rb'(?m)^  File "[^\n]*", line \d+|^SyntaxError: |^Fatal Python error: |: can\'t open file '
    rb'|^Exception in thread "|^\tat \S+\(.*\)$|^Error(?::| occurred) .*(?:main class|VM|Machine)'
    rb"|^Node\.js v\d|^    at .*:\d+:\d+\)?$|^goroutine \d+ .*\]:$|^SUMMARY: \w+Sanitizer"
)
# How Python, the JVM and Rust report an error that ends one thread, but not the program.
_THREAD_CRASH = (
    rb"(?m)Exception (?:ignored )?in thread [^\n]{0,200}\n"
    rb"Traceback \(most recent call last\):\n(?: .*\n)*+(.+)"
    rb'|Exception in thread "[^"\n]{0,200}" ([\w.$]+(?:Error|Exception)\b.*|.+(?=\n\tat ))'
    rb"|^thread '(?!main')[^'\n]*' (?:\(\d+\) )?(panicked at .*:\n.*|panicked at .*)"
)
# Python's helper process for shared memory prints this after the program has ended.
_LEAK_WARNING = rb".*UserWarning: resource_tracker: .*\n(?: .*\n)?"
_STACK_OVERFLOW = (
    rb'(?m)^Exception in thread "main" java\.lang\.StackOverflowError'
    rb"|^RangeError: Maximum call stack size exceeded"
)
_SIGNAL_MEANINGS: dict[int, str] = {
    signal.SIGSEGV: "invalid memory access",
    signal.SIGBUS: "invalid memory access",
    signal.SIGFPE: "arithmetic error, such as division by zero",
    signal.SIGABRT: "the program aborted",
    signal.SIGILL: "illegal instruction",
}
_MAX_QUOTE_LENGTH = 200
_MAX_SEARCH_BYTES = 256 * 1024
_MAX_CAUSE_BYTES = 512
# How much of the end of stderr is searched for a stack trace. Two functions that call each other
# make a trace very long.
MAX_TRACE_BYTES = 4 * 2**20


def ending(execution: Execution) -> str:
    """Describe how the process ended, such as "exit status 1" or "killed by SIGSEGV"."""
    if execution.signal is None:
        return f"exit status {execution.exit_status}"
    try:
        return f"killed by {signal.Signals(execution.signal).name}"
    except ValueError:
        return f"killed by signal {execution.signal}"


def explained_ending(execution: Execution) -> str:
    """Describe how the process ended, and say in words what a common signal means."""
    meaning = _SIGNAL_MEANINGS.get(execution.signal or 0)
    return f"{ending(execution)} ({meaning})" if meaning else ending(execution)


def last_line(stderr: bytes) -> str:
    """Return the last line of stderr, shortened if it is long."""
    line = stderr.strip().rpartition(b"\n")[2].decode(errors="surrogateescape")
    return line if len(line) <= _MAX_QUOTE_LENGTH else "..." + line[-_MAX_QUOTE_LENGTH:]


def overflowed_its_stack(execution: Execution) -> bool:
    """Return whether a JVM or Node.js program crashed with a stack overflow."""
    crashed = execution.exit_status and not execution.stopped_for
    return bool(crashed and re.search(_STACK_OVERFLOW, execution.stderr_tail))


def crash_message(stderr: bytes, language: Language) -> str:
    """Return the line of stderr that says why a program crashed."""
    stderr = re.sub(_LEAK_WARNING, b"", stderr) if b"resource_tracker" in stderr else stderr
    causes = re.findall(language.crash_pattern, stderr) if language.crash_pattern else ()
    return last_line(causes[-1].replace(b"\n", b" ")[:_MAX_QUOTE_LENGTH] if causes else stderr)


def with_crash_cause(execution: Execution, language: Language, stderr: Path) -> Execution:
    """Return the execution with the line that explains its crash in `stderr_tail`.

    `stderr_tail` holds only the end of stderr, so after a long stack dump that line is missing. It
    is then taken from the file `stderr`.
    """
    pattern, tail = language.crash_pattern, execution.stderr_tail
    if execution.exit_status == 0 or not pattern or re.search(pattern, tail):
        return execution
    if causes := list(re.finditer(pattern, read_tail(stderr, _MAX_SEARCH_BYTES))):
        return execution._replace(stderr_tail=causes[-1][0][:_MAX_CAUSE_BYTES] + b"\n...\n" + tail)
    return execution


def read_tail(stderr: Path, max_bytes: int) -> bytes:
    """Return the last `max_bytes` of the file that holds a run's stderr."""
    with stderr.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - max_bytes))
        return file.read()


def has_stack_trace(stderr: bytes) -> bool:
    return re.search(_STACK_TRACE, stderr) is not None


def thread_crash(execution: Execution, stderr: Path | None = None) -> str | None:
    """Return the error that ended one of the program's threads, or None if there was none.

    The exit status does not show such an error, so this searches `execution.stderr_tail`, the end
    of stderr. Pass the file `stderr` too, to find an error that came before a long stack trace.
    """
    if not execution.stderr_tail:
        return None
    text = read_tail(stderr, MAX_TRACE_BYTES) if stderr else execution.stderr_tail
    crash = re.search(_THREAD_CRASH, text) if b"thread " in text else None
    if not crash:
        return None
    error = next(filter(None, crash.groups())).replace(b"\n", b" ")
    return last_line(error[:_MAX_QUOTE_LENGTH])
