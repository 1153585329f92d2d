"""The judge's own problem format: solutions/, cases/ and an optional judge.yaml."""

from collections.abc import Callable
from pathlib import Path

from judge.formats.cases import CASES_FOLDER, CaseFiles, list_case_files
from judge.formats.config import CONFIG_NAME, Config
from judge.formats.native.cases import with_cases
from judge.formats.native.cases import with_misplaced_tests as with_misplaced_tests
from judge.formats.native.solutions import find_solutions
from judge.formats.selection import Selection
from judge.formats.solutions import SOLUTIONS_FOLDER
from judge.model.execution import Limits
from judge.model.format import Format
from judge.model.problem import Problem

DESCRIPTION = f"has {CONFIG_NAME}, or {SOLUTIONS_FOLDER}/ and {CASES_FOLDER}/"


class NativeFormat(Format):
    """The rules of the judge's own format."""

    cases_folder = CASES_FOLDER
    solutions_folder = accepted_folder = SOLUTIONS_FOLDER
    validators_location = CONFIG_NAME
    answer_extensions: tuple[str, ...] = (".out", ".ans")

    def __init__(self, files: CaseFiles | None = None) -> None:
        """`files` are the cases, if they are under the names that they were downloaded with."""
        if files is None:
            return
        self.has_downloaded_names = True
        # Downloaded names are not read in a folder where every NAME.in has its NAME.out. So a first
        # NAME.in would hide them all, and new cases must have other extensions.
        if not any(each[0].lower().endswith(".in") for each in files.inputs.values()):
            self.input_extension, self.answer_extensions = ".in.txt", (".out.txt",)


def recognizes(folder: Path) -> bool:
    """Return whether the folder has cases/, and also judge.yaml or solutions/.

    Such a folder is read as a native problem even if it also has another format's files. A
    judge.yaml alone is not enough, because a problem in any format may have one.
    """
    has_cases = (folder / CASES_FOLDER).exists()
    return has_cases and ((folder / CONFIG_NAME).exists() or (folder / SOLUTIONS_FOLDER).exists())


def is_problem(folder: Path) -> bool:
    """Return whether the folder has enough to be read as a native problem."""
    has_folders = all((folder / name).is_dir() for name in (SOLUTIONS_FOLDER, CASES_FOLDER))
    return has_folders or (folder / CONFIG_NAME).exists()


def is_part_of_problem(folder: Path) -> bool:
    """Return whether the folder is one of the standard subfolders of a native problem."""
    return folder.name in (SOLUTIONS_FOLDER, CASES_FOLDER, "problem") and is_problem(folder.parent)


def load(root: Path, selection: Selection, note: Callable[[str], None]) -> Problem:
    config = Config(root)
    problem = config.applied_to(Problem(root.name, root, NativeFormat(), Limits()))
    if not selection.without_solutions:
        solutions, skipped = find_solutions(
            root, config.languages, selection, note, has_points=config.sets("groups")
        )
        problem = problem._replace(solutions=solutions, skipped=skipped)
    if selection.without_cases:
        return problem
    files = list_case_files(root / CASES_FOLDER)
    if (files.unanswered or not files.inputs) and (files.others or files.answers_without_input):
        from judge.formats.downloads.pairing import with_other_names

        if downloaded := with_other_names(files):
            files, problem = downloaded, problem._replace(format=NativeFormat(downloaded))
    return with_cases(problem, files, selection, note)
