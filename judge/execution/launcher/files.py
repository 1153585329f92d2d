"""A run's scratch folder and standard streams.

The streams are files, not pipes: a run then never blocks on the judge, so it can neither deadlock
nor be charged for a judge that is slow to read.
"""

import os

from judge.execution.launcher.protocol import STDERR_NAME, STDOUT_NAME

_STDERR_TAIL_BYTES = 4096
_STDERR_TRIM_BYTES = 64 * 2**20
_FULL_DISK_BYTES = 2**20
_CREATE = os.O_RDWR | os.O_CREAT | os.O_EXCL


class RunFiles:
    """The files of one run after another, all in `folder`."""

    def __init__(self, folder: str) -> None:
        self.scratch = f"{folder}/scratch"
        self.streams: list[int] = []
        # Ends of pipes that the program gets in place of the first two streams.
        self.pipes: list[int] = []
        self.paths = f"{folder}/{STDOUT_NAME}", f"{folder}/{STDERR_NAME}"
        self._scratch_mode: int | None = None
        self._trimmed_stderr = b""

    def open(self, stdin: int) -> None:
        self.streams.append(stdin)
        if self._scratch_mode is None:
            os.mkdir(self.scratch)
            self._scratch_mode = os.lstat(self.scratch).st_mode
        self._trimmed_stderr = b""
        self.streams.append(_create(self.paths[0], _CREATE))
        self.streams.append(_create(self.paths[1], _CREATE | os.O_APPEND))

    @property
    def for_program(self) -> list[int]:
        return [*self.pipes, *self.streams[len(self.pipes) :]]

    def close_pipes(self) -> None:
        """Leave the program as their only holder, so that the other side sees its end."""
        while self.pipes:
            os.close(self.pipes.pop())

    def close(self) -> None:
        """Leave stdout for the judge to read, and nothing for the next run to find."""
        self.close_pipes()
        while self.streams:
            os.close(self.streams.pop())
        # Removing a folder is slow, and few runs touch theirs.
        if not self._scratch_is_as_new():
            self._scratch_mode = None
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

    def _scratch_is_as_new(self) -> bool:
        try:
            same_mode = os.lstat(self.scratch).st_mode == self._scratch_mode
            return same_mode and not os.listdir(self.scratch)
        except OSError:
            return False


def _create(path: str, flags: int) -> int:
    # A new file each time, because ext4 flushes one that was truncated and rewritten to the disk.
    if os.access(path, os.F_OK):
        os.unlink(path)
    return os.open(path, flags, 0o600)


def remove_tree(path: str) -> None:
    """Remove a folder however deep it is, and whatever permissions a run left on it."""
    try:
        if not _run("rm", "-rf", path):
            _run("chmod", "-R", "u+rwx", path)
            _run("rm", "-rf", path)
    except BlockingIOError:
        # No process can be started. This import would otherwise make every launcher larger.
        import shutil

        shutil.rmtree(path, ignore_errors=True)


def _run(tool: str, *arguments: str) -> bool:
    quiet = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    # The user's PATH need not hold the standard tools.
    standard = f"/bin/{tool}"
    program = standard if os.path.exists(standard) else tool
    pid = os.posix_spawnp(program, [tool, *arguments], os.environ, file_actions=quiet)
    return os.waitpid(pid, 0)[1] == 0
