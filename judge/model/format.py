"""What the rest of the judge needs to know about the format that a problem is stored in."""

from pathlib import Path
from typing import ClassVar

from judge.model.execution import Command, Limits
from judge.model.program import Program


class Format:
    """The rules of one problem format, with the settings that only this format has.

    Each format is a subclass. It sets the attributes below, and overrides a method if its rule is
    not the usual one. An instance holds only plain data that never changes, so that it can be part
    of a fingerprint.
    """

    # These paths are relative to the problem folder. Case names are relative to `cases_folder`.
    cases_folder: ClassVar[str]
    solutions_folder: ClassVar[str]
    # Where messages tell the user to put a solution that must pass, and a validator.
    accepted_folder: ClassVar[str]
    validators_location: ClassVar[str]
    # The extensions of answer files. A new answer gets the first one.
    answer_extensions: ClassVar[tuple[str, ...]]
    # The extensions of the files and folders beside NAME.in that change how that case is run.
    case_settings_extensions: ClassVar[tuple[str, ...]] = ()
    # Whether an input must be valid as it is saved, and not only after it is normalized.
    validates_saved_inputs: ClassVar[bool] = False
    # A build gets at least this much time and memory.
    build_limits: Limits = Limits()

    def prepare_program(self, program: Program, workspace: Path, *, is_solution: bool) -> Program:
        """Return the program to build: `program` itself, or a changed copy in `workspace`."""
        return program

    def included_folders(self) -> tuple[Path, ...]:
        """Return the folders whose files `prepare_program` may add. Results depend on them."""
        return ()

    def data_folder(self, program: Program, command: Command) -> Path | None:
        """Return the folder whose files a built program must find in its working folder."""
        return None

    def is_case_file(self, path: str) -> bool:
        """Return whether a file should belong to a case. `path` is relative to `cases_folder`."""
        return True

    def is_sample(self, case_name: str) -> bool:
        """Return whether the case is a sample. One other case may repeat a sample on purpose."""
        return False

    def new_case_name(self, name: str, default_group: str) -> str:
        """Return the full name of a new case. Raise ValueError if the format forbids the name."""
        return name
