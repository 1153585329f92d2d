"""Choose the cases of loose source files from the tests near them."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from judge import log
from judge.files.shown_paths import shown_path
from judge.formats.cases import CASES_FOLDER, CaseFiles, with_unjudged_tests
from judge.formats.downloads.files import EXAMPLE_NAMES, with_cases
from judge.formats.downloads.owners import choose_cases, is_named_after, only, source_files
from judge.formats.downloads.pairing import pair_files
from judge.formats.loose.places import files_in_other_place, nearby_files
from judge.formats.selection import Selection
from judge.formats.solutions import SOLUTIONS_FOLDER
from judge.model.errors import JudgeError
from judge.model.problem import Problem, WarningNote
from judge.model.quantities import MB, short_list


class _Place(NamedTuple):
    """The tests in one zip or subfolder, or in all the likely places together."""

    name: str
    found: CaseFiles
    # The cases that are for the judged sources, and whether they are named after them.
    taken: CaseFiles
    by_name: bool
    # The inputs of the other cases that the user may have meant.
    doubtful: list[str]

    @property
    def inputs(self) -> list[str]:
        return [self.taken.inputs[name][0] for name in self.taken.answers]


def with_samples(problem: Problem, selection: Selection, note: Callable[[str], None]) -> Problem:
    """Return the problem with the selected cases that its folder has for its solutions."""
    root, judged = problem.root, [each.name for each in problem.solutions]
    sources = source_files(root, problem.solutions)
    files = nearby_files(root, judged, note)
    by_place = {name: files_in_other_place(root, name, judged, note) for name in files.other_places}
    # The cases that `judge add` saved do not take part in the choice. Otherwise the first of them
    # could hide the downloaded cases that have general names.
    own_folders = tuple(f"{_own_folder(root, name)}/" for name in judged)
    added = pair_files(file for file in files.likely if file.startswith(own_folders))
    if added.answers:
        # With cases/A/, the other folders in cases/ are for other problems.
        sources += _case_folders(files.likely)
    rest = [file for file in files.likely if not file.startswith(own_folders)]
    near = _choose(os.curdir, rest, judged, sources)
    others = [_choose(*each, judged, sources) for each in by_place.items()]
    others = [each for each in others if not _is_unpacked(each, near)]
    used = [near, *_other_places_to_use(near, others)]
    if not (added.answers or any(each.inputs for each in used) or selection.unfinished):
        raise _no_cases_error(problem, near.found)
    sets = [*(each.taken for each in used), added]
    problem = with_cases(problem, sets, selection, note, need_answers=False)
    for place in (near, *others):
        inputs = place.doubtful if place in used else place.inputs
        advice = f"to judge them, add `--cases-from {shown_path(place.name, root)}`"
        reason = f"they are not named after {judged[0]}; {advice}"
        problem = with_unjudged_tests(problem, inputs, reason, note)
    _warn_of_own_output(problem, selection, note)
    return problem


def has_tests_nearby(source: Path) -> bool:
    """Return whether there are tests beside a source file, for any problem."""
    return bool(pair_files(nearby_files(source.parent, [source.name], log.debug).likely).answers)


def with_unused_samples(problem: Problem, source: Path, note: Callable[[str], None]) -> Problem:
    """Warn if a source that is judged on a problem folder's cases has other tests beside it.

    That happens when a folder of loose files becomes a problem folder, or lies inside one.
    """
    root, folder, judged = problem.root, source.parent, [source.name]
    with log.ignoring(f"cannot look for tests beside {source}", JudgeError, OSError):
        files = nearby_files(folder, judged, log.debug).likely
        files = [each for each in files if not (folder / each).is_relative_to(root / CASES_FOLDER)]
        near = _choose(os.curdir, files, judged, source_files(folder))
        inputs = [os.path.relpath(folder / each, root) for each in near.inputs]
        reason = (
            f"a problem folder uses only {CASES_FOLDER}/, so move them there, or add "
            f"`--cases-from {shown_path(folder, root)}`"
        )
        return with_unjudged_tests(problem, inputs, reason, note)
    return problem


def added_folder(problem: Problem) -> str:
    """Return the folder for new cases. That is cases/A for A.cpp, so that B.cpp does not get them.

    If the problem's cases are in cases/ under other names, new ones go there too.
    """
    own = _own_folder(problem.root, problem.solutions[0].name)
    labels = [case.input_label for case in problem.cases]
    in_cases = [label for label in labels if label.startswith(f"{CASES_FOLDER}/")]
    names = [each.name for each in problem.solutions]
    if in_cases and not any(is_named_after(label, name) for label in labels for name in names):
        return own if any(label.startswith(f"{own}/") for label in labels) else CASES_FOLDER
    return own


def _own_folder(root: Path, source: str) -> str:
    # Beside solutions/, a new cases/ would turn the folder into a problem folder.
    would_change = (root / SOLUTIONS_FOLDER).exists() and not (root / CASES_FOLDER).exists()
    return f"{'tests' if would_change else CASES_FOLDER}/{Path(source).stem}"


def _case_folders(files: list[str]) -> set[str]:
    """Return the folders in cases/, each written as if it were the name of a source file."""
    paths = (file.split("/") for file in files)
    return {f"{path[1]}.folder" for path in paths if path[0] == CASES_FOLDER and len(path) > 2}


def _choose(name: str, files: list[str], judged: list[str], sources: list[str]) -> _Place:
    found = pair_files(files)
    choice = choose_cases(found, judged, sources, cautious=True)
    doubtful = [found.inputs[case][0] for case in found.answers if case in choice.doubtful]
    return _Place(name, found, only(found, choice.taken), choice.by_name, doubtful)


def _is_unpacked(place: _Place, near: _Place) -> bool:
    """Return whether a zip's tests seem to be among the nearby ones, by their file names."""
    names = {*map(os.path.basename, near.inputs)}
    is_zip = place.name.lower().endswith(".zip")
    return is_zip and names.issuperset(map(os.path.basename, place.inputs))


def _other_places_to_use(near: _Place, others: list[_Place]) -> list[_Place]:
    """Return the zips and subfolders whose tests are judged, besides those in the likely places.

    They are those whose tests are named after the source. If there are no other tests, one with
    any name is used.
    """
    with_tests = [each for each in others if each.inputs]
    named = [each for each in with_tests if each.by_name]
    if named or near.inputs:
        return named
    if len(with_tests) > 1:
        listed = short_list([each.name for each in with_tests])
        raise JudgeError(f"there are tests in {listed}; choose one of them with --cases-from PATH")
    return with_tests


def _no_cases_error(problem: Problem, found: CaseFiles) -> JudgeError:
    root = problem.root
    source = shown_path(problem.solutions[0].name, root)
    error = JudgeError(f"found no cases for {problem.solutions[0].name}")
    for reason, names in (
        ("these seem to be for other problems", list(found.answers)),
        ("these have no answer", found.unanswered),
    ):
        if names:
            listed = short_list([shown_path(found.inputs[name][0], root) for name in names])
            error.add_note(f"{reason}: {listed}")
    error.add_note(f"save tests beside it, such as {EXAMPLE_NAMES},")
    error.add_note("or give their folder or zip with --cases-from PATH,")
    error.add_note(f"or paste a sample: judge add {source}")
    error.add_note(f"to run it without checking its output: judge try {source}")
    return error


def _warn_of_own_output(
    problem: Problem, selection: Selection, note: Callable[[str], None]
) -> None:
    """Warn if an answer may be what the solution wrote when its author ran it by hand.

    Such a file, often output.txt, would give AC to a wrong solution.
    """
    beside = [case.answer_label for case in problem.cases if "/" not in case.answer_label]
    # The source may not have the whole name, as in `setIO("sum")`, but --file-io has it.
    if selection.file_io and (name := selection.file_io.output) in beside:
        message = f"{name} has the name of the output file; check that it is the right answer"
        note(WarningNote(f"{message}, and not the program's own output"))
        return
    for solution in problem.solutions if beside else ():
        with solution.path.open("rb") as file:
            text = file.read(MB)
        for name in beside:
            if any(os.fsencode(f"{quote}{name}{quote}") in text for quote in "\"'"):
                message = f"{solution.name} mentions {name}; check that it is the right answer"
                note(WarningNote(f"{message}, and not the program's own output"))
