"""A problem, apart from the layout that it was read from."""

from pathlib import Path
from typing import NamedTuple

from judge.model.execution import Command, Limits
from judge.model.verdict import Verdict


class Language(NamedTuple):
    name: str
    extensions: tuple[str, ...]
    # Arguments in which {source} and {python} are still to be filled in.
    run: tuple[str, ...]
    environment: tuple[tuple[str, str], ...] = ()
    # Matches the stderr of a run that failed because its source does not parse.
    syntax_error_pattern: bytes | None = None


class Solution(NamedTuple):
    # The path from the problem folder.
    name: str
    path: Path
    language: Language
    command: Command
    # The verdict that some case must give it, or None where it must pass every case.
    must_get: Verdict | None


class Case(NamedTuple):
    name: str
    input: Path
    answer: Path
    # The files as users know them; `input` and `answer` may be cleaned copies.
    input_label: str
    answer_label: str


class Problem(NamedTuple):
    """The part of a problem that is to be judged."""

    name: str
    limits: Limits
    solutions: tuple[Solution, ...]
    cases: tuple[Case, ...]
    cases_left_out: int
    raw_cases: bool

    @property
    def run_count(self) -> int:
        return len(self.solutions) * len(self.cases)
