"""What the rest of the judge needs to know about the format that a problem is stored in."""

from pathlib import Path
from typing import ClassVar, NamedTuple

from judge.model.execution import Command, Limits
from judge.model.program import BuildFailure, Language, Program
from judge.model.verdict import Verdict


class ValidatorTest(NamedTuple):
    """An input that a validator must accept, or must reject."""

    validator: str
    # The path from the problem folder.
    input: str
    arguments: tuple[str, ...]
    is_valid: bool


class CheckerTest(NamedTuple):
    """An output to which the checker must give a verdict. The paths are from the problem folder."""

    input: str
    output: str
    answer: str
    verdict: Verdict


class SelfTests(NamedTuple):
    """The tests that a problem has for its own helper programs."""

    validator_tests: tuple[ValidatorTest, ...] = ()
    checker_tests: tuple[CheckerTest, ...] = ()


class Format:
    """The rules and settings of one way to store a problem, such as a Kattis package.

    Each format is a subclass. It sets the attributes below, and overrides a method if its rule is
    not the usual one. An instance holds only plain data that never changes, because it is part of
    the fingerprint: the hash that shows whether a stored result can be reused.
    """

    # These paths are relative to the problem folder. Case names are relative to `cases_folder`.
    cases_folder: str
    solutions_folder: ClassVar[str]
    # Where a solution that must pass belongs, and where a validator belongs. Messages to the user
    # name these places.
    accepted_folder: ClassVar[str]
    validators_location: ClassVar[str]
    # The extension of a new input file, and the extensions of answer files. A new answer gets the
    # first one.
    input_extension: str = ".in"
    answer_extensions: tuple[str, ...]
    # Whether the cases folder has tests under the names that they were downloaded with, such as
    # in1.txt and ans1.txt.
    has_downloaded_names: bool = False
    # The extensions of the files and folders beside NAME.in that change how that case is run.
    case_settings_extensions: ClassVar[tuple[str, ...]] = ()
    # Whether validators must accept an input exactly as it is on disk. If false, they only have to
    # accept it after it is normalized, for example after CRLF is changed to LF.
    validates_saved_inputs: ClassVar[bool] = False
    # Whether a file of the problem lists its cases. If false, they are found by their file names.
    lists_cases: ClassVar[bool] = False
    self_tests: SelfTests = SelfTests()
    # A build gets at least this much time and memory.
    build_limits: Limits = Limits()

    def prepare_program(self, program: Program, workspace: Path, *, is_solution: bool) -> Program:
        """Return the program to build: `program` itself, or a changed copy in `workspace`."""
        return program

    def refusal(self, program: Program) -> BuildFailure | None:
        """Return why a solution cannot be judged, such as a language that is not allowed."""
        return None

    def pypy_for(self, program: Program, languages: tuple[Language, ...]) -> Language | None:
        """Return the PyPy language if a solution is tried on PyPy first, or else None."""
        return None

    def included_folders(self) -> tuple[Path, ...]:
        """Return the folders from which `prepare_program` can add files to a program.

        A change to one of those files can change a result.
        """
        return ()

    def data_folder(self, program: Program, command: Command) -> Path | None:
        """Return a folder of files that the program needs in its working folder, or None."""
        return None

    def is_case_file(self, path: str) -> bool:
        """Return whether this file is expected to be part of a case, unlike a picture for example.

        `path` is relative to `cases_folder`.
        """
        return True

    def is_sample(self, case_name: str) -> bool:
        """Return whether the case is a sample from the problem statement.

        Authors often repeat a sample on purpose, so `judge check` allows one copy of it.
        """
        return False

    def new_case_name(self, name: str, default_group: str) -> str:
        """Return the full name of a new case. Raise ValueError if the format forbids the name."""
        return name
