"""List the files whose change calls for a new build, for `judge run --watch`."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from judge import log
from judge.files.folders import walk_files
from judge.languages.building.commands import Job
from judge.languages.building.dependencies import FOLDER, Dependencies, new_paths
from judge.languages.building.imports import SCANNERS
from judge.languages.building.inputs import Reader, TooLarge, named_paths, read_own_files

_MAX_FILES = 2000
# The dependencies of each program's latest build, by the problem folder and the program's name.
# It belongs to the process, because every round of watching opens a new session.
_LATEST: dict[tuple[Path, str], Dependencies] = {}


def remember(job: Job, dependencies: Dependencies) -> None:
    _LATEST[job.problem.root, job.program.name] = dependencies


def files_to_watch(job: Job) -> list[Path]:
    """Return the program's files and the dependencies of its latest build, existing or not."""
    program = job.program
    found = dict.fromkeys(program.sources)
    with log.ignoring(f"cannot list all the files of {program.name}", TooLarge, OSError):
        found |= dict.fromkeys(program.folder / name for name in read_own_files(program))
        latest = _LATEST.get((job.problem.root, program.name))
        if latest:
            found |= dict.fromkeys(_recorded_files(latest, program.folder))
        if not (latest and latest.is_reliable):
            found |= dict.fromkeys(_guessed_files(job))
    return list(found)


def _recorded_files(dependencies: Dependencies, start: Path) -> Iterator[Path]:
    paths = (name for name, (stamp, _) in dependencies.paths.items() if stamp != FOLDER)
    yield from (start / name for name in sorted(paths))
    # One absent file is enough to have its folder watched. The others count once they exist.
    for parent, (_, names) in sorted(dependencies.absent.items()):
        yield start / parent / min(names)
    for path in map(Path, sorted(new_paths(dependencies, start))):
        yield path
        # A missing folder stands for all the files that were looked for in it.
        if path.is_dir():
            yield from (path / each for each in islice(walk_files(path), _MAX_FILES))
    for folder in (start / name for name in sorted(dependencies.folders)):
        yield from sorted(each for each in folder.glob("[!.]*") if each.is_file())


def _guessed_files(job: Job) -> list[Path]:
    """Guess from the command and the source text, where no compiler has given a full list."""
    program = job.program
    named = named_paths(program.language.build, job)
    folders = [each for each in named if each.is_dir()]
    scan = SCANNERS.get(program.language.family)
    if not scan:
        others = (each for each in folders if each != program.folder)
        inside = (folder / name for folder in others for name in walk_files(folder))
        return [*filter(Path.is_file, named), *islice(inside, _MAX_FILES)]
    reader = Reader()
    waiting = [*program.sources, *named]
    found: dict[tuple[str, str], Path] = {}
    for path in waiting:
        # Headers that include each other through `..` have endless spellings.
        place = os.path.realpath(path.parent), path.name
        if place not in found and len(found) < _MAX_FILES and (file := reader.read(path)):
            found[place] = path
            waiting += scan(path, file.content, folders)
    return list(found.values())
