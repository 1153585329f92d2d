"""Read a program's own files, and find the paths that its commands name."""

import os
import re
import stat
from pathlib import Path
from typing import NamedTuple

from judge.files.folders import walk_files
from judge.languages.building.commands import BuildJob, fill_command, placeholders
from judge.model.program import Program
from judge.model.quantities import MB, exact_size

_MAX_BYTES = 64 * MB


class FilesTooLarge(Exception):
    """The files that one `LimitedReader` was asked to read exceed its size limit."""


class FileContent(NamedTuple):
    """The content of a file at the time when it was read."""

    content: bytes
    # Only the execute permission bits.
    mode: int
    # The file's change time, which reveals an edit even if the edit was undone.
    changed_ns: int


# The program's single file, or all files in its folder, by their paths relative to
# `Program.folder`.
OwnFiles = dict[str, FileContent]


def read_own_files(program: Program) -> OwnFiles:
    reader = LimitedReader()
    names = sorted(walk_files(program.path)) if program.is_folder else [program.path.name]
    return {name: file for name in names if (file := reader.read(program.folder / name))}


def named_paths(words: tuple[str, ...], job: BuildJob) -> list[Path]:
    """Return the existing absolute paths that a command's arguments mention.

    For example, `-I{problem}/include` gives the problem's `include` folder.
    """
    values = placeholders(job, job.program.folder, ["SOURCE"], None)
    arguments = fill_command(("/", *words[1:]), job, values, ()).arguments[1:]
    return [Path(each) for each in absolute_paths_in(arguments) if os.path.exists(each)]


def absolute_paths_in(arguments: tuple[str, ...]) -> list[str]:
    """Return the absolute paths in arguments, including forms such as `-I/a` and `/a:/b`."""
    pieces = (piece for word in arguments for piece in (word, *re.split("[:,]", word)))
    matches = (re.fullmatch(r"(?s)(?:[-@][^/]*|\w+=)?(/.*?)\*?", piece) for piece in pieces)
    return list(dict.fromkeys(match[1] for match in matches if match))


class LimitedReader:
    """Reads regular files, up to a limit on their total size.

    The limit is needed because a source can `#include` any path, even a huge file.
    """

    def __init__(self) -> None:
        self._remaining_bytes = _MAX_BYTES

    def read(self, path: Path) -> FileContent | None:
        """Return the file's content, or None if the path is missing or is not a regular file."""
        try:
            status = path.stat()
        except OSError:
            return None
        if not stat.S_ISREG(status.st_mode):
            return None
        self._remaining_bytes -= status.st_size
        if self._remaining_bytes < 0:
            raise FilesTooLarge(
                f"its files are over {exact_size(_MAX_BYTES)}; keep only sources there"
            )
        # A file in /proc reports a size of zero, and reading it may block.
        content = path.read_bytes() if status.st_size else b""
        return FileContent(content, status.st_mode & 0o111, status.st_ctime_ns)
