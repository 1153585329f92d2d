"""Create and clean up a run's working (scratch) folder, and its stdin, stdout and stderr.

The streams are files, not pipes. A full pipe would block the program until the judge reads it. With
files, a run cannot deadlock, and it loses no time if the judge is slow.
"""

from __future__ import annotations

import os
import stat

from judge.execution.launcher.protocol import STDERR_NAME, STDERR_TAIL_BYTES, STDOUT_NAME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from judge.execution.launcher.named_files import NamedFiles
    from judge.execution.launcher.protocol import Request

_STDERR_TRIM_BYTES = 64 * 2**20
_FULL_DISK_BYTES = 2**20
_MAX_LISTED_FILES = 100
_FILE_MODE = 0o600
_MAX_REUSED_BYTES = 2**16


class RunFiles:
    """The files of the current run. Each run of a launcher reuses the same names in `folder`."""

    def __init__(self, folder: str) -> None:
        self.scratch = f"{folder}/scratch"
        # The descriptors of stdin, stdout and stderr.
        self.streams: list[int] = []
        # In an interaction or a live run, the program gets these in place of the first `streams`.
        self.pipes: list[int] = []
        self.paths = f"{folder}/{STDOUT_NAME}", f"{folder}/{STDERR_NAME}"
        # The files that the program uses in place of stdin and stdout, if it has any.
        self.named: NamedFiles | None = None
        self._scratch_mode: int | None = None
        self._trimmed_stderr = b""
        self.keeps_whole_stderr = False
        # Whether the next run may reuse the last stdout and stderr files, after they are emptied.
        self.may_reuse = False

    def open(self, stdin: int) -> None:
        """Prepare an empty scratch folder and empty files for stdout and stderr.

        This object takes over the descriptor `stdin`, and closes it at the end of the run.
        """
        self.streams.append(stdin)
        if self._scratch_mode is None:
            os.mkdir(self.scratch)
            self._scratch_mode = os.lstat(self.scratch).st_mode
        self._trimmed_stderr, self.keeps_whole_stderr = b"", False
        may_reuse, self.may_reuse = self.may_reuse, False
        self.streams.append(_open_empty(self.paths[0], os.O_RDWR, may_reuse))
        self.streams.append(_open_empty(self.paths[1], os.O_RDWR | os.O_APPEND, may_reuse))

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
        if named := self.named:
            self.named = None
            named.close()
        # Removing a folder is slow, and most runs leave their scratch folder empty.
        if not self._scratch_is_unchanged():
            self._scratch_mode = None
            remove_tree(self.scratch)

    def output_bytes(self) -> int:
        """Return the size of stdout, or of the output file if that is larger."""
        printed = os.fstat(self.streams[1]).st_size
        return max(printed, self.named.output_bytes()) if self.named else printed

    def collect_output(self, request: Request) -> dict[str, object]:
        """Return the fields of an Execution that describe the output and the use of files.

        Call this when all the run's processes have ended. It puts a copy of the output file, if the
        run has one, in the place of stdout.
        """
        printed = os.fstat(self.streams[1]).st_size
        # A forked run opens stdin again, so the launcher cannot see how far it has read.
        read_stdin = "source" in request or self._stdin_was_read()
        fields: dict[str, object] = {"output_bytes": printed, "read_stdin": read_stdin}
        named = self.named
        # The list is only needed to explain a run that did not use the standard streams.
        if named or not (printed and read_stdin):
            fields["files_left"] = self._list_files(request)
        if named and named.output_name:
            self.streams.append(_open_empty(self.paths[0], os.O_RDWR, may_reuse=False))
            limit = request["output_bytes"]
            fields["output_file_error"] = named.copy_output(self.streams[-1], limit)
            fields["unchecked_stdout_bytes"] = printed
            # The output limit also applies to stdout, although nobody checks that text.
            fields["output_bytes"] = printed if printed > limit else named.output_bytes()
        return fields

    def stderr_tail(self) -> bytes:
        if not (size := os.fstat(self.streams[2]).st_size):
            return self._trimmed_stderr
        start = max(0, size - STDERR_TAIL_BYTES)
        tail = self._trimmed_stderr + os.pread(self.streams[2], STDERR_TAIL_BYTES, start)
        return tail[-STDERR_TAIL_BYTES:]

    def trim_stderr(self) -> None:
        """Empty the stderr file if it is huge, so that it cannot fill the disk.

        Its last bytes are first saved for `stderr_tail`.
        """
        if not self.keeps_whole_stderr and os.fstat(self.streams[2]).st_size > _STDERR_TRIM_BYTES:
            self._trimmed_stderr = self.stderr_tail()
            os.ftruncate(self.streams[2], 0)

    def disk_is_full(self) -> bool:
        disk = os.fstatvfs(self.streams[1])
        # A file system without a fixed size reports that it has 0 blocks.
        return disk.f_blocks > 0 and disk.f_bavail * disk.f_frsize < _FULL_DISK_BYTES

    def _stdin_was_read(self) -> bool:
        """Return whether the program read from stdin, whose position the launcher shares."""
        try:
            return os.lseek(self.streams[0], 0, os.SEEK_CUR) > 0
        except OSError:
            # A pipe or a terminal has no position.
            return True

    def _list_files(self, request: Request) -> tuple[str, ...] | None:
        """Return some names in the working folder, or None if that folder cannot be seen."""
        folder = self.named.folder if self.named else None
        if folder is None and "sandbox" in request:
            return None
        try:
            with os.scandir(self.scratch if folder is None else folder) as entries:
                first = zip(range(_MAX_LISTED_FILES), entries, strict=False)
                return tuple(entry.name for _, entry in first)
        except OSError:
            return ()

    def _scratch_is_unchanged(self) -> bool:
        try:
            same_mode = os.lstat(self.scratch).st_mode == self._scratch_mode
            return same_mode and not os.listdir(self.scratch)
        except OSError:
            return False


def _open_empty(path: str, flags: int, may_reuse: bool) -> int:
    """Open an empty file at `path`, in place of any file that is there.

    Creating a file is slow. So with `may_reuse`, a small old file is emptied and used again, unless
    a run has changed its mode or given it a second name. A large file is always replaced, because
    the judge recognizes its shared copies by their inode numbers. See file_copies.py.
    """
    try:
        old = os.lstat(path)
    except FileNotFoundError:
        return os.open(path, flags | os.O_CREAT | os.O_EXCL, _FILE_MODE)
    is_plain = old.st_mode == stat.S_IFREG | _FILE_MODE and old.st_nlink == 1
    if not (may_reuse and is_plain and old.st_size <= _MAX_REUSED_BYTES):
        os.unlink(path)
        return os.open(path, flags | os.O_CREAT | os.O_EXCL, _FILE_MODE)
    if old.st_size:
        # After a file is emptied, ext4 writes its content to the disk the next time that it is
        # closed. That is slow, so close it now, while it has no content.
        os.close(os.open(path, os.O_WRONLY | os.O_TRUNC))
    return os.open(path, flags)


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
