"""Give a program its input in a file, and take its output from a file, as USACO does.

Both files are in the run's working (scratch) folder. The input is copied there before the clock
starts. The output is copied from there after all the run's processes have ended, so nothing can
change it between the checks and the copy.
"""

from __future__ import annotations

import errno
import os
import stat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from judge.execution.launcher.protocol import FileRequest

# Copy in small pieces, because every run seems to use at least as much memory as the launcher.
_PIECE_BYTES = 64 * 1024


class NamedFiles:
    """The input file and the output file of one run. A run may have only one of them."""

    def __init__(self, request: FileRequest) -> None:
        self._request = request
        self.output_name = request["output_name"]
        # The descriptor of the working folder. Unlike a path, it still works after a sandbox has
        # ended, and the program cannot make it lead to another folder.
        self.folder: int | None = None

    def place_input(self, folder: int) -> None:
        """Take over the descriptor of the empty working folder, and copy the input into it."""
        self.folder = folder
        if name := self._request["input_name"]:
            source = os.open(self._request["input_path"], os.O_RDONLY)
            try:
                copy = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o644, dir_fd=folder)
                try:
                    _copy(source, copy, os.fstat(source).st_size)
                finally:
                    os.close(copy)
            finally:
                os.close(source)

    def output_bytes(self) -> int:
        """Return the current size of the output file, or 0 if there is no such ordinary file."""
        if self.folder is None or not self.output_name:
            return 0
        try:
            status = os.lstat(self.output_name, dir_fd=self.folder)
        except OSError:
            return 0
        return status.st_size if stat.S_ISREG(status.st_mode) else 0

    def copy_output(self, target: int, max_bytes: int) -> str | None:
        """Copy at most `max_bytes` of the output file to the descriptor `target`.

        Return None, or what is wrong with the file, such as "is a link".
        """
        assert self.folder is not None and self.output_name
        try:
            # Look before opening. A link could lead to the answer, and a named pipe would block.
            status = os.lstat(self.output_name, dir_fd=self.folder)
            if stat.S_ISDIR(status.st_mode):
                return "is a folder"
            if stat.S_ISLNK(status.st_mode) or status.st_nlink > 1:
                return "is a link"
            if not stat.S_ISREG(status.st_mode):
                return "is not an ordinary file"
            flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
            source = os.open(self.output_name, flags, dir_fd=self.folder)
        except OSError as error:
            if error.errno == errno.ENOENT:
                return "was not written"
            if error.errno == errno.EACCES:
                return "has no read permission"
            raise
        try:
            _copy(source, target, min(status.st_size, max_bytes))
        finally:
            os.close(source)
        return None

    def close(self) -> None:
        """Remove both files, so that the folder is usually empty and the next run can reuse it."""
        if self.folder is None:
            return
        for name in filter(None, (self._request["input_name"], self.output_name)):
            try:
                os.unlink(name, dir_fd=self.folder)
            except OSError:
                # If the file is still there, the caller removes the whole folder.
                continue
        os.close(self.folder)


def _copy(source: int, target: int, size: int) -> None:
    done = 0
    while done < size and (piece := os.pread(source, min(_PIECE_BYTES, size - done), done)):
        done += os.write(target, piece)
