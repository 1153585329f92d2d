"""A problem at one moment: what it says, and the state of every file that a verdict rests on."""

import os
import stat
import time
from pathlib import Path
from typing import NamedTuple

from judge import log
from judge.files.chunks import digest
from judge.files.folders import is_litter
from judge.formats.load import Selection, load_problem
from judge.judging.fingerprint import files_of, fingerprint, programs_of
from judge.languages.building import watched_files
from judge.languages.local_modules import local_modules
from judge.model.errors import JudgeError
from judge.model.problem import Problem

# Changes with every write, even one that is undone again. Empty where there is no file.
Stamp = tuple[int, ...]

# Some file systems keep time this coarsely, so a second write may leave the stamp as it was.
_TICK_NS = 2 * 10**9
_MAX_FOLDERS = 1000


class State(NamedTuple):
    stamp: Stamp
    digest: bytes
    # Whether the stamp alone shows the next change.
    aged: bool


class Snapshot(NamedTuple):
    root: Path
    # Or why it cannot be read.
    problem: Problem | JudgeError | OSError
    notes: tuple[str, ...]
    files: dict[Path, State]
    # The files of each program, by its name.
    uses: dict[str, list[Path]]
    # Where a change may come from.
    folders: dict[Path, Stamp]
    taken_ns: int

    def with_dependencies(self) -> "Snapshot":
        """Return this snapshot with the files that the builds since it have turned out to use.

        Learning of a file is not a change to it, so this causes no new round.
        """
        if not isinstance(self.problem, Problem):
            return self
        try:
            uses = _uses(self.problem, _folders_in(self.root))
            paths = [*sorted(self.root.glob("*.yaml")), *files_of(self.problem, uses)]
        except OSError as error:
            log.ignored("cannot update the list of watched files", error)
            return self
        files = {path: self.files.get(path) or self._first_state(path) for path in paths}
        # A file that is no longer used stays if it has changed, so that the change is noticed.
        dropped = {path: state for path, state in self.files.items() if path not in files}
        files |= {path: state for path, state in dropped.items() if state.stamp != _stamp(path)}
        return self._replace(files=files, uses=uses, folders=_parents(files) | self.folders)

    def changed_since(self, earlier: "Snapshot") -> list[Path]:
        """List the files that were added, removed or given other content."""
        now, then = self._digests(), earlier._digests()
        return [path for path in now | then if now.get(path) != then.get(path)]

    def written_since(self, earlier: "Snapshot") -> set[Path]:
        """Return the earlier one's files that a run may have seen in another state."""
        return {
            path
            for path, state in earlier.files.items()
            if state.stamp != _stamp(path) or state.digest != self.files.get(path, state).digest
        }

    def means_same_as(self, other: "Snapshot") -> bool:
        return not self.changed_since(other) and self._loaded() == other._loaded()

    def is_outdated(self) -> bool:
        return any(state.stamp != _stamp(path) for path, state in self.files.items())

    def has_new_names(self) -> bool:
        return any(stamp != _stamp(folder) for folder, stamp in self.folders.items())

    def _first_state(self, path: Path) -> State:
        state = _state(path, None)
        # The build may have read it before that write.
        is_newer = bool(state.stamp) and state.stamp[0] > self.taken_ns
        return State((), b"unknown", aged=False) if is_newer else state

    def _loaded(self) -> str:
        """Return a fingerprint of what loading gave: the problem or the error, and the notes."""
        problem = self.problem
        return fingerprint(problem if isinstance(problem, Problem) else str(problem), self.notes)

    def _digests(self) -> dict[Path, bytes]:
        return {path: state.digest for path, state in self.files.items()}


def take_snapshot(root: Path, selection: Selection, earlier: Snapshot | None) -> Snapshot:
    """`earlier` saves reading the files that have not been written since."""
    taken_ns = time.time_ns()
    known = earlier.files if earlier else {}
    folders = _folders_in(root)
    listed = {folder: _stamp(folder) for folder in folders}
    files = {path: _state(path, known.get(path)) for path in sorted(root.glob("*.yaml"))}
    notes: list[str] = []
    uses: dict[str, list[Path]] = {}
    problem: Problem | JudgeError | OSError
    try:
        problem = load_problem(selection, notes.append)
        uses = _uses(problem, folders)
        paths = files_of(problem, uses)
    except (JudgeError, OSError) as error:
        # The mend may be in any file that mattered before.
        problem, paths = error, list(known)
    files |= {path: _state(path, known.get(path)) for path in dict.fromkeys(paths)}
    return Snapshot(
        root=root,
        problem=problem,
        notes=tuple(notes),
        files=files,
        uses=uses,
        folders=_parents(files) | listed,
        taken_ns=taken_ns,
    )


def _uses(problem: Problem, folders: list[Path]) -> dict[str, list[Path]]:
    return {
        program.name: watched_files(problem, program) + local_modules(program, folders)
        for program in programs_of(problem)
    }


def _parents(files: dict[Path, State]) -> dict[Path, Stamp]:
    links = (Path(os.path.realpath(path)) for path in files if os.path.islink(path))
    return {folder: _stamp(folder) for folder in {path.parent for path in (*files, *links)}}


def _folders_in(root: Path) -> list[Path]:
    """List the nearest ones. A problem may share its folder with a virtual environment."""
    folders = [root]
    for folder in folders:
        try:
            with os.scandir(folder) as entries:
                names = [each.name for each in entries if each.is_dir(follow_symlinks=False)]
        except OSError as error:
            log.ignored(f"cannot list the watched folder {folder}", error)
            continue
        inner = (folder / name for name in sorted(names) if not is_litter(name))
        folders += (each for each in inner if not os.path.exists(each / "pyvenv.cfg"))
        del folders[_MAX_FOLDERS:]
    return folders


def _stamp(path: Path) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_ctime_ns, status.st_mode, status.st_mtime_ns, status.st_size, status.st_ino


def _state(path: Path, known: State | None) -> State:
    stamp = _stamp(path)
    if known and known.aged and known.stamp == stamp:
        return known
    if not (stamp and stat.S_ISREG(stamp[1])):
        return State(stamp, b"", aged=True)
    aged = abs(time.time_ns() - stamp[0]) > _TICK_NS
    try:
        return State(stamp, digest(path), aged)
    except OSError as error:
        log.ignored(f"cannot read the watched file {path}", error)
        return State(stamp, b"", aged)
