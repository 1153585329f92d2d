"""Find a problem folder and read it."""

from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Protocol

from judge.formats import native
from judge.formats.config import FILE_IO_WITH_INTERACTOR
from judge.formats.selection import Selection
from judge.model.checker import Tokens
from judge.model.errors import JudgeError
from judge.model.problem import Problem, WarningNote

__all__ = ["Selection", "find_root", "load_problem"]

# The folder of each format. The first format that recognizes a problem reads it, and the formats
# after that one are not imported.
_FORMATS = [
    "native",
    "kattis",
]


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
    root = find_root(selection.folder)
    problem = _format_of(root).load(root, selection, note)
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


def find_root(folder: Path | None) -> Path:
    """Return the problem folder: `folder` if it is given, or else the nearest one.

    The search for the nearest problem starts in the current folder and goes up.
    """
    if folder is not None and not folder.is_dir():
        zipped = folder.is_file() and folder.suffix.lower() in (".zip", ".kpp")
        raise JudgeError(f"-C {folder}: {'unzip it first' if zipped else 'no such folder'}")
    start = (folder or Path()).resolve()
    for candidate in (start,) if folder else (start, *start.parents):
        if native.is_problem(candidate):
            return candidate
        # A native problem may have a Kattis package in its problem/ subfolder, if it was made from
        # that package. A search that starts in the subfolder must find the native problem.
        if _format_of(candidate) is not native and (
            folder or not native.is_part_of_problem(candidate)
        ):
            return candidate
    descriptions = ", or ".join(each.DESCRIPTION for each in _formats())
    raise JudgeError(
        f"no problem in {start}{'' if folder else ' or above it'}: a problem {descriptions}; "
        "make one with `judge init DIR`"
    )


def _formats() -> Iterator[FormatModule]:
    return (import_module(f".{name}", __package__) for name in _FORMATS)


def _format_of(folder: Path) -> FormatModule:
    """Return the first format that recognizes the folder, or the native format if none does."""
    return next((each for each in _formats() if each.recognizes(folder)), native)
