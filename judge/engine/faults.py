"""Read an Execution's faults from its facts."""

import os
import re
import signal
import sys
from pathlib import Path

from judge.model.execution import Execution, Limits
from judge.model.program import Language
from judge.model.quantities import duration, exact_duration, exact_size, size
from judge.model.verdict import Verdict

Fault = tuple[Verdict, str]

# An allocation that is refused outright never becomes resident: only the runtime's words show it.
_OUT_OF_MEMORY = (
    rb"(?m)^(?:[\w.]*MemoryError\b|OSError: \[Errno 12\]).*"
    rb"|^.*(?:terminate called|terminating).*\bstd::bad_alloc"
    rb'|^Exception in thread ".*" java\.lang\.OutOfMemoryError'
    rb"|^Exception: java\.lang\.OutOfMemoryError"
    rb"|^memory allocation of \d+ bytes failed"
    rb"|^fatal error: (?:runtime: )?(?:out of memory|cannot allocate memory)"
    rb"|^FATAL ERROR: .* out of memory|^RangeError: Array buffer allocation failed"
)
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
_MISSING_MODULE = r"(?:ModuleNotFoundError|ImportError): No module named"
_STACK_OVERFLOW = (
    rb'(?m)^Exception in thread "main" java\.lang\.StackOverflowError'
    rb"|^RangeError: Maximum call stack size exceeded"
)
_QUOTED_STDERR = 200
_SEARCHED_BYTES = 256 * 1024
_LONGEST_TRACEBACK_BYTES = 4 * 2**20
_CAUSE_BYTES = 512


def time_fault(execution: Execution, limits: Limits) -> Fault | None:
    """Return the TLE, unless the run was stopped for another limit or its stack overflowed."""
    stopped = execution.stopped_for == "time"
    if not stopped and (execution.stopped_for or execution.time_s <= limits.time_s):
        return None
    # Filling and unwinding a large stack takes time, but the recursion is the fault to fix.
    if overflowed_its_stack(execution):
        return None
    message = (
        f"{'stopped after' if stopped else 'took'} {duration(execution.time_s)}; "
        f"the limit is {exact_duration(limits.time_s)}"
    )
    if execution.idle_s > 0.2 * execution.time_s or execution.cpu_s < 0.8 * limits.time_s:
        message += f"; it was idle (sleeping or blocked) for {duration(execution.idle_s)}"
    return Verdict.TLE, message


def overflowed_its_stack(execution: Execution) -> bool:
    """Tell whether a JVM or Node program ended by itself with a stack overflow."""
    crashed = execution.exit_status and not execution.stopped_for
    return bool(crashed and re.search(_STACK_OVERFLOW, execution.stderr_tail))


def other_fault(execution: Execution, limits: Limits, language: Language) -> Fault | None:
    """Return the first fault other than time: the limit it was stopped for, MLE, OLE, RTE."""
    memory_limit = f"the limit is {exact_size(limits.memory_bytes)}"
    too_much_output = Verdict.OLE, f"printed over the limit of {exact_size(limits.output_bytes)}"
    crashed = execution.exit_status != 0

    if execution.stopped_for == "output":
        return too_much_output
    if execution.memory_bytes > limits.memory_bytes:
        verb = "stopped at" if execution.stopped_for == "memory" else "used"
        return Verdict.MLE, f"{verb} {size(execution.memory_bytes)}; {memory_limit}"
    if crashed and (refusal := _refused_allocation(execution)):
        return refusal
    if execution.output_bytes > limits.output_bytes:
        return too_much_output
    if not crashed:
        return None
    last_words = crash_words(execution.stderr_tail, language)
    pattern = language.syntax_error_pattern
    if pattern and not execution.output_bytes and re.search(pattern, execution.stderr_tail):
        return Verdict.CE, last_words
    message = ending(execution) + (f": {last_words}" if last_words else "")
    hint = _stack_hint(execution, language) or _interpreter_hint(last_words, language)
    return Verdict.RTE, f"{message}; {hint}" if hint else message


def _stack_hint(execution: Execution, language: Language) -> str | None:
    """Say that the stack was small, if the crash looks like a stack overflow."""
    overflow = execution.signal in (signal.SIGSEGV, signal.SIGBUS)
    overflow |= b"thread 'main'" in execution.stderr_tail and b"overflowed" in execution.stderr_tail
    if not (overflow and execution.small_stack_bytes):
        return None
    # On macOS, the linker sets the size of a compiled program's stack.
    if sys.platform == "darwin" and language.family in ("c", "rust"):
        return None
    return (
        f"the stack is only {exact_size(execution.small_stack_bytes)} on this system "
        "(see `ulimit -Hs`), which may be too small for deep recursion"
    )


def _interpreter_hint(last_words: str, language: Language) -> str | None:
    """Name the interpreter that lacks a module. It may not be the user's `python3`."""
    if language.family != "python" or not re.match(_MISSING_MODULE, last_words):
        return None
    interpreter = language.run[0].replace("{python}", sys.executable)
    return (
        f"it ran on {interpreter}. Install the module there, or name another interpreter in "
        f'judge.yaml: `languages: {{{language.name}: {{run: "python3 {{source}}"}}}}`'
    )


def crash_words(stderr: bytes, language: Language) -> str:
    """Return the line that says why a program died."""
    stderr = re.sub(_LEAK_WARNING, b"", stderr) if b"resource_tracker" in stderr else stderr
    causes = re.findall(language.crash_pattern, stderr) if language.crash_pattern else ()
    return last_line(causes[-1].replace(b"\n", b" ")[:_QUOTED_STDERR] if causes else stderr)


def with_crash_cause(execution: Execution, language: Language, stderr: Path) -> Execution:
    """Bring back the cause of a crash, where a dump of stacks pushed it out of the tail."""
    pattern, tail = language.crash_pattern, execution.stderr_tail
    if execution.exit_status == 0 or not pattern or re.search(pattern, tail):
        return execution
    if causes := list(re.finditer(pattern, _end_of(stderr, _SEARCHED_BYTES))):
        return execution._replace(stderr_tail=causes[-1][0][:_CAUSE_BYTES] + b"\n...\n" + tail)
    return execution


def _end_of(stderr: Path, most_bytes: int) -> bytes:
    with stderr.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - most_bytes))
        return file.read()


def has_stack_trace(stderr: bytes) -> bool:
    return re.search(_STACK_TRACE, stderr) is not None


def thread_crash(execution: Execution, stderr: Path | None = None) -> str | None:
    """Return the error that ended one of the program's threads. The exit status does not show it.

    With `stderr`, the whole stream's file, it is also found above a long stack trace.
    """
    if not execution.stderr_tail:
        return None
    text = _end_of(stderr, _LONGEST_TRACEBACK_BYTES) if stderr else execution.stderr_tail
    crash = re.search(_THREAD_CRASH, text) if b"thread " in text else None
    if not crash:
        return None
    error = next(filter(None, crash.groups())).replace(b"\n", b" ")
    return last_line(error[:_QUOTED_STDERR])


def thread_fault(execution: Execution) -> Fault | None:
    """Explain a wrong output by a thread that ran out of memory, which leaves the status at 0."""
    died = re.search(rb"(?:Exception|ExceptionHandler) in thread ", execution.stderr_tail)
    return _refused_allocation(execution) if died else None


def _refused_allocation(execution: Execution) -> Fault | None:
    # An earlier traceback is of an error that the program got over.
    last_error = execution.stderr_tail.rpartition(b"Traceback (most recent call last):")[2]
    refusal = re.search(_OUT_OF_MEMORY, last_error)
    return (Verdict.MLE, f"an allocation was refused: {last_line(refusal[0])}") if refusal else None


def ending(execution: Execution) -> str:
    if execution.signal is None:
        return f"exit status {execution.exit_status}"
    try:
        return f"killed by {signal.Signals(execution.signal).name}"
    except ValueError:
        return f"killed by signal {execution.signal}"


def last_line(stderr: bytes) -> str:
    line = stderr.strip().rpartition(b"\n")[2].decode(errors="surrogateescape")
    return line if len(line) <= _QUOTED_STDERR else "..." + line[-_QUOTED_STDERR:]
