"""Copy source files to the temporary folder, so that no program is given the user's own.

A copy also keeps a long command on the sources as they were when it started.
"""

import os
import shutil
from pathlib import Path
from tempfile import mkdtemp

from judge.model.program import SOURCE_COPY_PREFIX

# Outside the problem, a folder with more entries than this, such as /tmp, gets no links.
_MOST_LINKS = 500


class SourceTree:
    """A folder that repeats the file system from `/`, with copies of chosen files.

    Everything beside a copy, or beside a folder above it, is a link to the real thing. So a
    relative path such as `../lib/io.h` leads to the same content as it does from the original.
    """

    def __init__(self, workspace: Path, problem_root: Path) -> None:
        self.base = Path(mkdtemp(prefix=SOURCE_COPY_PREFIX, dir=workspace))
        self._problem_root = problem_root
        self._folders: set[Path] = set()
        self._copied: set[Path] = set()

    def add(self, path: Path) -> Path:
        """Copy a file, unless it was copied before, and return its place in the tree."""
        real = Path(os.path.realpath(path))
        copy = self._make_room(real) if real not in self._copied else self._place(real)
        if real not in self._copied:
            shutil.copyfile(real, copy)
            copy.chmod(0o400 | real.stat().st_mode & 0o100)
            self._copied.add(real)
        if not path.is_symlink():
            return copy
        # It stays a link, because Python looks for a script's modules where its link leads.
        link = self._make_room(Path(os.path.realpath(path.parent), path.name))
        link.symlink_to(copy)
        return link

    def add_folder(self, folder: Path) -> Path:
        """Return the place of a folder in the tree. It holds links until files are added."""
        real = Path(os.path.realpath(folder))
        if real not in self._folders:
            if real != real.parent:
                self._make_room(real).mkdir()
            self._folders.add(real)
            place = self._place(real)
            for name in self._names_in(real):
                os.symlink(os.path.join(real, name), os.path.join(place, name))
        return self._place(real)

    def _place(self, real: Path) -> Path:
        return self.base / real.relative_to(real.anchor)

    def _make_room(self, real: Path) -> Path:
        """Return the place of `real`, with no link left there that a write would follow."""
        place = self.add_folder(real.parent) / real.name
        place.unlink(missing_ok=True)
        return place

    def _names_in(self, folder: Path) -> list[str]:
        try:
            names = os.listdir(folder)
        except PermissionError:
            return []
        is_needed = len(names) <= _MOST_LINKS or folder.is_relative_to(self._problem_root)
        return names if is_needed else []
