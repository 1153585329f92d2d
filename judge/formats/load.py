"""Find a problem folder and read it."""

from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from judge import log
from judge.files.shown_paths import set_problem_folder, show_as_zip
from judge.formats import native
from judge.formats.cases import CASES_FOLDER
from judge.formats.config import FILE_IO_WITH_INTERACTOR, Config
from judge.formats.selection import Selection
from judge.formats.solutions import SOLUTIONS_FOLDER
from judge.model.checker import Tokens
from judge.model.errors import JudgeError
from judge.model.problem import Problem, WarningNote
from judge.model.quantities import count, short_list

if TYPE_CHECKING:
    from judge.formats.contest import Contest

__all__ = [
    "Selection",
    "find_contest",
    "find_root",
    "is_loose",
    "is_read_only",
    "load_problem",
    "nearest_problem",
]

# The folder of each format. The first format that recognizes a problem reads it, and the formats
# after that one are not imported.
_FORMATS = [
    "native",
    "kattis",
    "polygon",
]
# The formats that can be judged in a zip, because the judge never writes into their problems.
_ZIP_FORMATS = ["polygon"]


class FormatModule(Protocol):
    """What the `__init__.py` of a format's folder must define."""

    # Completes the sentence "a problem ..." in the error message for when no problem is found.
    DESCRIPTION: str

    def recognizes(self, folder: Path) -> bool:
        """Return whether the folder holds a problem in this format."""

    def load(self, root: Path, selection: Selection, note: Callable[[str], None]) -> Problem:
        """Read the selected part of the problem."""


def load_problem(selection: Selection, note: Callable[[str], None]) -> Problem:
    """Find and read the selected problem, and apply the limits from the command line.

    `note` is called with each message for the user, such as a list of ignored files.
    """
    if selection.without_solutions:
        selection = selection._replace(solutions=())
    root = find_root(selection)
    set_problem_folder(root)
    problem = _read(root, selection, note)
    if problem.has_point_settings:
        problem = _with_points(problem, selection, note)
    if selection.spec or selection.generator or selection.reference:
        from judge.formats.named_helpers import with_named_helpers

        problem = with_named_helpers(
            problem, selection, lambda changed: _read(root, changed, lambda _: None)
        )
    if problem.graders:
        from judge.languages.graders import with_user_names

        problem = with_user_names(problem)
    if selection.checker:
        from judge.formats.checker_option import with_checker

        problem = with_checker(problem, selection.checker, note)
    if isinstance(problem.checker, Tokens):
        from judge.checkers.tolerance import large_tolerances

        for each in large_tolerances(problem):
            note(WarningNote(f"{each.file} {each.message}"))
    if selection.file_io is not None:
        if problem.interactor and selection.file_io.uses_files:
            raise JudgeError(f"--file-io: {FILE_IO_WITH_INTERACTOR}; remove the option")
        problem = problem._replace(file_io=selection.file_io)
    limits = problem.limits._replace(
        time_s=selection.time_s or problem.limits.time_s,
        memory_bytes=selection.memory_bytes or problem.limits.memory_bytes,
    )
    sandbox = problem.sandbox or selection.sandbox
    return problem._replace(limits=limits, sandbox=sandbox, debug=selection.debug)


def find_root(selection: Selection) -> Path:
    """Return the problem folder. For loose files, that is the folder of the first file."""
    if root := nearest_problem(selection.folder):
        return root
    start = (selection.folder or Path()).resolve()
    if selection.without_solutions and (start / CASES_FOLDER).is_dir():
        return start
    if not selection.solutions:
        raise _no_problem_error(selection.folder)
    from judge.formats import loose

    try:
        folder = loose.named_files(selection)[0].parent
    except JudgeError as error:
        if advice := _contest_advice(selection.folder, selection.solutions[0]):
            error.add_note(advice)
        raise
    # The file may be in a problem of its own, as in `judge A/solutions/main.cpp`.
    return _search_upwards(folder) or folder


def find_contest(folder: Path | None, *, with_loose_files: bool) -> "Contest | None":
    """Return the problems in the subfolders and zips of `folder`, or else of the current folder.

    Return None if it has none, or if `nearest_problem` finds a problem. With `with_loose_files`, a
    subfolder that has a source file with tests beside it is a problem too.
    """
    if (folder and not folder.is_dir()) or nearest_problem(folder):
        return None
    contest = _read_contest(folder or Path(), with_loose_files=with_loose_files)
    return contest if contest.has_problems else None


def is_loose(selection: Selection) -> bool:
    """Return whether the selection names source files that have their cases beside them."""
    return _holds_loose_files(find_root(selection), selection)


def is_read_only(folder: Path) -> bool:
    """Return whether the folder is a package into which the judge must never write."""
    return getattr(_format_of(folder), "IS_READ_ONLY", False)


def nearest_problem(folder: Path | None) -> Path | None:
    """Return `folder` if it is a problem, or else None. With no `folder`, return the nearest one.

    The search for the nearest problem starts in the current folder and goes up. If `folder` is the
    zip of a package, the result is a temporary folder with its files.
    """
    if folder is None:
        return _search_upwards(Path().resolve())
    if folder.is_file() and folder.suffix.lower() in (".zip", ".kpp"):
        return _unpacked_problem(folder)
    if not folder.is_dir():
        raise JudgeError(f"-C {folder}: no such folder")
    return folder.resolve() if _is_problem(folder.resolve()) else None


def _unpacked_problem(zip_path: Path) -> Path:
    """Unpack the zip of a package, and return the package's temporary folder."""
    from judge.files.archives import names_in, unpacked

    names = names_in(zip_path) if zip_path.suffix.lower() == ".zip" else []
    for name in _ZIP_FORMATS:
        module = import_module(f".{name}", __package__)
        inner: str | None = module.folder_in_zip(names)
        if inner is not None:
            folder = unpacked(zip_path)
            show_as_zip(folder, zip_path)
            if _format_of(folder / inner) is module:
                return folder / inner
    raise JudgeError(f"-C {zip_path}: unzip it first; only one Polygon package can stay in a zip")


def _search_upwards(start: Path) -> Path | None:
    for folder in (start, *start.parents):
        # A native problem may have a Kattis package in its problem/ subfolder, if it was made from
        # that package. A search that starts in the subfolder must find the native problem.
        if native.is_problem(folder) or (
            _is_problem(folder) and not native.is_part_of_problem(folder)
        ):
            return folder
    return None


def _is_problem(folder: Path) -> bool:
    return native.is_problem(folder) or _format_of(folder) is not native


def _read_contest(folder: Path, *, with_loose_files: bool) -> "Contest":
    from judge.formats import loose
    from judge.formats.contest import ContestReader

    def is_package_zip(names: list[str]) -> bool:
        modules = (import_module(f".{name}", __package__) for name in _ZIP_FORMATS)
        return any(module.folder_in_zip(names) is not None for module in modules)

    def has_loose_tests(source: Path) -> bool:
        root = source.parent.resolve()
        selection = Selection(root, (source.name,))
        is_possible = with_loose_files and _holds_loose_files(root, selection)
        return is_possible and loose.has_tests_nearby(source)

    return ContestReader(_is_problem, is_package_zip, has_loose_tests).read(folder)


def _contest_advice(folder: Path | None, preferred: str = "") -> str:
    """Say how to choose one problem, if the folder has problems below it. Otherwise return ""."""
    import shlex

    start = folder or Path()
    with log.ignoring(f"cannot look for problems in {start}", OSError):
        contest = _read_contest(start, with_loose_files=False)
        if names := [each.name for each in contest.problems if not each.error]:
            chosen = start / (preferred if preferred.rstrip("/") in names else names[0])
            return (
                f"this folder holds {count(len(names), 'problem')} ({short_list(names)}); to work "
                f"on one, go into its folder or give `-C {shlex.quote(str(chosen))}`"
            )
        if contest.nested:
            chosen = start / contest.nested[0]
            return f"there are problems in {chosen}/; give `-C {shlex.quote(str(chosen))}`"
    return ""


def _no_problem_error(folder: Path | None) -> JudgeError:
    from judge.formats.downloads.owners import source_files

    start = (folder or Path()).resolve()
    descriptions = ", or ".join(each.DESCRIPTION for each in _formats())
    advice = _contest_advice(folder) or f"a problem {descriptions}; make one with `judge init DIR`"
    error = JudgeError(f"no problem in {start}{'' if folder else ' or above it'}: {advice}")
    if sources := source_files(start):
        error.add_note(f"to judge one file with no set-up, name it: judge {sources[0]}")
    return error


def _read(root: Path, selection: Selection, note: Callable[[str], None]) -> Problem:
    """Read the problem in `root`, with the cases from wherever the selection finds them."""
    if selection.cases_from and not selection.without_cases:
        from judge.formats.downloads.cases_from import with_cases_from

        problem = _read(root, selection._replace(without_cases=True), note)
        return with_cases_from(problem, selection, note)
    if _holds_loose_files(root, selection):
        from judge.formats import loose

        return loose.load(root, selection, note)
    module = _format_of(root)
    problem = module.load(root, selection, note)
    if module is not native or selection.without_cases or selection.unfinished:
        return problem
    paths = (each.path for each in problem.solutions)
    if source := next((p for p in paths if not p.is_relative_to(root / SOLUTIONS_FOLDER)), None):
        from judge.formats import loose

        return loose.with_unused_samples(problem, source, note)
    return native.with_misplaced_tests(problem, note)


def _with_points(problem: Problem, selection: Selection, note: Callable[[str], None]) -> Problem:
    """Apply `groups` and `expected_scores` in judge.yaml, which mean the same in every format."""
    from judge.formats.subtasks import with_expected_scores, with_subtasks

    config = Config(problem.root)
    if groups := config.section("groups"):
        scored = with_subtasks(problem, *groups, selection)
        names = [*(case.name for case in problem.cases), *problem.unselected_cases]
        if problem.cases_from and any(each.unused_patterns(names) for each in scored.subtasks):
            note("there are no scores, because the groups in judge.yaml name other cases")
            return problem
        problem = scored
    expected = None if selection.without_solutions else config.section("expected_scores")
    if expected and (problem.scoring or not problem.cases_from):
        # A solution that is not selected may have an expected score too.
        everything = Selection(without_cases=True, solutions_optional=True)
        known = _read(problem.root, everything, lambda _: None).solutions
        problem = with_expected_scores(problem, *expected, [each.name for each in known])
    return problem


def _holds_loose_files(root: Path, selection: Selection) -> bool:
    if not selection.solutions or _format_of(root) is not native:
        return False
    if not (native.is_problem(root) or native.recognizes(root)):
        return True
    if (root / SOLUTIONS_FOLDER).exists():
        return False
    from judge.formats import loose

    return loose.has_loose_layout(root, selection)


def _formats() -> Iterator[FormatModule]:
    return (import_module(f".{name}", __package__) for name in _FORMATS)


def _format_of(folder: Path) -> FormatModule:
    """Return the first format that recognizes the folder, or the native format if none does."""
    return next((each for each in _formats() if each.recognizes(folder)), native)
