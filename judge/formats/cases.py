"""List the files of cases, and select cases by name. Every format uses this."""

import os
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from judge.files.folders import natural_key, walk_files
from judge.model.errors import JudgeError
from judge.model.quantities import some

# In every format, a path that selects a case may start with this folder.
CASES_FOLDER = "cases"
CASE_EXTENSIONS = (".in", ".out", ".ans")


class CaseFiles(NamedTuple):
    """Paths from the cases' folder. Inputs and answers are listed under their case's name."""

    inputs: dict[str, list[str]]
    answers: dict[str, list[str]]
    others: list[str]

    @property
    def unanswered(self) -> list[str]:
        return sorted(self.inputs.keys() - self.answers.keys(), key=natural_key)

    @property
    def lone_answers(self) -> list[str]:
        lone = (files for name, files in self.answers.items() if name not in self.inputs)
        return [file for files in lone for file in files]


def list_case_files(folder: Path, keep: Callable[[str], bool] | None = None) -> CaseFiles:
    """Sort the files under `folder` into inputs, answers and others. `keep` chooses the files."""
    found = CaseFiles({}, {}, [])
    for file in sorted(filter(keep, walk_files(folder))) if folder.is_dir() else ():
        name, extension = os.path.splitext(file)
        if extension.lower() in CASE_EXTENSIONS:
            side = found.inputs if extension.lower() == ".in" else found.answers
            side.setdefault(name, []).append(file)
        else:
            found.others.append(file)
    return found


def selected_names(names: list[str], patterns: Sequence[str]) -> set[str]:
    selected = set() if patterns else set(names)
    for pattern in patterns:
        matches = _matching(names, pattern) or _matching(names, _as_case_name(pattern))
        if not matches:
            known = some(sorted(names, key=natural_key), 5)
            raise JudgeError(f"--case {pattern}: matches no case; the cases are {known}")
        selected.update(matches)
    return selected


def _matching(names: list[str], pattern: str) -> list[str]:
    # A case's own name selects it alone, even where it reads as a glob.
    if pattern in names:
        return [pattern]
    inside = pattern.rstrip("/") + "/*"
    return [name for name in names if fnmatchcase(name, pattern) or fnmatchcase(name, inside)] or [
        name for name in names if fnmatchcase(name.rpartition("/")[2], pattern)
    ]


def _as_case_name(path: str) -> str:
    """Take `cases/NAME.in`, as a shell completes it."""
    stem, extension = os.path.splitext(path)
    name = stem if extension.lower() in CASE_EXTENSIONS else path
    return name.removeprefix("./").removeprefix(f"{CASES_FOLDER}/")
