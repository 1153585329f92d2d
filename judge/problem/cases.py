"""Find the cases: NAME.in with NAME.out or NAME.ans, anywhere under cases/."""

import os
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from judge.model.errors import JudgeError
from judge.model.problem import Case
from judge.model.quantities import count, some
from judge.problem.chunks import first_mismatch, read_chunks
from judge.problem.folders import natural_key, unreadable_because, walk_files

CASES_FOLDER = "cases"
CASE_EXTENSIONS = (".in", ".out", ".ans")


def find_cases(
    root: Path, patterns: Sequence[str], note: Callable[[str], None], *, unfinished: bool = False
) -> tuple[tuple[Case, ...], int]:
    """Return the cases that `patterns` select (all, with none), and how many were left out."""
    folder = root / CASES_FOLDER
    inputs: dict[str, list[str]] = {}
    answers: dict[str, list[str]] = {}
    strays = []
    for file in sorted(walk_files(folder)) if folder.is_dir() else ():
        name, extension = os.path.splitext(file)
        if extension.lower() in CASE_EXTENSIONS:
            (inputs if extension.lower() == ".in" else answers).setdefault(name, []).append(file)
        elif not (folder / file).exists():
            # It may have been a folder of cases.
            raise JudgeError(f"{_label(file)}: {unreadable_because(folder / file)}")
        else:
            strays.append(file)
    strays += [file for name, files in answers.items() if name not in inputs for file in files]
    if strays:
        note(f"not part of any case (NAME.in with NAME.out): {some([*map(_label, strays)])}")
    if unfinished:
        inputs = {name: files for name, files in inputs.items() if name in answers}
    elif not inputs:
        raise JudgeError(f"no cases in {folder}; add NAME.in and NAME.out there")

    names = sorted(selected_names(list(inputs), patterns), key=natural_key)
    if unanswered := [_label(inputs[name][0]) for name in names if name not in answers]:
        raise JudgeError(
            f"{count(len(unanswered), 'case')} with no answer: {some(unanswered)}; "
            "put NAME.out beside each NAME.in"
        )
    cases = []
    for name in names:
        given, answer = _one_of(folder, inputs[name]), _one_of(folder, answers[name])
        cases.append(Case(name, folder / given, folder / answer, _label(given), _label(answer)))
    return tuple(cases), len(inputs) - len(cases)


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


def _one_of(folder: Path, files: list[str]) -> str:
    """Return the file for one side of a case. Several must be equal, as any could be meant."""
    for file in files:
        if reason := unreadable_because(folder / file):
            raise JudgeError(f"{_label(file)}: {reason}")
    first, *others = files
    for other in others:
        if first_mismatch(read_chunks(folder / first), read_chunks(folder / other)) is not None:
            raise JudgeError(f"{_label(first)} and {_label(other)} differ; remove the wrong one")
    return first


def _label(file: str) -> str:
    return f"{CASES_FOLDER}/{file}"
