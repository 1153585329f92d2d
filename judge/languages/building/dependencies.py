"""Record the state of everything that a build depended on, and check later that it is unchanged.

This is the one place that decides whether a cached build is still valid. A build depends on the
files that the compiler read, and also on those that it looked for and did not find.
"""

import os
import stat
import time
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from judge import log
from judge.files.hashing import blake2b
from judge.model.quantities import MB

# A larger file, such as a static library, is not hashed, because that would slow down every build.
# Any write to it counts as a change.
_MAX_HASHED_BYTES = MB
_MAX_PATHS = 50_000
# File times come from a clock that may lag by 10ms, and some file systems round them to 2s.
_CLOCK_LAG_S = 0.012
_ROUNDING_NS = 2 * 10**9

# A stamp is a few numbers that show whether a path has changed. A file's stamp is its size, times
# and inode, so every write changes it. A path that is not a regular file gets one of the fixed
# stamps below.
Stamp = tuple[int, ...]
_MISSING: Stamp = ()
FOLDER: Stamp = (0,)
# A device, a pipe, a file in /proc, or a path that cannot be examined.
_UNRELIABLE: Stamp = (1,)


class DependencyReport(NamedTuple):
    """The files, folders and environment variables that a compiler used for one build."""

    # The files that the compiler read, and the paths where it looked for a file.
    paths: Collection[str] = ()
    # Folders in which any new file may change the build.
    folders: Collection[str] = ()
    # The names of environment variables.
    variables: Collection[str] = ()
    # False if the compiler may have used something that is not listed.
    is_complete: bool = True


class Dependencies(NamedTuple):
    """The state of a build's files, folders and environment variables just after the build.

    Relative paths start at the program's folder. The field names are written to the build cache, so
    they are part of its format.
    """

    # Each path's stamp, and the digest of its content if it is a small file.
    paths: dict[str, tuple[Stamp, bytes]]
    # For each folder, its stamp and the names that the build did not find there. A C++ build has
    # thousands of such names. They need not be checked while the folder's stamp stays the same.
    absent: dict[str, tuple[Stamp, list[str]]]
    # For each folder in `DependencyReport.folders`, the names that it contained.
    folders: dict[str, list[str]]
    variables: dict[str, str | None]
    # False if some dependencies may be missing here, or if one changed during the build.
    is_reliable: bool


def wait_for_file_clock(started_ns: int) -> None:
    """Wait until a file that is written is sure to get a later time than `started_ns`.

    File times come from a clock that can be a little behind. Call this before a build reads any
    file, so that its start time shows later which files changed during it.
    """
    passed_s = (time.time_ns() - started_ns) / 10**9
    time.sleep(min(max(_CLOCK_LAG_S - passed_s, 0), _CLOCK_LAG_S))


def record_dependencies(report: DependencyReport, folder: Path, started_ns: int) -> Dependencies:
    """Record the present state of the dependencies of a build that started at `started_ns`."""
    if len(report.paths) > _MAX_PATHS:
        return Dependencies({}, {}, {}, {}, is_reliable=False)
    paths: dict[str, tuple[Stamp, bytes]] = {}
    absent: dict[str, tuple[Stamp, list[str]]] = {}
    for path in _cut_at_missing_folders(report.paths, folder):
        full = os.path.join(folder, path)
        stamp = stamp_of_path(full)
        # Check a link to a missing file separately, because that file can appear without any change
        # to the link's folder.
        if stamp != _MISSING or os.path.islink(full):
            paths[path] = stamp, _digest(full, stamp)
            continue
        parent, name = os.path.split(path)
        if parent not in absent:
            absent[parent] = _folder_stamp(os.path.join(folder, parent)), []
        absent[parent][1].append(name)
    folders = {each: _names_in(os.path.join(folder, each)) for each in report.folders}
    variables = {name: os.environ.get(name) for name in report.variables}
    # Check for recent changes last, so that a change during the lines above is noticed too.
    files = [path for path, (stamp, _) in paths.items() if stamp != FOLDER]
    # Check the folders too, because deleting a file changes only its folder's times.
    examined = {*files, *map(os.path.dirname, files), *absent, *folders}
    is_reliable = (
        report.is_complete
        and all(stamp != _UNRELIABLE for stamp, _ in paths.values())
        and not _changed_since(started_ns, {os.path.join(folder, each) for each in examined})
    )
    return Dependencies(paths, absent, folders, variables, is_reliable)


def combine(earlier: Dependencies, later: Dependencies) -> Dependencies:
    """Return the dependencies of a build that was made in two steps.

    If both steps used a path, its earlier state is kept, so that a change between them is noticed.
    """
    absent = dict(later.absent)
    for folder, (stamp, names) in earlier.absent.items():
        absent[folder] = stamp, names + (absent[folder][1] if folder in absent else [])
    return Dependencies(
        later.paths | earlier.paths,
        absent,
        later.folders | earlier.folders,
        later.variables | earlier.variables,
        earlier.is_reliable and later.is_reliable,
    )


class ChangeDetector:
    """Checks whether the files that cached builds depend on have changed.

    A file that several builds use, such as a system header, is looked up only once.
    """

    def __init__(self) -> None:
        self._stamps: dict[str, Stamp] = {}

    def are_unchanged(self, dependencies: Dependencies, folder: Path) -> bool:
        """Return whether nothing that a cached build depends on has changed since it was built.

        `folder` is the program's folder.
        """
        start = os.path.join(folder, "")
        for path, (old_stamp, old_digest) in dependencies.paths.items():
            full = path if path.startswith(os.sep) else start + path
            if (stamp := self._stamps.get(full)) is None:
                stamp = self._stamps[full] = stamp_of_path(full)
            if stamp != old_stamp and not (old_digest and old_digest == _digest(full, stamp)):
                return False
        return (
            dependencies.is_reliable
            and not new_paths(dependencies, folder)
            and all(os.environ.get(name) == old for name, old in dependencies.variables.items())
            and all(
                _names_in(os.path.join(start, path)) == old
                for path, old in dependencies.folders.items()
            )
        )


def new_paths(dependencies: Dependencies, folder: Path) -> list[str]:
    """Return the paths that the build looked for and did not find, but that exist now."""
    found: list[str] = []
    for parent, (old_stamp, names) in dependencies.absent.items():
        full = os.path.join(folder, parent)
        if _folder_stamp(full) != old_stamp:
            paths = (os.path.join(full, name) for name in names)
            found += (path for path in paths if stamp_of_path(path) != _MISSING)
    return found


def stamp_of_path(path: str) -> Stamp:
    """Return the stamp of a path: a few numbers that change whenever a file is written to."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return _MISSING
    except OSError as error:
        log.ignored("cannot check a file that a build depends on", error)
        return _UNRELIABLE
    if stat.S_ISDIR(status.st_mode):
        return FOLDER
    if not stat.S_ISREG(status.st_mode) or path.startswith(("/proc/", "/sys/")):
        return _UNRELIABLE
    return _stamp_of(status)


def _folder_stamp(folder: str) -> Stamp:
    """Return numbers that change whenever a name is added to the folder or removed from it."""
    try:
        return _stamp_of(os.stat(folder))
    except OSError:
        return _MISSING


def _stamp_of(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def _digest(path: str, stamp: Stamp) -> bytes:
    """Return a hash of a small file's content, or empty bytes for any other path."""
    if stamp in (_MISSING, FOLDER, _UNRELIABLE) or stamp[0] > _MAX_HASHED_BYTES:
        return b""
    try:
        # A kernel file reports a size of zero, and reading it may block.
        return blake2b(Path(path).read_bytes() if stamp[0] else b"", digest_size=16).digest()
    except OSError as error:
        log.ignored("cannot read a file that a build depends on", error)
        return b""


def _names_in(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except OSError as error:
        log.ignored("cannot list a folder that a build depends on", error)
        return []


def _cut_at_missing_folders(paths: Collection[str], start: Path) -> set[str]:
    """Shorten each path to its first missing folder: if `a` is missing, `a/b/c.h` becomes `a`.

    One check that `a` is still missing then covers all the paths below it.
    """
    is_missing = cache(lambda path: stamp_of_path(os.path.join(start, path)) == _MISSING)

    def shorten(path: str) -> str:
        parent = os.path.dirname(path)
        while parent != path and is_missing(parent):
            path, parent = parent, os.path.dirname(parent)
        return path

    return set(map(shorten, paths))


def _changed_since(started_ns: int, paths: set[str]) -> bool:
    """Return whether any of the paths has changed since `started_ns`.

    For `a/b.h`, it also counts as a change if `a` is a link and that link has changed.
    """
    parents = map(Path, set(map(os.path.dirname, paths)))
    ancestors = {str(each) for parent in parents for each in (parent, *parent.parents)}
    for path in (*paths, *filter(os.path.islink, ancestors)):
        with suppress(OSError):
            for status in (os.lstat(path), os.stat(path)):
                is_rounded = status.st_ctime_ns % 10**9 == 0
                if status.st_ctime_ns + is_rounded * _ROUNDING_NS > started_ns:
                    return True
    return False
