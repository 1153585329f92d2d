"""Find a native problem's cases: NAME.in with NAME.out or NAME.ans, anywhere under cases/."""

from collections.abc import Callable
from pathlib import Path

from judge.files.chunks import same_bytes
from judge.files.folders import natural_key, unreadable_because
from judge.formats.cases import CASES_FOLDER, list_case_files, selected_names
from judge.formats.selection import Selection
from judge.model.errors import JudgeError
from judge.model.problem import Case, CaseGroup, DefectNote, Problem, group_names
from judge.model.quantities import count, short_list


def with_cases(problem: Problem, selection: Selection, note: Callable[[str], None]) -> Problem:
    """Return the problem with its selected cases, and a group for each subfolder that has cases."""
    folder = problem.root / CASES_FOLDER
    files = list_case_files(folder)
    inputs, answers = files.inputs, files.answers
    for file in files.others:
        # A broken link is an error, because it may have pointed to a folder of cases.
        if not (folder / file).exists():
            raise JudgeError(f"{_label(file)}: {unreadable_because(folder / file)}")
    if unused := files.others + files.answers_without_input:
        listed = short_list([*map(_label, unused)])
        note(DefectNote(f"not part of any case (NAME.in with NAME.out): {listed}"))
    if selection.unfinished:
        inputs = {name: files for name, files in inputs.items() if name in answers}
    elif not inputs:
        raise JudgeError(f"no cases in {folder}; add NAME.in and NAME.out there")

    names = sorted(selected_names(list(inputs), selection.case_patterns), key=natural_key)
    if unanswered := [_label(inputs[name][0]) for name in names if name not in answers]:
        from judge.formats.unpaired_answers import unpaired_answers_advice

        advice = unpaired_answers_advice(problem) or (
            "put NAME.out beside each NAME.in, or run `judge add --missing`"
        )
        raise JudgeError(
            f"{count(len(unanswered), 'case')} with no answer: {short_list(unanswered)}; {advice}"
        )
    cases = []
    for name in names:
        input_file, answer = _choose_file(folder, inputs[name]), _choose_file(folder, answers[name])
        cases.append(
            Case(name, folder / input_file, folder / answer, _label(input_file), _label(answer))
        )
    groups = {group for name in files.inputs for group in group_names(name)}
    return problem._replace(
        cases=tuple(cases),
        cases_left_out=len(inputs) - len(cases),
        groups=tuple(map(CaseGroup, sorted(groups, key=natural_key))),
    )


def _choose_file(folder: Path, files: list[str]) -> str:
    """Return one of a case's input files, or one of its answer files.

    If there are several, they must be equal, because the user could mean any of them.
    """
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
