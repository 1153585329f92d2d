"""Loose files: source files and their samples in an ordinary folder, which has no set-up.

This format is not in the table of formats, because any folder would match it. It is used when the
command names a file and there is no problem folder.
"""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from judge.files.folders import is_junk
from judge.formats.cases import CASES_FOLDER
from judge.formats.config import CONFIG_NAME, Config
from judge.formats.downloads.owners import source_files
from judge.formats.loose.samples import (
    added_folder,
    has_tests_nearby,
    with_samples,
    with_unused_samples,
)
from judge.formats.selection import Selection
from judge.languages.programs import read_program
from judge.model.checker import Tokens
from judge.model.errors import JudgeError
from judge.model.execution import ONLINE_JUDGE_LIMITS, Limits
from judge.model.format import Format
from judge.model.problem import Problem, Solution

__all__ = ["has_loose_layout", "has_tests_nearby", "load", "named_files", "with_unused_samples"]

# A static program starts about 0.5ms sooner, but takes about 100ms longer to link.
_MAX_RUNS_WITHOUT_STATIC_LINK = 200


class LooseFormat(Format):
    """The rules for loose files. `cases_folder` is where `judge add` puts this problem's cases."""

    solutions_folder = accepted_folder = os.curdir
    validators_location = CONFIG_NAME
    answer_extensions = (".out", ".ans")

    def __init__(self, cases_folder: str = CASES_FOLDER) -> None:
        self.cases_folder = cases_folder


def named_files(selection: Selection) -> list[Path]:
    """Return the paths of the files that the command names. Their folders have no links in them."""
    bases = [selection.folder, Path()] if selection.folder else [Path()]
    paths = []
    for name in selection.solutions:
        places = [base / name for base in bases]
        path = next(filter(os.path.lexists, places), None)
        if path is None or path.is_dir() or not path.suffix:
            raise JudgeError(f"{name}: {_why_not_a_source(path or places[0])}")
        paths.append(path.parent.resolve() / path.name)
    return paths


def has_loose_layout(root: Path, selection: Selection) -> bool:
    """Return whether a folder that has a judge.yaml, and no solutions/, holds loose files.

    The named sources must lie directly in it. If it has cases/, that must hold only the folders
    that `judge add` makes for such sources.
    """
    try:
        paths = named_files(selection)
    except JudgeError:
        return False
    if any(path.parent != root for path in paths):
        return False
    cases = root / CASES_FOLDER
    if not os.path.lexists(cases):
        # A command that makes cases starts a usual cases/ folder, unless that would hide tests.
        return not selection.unfinished or has_tests_nearby(paths[0])
    stems = {Path(name).stem for name in source_files(root)}
    entries = [each for each in cases.iterdir() if not is_junk(each.name)] if cases.is_dir() else []
    return bool(entries) and all(each.is_dir() and each.name in stems for each in entries)


def load(root: Path, selection: Selection, note: Callable[[str], None]) -> Problem:
    config = Config(root)
    names = dict.fromkeys(os.path.relpath(path, root) for path in named_files(selection))
    solutions = tuple(Solution(read_program(name, root, config.languages)) for name in names)
    problem = Problem(solutions[0].path.stem, root, LooseFormat(), Limits(), solutions)
    # With a judge.yaml, the folder is a problem folder, and has the defaults of one.
    if not (root / CONFIG_NAME).exists():
        problem = problem._replace(limits=ONLINE_JUDGE_LIMITS, checker=Tokens())
    problem = config.applied_to(problem)
    if not selection.without_cases:
        problem = with_samples(problem, selection, note)
    if problem.run_count <= _MAX_RUNS_WITHOUT_STATIC_LINK and not selection.many_runs:
        problem = problem._replace(solutions=tuple(map(_without_static_link, solutions)))
    return problem._replace(format=LooseFormat(added_folder(problem)))


def _without_static_link(solution: Solution) -> Solution:
    """Return the solution without the flags for static linking, if its compiler is in /usr/bin.

    Any other compiler keeps them, because its libraries may not be found when the program starts.
    """
    language = solution.program.language
    if "-static" not in language.optional_flags:
        return solution
    compiler = os.path.realpath(shutil.which(language.build[0]) or "")
    if os.path.dirname(compiler) != "/usr/bin":
        return solution
    program = solution.program._replace(language=language._replace(optional_flags=()))
    return solution._replace(program=program)


def _why_not_a_source(path: Path) -> str:
    """Say what is wrong with a path that was given as a source file, and suggest a similar name."""
    reason = "is a folder" if path.is_dir() else "is not a source file"
    reason = reason if os.path.lexists(path) else "no such file"
    wanted = path.stem.casefold()
    similar = (name for name in source_files(path.parent) if Path(name).stem.casefold() == wanted)
    if name := next(similar, None):
        return f"{reason}; did you mean {path.with_name(name)}?"
    return f"{reason}; name a source file, such as A.cpp"
