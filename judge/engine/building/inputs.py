"""All the local files that go into a build, as they are at one moment."""

import os
import re
import stat
from itertools import islice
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
_SCRIPT_RUNNERS = r"(?:ba|da|z)?sh|[cg]?make|ninja|cargo|perl|\{python\}|python[\d.]*"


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
    # Whether a copy of its own files would not build.
    reaches_outside: bool


def read_inputs(job: Job) -> Inputs:
    program, reader = job.program, _Reader()
    names = sorted(walk_files(program.path)) if program.is_folder else [program.path.name]
    own = {name: file for name in names if (file := reader.read(program.folder / name))}
    known = {program.folder / name: file for name, file in own.items()}
    others: dict[Path, File] = {}
    complete = not _is_scripted(job)
    try:
        _add_others(job, reader, known, others)
    except (Untraceable, TooLarge, OSError):
        complete = False
    may_reach = program.language.family in SCANNERS and not job.confined
    return Inputs(own, others, complete, may_reach and (bool(others) or not complete))


def named_paths(words: tuple[str, ...], job: Job) -> list[Path]:
    """Return what exists of the paths in a command's arguments, such as -I{problem}/include."""
    values = placeholders(job, job.program.folder, ["SOURCE"], None)
    paths = []
    for word in fill(("/", *words[1:]), job, values, ()).arguments[1:]:
        for piece in (word, *re.split("[:,]", word)):
            if match := re.fullmatch(r"(?s)(?:[-@][^/]*|\w+=)?(/.*?)\*?", piece):
                paths.append(Path(match[1]))
    return [each for each in dict.fromkeys(paths) if os.path.exists(each)]


def _is_scripted(job: Job) -> bool:
    """A script may start any compiler on any file, so its command does not show what it reads."""
    words = job.program.language.build
    if any(re.fullmatch(_SCRIPT_RUNNERS, os.path.basename(word)) for word in words):
        return True
    # One of the problem's own programs.
    return any(os.sep in word and not word.startswith((os.sep, "~")) for word in words[:1])


def _add_others(
    job: Job, reader: "_Reader", own: dict[Path, File], others: dict[Path, File]
) -> None:
    language = job.program.language
    scan = SCANNERS.get(language.family)
    named = named_paths(language.build, job)
    # A file of options, or a linker's folder, leads to files that nothing here names.
    if any(word.startswith(("@", "-L")) for word in language.build):
        raise Untraceable
    if not scan:
        # Such as a class path: nothing says which of its files count.
        folders = [each for each in named if each.is_dir() and each != job.program.folder]
        inside = (folder / name for folder in folders for name in walk_files(folder))
        named += islice(inside, 2 * _MOST_IMPORTS)
    listed = (os.environ.get(variable, "").split(":") for variable in _INCLUDE_VARIABLES)
    standard = [Path(each) for group in (*listed, [_LOCAL_INCLUDE]) for each in group if each]
    search = [each for each in named + standard if os.path.isdir(each)]
    headers = [path for path in own if path.suffix in language.headers]
    waiting = [*job.program.sources, *headers, *named]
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
