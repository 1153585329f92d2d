"""Find the cases: NAME.in with NAME.out or NAME.ans, anywhere under cases/."""

import os
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from judge.model.errors import JudgeError
from judge.model.problem import Case, CaseLayout, FaultNote
from judge.model.quantities import count, some
from judge.problem.chunks import same_bytes
from judge.problem.folders import natural_key, unreadable_because, walk_files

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


def list_case_files(folder: Path) -> CaseFiles:
    found = CaseFiles({}, {}, [])
    for file in sorted(walk_files(folder)) if folder.is_dir() else ():
        name, extension = os.path.splitext(file)
        if extension.lower() in CASE_EXTENSIONS:
            side = found.inputs if extension.lower() == ".in" else found.answers
            side.setdefault(name, []).append(file)
        else:
            found.others.append(file)
    return found


def find_cases(
    root: Path, patterns: Sequence[str], note: Callable[[str], None], *, unfinished: bool = False
) -> tuple[tuple[Case, ...], int]:
    """Return the cases that `patterns` select (all, with none), and how many were left out."""
    folder = root / CASES_FOLDER
    inputs, answers, others = files = list_case_files(folder)
    for file in others:
        # It may have been a folder of cases.
        if not (folder / file).exists():
            raise JudgeError(f"{_label(file)}: {unreadable_because(folder / file)}")
    if strays := others + files.lone_answers:
        listed = some([*map(_label, strays)])
        note(FaultNote(f"not part of any case (NAME.in with NAME.out): {listed}"))
    if unfinished:
        inputs = {name: files for name, files in inputs.items() if name in answers}
    elif not inputs:
        raise JudgeError(f"no cases in {folder}; add NAME.in and NAME.out there")

    names = sorted(selected_names(list(inputs), patterns), key=natural_key)
    if unanswered := [_label(inputs[name][0]) for name in names if name not in answers]:
        from judge.problem.unpaired_answers import unpaired_answers_advice

        advice = unpaired_answers_advice(root, CaseLayout()) or (
            "put NAME.out beside each NAME.in, or run `judge add --missing`"
        )
        raise JudgeError(
            f"{count(len(unanswered), 'case')} with no answer: {some(unanswered)}; {advice}"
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
        if not same_bytes(folder / first, folder / other):
            raise JudgeError(f"{_label(first)} and {_label(other)} differ; remove the wrong one")
    return first


def _label(file: str) -> str:
    return f"{CASES_FOLDER}/{file}"
