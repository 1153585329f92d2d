"""Find a problem folder and read it."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from judge.model.errors import JudgeError
from judge.model.problem import Problem
from judge.problem.cases import CASES_FOLDER, find_cases
from judge.problem.config import CONFIG_NAME, read_config
from judge.problem.solutions import SOLUTIONS_FOLDER, find_solutions


class Selection(NamedTuple):
    """What the caller asked for. Left empty, it is all of the nearest problem."""

    folder: Path | None = None
    solutions: tuple[str, ...] = ()
    case_patterns: tuple[str, ...] = ()
    time_s: float | None = None
    memory_bytes: int | None = None
    sandbox: bool = False
    # For the commands that make cases: there may be none yet, and unanswered ones are left out.
    unfinished: bool = False


def load_problem(selection: Selection, note: Callable[[str], None]) -> Problem:
    root = find_root(selection.folder)
    problem, languages = read_config(root)
    limits = problem.limits._replace(
        time_s=selection.time_s or problem.limits.time_s,
        memory_bytes=selection.memory_bytes or problem.limits.memory_bytes,
    )
    # As with git and make, -C moves where relative paths start.
    bases = (root, Path()) if selection.folder else (Path(), root)
    solutions = find_solutions(root, languages, selection.solutions, bases, note)
    cases, left_out = find_cases(
        root, selection.case_patterns, note, unfinished=selection.unfinished
    )
    return problem._replace(
        limits=limits,
        solutions=solutions,
        cases=cases,
        cases_left_out=left_out,
        sandbox=problem.sandbox or selection.sandbox,
    )


def find_root(folder: Path | None) -> Path:
    if folder is not None and not folder.is_dir():
        raise JudgeError(f"-C {folder}: no such folder")
    start = (folder or Path()).resolve()
    for candidate in (start,) if folder else (start, *start.parents):
        has_folders = all((candidate / name).is_dir() for name in (SOLUTIONS_FOLDER, CASES_FOLDER))
        if has_folders or (candidate / CONFIG_NAME).exists():
            return candidate
    raise JudgeError(
        f"no problem in {start}{'' if folder else ' or above it'}: a problem has {CONFIG_NAME}, "
        f"or {SOLUTIONS_FOLDER}/ and {CASES_FOLDER}/; make one with `judge init DIR`"
    )
