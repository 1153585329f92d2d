"""A run's scratch folder and standard streams.

The streams are files, not pipes: a run then never blocks on the judge, so it can neither deadlock
nor be charged for a judge that is slow to read.
"""

from __future__ import annotations

import os

from judge.execution.launcher.protocol import STDOUT_NAME

_STDERR_TAIL_BYTES = 4096
_STDERR_TRIM_BYTES = 64 * 2**20
_FULL_DISK_BYTES = 2**20
_CREATE = os.O_RDWR | os.O_CREAT | os.O_EXCL


class RunFiles:
    """Makes all afresh in `folder`, and on exit leaves only stdout there, for the judge to read."""

    def __init__(self, folder: str, stdin: bytes) -> None:
        self.scratch = os.path.join(folder, "scratch")
        self.streams: list[int] = []
        self._folder = folder
        self._stdin = stdin
        self._trimmed_stderr = b""

    def __enter__(self) -> RunFiles:
        stdout, stderr = (os.path.join(self._folder, name) for name in (STDOUT_NAME, "stderr"))
        try:
            os.mkdir(self.scratch)
            self.streams.append(os.open(self._stdin, os.O_RDONLY))
            # A new file, because ext4 flushes one that was truncated and rewritten to the disk.
            if os.path.lexists(stdout):
                os.unlink(stdout)
            self.streams.append(os.open(stdout, _CREATE, 0o600))
            self.streams.append(os.open(stderr, _CREATE | os.O_APPEND, 0o600))
            os.unlink(stderr)
        except OSError:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for descriptor in self.streams:
            os.close(descriptor)
        remove_tree(self.scratch)

    def output_bytes(self) -> int:
        return os.fstat(self.streams[1]).st_size

    def stderr_tail(self) -> bytes:
        start = max(0, os.fstat(self.streams[2]).st_size - _STDERR_TAIL_BYTES)
        tail = self._trimmed_stderr + os.pread(self.streams[2], _STDERR_TAIL_BYTES, start)
        return tail[-_STDERR_TAIL_BYTES:]

    def trim_stderr(self) -> None:
        """Keep a flood of stderr from filling the disk."""
        if os.fstat(self.streams[2]).st_size > _STDERR_TRIM_BYTES:
            self._trimmed_stderr = self.stderr_tail()
            os.ftruncate(self.streams[2], 0)

    def disk_is_full(self) -> bool:
        disk = os.fstatvfs(self.streams[1])
        # A file system of no fixed size reports no blocks at all.
        return disk.f_blocks > 0 and disk.f_bavail * disk.f_frsize < _FULL_DISK_BYTES


def remove_tree(path: str) -> None:
    """Remove a folder however deep it is, and whatever permissions a run left on it."""
    try:
        os.rmdir(path)
    except OSError:
        if not _run("rm", "-rf", path):
            _run("chmod", "-R", "u+rwx", path)
            _run("rm", "-rf", path)


def _run(tool: str, *arguments: str) -> bool:
    quiet = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    # The user's PATH need not hold the standard tools.
    standard = f"/bin/{tool}"
    program = standard if os.path.exists(standard) else tool
    pid = os.posix_spawnp(program, [tool, *arguments], os.environ, file_actions=quiet)
    return os.waitpid(pid, 0)[1] == 0
