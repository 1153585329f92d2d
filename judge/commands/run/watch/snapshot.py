"""Record a problem at one moment, with the state of every file that a verdict depends on."""

import os
import stat
import time
from pathlib import Path
from typing import NamedTuple

from judge import log
from judge.files.chunks import digest
from judge.files.folders import is_junk
from judge.formats.load import Selection, load_problem
from judge.formats.user_settings import user_settings_path
from judge.judging.fingerprint import files_of, fingerprint, programs_of
from judge.languages.building import watched_files
from judge.languages.local_modules import local_modules
from judge.model.errors import JudgeError
from judge.model.problem import Problem

# A file's metadata. It changes with every write, even if the old content is restored. It is empty
# if the file does not exist.
Stamp = tuple[int, ...]

# Some file systems store times in steps this large. A second write within that time may leave the
# file's metadata unchanged.
_TIME_RESOLUTION_NS = 2 * 10**9
_MAX_FOLDERS = 1000


class FileState(NamedTuple):
    """The metadata of a file and the digest of its content."""

    stamp: Stamp
    digest: bytes
    # Whether an unchanged `stamp` proves that the content is unchanged. It does not if the file had
    # only just been written (see `_TIME_RESOLUTION_NS`).
    trust_stamp: bool


class Snapshot(NamedTuple):
    """A loaded problem, and the state of its files and folders at that time."""

    root: Path
    # The problem, or the error that loading it raised.
    problem: Problem | JudgeError | OSError
    notes: tuple[str, ...]
    files: dict[Path, FileState]
    # The files of each program, by its name.
    program_files: dict[str, list[Path]]
    # The folders to watch for changes.
    folders: dict[Path, Stamp]
    taken_ns: int

    def with_dependencies(self) -> "Snapshot":
        """Return this snapshot, plus the files that builds have used since it was taken.

        An example is a header that a solution includes. Learning about such a file does not count
        as a change, so it does not cause the problem to be judged again.
        """
        if not isinstance(self.problem, Problem):
            return self
        try:
            program_files = _program_files(self.problem, _folders_in(self.root))
            paths = [*_settings_files(self.root), *files_of(self.problem, program_files)]
        except OSError as error:
            log.ignored("cannot update the list of watched files", error)
            return self
        files = {path: self.files.get(path) or self._first_state(path) for path in paths}
        # Keep a file that no build uses any more if it has changed, so that the change is noticed.
        dropped = {path: state for path, state in self.files.items() if path not in files}
        files |= {path: state for path, state in dropped.items() if state.stamp != _stamp(path)}
        return self._replace(
            files=files, program_files=program_files, folders=_parent_folders(files) | self.folders
        )

    def changed_since(self, earlier: "Snapshot") -> list[Path]:
        """List the files that were added or removed, or whose content changed."""
        now, then = self._digests(), earlier._digests()
        return [path for path in now | then if now.get(path) != then.get(path)]

    def written_since(self, earlier: "Snapshot") -> set[Path]:
        """Return the files that something wrote to after the snapshot `earlier` was taken.

        This includes a file that was changed and then changed back.
        """
        return {
            path
            for path, state in earlier.files.items()
            if state.stamp != _stamp(path) or state.digest != self.files.get(path, state).digest
        }

    def is_equivalent_to(self, other: "Snapshot") -> bool:
        """Return whether both snapshots have the same file contents and the same loaded problem."""
        return (
            not self.changed_since(other) and self._load_fingerprint() == other._load_fingerprint()
        )

    def is_outdated(self) -> bool:
        """Return whether any of the files has been written or removed since the snapshot."""
        return any(state.stamp != _stamp(path) for path, state in self.files.items())

    def has_changed_folders(self) -> bool:
        """Return whether a file was added, removed or renamed in any of the folders."""
        return any(stamp != _stamp(folder) for folder, stamp in self.folders.items())

    def _first_state(self, path: Path) -> FileState:
        """Return the state of a file that a build used, but that is not in this snapshot."""
        state = _state(path, None)
        # If the file was written after the snapshot, the build may have read its older content.
        is_newer = bool(state.stamp) and state.stamp[0] > self.taken_ns
        return FileState((), b"unknown", trust_stamp=False) if is_newer else state

    def _load_fingerprint(self) -> str:
        """Return a hash of the loaded problem (or the error from loading it) and of its notes."""
        problem = self.problem
        return fingerprint(problem if isinstance(problem, Problem) else str(problem), self.notes)

    def _digests(self) -> dict[Path, bytes]:
        return {path: state.digest for path, state in self.files.items()}


def take_snapshot(root: Path, selection: Selection, earlier: Snapshot | None) -> Snapshot:
    """Load the problem and record its files. Files unchanged since `earlier` are not read again."""
    taken_ns = time.time_ns()
    known = earlier.files if earlier else {}
    folders = _folders_in(root)
    listed = {folder: _stamp(folder) for folder in folders}
    files = {path: _state(path, known.get(path)) for path in _settings_files(root)}
    notes: list[str] = []
    program_files: dict[str, list[Path]] = {}
    problem: Problem | JudgeError | OSError
    try:
        problem = load_problem(selection, notes.append)
        program_files = _program_files(problem, folders)
        paths = files_of(problem, program_files)
    except (JudgeError, OSError) as error:
        # Keep watching the same files as before, because the user may fix the error in any of them.
        problem, paths = error, list(known)
    files |= {path: _state(path, known.get(path)) for path in dict.fromkeys(paths)}
    return Snapshot(
        root=root,
        problem=problem,
        notes=tuple(notes),
        files=files,
        program_files=program_files,
        folders=_parent_folders(files) | listed,
        taken_ns=taken_ns,
    )


def _settings_files(root: Path) -> list[Path]:
    """List the problem's settings files, and the user settings even if that file does not exist."""
    return [*sorted(root.glob("*.yaml")), *filter(None, [user_settings_path()])]


def _program_files(problem: Problem, folders: list[Path]) -> dict[str, list[Path]]:
    return {
        program.name: watched_files(problem, program) + local_modules(program, folders)
        for program in programs_of(problem)
    }


def _parent_folders(files: dict[Path, FileState]) -> dict[Path, Stamp]:
    """Return the metadata of each folder that holds one of the files.

    For a symbolic link, the folder of the file that it points to is included too.
    """
    links = (Path(os.path.realpath(path)) for path in files if os.path.islink(path))
    return {folder: _stamp(folder) for folder in {path.parent for path in (*files, *links)}}


def _folders_in(root: Path) -> list[Path]:
    """List `root` and its subfolders, the nearest first, up to `_MAX_FOLDERS`.

    A problem may share its folder with a Python virtual environment, which is skipped.
    """
    folders = [root]
    for folder in folders:
        try:
            with os.scandir(folder) as entries:
                names = [each.name for each in entries if each.is_dir(follow_symlinks=False)]
        except OSError as error:
            log.ignored(f"cannot list the watched folder {folder}", error)
            continue
        inner = (folder / name for name in sorted(names) if not is_junk(name))
        folders += (each for each in inner if not os.path.exists(each / "pyvenv.cfg"))
        del folders[_MAX_FOLDERS:]
    return folders


def _stamp(path: Path) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_ctime_ns, status.st_mode, status.st_mtime_ns, status.st_size, status.st_ino


def _state(path: Path, known: FileState | None) -> FileState:
    stamp = _stamp(path)
    if known and known.trust_stamp and known.stamp == stamp:
        return known
    if not (stamp and stat.S_ISREG(stamp[1])):
        return FileState(stamp, b"", trust_stamp=True)
    trust_stamp = abs(time.time_ns() - stamp[0]) > _TIME_RESOLUTION_NS
    try:
        return FileState(stamp, digest(path), trust_stamp)
    except OSError as error:
        log.ignored(f"cannot read the watched file {path}", error)
        return FileState(stamp, b"", trust_stamp)
