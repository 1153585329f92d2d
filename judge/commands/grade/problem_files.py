"""List the files of a problem that a grade can depend on.

A change to one of them makes stored grades out of date, and a cluster's workers get them all. The
whole folder is not used, because it often holds the submissions, the output and a growing log.
"""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from judge.files.folders import is_junk, walk_files
from judge.judging.file_states import files_of_programs, folders_in
from judge.judging.fingerprint import UNKNOWN_MODULE, programs_of
from judge.languages.building.commands import BuildJob
from judge.languages.building.watched_files import problem_files_in_commands
from judge.languages.local_modules import read_source
from judge.model.problem import Problem
from judge.model.program import Language, Program

_SYSTEM_FOLDERS = ("usr", "lib", "lib64", "etc", "opt", "nix", "Library", "Applications")
# Documents, and the files that are read and written during the grading.
_NOT_DATA = (".md", ".tex", ".pdf", ".html", ".zip", ".log", ".out", ".jsonl", ".csv", ".progress")
_LOADS_CODE = r"\b(?:importlib|__import__|runpy|exec|require)\b"
_MAX_DATA_FILES = 100_000


def program_files(problem: Problem) -> dict[str, list[Path]]:
    """Return the files of each of the problem's programs, without the system's headers."""

    def is_own(path: Path) -> bool:
        top = path.parts[1:2]
        is_near = top == problem.root.parts[1:2] or not set(top).intersection(_SYSTEM_FOLDERS)
        return path == UNKNOWN_MODULE or (is_near and os.path.isfile(path))

    listed = files_of_programs(problem, folders_in(problem.root), with_data=True)
    return {
        name: sorted(filter(is_own, {Path(os.path.normpath(path)) for path in paths}))
        for name, paths in listed.items()
    }


def other_files(problem: Problem, languages: tuple[Language, ...]) -> Iterator[Path]:
    """Yield the files that belong to no case and no program, but that a run may read."""
    if problem.has_checker_program:
        # A checker gets the files beside a case, such as 1.hint.
        stems = {(case.input.parent, case.input.stem) for case in problem.cases}
        for folder in {folder for folder, _ in stems}:
            beside = (path for path in folder.iterdir() if (folder, path.stem) in stems)
            yield from filter(Path.is_file, beside)
    for helper in programs_of(problem._replace(time_limit_rule=None)):
        if not helper.language.build:
            yield from filter(Path.is_file, islice(_data_of(helper, problem), _MAX_DATA_FILES))
    for language in (each for each in languages if each.changed_keys):
        source = problem.root / "submission" / f"main{language.extensions[0]}"
        program = Program(source.name, source, language, (source,))
        job = BuildJob(program, problem, problem.limits.memory_bytes, False)
        yield from problem_files_in_commands(job)


def _data_of(script: Program, problem: Problem) -> Iterator[Path]:
    """Yield the files beside a script that it may open under a name that it builds as it runs.

    In a subfolder of the problem, that is all the data. Elsewhere, the script's strings must have
    the name of the subfolder, or the extension of the file.
    """
    text = "\n".join(map(read_source, script.sources))
    strings = " ".join(re.findall(r"""["'][^"'\n]*["']""", text))
    words = set(re.findall(r"[\w-]+|\.\w+", strings))
    if re.search(_LOADS_CODE, text):
        words.update(script.language.extensions)
    is_own_folder = problem.root in script.folder.parents
    for path in sorted(each for each in script.folder.iterdir() if not is_junk(each.name)):
        if path.is_dir():
            if is_own_folder or path.name in words:
                inside = (path / name for name in walk_files(path))
                yield from (each for each in inside if path.name in words or _is_data(each))
        elif _is_data(path) and (is_own_folder or path.suffix in words):
            yield path


def _is_data(path: Path) -> bool:
    return path.suffix.lower() not in _NOT_DATA
