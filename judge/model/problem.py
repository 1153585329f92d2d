"""A problem, apart from the layout that it was read from."""

from pathlib import Path
from typing import NamedTuple

from judge.model.checker import Checker, Exact, ProtocolProgram
from judge.model.execution import Limits
from judge.model.program import Program
from judge.model.verdict import Verdict


class Solution(NamedTuple):
    program: Program
    # The verdict that some case must give it, or None where it must pass every case.
    must_get: Verdict | None

    @property
    def name(self) -> str:
        return self.program.name

    @property
    def path(self) -> Path:
        return self.program.path


class Case(NamedTuple):
    name: str
    input: Path
    answer: Path
    # The files as users know them; `input` and `answer` may be cleaned copies.
    input_label: str
    answer_label: str
    # What a Kattis package passes to its checker or interactor on this case.
    checker_arguments: tuple[str, ...] = ()


class CaseLayout(NamedTuple):
    """Where a problem keeps its cases, and how a new one is named."""

    # From the problem folder. Case names start here.
    folder: str = "cases"
    answer_extension: str = ".out"
    # Goes before the name of a new case that is in no subfolder.
    default_group: str = ""


class Problem(NamedTuple):
    """The part of a problem that is to be judged."""

    name: str
    root: Path
    limits: Limits
    solutions: tuple[Solution, ...] = ()
    cases: tuple[Case, ...] = ()
    cases_left_out: int = 0
    raw_cases: bool = False
    layout: CaseLayout = CaseLayout()
    checker: Checker = Exact()
    interactor: ProtocolProgram | None = None
    validators: tuple[Program, ...] = ()
    tidy: Program | None = None
    generator: Program | None = None
    visualizer: Program | None = None
    # Need not be among `solutions`.
    reference: Solution | None = None
    sandbox: bool = False

    @property
    def run_count(self) -> int:
        return len(self.solutions) * len(self.cases)

    def bare_case(self, name: str, given: Path, answer: Path) -> Case:
        """Return a case that is none of the problem's own, such as a generated one."""
        return Case(name, given, answer, name, name)
