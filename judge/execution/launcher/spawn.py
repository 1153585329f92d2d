"""Start a program in its working (scratch) folder, with limits that the kernel enforces."""

from __future__ import annotations

import os
import resource

from judge.execution.launcher.files import RunFiles
from judge.execution.launcher.protocol import TOO_MANY_PROCESSES
from judge.execution.launcher.signals import signal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from judge.execution.launcher.protocol import Request

    StartFunction = Callable[[Request, RunFiles], "StartedProgram"]

_USUAL_STACK_BYTES = 8 * 2**20
_MACHINE_BYTES = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
_ENVIRONMENT = dict(os.environb)
# A new program would keep ignoring the signals that its parent ignores. Python ignores SIGPIPE and
# SIGXFSZ, and a shell's background job ignores SIGQUIT. So all signals get their default action.
# That also saves glibc one system call for each signal, to look up its current action.
_RESET_SIGNALS = tuple(signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP})
# The values that `_set_kernel_limits` last asked for, by the kind of limit.
_wanted_limits: dict[int, int] = {}


class CannotStart(Exception):
    """The program could not be executed, for example because its file is missing.

    This is an exception and not an exit status, because an exit status would look like a failure of
    the program itself.
    """


class SandboxFailed(OSError):
    """The sandbox could not be set up. The message holds only the reason."""


class StartedProgram:
    """A program that has just been started. Its first process, `leader`, has a new process group.

    The methods are steps that only a program in the sandbox needs. Its subclass overrides them.
    """

    def __init__(self, leader: int) -> None:
        self.leader = leader
        # The processes of the run that belong to the sandbox, and not to the program.
        self.sandbox_pids: list[int] = []

    def unblock(self) -> float:
        """Let the program begin, if it is waiting for the launcher's permission.

        Return how long it had to wait for the launcher to copy its input file, in seconds.
        """
        return 0.0

    def check(self) -> None:
        """Raise OSError if the run cannot go on. This is called each time the run is measured."""

    def exit_code(self, leader_code: int) -> int:
        """Return the program's exit status, or -N if signal N killed it."""
        return leader_code

    def close(self) -> None:
        pass


def spawn(request: Request, files: RunFiles) -> StartedProgram:
    """Start the request's program as a fresh process, outside the sandbox."""
    environment = environment_for(request, files)
    return StartedProgram(spawn_with(request, files, request["arguments"], environment))


def environment_for(request: Request, files: RunFiles) -> dict[bytes, bytes]:
    scratch = os.fsencode(files.scratch)
    return _ENVIRONMENT | {b"TMPDIR": scratch, b"PWD": scratch} | request["environment"]


def spawn_with(
    request: Request,
    files: RunFiles,
    arguments: list[bytes],
    environment: dict[bytes, bytes],
    closed: tuple[int, ...] = (),
    streams: list[int] | None = None,
) -> int:
    """Start `arguments` in a new process group, and return the pid.

    `streams` are its stdin, stdout and stderr, by default those of `files`. It does not inherit the
    descriptors in `closed`.

    This uses posix_spawn, because a fork would cost over a millisecond in copying memory pages.
    posix_spawn cannot set resource limits or the working folder. So the launcher sets them for
    itself, and the program inherits them.
    """
    _set_kernel_limits(request)
    os.chdir(files.scratch)
    actions: list[tuple[int, ...]] = [
        (os.POSIX_SPAWN_DUP2, descriptor, target)
        for target, descriptor in enumerate(streams or files.for_program)
    ]
    actions += [(os.POSIX_SPAWN_CLOSE, descriptor) for descriptor in closed]
    try:
        return os.posix_spawn(
            arguments[0],
            arguments,
            environment,
            file_actions=actions,
            setpgroup=0,
            setsigdef=_RESET_SIGNALS,
        )
    except (BlockingIOError, ChildProcessError):
        raise OSError(TOO_MANY_PROCESSES) from None
    except OSError as error:
        raise CannotStart(error.strerror) from None


def small_stack_bytes(request: Request) -> int | None:
    """Return the last run's stack size if it was smaller than the judge wanted, or else None."""
    soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
    # The soft limit is the one in force, and the hard limit is the highest that it may be set to. A
    # forked run got its soft limit when its fork server started, and the launcher's may have
    # changed since. Then only the hard limit shows whether the stack was too small.
    actual = hard if "source" in request else soft
    return actual if 0 < actual < _wanted_stack_bytes(request) else None


def _wanted_stack_bytes(request: Request) -> int:
    # The stack may use the whole memory limit, but at most half of the machine's memory. glibc
    # gives every thread a stack of this size too, and Linux refuses one that is larger than memory.
    stack = max(_USUAL_STACK_BYTES, min(request["memory_bytes"], _MACHINE_BYTES // 2))
    return stack - stack % 2**16


def _set_kernel_limits(request: Request) -> None:
    """Set the stack size, turn off core dumps, and limit the size of files.

    The limit on file size only protects the disk. The problem's limits on time, memory and output
    are not set here, because the launcher checks them itself.

    The address space (RLIMIT_AS) is not limited, because such a limit would count memory that is
    reserved but never used. It would also stop Java from starting, and turn an MLE into a crash.
    """
    for kind, wanted in (
        (resource.RLIMIT_STACK, _wanted_stack_bytes(request)),
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_FSIZE, request["output_bytes"] + 2**30),
    ):
        if _wanted_limits.get(kind) == wanted:
            continue
        _wanted_limits[kind] = wanted
        soft, hard = resource.getrlimit(kind)
        allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        if soft != allowed:
            try:
                resource.setrlimit(kind, (allowed, hard))
            except ValueError:
                # macOS refuses some stack sizes that are within its hard limit.
                continue
