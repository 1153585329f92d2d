"""Source code that the judge builds and runs: a solution, or one of the problem's helpers."""

from pathlib import Path
from typing import NamedTuple

from judge.model.execution import Command
from judge.model.verdict import Verdict


class Language(NamedTuple):
    name: str
    extensions: tuple[str, ...]
    # Arguments in which {source} and {python} are still to be filled in.
    run: tuple[str, ...]
    environment: tuple[tuple[str, str], ...] = ()
    # Matches the stderr of a run that failed because its source does not parse.
    syntax_error_pattern: bytes | None = None


class Program(NamedTuple):
    # The path from the problem folder.
    name: str
    # A file, or a folder of sources.
    path: Path
    language: Language
    sources: tuple[Path, ...]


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
