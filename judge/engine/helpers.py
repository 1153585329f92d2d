"""Call the problem's own programs. They are trusted, but a broken one must not hang the judge."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from judge.engine.faults import ending, last_line, thread_crash
from judge.execution.runner import RunError, Runner, StartError
from judge.model.errors import JudgeError
from judge.model.execution import Execution, Limits
from judge.model.program import Helper
from judge.model.quantities import MB, exact_duration, exact_size

HELPER_LIMITS = Limits(time_s=60, memory_bytes=2048 * MB, output_bytes=1024 * MB)
NO_INPUT = Path(os.devnull)
_SUCCESS_STATUSES = (0, 42)


class HelperError(JudgeError):
    """A helper program could not start, passed a limit, or ended in a way that means nothing."""


def call_helper(
    runner: Runner,
    helper: Helper,
    arguments: Sequence[str | Path] = (),
    stdin: Path = NO_INPUT,
    *,
    statuses: Collection[int] | None = (0,),
    limits: Limits = HELPER_LIMITS,
    warm: bool = False,
) -> Execution:
    """Run it to its end, with one of `statuses` (None: any). It prints to `runner.stdout_path`."""
    command = helper.command.followed_by(*arguments)
    try:
        execution = runner.execute(command, stdin, limits, limits.time_s, warm=warm)
        if execution.forked and helper_failure(execution, limits, statuses):
            execution = runner.execute(command, stdin, limits, limits.time_s)
    except StartError as error:
        program = command.arguments[0]
        raise HelperError(
            f"{helper.name}: cannot start `{program}` ({error}); install it"
        ) from None
    except RunError as error:
        raise HelperError(f"{helper.name}: {error}") from None
    if failure := helper_failure(execution, limits, statuses, runner.stderr_path):
        raise HelperError(f"{helper.name} {failure}")
    return execution


def helper_failure(
    execution: Execution,
    limits: Limits,
    statuses: Collection[int] | None,
    stderr: Path | None = None,
) -> str | None:
    """Say how a helper failed, in words that follow its name."""
    if execution.stopped_for == "time":
        return f"did not end within {exact_duration(limits.time_s)}"
    if execution.stopped_for == "memory":
        return f"used over {exact_size(limits.memory_bytes)} of memory"
    if execution.stopped_for == "output":
        return f"printed over {exact_size(limits.output_bytes)}"
    if execution.disk_was_full:
        return "found the temporary folder's disk full; free space or set TMPDIR"
    if execution.exit_status is None or not (statuses is None or execution.exit_status in statuses):
        words = last_line(execution.stderr_tail)
        return f"failed ({ending(execution)})" + (f": {words}" if words else "")
    # A thread's crash leaves the exit status as it was, so a helper may seem to have succeeded.
    if execution.exit_status in _SUCCESS_STATUSES and (error := thread_crash(execution, stderr)):
        return f"crashed in a thread: {error}"
    return None
