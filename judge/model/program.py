"""Source code that the judge builds and runs: a solution, or one of the problem's helpers."""

from pathlib import Path
from typing import NamedTuple

from judge.model.execution import Command
from judge.model.verdict import Verdict

# Starts the name of each folder of source copies in the temporary folder.
SOURCE_COPY_PREFIX = "sources-"


class Language(NamedTuple):
    """A row of the language table. judge/languages/languages.yaml explains the fields."""

    name: str
    extensions: tuple[str, ...]
    # Arguments in which placeholders such as {source} are still to be filled in.
    run: tuple[str, ...]
    environment: tuple[tuple[str, str], ...] = ()
    syntax_error_pattern: bytes | None = None
    crash_pattern: bytes | None = None
    # Empty where the sources are run as they are.
    build: tuple[str, ...] = ()
    optional_flags: tuple[str, ...] = ()
    newer_standard: str = ""
    family: str = ""
    headers: tuple[str, ...] = ()
    runtime_mb: int = 48
    version: tuple[str, ...] = ("--version",)
    version_files: tuple[str, ...] = ()
    locate: tuple[str, ...] = ()
    install: str = ""
    # None where the language is the user's own.
    empty_program: str | None = None
    # Whether judge.yaml changed its commands.
    customised: bool = False


class Program(NamedTuple):
    # The path from the problem folder.
    name: str
    # A file, or a folder of sources.
    path: Path
    language: Language
    # The files in its language. It starts in the first.
    sources: tuple[Path, ...]
    # The Java class to start, where the problem names one.
    main_class: str = ""
    # Where the user keeps it, if `path` is a copy.
    original: Path | None = None

    @property
    def is_folder(self) -> bool:
        return self.sources[0] != self.path

    @property
    def folder(self) -> Path:
        return self.path if self.is_folder else self.path.parent


class BuildFailure(NamedTuple):
    # CE, or JE where the machine is at fault.
    verdict: Verdict
    message: str
    compiler_output: bytes = b""


Build = Command | BuildFailure


class Helper(NamedTuple):
    """One of the problem's own programs, built and ready to call."""

    name: str
    command: Command
