"""Run helper programs, such as checkers and generators.

They are trusted, but they still have limits, so that a broken one cannot hang the judge.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from judge.execution.confirm import run_and_confirm
from judge.execution.endings import ending, last_line, thread_crash
from judge.execution.runner import ChangedFile, RunError, Runner, StartError
from judge.model.errors import ProgramError
from judge.model.execution import Execution, Limits
from judge.model.program import Helper
from judge.model.quantities import MB, exact_duration, exact_size

HELPER_LIMITS = Limits(time_s=60, memory_bytes=2048 * MB, output_bytes=1024 * MB)
NO_INPUT = Path(os.devnull)
_SUCCESS_STATUSES = (0, 42)


class HelperError(ProgramError):
    """A helper program could not be built or run, exceeded a limit, or broke its protocol.

    The message is the program's name, a space and the reason: `gen.py did not end within 60s`.
    """

    _separator = " "


def execute_helper(
    runner: Runner,
    helper: Helper,
    arguments: Sequence[str | Path],
    stdin: Path,
    limits: Limits = HELPER_LIMITS,
    *,
    forked: bool = False,
) -> Execution:
    """Run a helper program once, and leave it to the caller to decide whether it succeeded.

    Its output is in `runner.stdout_path`. Raises HelperError if it could not be run.
    """
    command = helper.command.followed_by(*arguments)
    try:
        return runner.execute(command, stdin, limits, limits.time_s, forked=forked)
    except StartError as error:
        reason = f"did not run: cannot start `{command.arguments[0]}` ({error}); install it"
        raise HelperError(helper.name, reason) from error
    except ChangedFile as error:
        raise HelperError(helper.name, str(error)) from error
    except RunError as error:
        raise HelperError(helper.name, f"could not be run: {error}") from error


def call_helper(
    runner: Runner,
    helper: Helper,
    arguments: Sequence[str | Path] = (),
    stdin: Path = NO_INPUT,
    *,
    any_status: bool = False,
    limits: Limits = HELPER_LIMITS,
    forked: bool = False,
) -> Execution:
    """Run a helper program, and raise HelperError if it fails.

    An exit status other than 0 is a failure, unless `any_status` is set. The output is
    in `runner.stdout_path`.
    """
    _, execution = run_and_confirm(
        lambda forked: execute_helper(runner, helper, arguments, stdin, limits, forked=forked),
        lambda first: first.forked and helper_failure(first, limits, any_status=any_status),
        forked=forked,
    )
    if failure := helper_failure(execution, limits, runner.stderr_path, any_status=any_status):
        raise HelperError(helper.name, failure)
    return execution


def helper_failure(
    execution: Execution, limits: Limits, stderr: Path | None = None, *, any_status: bool = True
) -> str | None:
    """Return how a helper program failed, or None if it did not.

    The text is meant to follow the program's name, for example "did not end within 60s".
    """
    if execution.stopped_for == "time":
        return f"did not end within {exact_duration(limits.time_s)}"
    if execution.stopped_for == "memory":
        return f"used over {exact_size(limits.memory_bytes)} of memory"
    if execution.stopped_for == "output":
        return f"printed over {exact_size(limits.output_bytes)}"
    if execution.disk_was_full:
        return "ran out of disk space in the temporary folder; free space or set TMPDIR"
    if execution.exit_status is None or (execution.exit_status and not any_status):
        message = last_line(execution.stderr_tail)
        return f"failed ({ending(execution)})" + (f": {message}" if message else "")
    # A crash in a thread does not change the exit status, so the program may seem to succeed.
    if execution.exit_status in _SUCCESS_STATUSES and (error := thread_crash(execution, stderr)):
        return f"crashed in a thread: {error}"
    return None
