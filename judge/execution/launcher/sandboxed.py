"""Start bubblewrap, and give its sandbox the users and limits that it waits for. See bwrap(1)."""

from __future__ import annotations

import os
import resource

from judge.execution.launcher.files import RunFiles
from judge.execution.launcher.spawn import SandboxFailed, Started, spawn_with
from judge.execution.launcher.system import System

TYPE_CHECKING = False
if TYPE_CHECKING:
    from judge.execution.launcher.protocol import Request
    from judge.execution.launcher.spawn import Start

# Every pipe and socket holds kernel memory that no process is charged for.
_MAX_DESCRIPTORS = 512
_MAX_DISK_GB = 2
# bubblewrap reports a signal as a shell does.
_SIGNALLED, _LAST_SIGNAL = 128, 64


def starter(system: System) -> Start:
    return lambda request, files: _Sandboxed(request, files, system)


class _Sandboxed(Started):
    def __init__(self, request: Request, files: RunFiles, system: System) -> None:
        self._settings = request["sandbox"]
        self._files = files
        self._free_at_start = {path: _free_bytes(path) for path in self._settings["writes"]}
        self._info, info = os.pipe()
        self._status, status = os.pipe()
        gate, self._gate = os.pipe()
        seccomp, filter_end = os.pipe()
        os.write(filter_end, self._settings["seccomp"])
        os.close(filter_end)
        given = {
            b"--info-fd": info,
            b"--json-status-fd": status,
            b"--userns-block-fd": gate,
            b"--seccomp": seccomp,
        }
        program, *rest = request["arguments"]
        options = []
        for option, descriptor in given.items():
            os.set_inheritable(descriptor, True)
            options += [option, b"%d" % descriptor]
        # --die-with-parent does the lifeline's job, and the program could tamper with that.
        closed = () if system.lifeline is None else (system.lifeline,)
        try:
            leader = spawn_with(request, files, [program, *options, *rest], {}, closed)
        except BaseException:
            self.close()
            raise
        finally:
            for descriptor in given.values():
                os.close(descriptor)
        super().__init__(leader)
        self.wrappers.append(leader)

    def release(self) -> None:
        info = b""
        while b"}" not in info and (part := os.read(self._info, 4096)):
            info += part
        if not info:
            return
        init = int(info.partition(b'"child-pid":')[2].replace(b",", b" ").split()[0])
        self.wrappers.append(init)
        try:
            self._set_up(init)
        except OSError as error:
            raise SandboxFailed(str(error)) from None
        os.write(self._gate, b"go")

    def check(self) -> None:
        # Adding up the folder's files would miss those that are deleted and still open.
        for path, free in self._free_at_start.items():
            if free - _free_bytes(path) > _MAX_DISK_GB * 2**30:
                raise OSError(f"the build was stopped, as the disk lost {_MAX_DISK_GB}GB during it")

    def exit_code(self, leaders_code: int) -> int:
        if leaders_code < 0:
            return leaders_code
        # It is reported only for a program that began, so one cannot pass for the other.
        if b'"exit-code"' not in os.read(self._status, 4096):
            words = self._files.stderr_tail().decode(errors="replace").strip().rpartition("\n")[2]
            raise SandboxFailed(words)
        signalled = _SIGNALLED < leaders_code <= _SIGNALLED + _LAST_SIGNAL
        return _SIGNALLED - leaders_code if signalled else leaders_code

    def close(self) -> None:
        for descriptor in (self._info, self._status, self._gate):
            os.close(descriptor)

    def _set_up(self, init: int) -> None:
        settings = self._settings
        maps = [("setgroups", b"deny")] if settings["denies_setgroups"] else []
        for name, text in (
            *maps,
            ("uid_map", settings["uid_map"]),
            ("gid_map", settings["gid_map"]),
        ):
            with open(f"/proc/{init}/{name}", "wb", buffering=0) as file:
                file.write(text)
        # Set any earlier, the limit on tasks would count all of the user's: see user_namespaces(7).
        for kind, most in (
            (resource.RLIMIT_NPROC, settings["max_tasks"]),
            (resource.RLIMIT_NOFILE, _MAX_DESCRIPTORS),
            (resource.RLIMIT_FSIZE, resource.getrlimit(resource.RLIMIT_FSIZE)[0]),
            (resource.RLIMIT_CORE, 0),
        ):
            hard = resource.getrlimit(kind)[1]
            allowed = most if hard == resource.RLIM_INFINITY else min(most, hard)
            resource.prlimit(init, kind, (allowed, allowed))


def _free_bytes(path: bytes) -> int:
    disk = os.statvfs(path)
    return disk.f_bavail * disk.f_frsize
