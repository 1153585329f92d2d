"""Do work in a background process that has a low priority and may outlive the judge."""

import os
import signal
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from judge import log
from judge.model.execution import Command

_NICENESS = 10
_MAX_WALL_S = 600
_IMPORT_ROOT = str(Path(__file__).parents[2])
_BOOT = (
    f"import os, sys; os.nice({_NICENESS}); sys.path.insert(0, sys.argv[1]); "
    "from judge.execution.background import run; run(*sys.argv[2:])"
)
# Linux may share the cores equally between sessions, whatever the priorities of their processes.
# This command lowers the priority of the whole session.
_LOWER_SESSION = f"{{ echo {_NICENESS} >/proc/self/autogroup; }} 2>/dev/null"


def start_in_background(module: str, *arguments: str) -> None:
    """Call `main(*arguments)` of a module of the judge in a new process, and do not wait for it.

    The process has none of the judge's pipes, its terminal or its working folder. So a caller that
    waits for the end of the judge's output does not wait for it. It is killed after ten minutes.
    """
    python = (sys.executable, "-I", "-c", _BOOT, _IMPORT_ROOT, module, *arguments)
    with log.ignoring("cannot start a background process", OSError):
        # The shell exits at once. The process is then not the judge's child, and a judge that keeps
        # running, as with --watch, does not have to collect its exit status.
        subprocess.run(
            ("/bin/sh", "-c", f'{_LOWER_SESSION}; "$@" &', "sh", *python),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=os.sep,
            start_new_session=True,
            check=False,
        )


def run(module: str, *arguments: str) -> None:
    """Do the work of `start_in_background`, in the new process."""
    signal.alarm(_MAX_WALL_S)
    import_module(module).main(*arguments)


def at_low_priority(command: Command) -> Command:
    """Return a command for a runner of a background process, changed to keep the low priority.

    This is needed because each runner starts its commands in a new session.
    """
    script = f'{_LOWER_SESSION}; exec "$@"'
    return command._replace(arguments=("/bin/sh", "-c", script, "sh", *command.arguments))
