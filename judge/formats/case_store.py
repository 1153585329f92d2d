"""Name new cases, and save them where the problem keeps its own."""

import os
from pathlib import Path

from judge.files.atomic_write import locked_folder, swap_files
from judge.files.chunks import same_bytes
from judge.files.folders import is_litter, unreadable_because
from judge.formats.cases import CASE_EXTENSIONS, CaseFiles, list_case_files
from judge.model.errors import JudgeError
from judge.model.problem import Case, Problem

# Leaves room for an extension within the usual 255 bytes.
_LONGEST_PART, _LONGEST_NAME = 200, 600


class NameTaken(JudgeError):
    """A file of that case exists."""


def case_name(problem: Problem, wanted: str) -> str:
    """Return the name under which a user's `wanted` is saved. It may be `cases/NAME.in`."""
    cases_folder = problem.format.cases_folder
    name = wanted.removeprefix("./").removeprefix(f"{cases_folder}/")
    stem, extension = os.path.splitext(name)
    name = stem if extension.lower() in CASE_EXTENSIONS else name
    folder = problem.root / cases_folder
    if flaw := _flaw(name, cases_folder):
        raise JudgeError(f"`{wanted[:_LONGEST_PART]}` cannot name a case: {flaw}")
    try:
        name = problem.format.new_case_name(name, problem.default_group)
    except ValueError as reason:
        raise JudgeError(f"`{wanted}` cannot name a case: {reason}") from None
    if not Path(os.path.realpath((folder / name).parent)).is_relative_to(os.path.realpath(folder)):
        raise JudgeError(f"`{wanted}` cannot name a case: a link takes it out of {cases_folder}/")
    for parent in (folder / name).parents:
        if os.path.lexists(parent) and not parent.is_dir():
            raise JudgeError(f"{os.path.relpath(parent, problem.root)} is not a folder")
    return name


def case_labels(problem: Problem, name: str) -> tuple[str, str]:
    """Return the paths, from the problem folder, of a new case's input and answer."""
    stem = f"{problem.format.cases_folder}/{name}"
    return f"{stem}.in", stem + problem.format.answer_extensions[0]


def case_files(problem: Problem, name: str) -> list[Path]:
    """Return the inputs and answers that have this name, whatever their extension's spelling."""
    stem = problem.root / problem.format.cases_folder / name
    found = []
    for file in sorted(os.listdir(stem.parent)) if stem.parent.is_dir() else ():
        other, extension = os.path.splitext(file)
        # Some file systems take `A` and `a` for one name, and so would a checkout on them.
        if other.casefold() == stem.name.casefold() and extension.lower() in CASE_EXTENSIONS:
            found.append(stem.parent / file)
    return [path for path in found if path.stem == stem.name] or found


def problem_files(problem: Problem) -> CaseFiles:
    """List the files that are, or seem meant to be, parts of cases."""
    return list_case_files(problem.root / problem.format.cases_folder, problem.format.is_case_file)


def unanswered_inputs(problem: Problem) -> dict[str, Path]:
    """Return, by case name, the inputs that have no answer beside them."""
    folder = problem.root / problem.format.cases_folder
    files = problem_files(problem)
    return {name: folder / files.inputs[name][0] for name in files.unanswered}


def answered_cases(problem: Problem) -> list[Case]:
    """Return every case that has both its files, whichever cases were selected."""
    folder, files = problem.root / problem.format.cases_folder, problem_files(problem)
    cases = []
    for name in filter(files.answers.__contains__, files.inputs):
        given, answer = folder / files.inputs[name][0], folder / files.answers[name][0]
        if not (unreadable_because(given) or unreadable_because(answer)):
            label = str(given.relative_to(problem.root))
            cases.append(
                case_to_be(problem, name, given)._replace(answer=answer, input_label=label)
            )
    return cases


def require_free(problem: Problem, name: str, mend: str = "choose another name") -> None:
    if files := case_files(problem, name):
        raise NameTaken(f"{files[0].relative_to(problem.root)} exists; {mend}")


def require_known_setting(problem: Problem, name: str) -> None:
    """Refuse a new case if settings for its name exist, such as NAME.yaml, but NAME.in does not.

    The settings would change the answer, but they are read only together with NAME.in.
    """
    stem = f"{problem.format.cases_folder}/{name}"
    if not (problem.root / f"{stem}.in").exists():
        for label in (stem + ending for ending in problem.format.case_settings_extensions):
            if (problem.root / label).exists():
                mend = f"put the input in {stem}.in, and run `judge add --missing`"
                raise JudgeError(f"{label} would belong to that case; {mend}")


def case_to_be(problem: Problem, name: str, given: Path) -> Case:
    """Return the case `name` as it will be run once it has this input, with no answer yet."""
    case = problem.bare_case(name, given, Path(os.devnull))
    for own in problem.special_cases:
        if own.name == name:
            return own._replace(input=given, answer=case.answer, input_label=name)
    return case


def free_name(problem: Problem, name: str) -> str:
    """Return `name`, or the first of `name-2`, `name-3`... that no file has."""
    candidate, number = name, 1
    while case_files(problem, candidate):
        number += 1
        candidate = f"{name}-{number}"
    return candidate


def save_case(
    problem: Problem, name: str, given: Path, answer: Path | None, *, replace: bool = False
) -> tuple[str, str]:
    """Copy both files into the problem, or neither, and return their labels.

    `name` comes from `case_name`. No `answer` saves an empty one.
    """
    labels = case_labels(problem, name)
    input_path, answer_path = (problem.root / label for label in labels)
    with locked_folder(problem.root):
        if not replace:
            require_free(problem, name)
        # An input makes the case, so it is first to go and last to come: not even a power cut
        # leaves one beside a missing or stale answer.
        old = sorted(case_files(problem, name), key=lambda path: path.suffix.lower() != ".in")
        _swap(problem, name, old, {answer_path: answer, input_path: given})
    return labels


def save_answer(
    problem: Problem, name: str, dropped: Path, as_read: Path, given: Path, answer: Path | None
) -> tuple[str, str]:
    """Answer the input file `dropped`, which held `as_read`, and make it hold `given`."""
    input_label = str(dropped.relative_to(problem.root))
    answer_label = case_labels(problem, name)[1]
    new = {problem.root / answer_label: answer}
    if not same_bytes(as_read, given):
        new[dropped] = given
    with locked_folder(problem.root):
        if os.path.lexists(problem.root / answer_label) or not same_bytes(dropped, as_read):
            raise JudgeError(f"{input_label} was changed or answered meanwhile; try again")
        _swap(problem, name, [], new)
    return input_label, answer_label


def _swap(problem: Problem, name: str, old: list[Path], new: dict[Path, Path | None]) -> None:
    if folders := [path for path in old if path.is_dir() and not path.is_symlink()]:
        raise JudgeError(f"{folders[0].relative_to(problem.root)} is a folder; choose another name")
    try:
        swap_files(old, new)
    except OSError as error:
        where = f"{problem.format.cases_folder}/{name}"
        raise JudgeError(f"cannot save {where}: {error.strerror}; nothing was changed") from None


def _flaw(name: str, folder: str) -> str | None:
    parts = name.split("/")
    if name.startswith("/") or ".." in name.replace("\\", "/").split("/"):
        return f"it must stay inside {folder}/, so it has no `..` and no `/` in front"
    if not all(part.strip() for part in parts):
        return "give a name such as `edge` or `large/1`"
    if not name.isprintable():
        return "it has a control character or an invisible one"
    sizes = [len(os.fsencode(part)) for part in parts]
    if max(sizes) > _LONGEST_PART or sum(sizes) > _LONGEST_NAME:
        return f"it is too long; keep it within {_LONGEST_PART} bytes"
    if any(map(is_litter, f"{name}.in".split("/"))):
        return "the judge passes over hidden files and editors' leftovers"
    return None
