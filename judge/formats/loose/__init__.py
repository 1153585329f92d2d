"""Loose files: source files and their samples in an ordinary folder, which has no set-up.

This format is not in the table of formats, because any folder would match it. It is used when the
command names a file and there is no problem folder.
"""

import os
from collections.abc import Callable
from pathlib import Path

from judge.formats.cases import CASES_FOLDER
from judge.formats.config import CONFIG_NAME, Config
from judge.formats.downloads.owners import source_files
from judge.formats.loose.samples import added_folder, warn_of_unused_samples, with_samples
from judge.formats.selection import Selection
from judge.languages.programs import read_program
from judge.model.checker import Tokens
from judge.model.errors import JudgeError
from judge.model.execution import ONLINE_JUDGE_LIMITS
from judge.model.format import Format
from judge.model.problem import Problem, Solution

__all__ = ["load", "named_files", "warn_of_unused_samples", "with_samples"]


class LooseFormat(Format):
    """The rules for loose files. `cases_folder` is where `judge add` puts this problem's cases."""

    solutions_folder = accepted_folder = os.curdir
    validators_location = CONFIG_NAME
    answer_extensions = (".out", ".ans")
    keeps_failed_samples = True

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


def load(root: Path, selection: Selection, note: Callable[[str], None]) -> Problem:
    config = Config(root)
    names = dict.fromkeys(os.path.relpath(path, root) for path in named_files(selection))
    solutions = tuple(Solution(read_program(name, root, config.languages)) for name in names)
    problem = config.applied_to(
        Problem(
            solutions[0].path.stem,
            root,
            LooseFormat(),
            ONLINE_JUDGE_LIMITS,
            solutions,
            checker=Tokens(),
        )
    )
    if not selection.without_cases:
        problem = with_samples(problem, selection, note)
    return problem._replace(format=LooseFormat(added_folder(problem)))


def _why_not_a_source(path: Path) -> str:
    """Say what is wrong with a path that was given as a source file, and suggest a similar name."""
    reason = "is a folder" if path.is_dir() else "is not a source file"
    reason = reason if os.path.lexists(path) else "no such file"
    wanted = path.stem.casefold()
    similar = (name for name in source_files(path.parent) if Path(name).stem.casefold() == wanted)
    if name := next(similar, None):
        return f"{reason}; did you mean {path.with_name(name)}?"
    return f"{reason}; name a source file, such as A.cpp"
