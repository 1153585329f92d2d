"""Find the cases of loose source files: beside them, in folders of tests, or in a zip."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from judge import log
from judge.files.folders import is_junk, natural_key
from judge.files.shown_paths import shown_path
from judge.formats.cases import CASES_FOLDER, CaseFiles
from judge.formats.downloads.files import (
    EXAMPLE_NAMES,
    is_compiled,
    is_zip,
    list_files,
    note_left_out,
    with_cases,
)
from judge.formats.downloads.owners import (
    GENERAL_WORDS,
    choose_cases,
    is_named_after,
    only,
    source_files,
)
from judge.formats.downloads.pairing import pair_files, words
from judge.formats.selection import Selection
from judge.formats.solutions import SOLUTIONS_FOLDER
from judge.model.errors import JudgeError
from judge.model.problem import Problem, WarningNote
from judge.model.quantities import MB, count, short_list

# A larger subfolder is more likely a data set than the samples, and would slow down every run.
_MAX_SUBFOLDER_FILES = 5000


def with_samples(problem: Problem, selection: Selection, note: Callable[[str], None]) -> Problem:
    """Return the problem with the selected cases that its folder has for its solutions."""
    root, judged = problem.root, [each.name for each in problem.solutions]
    sources = source_files(root, problem.solutions)
    files = list(_nearby_files(root, judged, note))
    # The cases that `judge add` saved do not take part in the choice. Otherwise the first of them
    # would hide the downloaded cases that have general names.
    own_folders = tuple(f"{_own_folder(name)}/" for name in judged)
    added = pair_files(file for file in files if file.startswith(own_folders))
    found = pair_files(file for file in files if not file.startswith(own_folders))
    if added.answers:
        # With cases/A/, the other folders in cases/ are for other problems.
        sources += _case_folders(files)
    choice = choose_cases(found, judged, sources, cautious=True)
    downloaded = only(found, choice.taken)
    zips = sorted((file for file in files if is_zip(root, file)), key=natural_key)
    if downloaded.answers:
        _note_unused_zips(problem, zips, note)
    else:
        downloaded = _from_zips(problem, zips, sources, note) or downloaded
    if not (added.answers or downloaded.answers or selection.unfinished):
        raise _no_cases_error(problem, found)
    note_left_out(problem, found, choice.doubtful, note)
    problem = with_cases(problem, [downloaded, added], selection, note, need_answers=False)
    _warn_of_own_output(problem, selection, note)
    return problem


def warn_of_unused_samples(problem: Problem, note: Callable[[str], None]) -> None:
    """Warn if a source that is judged on a problem folder's cases has other tests beside it.

    That happens when a folder of loose files becomes a problem folder, or lies inside one.
    """
    root = problem.root
    paths = (each.path for each in problem.solutions)
    source = next((p for p in paths if not p.is_relative_to(root / SOLUTIONS_FOLDER)), None)
    if source is None:
        return
    folder, judged = source.parent, [source.name]
    with log.ignoring(f"cannot look for tests beside {source}", JudgeError, OSError):
        files = _nearby_files(folder, judged, lambda _: None)
        found = pair_files(f for f in files if not (folder / f).is_relative_to(root / CASES_FOLDER))
        taken = only(found, choose_cases(found, judged, source_files(folder), cautious=True).taken)
        if inputs := [os.path.relpath(folder / taken.inputs[n][0], root) for n in taken.answers]:
            message = (
                f"left out {count(len(inputs), 'test')} beside the source: {short_list(inputs)}; "
                f"a problem folder uses only {CASES_FOLDER}/, so move the tests there, or add "
                f"`--cases-from {shown_path(folder, root)}`"
            )
            note(WarningNote(message))


def added_folder(problem: Problem) -> str:
    """Return the folder for new cases. That is cases/A for A.cpp, so that B.cpp does not get them.

    If the problem's cases are in cases/ under other names, new ones go there too.
    """
    own = _own_folder(problem.solutions[0].name)
    labels = [case.input_label for case in problem.cases]
    in_cases = [label for label in labels if label.startswith(f"{CASES_FOLDER}/")]
    names = [each.name for each in problem.solutions]
    if in_cases and not any(is_named_after(label, name) for label in labels for name in names):
        return own if any(label.startswith(f"{own}/") for label in labels) else CASES_FOLDER
    return own


def _own_folder(source: str) -> str:
    return f"{CASES_FOLDER}/{Path(source).stem}"


def _case_folders(files: list[str]) -> set[str]:
    """Return the folders in cases/, each written as if it were the name of a source file."""
    paths = (file.split("/") for file in files)
    return {f"{path[1]}.folder" for path in paths if path[0] == CASES_FOLDER and len(path) > 2}


def _nearby_files(root: Path, judged: list[str], note: Callable[[str], None]) -> Iterator[str]:
    """Yield the files in `root`, and those in its folders whose names suggest that they hold tests.

    Other folders are not searched. They may be very large, or belong to other problems.
    """
    for name in os.listdir(root):
        if is_junk(name):
            continue
        if not (root / name).is_dir():
            yield from [] if is_compiled(root, name) else [name]
        elif _suggests_tests(name, judged) and not _is_other_problem(root / name, judged):
            try:
                yield from list_files(root, name, _MAX_SUBFOLDER_FILES)
            except JudgeError as error:
                note(WarningNote(f"skipped a folder, because {error}"))
            except OSError as error:
                note(WarningNote(f"skipped {name}/, because {error.filename} cannot be read"))


def _suggests_tests(name: str, judged: list[str]) -> bool:
    general = GENERAL_WORDS - {"problem", "task", "zip"}
    return not general.isdisjoint(words(name)) or any(is_named_after(name, each) for each in judged)


def _is_other_problem(folder: Path, judged: list[str]) -> bool:
    """Return whether a folder such as `test-round` is a project or a problem of its own."""
    if GENERAL_WORDS.issuperset(words(folder.name)) or not os.access(folder, os.R_OK | os.X_OK):
        return False
    is_own = any(is_named_after(folder.name, each) for each in judged)
    return not is_own and bool(source_files(folder))


def _from_zips(
    problem: Problem, zips: list[str], sources: list[str], note: Callable[[str], None]
) -> CaseFiles | None:
    """Return the cases that the zips have for the problem's solutions, or None."""
    root, judged = problem.root, [each.name for each in problem.solutions]
    files = []
    for name in zips:
        try:
            files += list_files(root, name)
        except JudgeError as error:
            if _suggests_tests(name, judged):
                raise
            log.ignored("a zip beside the source was skipped", error)
    found = pair_files(files)
    choice = choose_cases(found, judged, sources, cautious=True)
    taken = only(found, choice.taken)
    inputs = [taken.inputs[name][0] for name in taken.answers]
    used = [name for name in zips if any(file.startswith(f"{name}/") for file in inputs)]
    if len(used) > 1:
        listed = short_list(used)
        raise JudgeError(f"several zips have tests: {listed}; choose one with --cases-from ZIP")
    if not used:
        return None
    in_zip = {name for name in choice.doubtful if found.inputs[name][0].startswith(f"{used[0]}/")}
    note_left_out(problem, found, in_zip, note)
    return taken


def _note_unused_zips(problem: Problem, zips: list[str], note: Callable[[str], None]) -> None:
    """Mention a zip that is named after the problem, unless the cases seem to come from it."""
    for name in zips:
        is_own = any(is_named_after(Path(name).stem, each.name) for each in problem.solutions)
        if is_own and not (problem.root / name).with_suffix("").is_dir():
            path = shown_path(name, problem.root)
            note(f"{name} was not opened; to judge its tests, add `--cases-from {path}`")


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
