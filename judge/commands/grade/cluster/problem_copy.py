"""Copy a problem to a machine that shares no file system with this one.

The files travel once, and are cached under a hash of their names and contents. The `Problem` itself
is small, and travels with each batch. Its paths are then changed to those of the cached files.
"""

import io
import os
import pickle
import shutil
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from judge.commands.grade.batch import Batch
from judge.commands.grade.problems import GradedProblem
from judge.files.cache_files import evict, make_private_folder, mark_as_used
from judge.files.chunks import digest, read_chunks
from judge.files.user_folders import cache_folder
from judge.judging.fingerprint import fingerprint
from judge.model.errors import JudgeError
from judge.model.problem import Problem
from judge.model.quantities import MB

MAX_CACHE_BYTES = 8192 * MB
_PARCEL_BYTES = 16 * MB
# Pieces of files, in order. Each is a relative path, whether it is executable, and some content.
Parcel = list[tuple[str, bool, bytes]]


class ProblemCopy:
    """What the workers need of one problem."""

    def __init__(self, problem: GradedProblem, ready: Problem) -> None:
        self._problem = ready._replace(
            tidy=None, generator=None, visualizer=None, special_cases=(), cases_from=None
        )
        finder = _PathPickler(Path(os.sep))
        finder.dump(self._problem)
        paths = {*problem.digests, *finder.paths}
        files = {Path(os.path.normpath(path.absolute())): path for path in paths if path.is_file()}
        # A helper program may use a file outside the problem folder, such as ../testlib.h.
        self._base = Path(os.path.commonpath([ready.root, *files]))
        self._files = {str(full.relative_to(self._base)): path for full, path in files.items()}
        self._digests = problem.digests

    @cached_property
    def key(self) -> str:
        known = self._digests
        return _key({name: known.get(path) or digest(path) for name, path in self._files.items()})

    def parcels(self) -> Iterator[Parcel]:
        parcel: Parcel = []
        size = 0
        for name, path in self._files.items():
            is_executable = os.access(path, os.X_OK)
            parcel.append((name, is_executable, b""))
            for chunk in read_chunks(path):
                parcel.append((name, is_executable, chunk))
                if (size := size + len(chunk)) >= _PARCEL_BYTES:
                    yield parcel
                    parcel, size = [], 0
        yield parcel

    def pack(self, batch: Batch) -> bytes:
        """Return the batch in the form that `unpack` reads."""
        pickler = _PathPickler(self._base)
        pickler.dump(batch._replace(problem=self._problem))
        return pickler.file.getvalue()


class _PathPickler(pickle.Pickler):
    """Writes each path as a path from the folder `base`, and lists the paths that it has seen."""

    def __init__(self, base: Path) -> None:
        self.file = io.BytesIO()
        self.paths: set[Path] = set()
        self._base = base
        super().__init__(self.file, protocol=5)

    def persistent_id(self, value: Any) -> tuple[str, bool] | None:
        if not isinstance(value, Path):
            return None
        self.paths.add(value)
        return os.path.relpath(value, self._base), value.is_dir()


def unpack(packed: bytes, folder: Path) -> Batch:
    """Return a batch from `ProblemCopy.pack`, with its paths in the cached copy `folder`."""

    class PathUnpickler(pickle.Unpickler):
        def persistent_load(self, path_id: tuple[str, bool]) -> Path:
            path, is_folder = folder / path_id[0], path_id[1]
            # A folder without files was not sent.
            if is_folder and os.pardir not in path.parts:
                path.mkdir(parents=True, exist_ok=True)
            return path

    batch: Batch = PathUnpickler(io.BytesIO(packed)).load()
    return batch


def has_copy(key: str) -> bool:
    return (_cache() / key).is_dir()


def receive(transfer: str, parcel: Parcel) -> None:
    """Add a parcel to the unfinished copy called `transfer`."""
    for name, is_executable, content in parcel:
        path = _cache() / transfer / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(content)
        path.chmod(0o700 if is_executable else 0o600)


def finish(transfer: str, key: str) -> bool:
    """Give a copy its final name. Return False if its files are not those of `key`."""
    folder = _cache() / transfer
    try:
        if _key_of_folder(folder) != key:
            return False
        # Make room, by removing the copies that were used longest ago.
        mark_as_used(folder)
        size = sum(path.stat().st_size + 4096 for path in folder.rglob("*"))
        evict([_cache()], max(MAX_CACHE_BYTES, 2 * size))
        if not has_copy(key):
            folder.rename(_cache() / key)
    except OSError:
        # Another worker on this machine may have finished the same copy first.
        if not has_copy(key):
            raise
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    return True


_checked_keys: set[str] = set()


def checked_copy(key: str) -> Path | None:
    """Return the folder of a cached copy, or None if it is missing or was damaged on disk."""
    folder = _cache() / key
    if not folder.is_dir():
        return None
    if key not in _checked_keys and _key_of_folder(folder) != key:
        shutil.rmtree(folder, ignore_errors=True)
        return None
    _checked_keys.add(key)
    mark_as_used(folder)
    return folder


def _cache() -> Path:
    folder = cache_folder() / "problems"
    if not make_private_folder(folder):
        raise JudgeError(
            f"cannot store problems in {folder}; let only the worker's user write there, "
            "or set XDG_CACHE_HOME"
        )
    return folder.resolve()


def _key_of_folder(folder: Path) -> str:
    files = filter(Path.is_file, folder.rglob("*"))
    return _key({str(path.relative_to(folder)): digest(path) for path in files})


def _key(digests: Mapping[str, bytes]) -> str:
    return fingerprint(sorted((name, each.hex()) for name, each in digests.items()))
