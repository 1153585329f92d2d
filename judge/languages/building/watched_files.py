"""List the files that a program depends on, for `judge run --watch` and `--changed`."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from judge import log
from judge.files.folders import walk_files
from judge.languages.building.commands import BuildJob
from judge.languages.building.dependencies import FOLDER, Dependencies, new_paths
from judge.languages.building.imports import SCANNERS
from judge.languages.building.inputs import (
    FilesTooLarge,
    LimitedReader,
    named_paths,
    read_own_files,
)
from judge.languages.building.latest_builds import latest_builds

_MAX_FILES = 2000


def files_to_watch(job: BuildJob) -> list[Path]:
    """Return the program's files and the dependencies of its latest build. Some may not exist."""
    program = job.program
    found = dict.fromkeys(program.sources)
    with log.ignoring(f"cannot list all the files of {program.name}", FilesTooLarge, OSError):
        found |= dict.fromkeys(program.folder / name for name in read_own_files(program))
        latest = [each.dependencies for each in latest_builds(job)]
        for dependencies in latest:
            found |= dict.fromkeys(_recorded_files(dependencies, program.folder))
        if not (latest and all(each.is_reliable for each in latest)):
            found |= dict.fromkeys(_guessed_files(job))
    return list(found)


def files_in_run_command(job: BuildJob) -> list[Path]:
    """Return the files that a custom `run` command names, also by a subfolder of the problem."""
    language, root = job.program.language, job.problem.root
    named = named_paths(language.run, job) if language.customised else []
    paths = [each for each in named if each.is_file() or each.is_relative_to(root)]
    return _files_under(paths, (job.program.folder, root))


def problem_files_in_commands(job: BuildJob) -> list[Path]:
    """Return the problem's files that a language's commands name, as `-I{problem}/include` does."""
    language, root = job.program.language, job.problem.root
    named = [*named_paths(language.build, job), *named_paths(language.run, job)]
    paths = [each for each in named if each.is_relative_to(root)]
    if root in paths:
        code = (*language.extensions, *language.headers)
        paths += (each for each in root.iterdir() if each.suffix in code)
    return _files_under(paths, (root,))


def _files_under(paths: list[Path], skipped_folders: tuple[Path, ...]) -> list[Path]:
    """Return those of the paths that are files, and the files in those that are folders."""
    folders = (each for each in paths if each.is_dir() and each not in skipped_folders)
    inside = (folder / name for folder in folders for name in walk_files(folder))
    return [*filter(Path.is_file, paths), *islice(inside, _MAX_FILES)]


def _recorded_files(dependencies: Dependencies, program_folder: Path) -> Iterator[Path]:
    """Yield the files to watch for a build's recorded dependencies."""
    paths = (name for name, (stamp, _) in dependencies.paths.items() if stamp != FOLDER)
    yield from (program_folder / name for name in sorted(paths))
    # The build also depends on files that it looked for and did not find. One of these in each
    # folder is enough to make `--watch` watch that folder. The others are listed once they exist.
    for parent, (_, names) in sorted(dependencies.absent.items()):
        yield program_folder / parent / min(names)
    for path in map(Path, sorted(new_paths(dependencies, program_folder))):
        yield path
        # If a whole folder was missing, only the folder was recorded, and not the files that the
        # build looked for in it. It exists now, so watch all its files.
        if path.is_dir():
            yield from (path / each for each in islice(walk_files(path), _MAX_FILES))
    for folder in (program_folder / name for name in sorted(dependencies.folders)):
        yield from sorted(each for each in folder.glob("[!.]*") if each.is_file())


def _guessed_files(job: BuildJob) -> list[Path]:
    """Guess the dependencies from the build command and the source text.

    This is needed when the compiler has not given a complete list.
    """
    program = job.program
    named = named_paths(program.language.build, job)
    folders = [each for each in named if each.is_dir()]
    scan = SCANNERS.get(program.language.family)
    if not scan:
        return _files_under(named, (program.folder,))
    reader = LimitedReader()
    queue = [*program.sources, *named]
    found: dict[tuple[str, str], Path] = {}
    for path in queue:
        # Compare real folders, because headers that include each other through `..` have infinitely
        # many different paths.
        place = os.path.realpath(path.parent), path.name
        if place not in found and len(found) < _MAX_FILES and (file := reader.read(path)):
            found[place] = path
            queue += scan(path, file.content, folders)
    return list(found.values())
