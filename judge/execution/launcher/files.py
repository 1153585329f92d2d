"""Create and clean up a run's working (scratch) folder, and its stdin, stdout and stderr.

The streams are files, not pipes. A full pipe would block the program until the judge reads it. With
files, a run cannot deadlock, and it loses no time if the judge is slow.
"""

import os

from judge.execution.launcher.protocol import STDERR_NAME, STDOUT_NAME

_STDERR_TAIL_BYTES = 4096
_STDERR_TRIM_BYTES = 64 * 2**20
_FULL_DISK_BYTES = 2**20
_CREATE = os.O_RDWR | os.O_CREAT | os.O_EXCL


class RunFiles:
    """The files of the current run. Each run of a launcher reuses the same names in `folder`."""

    def __init__(self, folder: str) -> None:
        self.scratch = f"{folder}/scratch"
        # The descriptors of stdin, stdout and stderr.
        self.streams: list[int] = []
        # In an interaction, the program gets these pipes instead of the stdin and stdout files.
        self.pipes: list[int] = []
        self.paths = f"{folder}/{STDOUT_NAME}", f"{folder}/{STDERR_NAME}"
        self._scratch_mode: int | None = None
        self._trimmed_stderr = b""

    def open(self, stdin: int) -> None:
        """Prepare an empty scratch folder and new files for stdout and stderr.

        This object takes over the descriptor `stdin`, and closes it at the end of the run.
        """
        self.streams.append(stdin)
        if self._scratch_mode is None:
            os.mkdir(self.scratch)
            self._scratch_mode = os.lstat(self.scratch).st_mode
        self._trimmed_stderr = b""
        self.streams.append(_create(self.paths[0], _CREATE))
        self.streams.append(_create(self.paths[1], _CREATE | os.O_APPEND))

    @property
    def for_program(self) -> list[int]:
        """The descriptors that become the program's stdin, stdout and stderr."""
        return [*self.pipes, *self.streams[len(self.pipes) :]]

    def close_pipes(self) -> None:
        """Close the launcher's copies of the program's pipes.

        A reader sees the end of a pipe only when every copy of the writing end is closed. After
        this call, that happens when the program ends.
        """
        while self.pipes:
            os.close(self.pipes.pop())

    def close(self) -> None:
        """Close the streams, and clear the scratch folder so that the next run finds nothing there.

        The output files stay, because the judge reads them.
        """
        self.close_pipes()
        while self.streams:
            os.close(self.streams.pop())
        # Removing a folder is slow, and most runs leave their scratch folder empty.
        if not self._scratch_is_unchanged():
            self._scratch_mode = None
            remove_tree(self.scratch)

    def output_bytes(self) -> int:
        return os.fstat(self.streams[1]).st_size

    def stderr_tail(self) -> bytes:
        start = max(0, os.fstat(self.streams[2]).st_size - _STDERR_TAIL_BYTES)
        tail = self._trimmed_stderr + os.pread(self.streams[2], _STDERR_TAIL_BYTES, start)
        return tail[-_STDERR_TAIL_BYTES:]

    def trim_stderr(self) -> None:
        """Empty the stderr file if it is huge, so that it cannot fill the disk.

        Its last bytes are first saved for `stderr_tail`.
        """
        if os.fstat(self.streams[2]).st_size > _STDERR_TRIM_BYTES:
            self._trimmed_stderr = self.stderr_tail()
            os.ftruncate(self.streams[2], 0)

    def disk_is_full(self) -> bool:
        disk = os.fstatvfs(self.streams[1])
        # A file system without a fixed size reports that it has 0 blocks.
        return disk.f_blocks > 0 and disk.f_bavail * disk.f_frsize < _FULL_DISK_BYTES

    def _scratch_is_unchanged(self) -> bool:
        try:
            same_mode = os.lstat(self.scratch).st_mode == self._scratch_mode
            return same_mode and not os.listdir(self.scratch)
        except OSError:
            return False


def _create(path: str, flags: int) -> int:
    # Make a new file each time. If a file is truncated and rewritten, ext4 flushes it to the disk,
    # which is slow.
    if os.access(path, os.F_OK):
        os.unlink(path)
    return os.open(path, flags, 0o600)


def remove_tree(path: str) -> None:
    """Remove a folder, even if it is very deep or a run has removed its permissions."""
    try:
        if not _run("rm", "-rf", path):
            _run("chmod", "-R", "u+rwx", path)
            _run("rm", "-rf", path)
    except BlockingIOError:
        # The system refuses to start another process. Import shutil only now, because it would make
        # every launcher larger.
        import shutil

        shutil.rmtree(path, ignore_errors=True)


def _run(tool: str, *arguments: str) -> bool:
    """Run a standard tool with its errors hidden, and return whether it succeeded."""
    quiet = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    # The user's PATH may not include the standard tools.
    standard = f"/bin/{tool}"
    program = standard if os.path.exists(standard) else tool
    pid = os.posix_spawnp(program, [tool, *arguments], os.environ, file_actions=quiet)
    return os.waitpid(pid, 0)[1] == 0
