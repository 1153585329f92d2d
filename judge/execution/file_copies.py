"""Give programs copies of the files that they should only read, never the originals.

Every run gets its stdin and its file arguments from here. Opening the original read-only would not
protect it: a program can open `/dev/stdin` again for writing, as `freopen` does.

A small file is copied for each run. A large file is copied once, and the runs share that copy. On
Linux, the copy of stdin is sealed in memory (see launcher/sealed_files.py), so it cannot be
changed. Other copies are on disk, and are checked for changes after each run.
"""

import errno
import itertools
import os
import shutil
import stat
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from judge import log
from judge.execution.capabilities import system_name
from judge.execution.launcher.sealed_files import sealed_copy
from judge.execution.launcher_client import RunError
from judge.model.execution import DISK_FULL
from judge.model.quantities import MB

Outcome = TypeVar("Outcome")

_SMALL_BYTES = MB
# A sealed (unchangeable) copy is held in memory. So a file above this size is copied to the
# temporary folder instead.
_MAX_SEALED_BYTES = 256 * MB
# A shared copy that no run is using is called idle. These limit the number of idle copies, their
# total size in memory, and their total size on disk. The newest idle copy in memory and the newest
# on disk are always kept.
_MAX_IDLE, _MAX_IDLE_IN_MEMORY, _MAX_IDLE_ON_DISK = 16, 128 * MB, 1024 * MB
# Each large temporary file gets its own modification time in 1970, so any later write changes that
# time. The times are 2s apart, because some file systems round times to 2s.
_LONG_AGO_S = 10**9
_OLD_TIMES = itertools.count(step=2)


class ChangedFile(RunError):
    """A program changed the copy of a file that it was given as an argument."""


class RunPaths(NamedTuple):
    """The paths that a run gets instead of the original files."""

    stdin: str
    # The path of each argument's copy, by the path of the original.
    arguments: dict[str, str]
    # If true, `stdin` is still the original file, and the launcher must make an unchangeable
    # (sealed) copy of it for the program.
    seal_stdin: bool = False


class _Copy:
    """One copy of one file. It is written when the first run needs it."""

    def __init__(self, original: Path, workspace: Path, is_stdin: bool) -> None:
        # Keep the original open. Otherwise, if it is deleted, a new file could get its inode number
        # and match `key`.
        self._source = os.open(original, os.O_RDONLY | os.O_NONBLOCK)
        status = os.fstat(self._source)
        is_recent = status.st_mtime > _LONG_AGO_S
        if status.st_size > _SMALL_BYTES and is_recent and original.is_relative_to(workspace):
            # The judge reuses some file names, and a quick rewrite might not change the file's
            # time.
            os.utime(original, (0, next(_OLD_TIMES)))
            status = os.fstat(self._source)
        self.original = original
        self.key = original, is_stdin, _stamp(status)
        self.size = status.st_size
        self.user_count = 0
        self.is_shared = False
        self._workspace = workspace
        self.in_memory = is_stdin and self.size <= _MAX_SEALED_BYTES and _can_seal()
        # /dev/null needs no protection.
        self._path = "" if stat.S_ISREG(status.st_mode) else str(original)
        self._sealed: int | None = None
        self._folder: str | None = None
        self._stamp: tuple[int, ...] | None = None
        self._lock = threading.Lock()

    def path(self) -> str:
        """Return the path of the copy, and write the copy if this is the first call."""
        with self._lock:
            if not self._path:
                path = self._write()
                if self.is_shared or self._folder:
                    # Give the copy an old time, so that even an immediate write changes its time.
                    os.utime(path, ns=(0, 0))
                    self._stamp = _stamp(os.stat(path))
                self._path = path
            return self._path

    def _write(self) -> str:
        if self.in_memory and (sealed := sealed_copy(self._source, self.size)) is not None:
            self._sealed = sealed
            return f"/proc/{os.getpid()}/fd/{sealed}"
        # The copy has the same name as the original, because a checker may print or use that name.
        self._folder = self._folder or tempfile.mkdtemp(prefix="copy-", dir=self._workspace)
        return shutil.copyfile(self.original, os.path.join(self._folder, self.original.name))

    def was_changed(self) -> bool:
        try:
            return self._stamp is not None and self._stamp != _stamp(os.stat(self._path))
        except OSError:
            return True

    def original_is_gone(self) -> bool:
        return os.fstat(self._source).st_nlink == 0

    def remove(self) -> None:
        os.close(self._source)
        if self._sealed is not None:
            os.close(self._sealed)
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)


class FileCopies:
    """Makes and removes the file copies for all runners of one pool. Any thread may use it."""

    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._lock = threading.Lock()
        # The least recently used copy comes first.
        self._shared: dict[object, _Copy] = {}
        self._listings: dict[Path, dict[str, list[Path]]] = {}

    def run_with(
        self,
        stdin: Path,
        arguments: Sequence[Path],
        run: Callable[[RunPaths], Outcome],
        *,
        may_repeat: bool = True,
    ) -> Outcome:
        """Call `run` with the paths of copies of `stdin` and of the files in `arguments`.

        Raises ChangedFile if the program changes its copy of a file in `arguments`. Without
        `may_repeat`, the run shares no copy with other runs, and so is never repeated.
        """
        if not arguments and str(stdin) == os.devnull:
            return run(RunPaths(os.devnull, {}))
        if not arguments and _can_seal() and _is_small_file(stdin):
            # This is the usual kind of run. Let the launcher make the copy, because launchers work
            # in parallel and the judge's threads do not.
            return run(RunPaths(str(stdin), {}, seal_stdin=True))
        with log.ignoring("a shared copy of a file was changed", _SharedCopyChanged):
            return self._run(stdin, arguments, run, share=may_repeat)
        # Any run that shared the copy may have changed it, so repeat this run with a private copy.
        return self._run(stdin, arguments, run, share=False)

    def close(self) -> None:
        with self._lock:
            for copy in list(self._shared.values()):
                self._drop(copy)

    def _run(
        self,
        stdin: Path,
        arguments: Sequence[Path],
        run: Callable[[RunPaths], Outcome],
        share: bool,
    ) -> Outcome:
        copies: list[_Copy] = []
        with ExitStack() as cleanup:
            try:
                for index, original in enumerate((stdin, *self._with_related_files(arguments))):
                    copies.append(self._acquire(original, index == 0, share))
                    cleanup.callback(self._release, copies[-1])
                paths = RunPaths(copies[0].path(), self._argument_paths(copies[1:], cleanup))
            except OSError as error:
                is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
                raise RunError(DISK_FULL if is_full else f"cannot copy a file: {error}") from None
            try:
                return run(paths)
            finally:
                self._check_unchanged(copies)

    def _with_related_files(self, arguments: Sequence[Path]) -> list[Path]:
        """Return `arguments` plus the files that differ from one of them only in the extension.

        For example, 1.hint is added for 1.in, because a checker may read it.
        """
        files = list(arguments)
        for path in arguments:
            if path.suffix and not path.is_relative_to(self._workspace):
                same_stem = self._files_by_stem(path.parent).get(path.stem, ())
                files += (each for each in same_stem if each.is_file() and os.access(each, os.R_OK))
        return list(dict.fromkeys(files))

    def _files_by_stem(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._listings:
            by_stem: dict[str, list[Path]] = {}
            for path in folder.iterdir():
                by_stem.setdefault(path.stem, []).append(path)
            self._listings[folder] = by_stem
        return self._listings[folder]

    def _argument_paths(self, copies: list[_Copy], cleanup: ExitStack) -> dict[str, str]:
        """Return the path that the program gets for each file, by the path of the original.

        Each copy is in a folder of its own, but a checker may look for 1.hint next to 1.in. So for
        the user's files, the program gets links to the copies, and those links are in one folder.
        """
        paths: dict[str, str] = {}
        folders: dict[Path, str] = {}
        for copy in copies:
            original, path = copy.original, copy.path()
            if original.parent in self._listings:
                if original.parent not in folders:
                    folders[original.parent] = tempfile.mkdtemp(prefix="case-", dir=self._workspace)
                    cleanup.callback(shutil.rmtree, folders[original.parent], ignore_errors=True)
                path = os.path.join(folders[original.parent], original.name)
                os.symlink(copy.path(), path)
            paths[str(original)] = path
        return paths

    def _check_unchanged(self, copies: list[_Copy]) -> None:
        """Raise an error if a shared copy, or the copy of an argument, was changed."""
        changed = [copy for copy in copies if copy.was_changed()]
        if shared := [copy for copy in changed if copy.is_shared]:
            with self._lock:
                for copy in shared:
                    self._drop(copy)
            raise _SharedCopyChanged
        # A program that changes its own copy of stdin harms only itself.
        if names := [copy.original.name for copy in changed if copy is not copies[0]]:
            raise ChangedFile(f"wrote to its copy of {names[0]}, which it must only read")

    def _acquire(self, original: Path, is_stdin: bool, share: bool) -> _Copy:
        """Return a copy of the file for one run.

        If the file is large and `share` is set, other runs get the same copy.
        """
        new = _Copy(original, self._workspace, is_stdin)
        if not share or new.size <= _SMALL_BYTES:
            return new
        with self._lock:
            copy = self._shared[new.key] = self._shared.pop(new.key, new)
            copy.is_shared = True
            copy.user_count += 1
            if copy is new:
                self._drop_old(copy.in_memory)
            else:
                new.remove()
            return copy

    def _release(self, copy: _Copy) -> None:
        """Record that a run is done with a copy, and remove the copy unless it is still shared."""
        if not copy.is_shared:
            copy.remove()
            return
        with self._lock:
            copy.user_count -= 1
            if not copy.user_count and self._shared.get(copy.key) is not copy:
                copy.remove()

    def _drop_old(self, in_memory: bool) -> None:
        """Drop shared copies that no run is using, oldest first, until the rest fit the limits.

        `in_memory` chooses which copies to look at: those in memory, or those on disk.
        """
        idle = [
            each
            for each in self._shared.values()
            if each.in_memory == in_memory and not each.user_count
        ]
        max_bytes = _MAX_IDLE_IN_MEMORY if in_memory else _MAX_IDLE_ON_DISK
        kept = kept_bytes = 0
        for copy in reversed(idle):
            fits = not kept or (kept < _MAX_IDLE and kept_bytes + copy.size <= max_bytes)
            if fits and not copy.original_is_gone():
                kept, kept_bytes = kept + 1, kept_bytes + copy.size
            else:
                self._drop(copy)

    def _drop(self, copy: _Copy) -> None:
        """Give this copy to no more runs, and delete it as soon as no run is using it."""
        if self._shared.get(copy.key) is copy:
            del self._shared[copy.key]
            if not copy.user_count:
                copy.remove()


class _SharedCopyChanged(Exception):
    """A run may have read a copy that another run had changed."""


@cache
def _can_seal() -> bool:
    """Return whether this system can make a copy of a file in memory that nobody can change.

    That also needs /proc, because such a copy is opened through a path in /proc.
    """
    if system_name() != "linux":
        return False
    with open(__file__, "rb") as file:
        copy = sealed_copy(file.fileno(), 1)
    if copy is not None:
        os.close(copy)
    else:
        log.debug("this system cannot seal a file in memory, so inputs are copied to the disk")
    return copy is not None


def _is_small_file(path: Path) -> bool:
    try:
        status = os.stat(path)
    except OSError:
        return False
    return stat.S_ISREG(status.st_mode) and status.st_size <= _SMALL_BYTES


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    """Return the parts of a file's status that change when the file is modified or replaced."""
    return status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns
