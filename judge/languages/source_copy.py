"""Copy source files to the temporary folder, so that no program is given the user's own.

A copy also keeps a long command on the sources as they were when it started.
"""

import os
import shutil
from pathlib import Path
from tempfile import gettempdir, mkdtemp

from judge.files.folders import walk_files
from judge.languages.local_modules import local_modules
from judge.model.program import SOURCE_COPY_PREFIX, Program

# The system's temporary folder gets no links if it has more entries than this.
_MAX_TEMPORARY_LINKS = 500


class SourceTree:
    """A folder that repeats the file system from `/`, with copies of chosen files.

    Everything beside a copy, or beside a folder above it, is a link to the real thing. So a
    relative path such as `../lib/io.h` leads to the same content as it does from the original.
    """

    def __init__(self, workspace: Path) -> None:
        self.base = Path(mkdtemp(prefix=SOURCE_COPY_PREFIX, dir=workspace))
        self._temporary = Path(gettempdir()).resolve()
        self._folders: set[Path] = set()
        self._copied: set[Path] = set()

    def add(self, path: Path) -> Path:
        """Copy a file, unless it was copied before, and return its place in the tree."""
        real = Path(os.path.realpath(path))
        if real not in self._copied:
            copy = shutil.copyfile(real, self._make_room(real))
            copy.chmod(0o600 | real.stat().st_mode & 0o100)
            self._copied.add(real)
        # Links on the way stay links, because Python looks for a script's modules where its link
        # leads. They now lead to the copy.
        for link in filter(os.path.islink, (path, *path.parents)):
            target = self._place(real) if link is path else self.add_folder(link)
            self._make_room(_in_real_folder(link)).symlink_to(target)
        return self._place(_in_real_folder(path))

    def add_program(self, program: Program, *, with_data: bool) -> Program:
        """Return the program as it is run from this tree, with the local modules that it imports.

        The other files of a folder stay links, unless `with_data` is set.
        """
        sources = tuple(map(self.add, program.sources))
        for module in local_modules(program, [], with_environment=False):
            self.add(module)
        if not program.is_folder:
            return program._replace(path=sources[0], sources=sources)
        for name in walk_files(program.path) if with_data else ():
            if (program.path / name).is_file():
                self.add(program.path / name)
        folder = self.add_folder(program.path)
        inside = tuple(folder / source.relative_to(program.path) for source in program.sources)
        return program._replace(path=folder, sources=inside)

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
        return [] if len(names) > _MAX_TEMPORARY_LINKS and folder == self._temporary else names


def _in_real_folder(path: Path) -> Path:
    """Resolve the links in a path, except its last part."""
    return Path(os.path.realpath(path.parent), path.name)
