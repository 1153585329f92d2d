"""Find the cases: NAME.in with NAME.out or NAME.ans, anywhere under cases/."""

import os
import re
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
# What other judges and contest archives call an answer, in a file's name or in its folder's.
_ANSWER_WORDS = frozenset(
    {"out", "output", "outputs", "ans", "answer", "answers", "expected", "result", "results"}
)
_ANSWER_EXTENSIONS = (".a", ".ok", ".ou", ".sol", ".exp", ".res", ".cor")
_PLAIN_EXTENSIONS = ("", ".txt", ".dat")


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


def unpaired_answers_advice(root: Path, layout: CaseLayout) -> str | None:
    """Name the files that look like answers but belong to no case, and say what to do with them.

    While there are any, nobody should make answers from a solution's output: a wrong solution
    would then pass, although the right answers were there.
    """
    files = list_case_files(root / layout.folder)
    # A package reads only .ans. Its NAME.out is an output to show in the statement.
    read = (".out", ".ans") if layout.answer_extension == ".out" else (layout.answer_extension,)
    answers = [file for found in files.answers.values() for file in found]
    paired = files.inputs.keys() & {_stem(file) for file in answers if file.lower().endswith(read)}
    waiting = files.inputs.keys() - paired
    unpaired = [
        f"{layout.folder}/{file}"
        for file in (*answers, *files.others)
        if _looks_like_answer(file, waiting) and not _belongs_to(file, paired)
    ]
    unpaired += _answers_beside_cases(root, waiting)
    if not (waiting and unpaired):
        return None
    return (
        f"{some(sorted(unpaired, key=natural_key))} may be the missing "
        f"{'answer' if len(unpaired) == 1 else 'answers'}; put each answer beside its NAME.in as "
        f"NAME{layout.answer_extension}, and move away any file that is not an answer"
    )


def _looks_like_answer(file: str, inputs: set[str]) -> bool:
    stem, extension = os.path.splitext(file)
    extension = extension.lower()
    if extension in _ANSWER_EXTENSIONS or extension[1:] in _ANSWER_WORDS:
        return True
    is_plain = extension in _PLAIN_EXTENSIONS or extension[1:2].isdigit()
    words = map(str.lower, re.findall(r"[A-Z]?[a-z]+|[A-Z]+", stem))
    return is_plain and (stem in inputs or not _ANSWER_WORDS.isdisjoint(words))


def _belongs_to(file: str, cases: set[str]) -> bool:
    """Tell whether the path is a case's name with more after a dot, as `1.files/out.txt` is."""
    return any(file[: dot.start()] in cases for dot in re.finditer(r"\.", file))


def _answers_beside_cases(root: Path, inputs: set[str]) -> list[str]:
    """Return the files in a folder such as output/ that have the name or number of an input.

    The other files there say nothing, because an IDE may use out/ for its builds.
    """

    def key(name: str) -> tuple[int, ...] | str:
        return tuple(map(int, re.findall("[0-9]+", name))) or name

    keys = {key(os.path.basename(name)) for name in inputs}
    folders = [name for name in os.listdir(root) if name.lower() in _ANSWER_WORDS]
    return [
        file
        for folder in folders
        if (root / folder).is_dir()
        for file in walk_files(root / folder, f"{folder}/")
        if key(Path(file).stem) in keys and _looks_like_answer(file, inputs)
    ]


def _stem(file: str) -> str:
    return os.path.splitext(file)[0]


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
