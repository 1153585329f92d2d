"""Work out which of the user's files a path in a stack trace means."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from judge.model.program import SOURCE_COPY_PREFIX, Program
from judge.model.result import SourceLine

# A program is built and run from a copy in the judge's temporary folder. A build from the cache
# names the temporary folder of an earlier command, so these patterns match any such folder.
_TEMPORARY_FOLDER = re.compile(r"/judge-\w+/")
# A copy in a SourceTree. The group is the path of the original.
_MIRRORED_PATH = re.compile(rf"(?s).*?/judge-\w+/(?:file-\d+/)?{SOURCE_COPY_PREFIX}\w+(/.*)")
# Libraries may be installed inside the problem folder, for example in `.venv`.
_INSTALLED_LIBRARY = re.compile(r"(?:^|/)(?:\.[^./][^/]*|site-packages|node_modules)/")


class UserFiles:
    """Tells the source files of one program and its author from those of libraries."""

    def __init__(self, program: Program, workspace: Path) -> None:
        self._program = program
        self._workspace = workspace.resolve()
        self._folder = program.folder.resolve()
        name = program.name
        # The program's folder, as a path from the problem folder.
        self._folder_name = name if program.is_folder else os.path.dirname(name)
        self._sources = {source.resolve(): source for source in program.sources}
        self._names: dict[str, str | None] = {}

    def lines(self, frames: Iterable[tuple[str, str]]) -> list[SourceLine]:
        """Return the frames that are in the user's files. Each frame is a path and a line."""
        named = ((self.name_of(path), int(line)) for path, line in frames)
        return [SourceLine(name, line) for name, line in named if name and line]

    def name_of(self, printed: str) -> str | None:
        """Return the file's path from the problem folder, or None if it is not the user's file."""
        if printed not in self._names:
            path = None if "\0" in printed else self._find(printed)
            self._names[printed] = self._name(path) if path else None
        return self._names[printed]

    def source_named(self, file_name: str) -> str:
        """Return the path of the source that the JVM calls `file_name`, or "" if there is none.

        A program with one source may have been renamed for its build, as in `Main.java`.
        """
        sources = self._program.sources
        named = [each for each in sources if len(sources) == 1 or each.name == file_name]
        return str(named[0].relative_to(self._program.folder)) if len(named) == 1 else ""

    def _find(self, printed: str) -> Path | None:
        if not os.path.isabs(printed):
            return self._if_file(self._folder / printed)
        if mirrored := _MIRRORED_PATH.fullmatch(printed):
            original = self._if_file(Path(mirrored[1]))
            if original and (
                not self._program.language.build or self._is_in_users_folder(original)
            ):
                return original
            # A build from the cache may have been made from an equal file in another folder.
            return self._original_of_copy(printed) or original
        if path := self._if_file(Path(printed)):
            return path if self._is_in_users_folder(path) else None
        return self._original_of_copy(printed)

    def _if_file(self, path: Path) -> Path | None:
        real = Path(os.path.realpath(path))
        return real if os.path.isfile(real) and not real.is_relative_to(self._workspace) else None

    def _is_in_users_folder(self, path: Path) -> bool:
        """Return whether the file is in the program's folder or in the problem folder."""
        from_root = (self._name(path), os.path.relpath(path, self._folder))
        return path in self._sources or any(
            not name.startswith("../") and not _INSTALLED_LIBRARY.search(name) for name in from_root
        )

    def _original_of_copy(self, printed: str) -> Path | None:
        """Return the program's file whose path has the longest ending in common with the copy's."""
        if not _TEMPORARY_FOLDER.search(printed):
            return None
        parts = Path(os.path.normpath(printed)).parts
        program = self._program
        if not program.is_folder:
            # Go's only source is renamed to `main.go` for its build.
            return program.path.resolve() if parts[-1] in (program.path.name, "main.go") else None
        endings = (self._folder.joinpath(*parts[start:]) for start in range(1, len(parts)))
        return next(filter(None, map(self._if_file, endings)), None)

    def _name(self, path: Path) -> str:
        # A source may be a link. Name it as the user did, and not by its target.
        source = self._sources.get(path)
        inside = (
            source.relative_to(self._program.folder)
            if source
            else os.path.relpath(path, self._folder)
        )
        return os.path.normpath(os.path.join(self._folder_name, inside))
