"""Copy source files to the temporary folder, so that no program is given the user's own files.

With a copy, a long command also keeps using the sources as they were when it started.
"""

import os
import shutil
from pathlib import Path
from tempfile import gettempdir, mkdtemp

from judge.files.folders import walk_files
from judge.languages.local_modules import local_modules
from judge.model.program import SOURCE_COPY_PREFIX, Program

# If the system's temporary folder has more entries than this, the tree does not link to them.
_MAX_TEMPORARY_LINKS = 500


class SourceTree:
    """A folder that mirrors the file system from `/`, with real copies of selected files.

    Every other entry next to a copy, or next to one of its parent folders, is a link to the
    original. So a relative path such as `../lib/io.h` leads to the same content from the copy as
    from the original.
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
        # Links in the path stay links, because Python looks for a script's modules next to the
        # target of the link. In the tree, these links point to the copy.
        for link in filter(os.path.islink, (path, *path.parents)):
            target = self._path_in_tree(real) if link is path else self.add_folder(link)
            self._clear_path(_in_real_folder(link)).symlink_to(target)
        return self._path_in_tree(_in_real_folder(path))

    def add_program(self, program: Program, *, with_data: bool) -> Program:
        """Copy a program and the local modules that it imports, and return the copied program.

        The other files in a program's folder are copied only if `with_data` is set. Otherwise they
        stay links.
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
        """Create a folder in the tree and return its path. It holds links until files are added."""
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
        """Return the path of `real` in the tree, after removing any link that is there.

        A write to such a link would change the user's file.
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
    """Resolve the links in a path, except its last part."""
    return Path(os.path.realpath(path.parent), path.name)
