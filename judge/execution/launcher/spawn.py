"""Start a program in its scratch folder, under the kernel's own limits."""

from __future__ import annotations

import os
import resource

from judge.execution.launcher.files import RunFiles
from judge.execution.launcher.protocol import TOO_MANY_PROCESSES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from judge.execution.launcher.protocol import Request

    Start = Callable[[Request, RunFiles], "Started"]

_USUAL_STACK_BYTES = 8 * 2**20
_MACHINE_BYTES = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
_ENVIRONMENT = dict(os.environb)


class CannotStart(Exception):
    """exec failed. This travels apart from an exit status, which would blame the program."""


class SandboxFailed(OSError):
    """The sandbox could not be set up. The message is only the reason."""


class Started:
    """A program that has just been started. Its leader heads a new process group."""

    def __init__(self, leader: int) -> None:
        self.leader = leader
        # Processes of the run that are the judge's own.
        self.wrappers: list[int] = []

    def release(self) -> None:
        """Let the program begin, where it waits for that."""

    def check(self) -> None:
        """Raise OSError where the run must be given up. Called at each sample."""

    def exit_code(self, leaders_code: int) -> int:
        """Return the program's exit status, or its signal negated."""
        return leaders_code

    def close(self) -> None:
        pass


def spawn(request: Request, files: RunFiles) -> Started:
    environment = environment_for(request, files)
    return Started(spawn_with(request, files, request["arguments"], environment))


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
    """Return the new process's pid.

    A fork would cost over a millisecond in copy-on-write faults. posix_spawn can set neither
    limits nor the folder, so the launcher takes them on itself, and the program inherits them.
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
            arguments[0], arguments, environment, file_actions=actions, setpgroup=0
        )
    except (BlockingIOError, ChildProcessError):
        raise OSError(TOO_MANY_PROCESSES) from None
    except OSError as error:
        raise CannotStart(error.strerror) from None


def small_stack_bytes(request: Request) -> int | None:
    """Return the size of the last run's stack, if the system kept it smaller than was wanted."""
    soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
    # A forked run may have an earlier limit, and then only the hard limit tells.
    given = hard if "source" in request else soft
    return given if 0 < given < _wanted_stack_bytes(request) else None


def _wanted_stack_bytes(request: Request) -> int:
    # glibc gives every thread a stack of this size too, and Linux refuses one larger than memory.
    stack = max(_USUAL_STACK_BYTES, min(request["memory_bytes"], _MACHINE_BYTES // 2))
    return stack - stack % 2**16


def _set_kernel_limits(request: Request) -> None:
    """The launcher enforces the real limits; the one on file size only guards the disk.

    There is no RLIMIT_AS. It counts memory that is reserved and never touched, stops Java from
    starting, and turns an MLE into a crash.
    """
    for kind, wanted in (
        (resource.RLIMIT_STACK, _wanted_stack_bytes(request)),
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_FSIZE, request["output_bytes"] + 2**30),
    ):
        soft, hard = resource.getrlimit(kind)
        allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        if soft != allowed:
            try:
                resource.setrlimit(kind, (allowed, hard))
            except ValueError:
                # macOS refuses some stack sizes that are within its hard limit.
                continue
