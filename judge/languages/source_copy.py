"""Copy source files to the temporary folder, so that no program is given the user's own files.

The copy also means that editing a source does not affect a command that is already running.
"""

import os
import shutil
from pathlib import Path
from tempfile import gettempdir, mkdtemp

from judge.files.folders import walk_files
from judge.languages.local_modules import local_modules
from judge.model.program import SOURCE_COPY_PREFIX, Program

# If the system's temporary folder, such as /tmp, has more entries than this, a SourceTree makes no
# links to them.
_MAX_TEMPORARY_LINKS = 500


class SourceTree:
    """A temporary folder that looks like the whole file system, with copies of chosen files.

    The copy of `/p/sol/a.cpp` is `BASE/p/sol/a.cpp`. Everything else in `BASE/p/sol`, `BASE/p` and
    `BASE` is a link to the original. So a relative path such as `../lib/io.h` leads to the same
    content from the copy as from the original.
    """

    def __init__(self, workspace: Path) -> None:
        self.base = Path(mkdtemp(prefix=SOURCE_COPY_PREFIX, dir=workspace))
        self._temporary = Path(gettempdir()).resolve()
        self._folders: set[Path] = set()
        self._copied: set[Path] = set()

    def add(self, path: Path) -> Path:
        """Copy a file, unless it is already copied, and return its path in the tree."""
        real = Path(os.path.realpath(path))
        if real not in self._copied:
            copy = shutil.copyfile(real, self._clear_path(real))
            copy.chmod(0o600 | real.stat().st_mode & 0o100)
            self._copied.add(real)
        # If the path goes through a link, make a link in the tree too, and point it to the copy.
        # This matters because Python looks for a script's modules next to the link's target.
        for link in filter(os.path.islink, (path, *path.parents)):
            target = self._path_in_tree(real) if link is path else self.add_folder(link)
            self._clear_path(_in_real_folder(link)).symlink_to(target)
        return self._path_in_tree(_in_real_folder(path))

    def add_program(self, program: Program, *, with_data: bool) -> Program:
        """Copy a program and the user's modules that it imports, and return the copied program.

        If the program is a folder, its other files are copied only with `with_data`. Otherwise the
        tree has links to them.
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
        """Create the tree's version of a real folder, and return its path.

        At first it holds a link to each entry of the real folder. `add` replaces a link with a
        copy.
        """
        real = Path(os.path.realpath(folder))
        if real not in self._folders:
            if real != real.parent:
                self._clear_path(real).mkdir()
            self._folders.add(real)
            mirrored = self._path_in_tree(real)
            for name in self._names_in(real):
                os.symlink(os.path.join(real, name), os.path.join(mirrored, name))
        return self._path_in_tree(real)

    def _path_in_tree(self, real: Path) -> Path:
        return self.base / real.relative_to(real.anchor)

    def _clear_path(self, real: Path) -> Path:
        """Return the place in the tree for the path `real`, after removing any link that is there.

        The link points to the user's file, so writing to it would change that file.
        """
        mirrored = self.add_folder(real.parent) / real.name
        mirrored.unlink(missing_ok=True)
        return mirrored

    def _names_in(self, folder: Path) -> list[str]:
        try:
            names = os.listdir(folder)
        except PermissionError:
            return []
        return [] if len(names) > _MAX_TEMPORARY_LINKS and folder == self._temporary else names


def _in_real_folder(path: Path) -> Path:
    """Return the path with the links in its folders resolved. The last part can stay a link."""
    return Path(os.path.realpath(path.parent), path.name)
