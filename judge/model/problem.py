"""A problem, apart from the format that it was read from."""

from pathlib import Path
from typing import NamedTuple

from judge.model.checker import Checker, Exact, ProtocolProgram
from judge.model.execution import Limits
from judge.model.expectation import MUST_PASS, Expectation
from judge.model.format import Format
from judge.model.program import BuildFailure, Language, Program

# The language of a package's input validators that are Checktestdata grammars.
CTD_LANGUAGE = "ctd"


class DefectNote(str):
    """A note about a fault of the problem, for which `judge check` has a finding instead."""


class WarningNote(DefectNote):
    """A note about a fault that may let a wrong solution pass."""


class Solution(NamedTuple):
    program: Program
    expectation: Expectation = MUST_PASS
    # Why it cannot be judged, where that is known before any build.
    load_failure: BuildFailure | None = None
    # How PyPy runs it, where a package has that tried before the program's own language.
    pypy: Language | None = None

    @property
    def on_pypy(self) -> "Solution | None":
        """Return the same sources as a solution of another name, for building with `pypy`."""
        if self.pypy is None:
            return None
        program = self.program._replace(name=f"{self.name} (PyPy)", language=self.pypy)
        return self._replace(program=program, pypy=None)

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
    # And to its input validators, by their programs' names.
    validator_arguments: tuple[tuple[str, tuple[str, ...]], ...] = ()
    # And to the solution, with a folder of files for it to find where it runs.
    arguments: tuple[str, ...] = ()
    files: Path | None = None
    # What some rule looks for in the checker's message, which is otherwise clipped.
    required_messages: tuple[str, ...] = ()

    def arguments_for(self, validator: str) -> tuple[str, ...]:
        return dict(self.validator_arguments).get(validator, ())


class CaseGroup(NamedTuple):
    """A folder of cases. The group `a/b` is inside the group `a`, and holds the case `a/b/1`."""

    name: str
    # The values that its cases get for the `Case` fields of the same names. They already include
    # what the group inherits from the groups around it.
    checker_arguments: tuple[str, ...] = ()
    validator_arguments: tuple[tuple[str, tuple[str, ...]], ...] = ()
    arguments: tuple[str, ...] = ()
    required_messages: tuple[str, ...] = ()

    def apply_to(self, case: Case) -> Case:
        """Return the case with this group's settings."""
        return case._replace(
            checker_arguments=self.checker_arguments,
            validator_arguments=self.validator_arguments,
            arguments=self.arguments,
            required_messages=self.required_messages,
        )


def group_names(name: str) -> list[str]:
    """Return the names of the groups around a case or a group, the outermost first."""
    parts = name.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


class TimeLimitRule(NamedTuple):
    """How to derive a time limit: the slowest run times `factor`, up to a multiple of `step_s`."""

    factor: float
    step_s: float
    # All that count, whatever was selected.
    solutions: tuple[Solution, ...] = ()
    cases: tuple[Case, ...] = ()


class Problem(NamedTuple):
    """The part of a problem that is to be judged."""

    name: str
    root: Path
    format: Format
    limits: Limits
    solutions: tuple[Solution, ...] = ()
    cases: tuple[Case, ...] = ()
    cases_left_out: int = 0
    raw_cases: bool = False
    # All the groups, whichever cases were selected.
    groups: tuple[CaseGroup, ...] = ()
    # The name of the group that gets a new case if the case's name gives no group.
    default_group: str = ""
    # The cases, answered or not, that have arguments or files apart from their group's.
    special_cases: tuple[Case, ...] = ()
    checker: Checker = Exact()
    interactor: ProtocolProgram | None = None
    validators: tuple[Program, ...] = ()
    tidy: Program | None = None
    generator: Program | None = None
    visualizer: Program | None = None
    # Need not be among `solutions`.
    reference: Solution | None = None
    sandbox: bool = False
    # How to derive the time limit before judging. None if `limits` already has the time limit.
    timing: TimeLimitRule | None = None

    @property
    def run_count(self) -> int:
        return len(self.solutions) * len(self.cases)

    def make_case(self, name: str, given: Path, answer: Path) -> Case:
        """Return a case that is none of the problem's own, such as a generated one."""
        case = Case(name, given, answer, name, name)
        groups = {group.name: group for group in self.groups}
        for group_name in (*reversed(group_names(name)), self.default_group):
            if group_name in groups:
                return groups[group_name].apply_to(case)
        return case
