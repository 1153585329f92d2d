"""Decide whether an execution gets TLE, MLE, OLE, RTE or CE, and say why."""

import re
import signal
import sys

from judge.execution.endings import crash_message, explained_ending, last_line, overflowed_its_stack
from judge.model.execution import Execution, Limits
from judge.model.program import Language
from judge.model.quantities import duration, exact_duration, exact_size, size
from judge.model.verdict import Verdict

# A verdict other than AC, and the message that explains it.
VerdictAndMessage = tuple[Verdict, str]

# If the system refuses to allocate memory, the program's measured memory stays low. So this kind of
# MLE can only be recognized from the error message.
_OUT_OF_MEMORY = (
    rb"(?m)^(?:[\w.]*MemoryError\b|OSError: \[Errno 12\]).*"
    rb"|^.*(?:terminate called|terminating).*\bstd::bad_alloc"
    rb'|^Exception in thread ".*" java\.lang\.OutOfMemoryError'
    rb"|^Exception: java\.lang\.OutOfMemoryError"
    rb"|^memory allocation of \d+ bytes failed"
    rb"|^fatal error: (?:runtime: )?(?:out of memory|cannot allocate memory)"
    rb"|^FATAL ERROR: .* out of memory|^RangeError: Array buffer allocation failed"
)
_MISSING_MODULE = r"(?:ModuleNotFoundError|ImportError): No module named"


def time_limit_failure(execution: Execution, limits: Limits) -> VerdictAndMessage | None:
    """Return TLE and its message if the run was too slow.

    A run does not get TLE if it was stopped for another limit, or if its stack overflowed.
    """
    stopped = execution.stopped_for == "time"
    if not stopped and (execution.stopped_for or execution.time_s <= limits.time_s):
        return None
    # Filling and unwinding a large stack takes time, but the bug to fix is the recursion.
    if overflowed_its_stack(execution):
        return None
    message = (
        f"{'stopped after' if stopped else 'took'} {duration(execution.time_s)}; "
        f"the limit is {exact_duration(limits.time_s)}"
    )
    if execution.idle_s > 0.2 * execution.time_s or execution.cpu_s < 0.8 * limits.time_s:
        message += f"; it was idle (sleeping or blocked) for {duration(execution.idle_s)}"
    return Verdict.TLE, message


def other_failure(
    execution: Execution, limits: Limits, language: Language
) -> VerdictAndMessage | None:
    """Return MLE, OLE, RTE or CE with its message, or None if the run has none of these.

    A run that was stopped for too much output gets OLE. Otherwise the first that applies of MLE,
    OLE and RTE is chosen. A crash with a syntax error and no output is CE instead of RTE.
    """
    crashed = execution.exit_status != 0
    if not (
        crashed
        or execution.stopped_for
        or execution.memory_bytes > limits.memory_bytes
        or execution.output_bytes > limits.output_bytes
    ):
        return None
    memory_limit = f"the limit is {exact_size(limits.memory_bytes)}"
    too_much_output = Verdict.OLE, f"printed over the limit of {exact_size(limits.output_bytes)}"
    if execution.stopped_for == "output":
        return too_much_output
    if execution.memory_bytes > limits.memory_bytes:
        verb = "stopped at" if execution.stopped_for == "memory" else "used"
        message = f"{verb} {size(execution.memory_bytes)}; {memory_limit}"
        if filled_its_stack(execution, limits):
            message += "; most of it was the stack, so this is a stack overflow"
        return Verdict.MLE, message
    if crashed and (refused := _refused_allocation(execution)):
        return refused
    if execution.output_bytes > limits.output_bytes:
        return too_much_output
    if not crashed:
        return None
    crash_text = crash_message(execution.stderr_tail, language)
    pattern = language.syntax_error_pattern
    if pattern and not execution.output_bytes and re.search(pattern, execution.stderr_tail):
        return Verdict.CE, crash_text
    message = explained_ending(execution) + (f": {crash_text}" if crash_text else "")
    hint = _stack_hint(execution, language) or _interpreter_hint(crash_text, language)
    return Verdict.RTE, f"{message}; {hint}" if hint else message


def filled_its_stack(execution: Execution, limits: Limits) -> bool:
    """Return whether the run's stack took over half of the memory limit.

    The stack may use the whole limit, so endless recursion usually gets MLE before it crashes.
    """
    return execution.stack_bytes > limits.memory_bytes // 2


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


def _interpreter_hint(crash_text: str, language: Language) -> str | None:
    """If Python could not import a module, return a hint that names the interpreter.

    The judge may have used a different interpreter from the user's `python3`.
    """
    if language.family != "python" or not re.match(_MISSING_MODULE, crash_text):
        return None
    interpreter = language.run[0].replace("{python}", sys.executable)
    return (
        f"it ran on {interpreter}. Install the module there, or name another interpreter in "
        f"{language.settings_file}: `languages: {{{language.name}: {{interpreter: python3}}}}`"
    )


def thread_memory_failure(execution: Execution) -> VerdictAndMessage | None:
    """Return MLE if a thread ran out of memory.

    The program still exits with status 0, so without this the verdict would be WA.
    """
    died = re.search(rb"(?:Exception|ExceptionHandler) in thread ", execution.stderr_tail)
    return _refused_allocation(execution) if died else None


def _refused_allocation(execution: Execution) -> VerdictAndMessage | None:
    """Return MLE if the program's last error says that it could not allocate memory."""
    # Only the last traceback counts. The program recovered from any earlier error.
    last_error = execution.stderr_tail.rpartition(b"Traceback (most recent call last):")[2]
    refused = re.search(_OUT_OF_MEMORY, last_error)
    return (Verdict.MLE, f"an allocation was refused: {last_line(refused[0])}") if refused else None
