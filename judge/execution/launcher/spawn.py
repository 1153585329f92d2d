"""Fork a program into its scratch folder, under the kernel's own limits."""

from __future__ import annotations

import os
import resource

from judge.execution.launcher.files import RunFiles
from judge.execution.launcher.system import System

TYPE_CHECKING = False
if TYPE_CHECKING:
    from judge.execution.launcher.protocol import Request

_USUAL_STACK_BYTES = 8 * 2**20
_MACHINE_BYTES = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
_CORES = os.cpu_count() or 1


class Spawner:
    def __init__(self, system: System) -> None:
        self._system = system
        # A failure before exec comes back here, so it is never taken for the program's own exit.
        self._errors, self._error_writer = os.pipe()
        os.set_blocking(self._errors, False)

    def start(self, request: Request, files: RunFiles) -> int:
        """Return the pid of the program, which leads a new process group."""
        limits = _kernel_limits(request)
        # Not posix_spawn: its child shares the launcher's memory, and reads twice as large.
        pid = os.fork()
        if pid:
            return pid
        try:
            os.setpgid(0, 0)
            self._system.bind_to_launcher()
            os.chdir(files.scratch)
            for target, descriptor in enumerate(files.streams):
                os.dup2(descriptor, target)
            for kind, values in limits:
                resource.setrlimit(kind, values)
            os.putenv("TMPDIR", files.scratch)
            os.putenv("PWD", files.scratch)
            for name, value in request["environment"]:
                os.putenv(name, value)
            os.execv(request["arguments"][0], request["arguments"])
        except BaseException as error:
            reason = error.strerror if isinstance(error, OSError) else None
            os.write(self._error_writer, (reason or repr(error)).encode())
        finally:
            os._exit(127)

    def start_error(self) -> str | None:
        """Say why the program that has just ended never started, if it did not."""
        try:
            return os.read(self._errors, 4096).decode()
        except BlockingIOError:
            return None


def _kernel_limits(request: Request) -> list[tuple[int, tuple[int, int]]]:
    """The launcher enforces the real limits; those on CPU and file size only back it up.

    There is no RLIMIT_AS. It counts memory that is reserved and never touched, stops Java from
    starting, and turns an MLE into a crash.
    """
    # glibc gives every thread a stack of this size too, and Linux refuses one larger than memory.
    stack = max(_USUAL_STACK_BYTES, min(request["memory_bytes"], _MACHINE_BYTES // 2))
    wanted = {
        resource.RLIMIT_STACK: stack - stack % 2**16,
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_CPU: int(request["cutoff_s"]) + 2 + _CORES,
        resource.RLIMIT_FSIZE: request["output_bytes"] + 2**30,
    }
    limits = []
    for kind, value in wanted.items():
        hard = resource.getrlimit(kind)[1]
        limits.append((kind, (value if hard == resource.RLIM_INFINITY else min(value, hard), hard)))
    return limits
