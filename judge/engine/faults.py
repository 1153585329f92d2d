"""Read an Execution's faults from its facts."""

import os
import re
import signal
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
_QUOTED_STDERR = 200
_SEARCHED_BYTES = 256 * 1024
_CAUSE_BYTES = 512


def time_fault(execution: Execution, limits: Limits) -> Fault | None:
    """Return the TLE, unless the judge stopped the run for another limit."""
    stopped = execution.stopped_for == "time"
    if not stopped and (execution.stopped_for or execution.time_s <= limits.time_s):
        return None
    message = (
        f"{'stopped after' if stopped else 'took'} {duration(execution.time_s)}; "
        f"the limit is {exact_duration(limits.time_s)}"
    )
    if execution.idle_s > 0.2 * execution.time_s or execution.cpu_s < 0.8 * limits.time_s:
        message += f"; it was idle (sleeping or blocked) for {duration(execution.idle_s)}"
    return Verdict.TLE, message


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
    return Verdict.RTE, ending(execution) + (f": {last_words}" if last_words else "")


def crash_words(stderr: bytes, language: Language) -> str:
    """Return the line that says why a program died."""
    causes = re.findall(language.crash_pattern, stderr) if language.crash_pattern else ()
    return last_line(causes[-1].replace(b"\n", b" ")[:_QUOTED_STDERR] if causes else stderr)


def with_crash_cause(execution: Execution, language: Language, stderr: Path) -> Execution:
    """Bring back the cause of a crash, where a dump of stacks pushed it out of the tail."""
    pattern, tail = language.crash_pattern, execution.stderr_tail
    if execution.exit_status == 0 or not pattern or re.search(pattern, tail):
        return execution
    with stderr.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _SEARCHED_BYTES))
        text = file.read()
    if causes := list(re.finditer(pattern, text)):
        return execution._replace(stderr_tail=causes[-1][0][:_CAUSE_BYTES] + b"\n...\n" + tail)
    return execution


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
