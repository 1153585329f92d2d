"""Read a program's own files, and find the paths that its commands name."""

import os
import re
import stat
from pathlib import Path
from typing import NamedTuple

from judge.files.folders import walk_files
from judge.languages.building.commands import Job, fill, placeholders
from judge.model.program import Program
from judge.model.quantities import MB, exact_size

_MAX_BYTES = 64 * MB


class TooLarge(Exception):
    pass


class File(NamedTuple):
    content: bytes
    mode: int
    # Shows an edit that was undone again.
    changed_ns: int


# The program's file, or all files in its folder, by their paths from `Program.folder`.
OwnFiles = dict[str, File]


def read_own_files(program: Program) -> OwnFiles:
    reader = Reader()
    names = sorted(walk_files(program.path)) if program.is_folder else [program.path.name]
    return {name: file for name in names if (file := reader.read(program.folder / name))}


def named_paths(words: tuple[str, ...], job: Job) -> list[Path]:
    """Return the existing paths in a command's arguments, such as -I{problem}/include."""
    values = placeholders(job, job.program.folder, ["SOURCE"], None)
    arguments = fill(("/", *words[1:]), job, values, ()).arguments[1:]
    return [Path(each) for each in absolute_paths_in(arguments) if os.path.exists(each)]


def absolute_paths_in(arguments: tuple[str, ...]) -> list[str]:
    """Return the absolute paths in arguments, also those after an option's name or in a list."""
    pieces = (piece for word in arguments for piece in (word, *re.split("[:,]", word)))
    matches = (re.fullmatch(r"(?s)(?:[-@][^/]*|\w+=)?(/.*?)\*?", piece) for piece in pieces)
    return list(dict.fromkeys(match[1] for match in matches if match))


class Reader:
    """Reads regular files up to a total size, because a source may name any path at all."""

    def __init__(self) -> None:
        self._left_bytes = _MAX_BYTES

    def read(self, path: Path) -> File | None:
        try:
            status = path.stat()
        except OSError:
            return None
        if not stat.S_ISREG(status.st_mode):
            return None
        self._left_bytes -= status.st_size
        if self._left_bytes < 0:
            raise TooLarge(f"its files are over {exact_size(_MAX_BYTES)}; keep only sources there")
        # Files in /proc claim to be empty, and reading one may block.
        content = path.read_bytes() if status.st_size else b""
        return File(content, status.st_mode & 0o111, status.st_ctime_ns)
