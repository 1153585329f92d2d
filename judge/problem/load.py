"""Find a problem folder and read it."""

from collections.abc import Callable
from pathlib import Path

from judge.model.checker import Tokens
from judge.model.errors import JudgeError
from judge.model.problem import Problem, WarningNote
from judge.problem.cases import CASES_FOLDER, find_cases
from judge.problem.config import CONFIG_NAME, read_config
from judge.problem.selection import Selection
from judge.problem.solutions import SOLUTIONS_FOLDER, find_solutions

__all__ = ["Selection", "find_root", "load_problem"]


def load_problem(selection: Selection, note: Callable[[str], None]) -> Problem:
    root = find_root(selection.folder)
    if _is_package(root):
        from judge.problem.kattis.package import load_package

        problem = load_package(root, selection, note)
    else:
        problem = _load_folder(root, selection, note)
    if isinstance(problem.checker, Tokens):
        from judge.problem.checking.tolerance import large_tolerances

        for each in large_tolerances(problem):
            note(WarningNote(f"{each.file} {each.message}"))
    limits = problem.limits._replace(
        time_s=selection.time_s or problem.limits.time_s,
        memory_bytes=selection.memory_bytes or problem.limits.memory_bytes,
    )
    return problem._replace(limits=limits, sandbox=problem.sandbox or selection.sandbox)


def find_root(folder: Path | None) -> Path:
    if folder is not None and not folder.is_dir():
        zipped = folder.is_file() and folder.suffix.lower() in (".zip", ".kpp")
        raise JudgeError(f"-C {folder}: {'unzip it first' if zipped else 'no such folder'}")
    start = (folder or Path()).resolve()
    for candidate in (start,) if folder else (start, *start.parents):
        if _is_problem_folder(candidate):
            return candidate
        if _is_package(candidate) and (folder or not _is_part_of_problem(candidate)):
            return candidate
    raise JudgeError(
        f"no problem in {start}{'' if folder else ' or above it'}: a problem has {CONFIG_NAME}, "
        f"or {SOLUTIONS_FOLDER}/ and {CASES_FOLDER}/, or is a Kattis package with problem.yaml "
        "and data/; make one with `judge init DIR`"
    )


def _is_problem_folder(folder: Path) -> bool:
    has_folders = all((folder / name).is_dir() for name in (SOLUTIONS_FOLDER, CASES_FOLDER))
    return has_folders or (folder / CONFIG_NAME).exists()


def _is_part_of_problem(folder: Path) -> bool:
    """Its problem/ may well hold the package that it was made from."""
    is_standard = folder.name in (SOLUTIONS_FOLDER, CASES_FOLDER, "problem")
    return is_standard and _is_problem_folder(folder.parent)


def _is_package(folder: Path) -> bool:
    def has(*names: str) -> bool:
        return any((folder / name).exists() for name in names)

    if has(CASES_FOLDER) and has(CONFIG_NAME, SOLUTIONS_FOLDER):
        return False
    if has("problem.yaml"):
        return has("data", "submissions")
    return has("submissions") and has("data/sample", "data/secret")


def _load_folder(root: Path, selection: Selection, note: Callable[[str], None]) -> Problem:
    problem, languages = read_config(root)
    bases, optional = selection.bases(root), selection.solutions_optional
    solutions = find_solutions(root, languages, selection.solutions, bases, note, optional=optional)
    cases, left_out = find_cases(
        root, selection.case_patterns, note, unfinished=selection.unfinished
    )
    return problem._replace(solutions=solutions, cases=cases, cases_left_out=left_out)
