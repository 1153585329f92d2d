"""Start a program in bubblewrap, and set the sandbox's users and limits. See bwrap(1).

bubblewrap creates the sandbox, reports the pid of the first process in it (its init), and waits.
The launcher sets up that process from outside, and then lets the program start.

If the program uses files for its input or output, bubblewrap waits a second time, after it has made
the sandbox's file system. The launcher then opens the working folder and puts the input in it.
"""

from __future__ import annotations

import os
import resource
import select
import time

from judge.execution.launcher.files import RunFiles
from judge.execution.launcher.protocol import SANDBOX_SCRATCH
from judge.execution.launcher.spawn import SandboxFailed, StartedProgram, spawn_with
from judge.execution.launcher.system import System

TYPE_CHECKING = False
if TYPE_CHECKING:
    from judge.execution.launcher.protocol import Request
    from judge.execution.launcher.spawn import StartFunction

# Open files are limited, because every pipe and socket uses kernel memory that does not count
# towards any process's memory.
_MAX_DESCRIPTORS = 512
_MAX_DISK_GB = 2
_MOUNT_POLL_S, _MOUNT_TIMEOUT_S = 0.0002, 30
# Like a shell, bubblewrap exits with status 128 + N if signal N killed the program.
_SIGNAL_BASE, _LAST_SIGNAL = 128, 64


def sandbox_starter(system: System) -> StartFunction:
    """Return a function that starts a request's program in the sandbox."""
    return lambda request, files: _SandboxedProgram(request, files, system)


class _SandboxedProgram(StartedProgram):
    """A program in the sandbox. The first process of its run (the leader) is bubblewrap itself."""

    def __init__(self, request: Request, files: RunFiles, system: System) -> None:
        self._settings = request["sandbox"]
        self._files = files
        self._free_at_start = {
            path: _free_bytes(path) for path in self._settings["writable_folders"]
        }
        self._info, info = os.pipe()
        self._status, status = os.pipe()
        block, self._unblock = os.pipe()
        seccomp, filter_end = os.pipe()
        os.write(filter_end, self._settings["seccomp"])
        os.close(filter_end)
        descriptors = {
            b"--info-fd": info,
            b"--json-status-fd": status,
            b"--userns-block-fd": block,
            b"--seccomp": seccomp,
        }
        self._own_descriptors = [self._info, self._status, self._unblock]
        if files.named:
            descriptors[b"--block-fd"], self._input_ready = os.pipe()
            self._own_descriptors.append(self._input_ready)
        program, *rest = request["arguments"]
        options = []
        for option, descriptor in descriptors.items():
            os.set_inheritable(descriptor, True)
            options += [option, b"%d" % descriptor]
        # `kill_pipe` kills a run if the launcher dies. The program could interfere with that pipe,
        # so it does not inherit it. bubblewrap's --die-with-parent does the same job.
        closed = () if system.kill_pipe is None else (system.kill_pipe,)
        try:
            leader = spawn_with(request, files, [program, *options, *rest], {}, closed)
        except BaseException:
            self.close()
            raise
        finally:
            for descriptor in descriptors.values():
                os.close(descriptor)
        super().__init__(leader)
        self.sandbox_pids.append(leader)

    def unblock(self) -> float:
        info = b""
        while b"}" not in info and (part := os.read(self._info, 4096)):
            info += part
        if not info:
            return 0.0
        init = int(info.partition(b'"child-pid":')[2].replace(b",", b" ").split()[0])
        self.sandbox_pids.append(init)
        try:
            self._set_up(init)
        except OSError as error:
            raise SandboxFailed(str(error)) from None
        os.write(self._unblock, b"go")
        named = self._files.named
        if not named or (scratch := self._open_scratch(init)) is None:
            return 0.0
        started = time.monotonic()
        named.place_input(scratch)
        copying_s = time.monotonic() - started
        os.write(self._input_ready, b"go")
        return copying_s

    def check(self) -> None:
        # Measure the disk's free space instead of adding up the sizes of the files. Such a sum
        # would miss files that are deleted but still open.
        for path, free in self._free_at_start.items():
            if free - _free_bytes(path) > _MAX_DISK_GB * 2**30:
                raise OSError(f"the build was stopped: free disk space fell by {_MAX_DISK_GB}GB")

    def exit_code(self, leader_code: int) -> int:
        if leader_code < 0:
            return leader_code
        # bubblewrap reports an exit code on this pipe only if the program really started. So a
        # failure of the sandbox and a failure of the program cannot be confused.
        if b'"exit-code"' not in os.read(self._status, 4096):
            message = self._files.stderr_tail().decode(errors="replace").strip().rpartition("\n")[2]
            raise SandboxFailed(message)
        signalled = _SIGNAL_BASE < leader_code <= _SIGNAL_BASE + _LAST_SIGNAL
        return _SIGNAL_BASE - leader_code if signalled else leader_code

    def close(self) -> None:
        for descriptor in self._own_descriptors:
            os.close(descriptor)

    def _open_scratch(self, init: int) -> int | None:
        """Wait for the sandbox's working folder, and open it. Return None if bubblewrap has failed.

        bubblewrap sends no message when the folder is ready, so this tries again until it is there.
        """
        own_root = os.stat("/").st_dev
        root = f"/proc/{init}/root"
        deadline = time.monotonic() + _MOUNT_TIMEOUT_S
        while True:
            try:
                # At first the process still has the machine's root folder, which may have a folder
                # of the same name. Once it has left that root, it never returns to it.
                if os.stat(root).st_dev != own_root:
                    return os.open(root + SANDBOX_SCRATCH, os.O_RDONLY | os.O_DIRECTORY)
                reason = "it was not made in time"
            except (FileNotFoundError, PermissionError, ProcessLookupError) as error:
                reason = str(error)
            if time.monotonic() > deadline:
                raise SandboxFailed(f"cannot open its working folder: {reason}")
            # `select` reports the writing end of a pipe as readable when the reader has ended.
            if select.select([self._input_ready], (), (), _MOUNT_POLL_S)[0]:
                return None

    def _set_up(self, init: int) -> None:
        """Set the users, groups and resource limits of the sandbox's first process."""
        settings = self._settings
        maps = [("setgroups", b"deny")] if settings["denies_setgroups"] else []
        for name, text in (
            *maps,
            ("uid_map", settings["uid_map"]),
            ("gid_map", settings["gid_map"]),
        ):
            with open(f"/proc/{init}/{name}", "wb", buffering=0) as file:
                file.write(text)
        # Set the limits only now, inside the new user namespace. If the limit on processes were set
        # earlier, it would count all the user's processes on the machine. See user_namespaces(7).
        for kind, limit in (
            (resource.RLIMIT_NPROC, settings["max_tasks"]),
            (resource.RLIMIT_NOFILE, _MAX_DESCRIPTORS),
            (resource.RLIMIT_FSIZE, resource.getrlimit(resource.RLIMIT_FSIZE)[0]),
            (resource.RLIMIT_CORE, 0),
        ):
            hard = resource.getrlimit(kind)[1]
            allowed = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
            resource.prlimit(init, kind, (allowed, allowed))


def _free_bytes(path: bytes) -> int:
    disk = os.statvfs(path)
    return disk.f_bavail * disk.f_frsize
