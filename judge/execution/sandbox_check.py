"""Check that the sandbox works on this machine, before any solution runs in it."""

import os
from pathlib import Path

from judge.execution.launcher_client import RunError, SandboxError
from judge.execution.pool import Pool
from judge.execution.runner import Runner
from judge.execution.sandbox import set_overhead, unavailable_error
from judge.model.execution import Command, Limits, SandboxAccess

_TIME_LIMIT_S = 30
_MAX_OVERHEAD_S = 0.005
_FIX = (
    "install bubblewrap 0.7 or later, and allow it unprivileged user namespaces "
    "(see docs/sandbox.md)"
)


def check_sandbox(pool: Pool) -> None:
    """Run a shell in the sandbox, and measure how much CPU time the sandbox adds to a run.

    Raises JudgeError if that fails: one error at the start is better than a JE for every run.
    """
    set_overhead(0.0)
    try:
        inside_s, outside_s = pool.map(_shell_cpu_s, [SandboxAccess(), None], alone=True)
    except SandboxError as error:
        raise unavailable_error(error.reason, _FIX) from None
    except RunError as error:
        raise unavailable_error(str(error), _FIX) from None
    set_overhead(min(max(0.0, inside_s - outside_s), _MAX_OVERHEAD_S))


def _shell_cpu_s(runner: Runner, sandbox_access: SandboxAccess | None) -> float:
    """Return the lowest CPU time of three runs of a shell that does nothing."""
    command = Command(("/bin/sh", "-c", ":"), sandbox_access=sandbox_access)
    limits = Limits(time_s=_TIME_LIMIT_S)
    runs = [runner.execute(command, Path(os.devnull), limits, _TIME_LIMIT_S) for _ in range(3)]
    if runs[0].exit_status != 0:
        message = runs[0].stderr_tail.decode(errors="replace").strip()
        raise RunError(message or "a shell cannot run in it")
    return min(run.cpu_s for run in runs)
