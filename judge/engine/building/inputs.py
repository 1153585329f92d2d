"""All the local files that go into a build, as they are at one moment."""

import os
import re
import stat
from pathlib import Path
from typing import NamedTuple

from judge.engine.building.commands import Job, fill, placeholders
from judge.engine.building.imports import SCANNERS, Untraceable
from judge.model.quantities import MB, exact_size
from judge.problem.folders import walk_files

_MOST_BYTES = 64 * MB
_MOST_IMPORTS = 2000
_INCLUDE_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")
# Where people put their own headers. The compiler's own come with its version.
_LOCAL_INCLUDE = "/usr/local/include"
_OWN_PLACEHOLDERS = ("{source}", "{sources}", "{binary}", "{build}")


class TooLarge(Exception):
    pass


class File(NamedTuple):
    content: bytes
    mode: int
    # Shows an edit that was undone again.
    changed_ns: int


class Inputs(NamedTuple):
    # The program's file or all in its folder, by their paths from `Program.folder`.
    own: dict[str, File]
    # The headers and modules elsewhere, and the files that the build command names.
    others: dict[Path, File]
    # Whether these are surely all.
    complete: bool


def read_inputs(job: Job) -> Inputs:
    program, reader = job.program, _Reader()
    names = sorted(walk_files(program.path)) if program.is_folder else [program.path.name]
    if job.confined and program.is_folder:
        # A link could lead to an answer.
        real = program.path.resolve()
        names = [name for name in names if Path(os.path.realpath(real / name)).is_relative_to(real)]
    own = {name: file for name in names if (file := reader.read(program.folder / name))}
    known = {program.folder / name: file for name, file in own.items()}
    others: dict[Path, File] = {}
    try:
        _add_others(job, reader, known, others)
    except (Untraceable, TooLarge, OSError):
        return Inputs(own, others, complete=False)
    return Inputs(own, others, complete=program.language.family != "scripts")


def named_paths(words: tuple[str, ...], job: Job) -> list[Path]:
    """Return what exists of the paths in a command's arguments, such as -I{problem}/include."""
    program = job.program
    fixed = [word for word in words[1:] if not any(each in word for each in _OWN_PLACEHOLDERS)]
    values = placeholders(job, program.folder, program.sources, None)
    paths = []
    for word in fill(("/", *fixed), job, values, ()).arguments[1:]:
        if match := re.fullmatch(r"(?s)(?:[-@][^/]*|\w+=)?(/.*)", word):
            paths += [each for each in (match[1], *match[1].split(":")) if os.path.exists(each)]
    return [Path(each) for each in dict.fromkeys(paths)]


def _add_others(
    job: Job, reader: "_Reader", own: dict[Path, File], others: dict[Path, File]
) -> None:
    language = job.program.language
    scan = SCANNERS.get(language.family)
    named = named_paths(language.build, job)
    if any(word.startswith("@") for word in language.build):
        raise Untraceable
    if not scan:
        # Such as a class path: nothing says which of its files count.
        folders = [each for each in named if each.is_dir() and each != job.program.folder]
        named += [folder / name for folder in folders for name in walk_files(folder)]
    listed = (os.environ.get(variable, "").split(":") for variable in _INCLUDE_VARIABLES)
    standard = [Path(each) for group in (*listed, [_LOCAL_INCLUDE]) for each in group if each]
    search = [each for each in named + standard if os.path.isdir(each)]
    waiting = [*job.program.sources, *named]
    scanned = set()
    for path in waiting:
        file = own.get(path) or others.get(path) or reader.read(path)
        if file and path not in own:
            others[path] = file
        if len(others) > _MOST_IMPORTS:
            raise TooLarge
        # Headers that include each other through `..` have endless spellings.
        if file and scan and (place := (os.path.realpath(path.parent), path.name)) not in scanned:
            scanned.add(place)
            waiting += scan(path, file.content, search)
    # A linker's -L folder holds libraries that no source names.
    if scan and any(word.startswith("-L") for word in language.build):
        raise Untraceable


class _Reader:
    """Reads regular files, up to a total: a source may name any path at all."""

    def __init__(self) -> None:
        self._left_bytes = _MOST_BYTES

    def read(self, path: Path) -> File | None:
        try:
            status = path.stat()
        except OSError:
            return None
        if not stat.S_ISREG(status.st_mode):
            return None
        self._left_bytes -= status.st_size
        if self._left_bytes < 0:
            raise TooLarge(f"its files are over {exact_size(_MOST_BYTES)}; keep only sources there")
        # Files in /proc claim to be empty, and reading one may block.
        content = path.read_bytes() if status.st_size else b""
        return File(content, status.st_mode & 0o111, status.st_ctime_ns)
