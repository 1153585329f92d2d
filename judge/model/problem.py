"""A problem, apart from the layout that it was read from."""

from pathlib import Path
from typing import NamedTuple

from judge.model.checker import Checker, Exact, ProtocolProgram
from judge.model.execution import Limits
from judge.model.program import BuildFailure, Language, Program
from judge.model.rule import Rule
from judge.model.verdict import Verdict

# The language of a package's input validators that are Checktestdata grammars.
CTD_LANGUAGE = "ctd"


class FaultNote(str):
    """A note about a fault of the problem, for which `judge check` has a finding instead."""


class WarningNote(FaultNote):
    """A note about a fault that may let a wrong solution pass."""


class Solution(NamedTuple):
    program: Program
    # The verdict that some case must give it, or None where it must pass every case.
    must_get: Verdict | None
    # Where a package gives these, they decide, and `must_get` is only the first that they require,
    # or AC if they merely permit failures.
    rules: tuple[Rule, ...] = ()
    # Why it cannot be judged, where that is known before any build.
    refusal: BuildFailure | None = None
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
    def expected(self) -> str:
        """`AC`, the verdicts of which it must get one (`WA`, `TLE/RTE`), or `any`."""
        if self.must_get is Verdict.AC:
            return "any"
        required = (rule.required for rule in self.rules if self.must_get in rule.required)
        return "/".join(next(required, (self.must_get or Verdict.AC,)))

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
    awaited_messages: tuple[str, ...] = ()

    def arguments_for(self, validator: str) -> tuple[str, ...]:
        return dict(self.validator_arguments).get(validator, ())


class CaseLayout(NamedTuple):
    """Where a problem keeps its cases, and how a new one is named."""

    # From the problem folder. Case names start here.
    folder: str = "cases"
    answer_extension: str = ".out"
    # Goes before the name of a new case that is in no subfolder.
    default_group: str = ""
    # A pattern for the new cases of each subfolder: it has the subfolder's name and arguments.
    groups: tuple[Case, ...] = ()
    # The cases, answered or not, that have arguments or files of their own.
    special: tuple[Case, ...] = ()


class Timing(NamedTuple):
    """How to derive a time limit: the slowest run times `factor`, up to a multiple of `step_s`."""

    factor: float
    step_s: float
    # All that count, whatever was selected.
    solutions: tuple[Solution, ...] = ()
    cases: tuple[Case, ...] = ()


class Package(NamedTuple):
    """What a Kattis package needs done before anything is judged."""

    # None where a time limit is given.
    timing: Timing | None = None
    constants: tuple[tuple[str, str], ...] = ()
    # The folder of files to add to a solution, by the name of its language, or `default`.
    includes: tuple[tuple[str, Path], ...] = ()
    # The names of its own input validators, to which only status 42 says valid.
    validators: tuple[str, ...] = ()
    # The least time and memory that a build must be given.
    build_limits: Limits = Limits()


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
    package: Package | None = None

    @property
    def run_count(self) -> int:
        return len(self.solutions) * len(self.cases)

    def bare_case(self, name: str, given: Path, answer: Path) -> Case:
        """Return a case that is none of the problem's own, such as a generated one."""
        groups = [group for group in self.layout.groups if name.startswith(f"{group.name}/")]
        groups = groups or [g for g in self.layout.groups if g.name == self.layout.default_group]
        if not groups:
            return Case(name, given, answer, name, name)
        return max(groups, key=lambda group: len(group.name))._replace(
            name=name, input=given, answer=answer, input_label=name, answer_label=name
        )

    def valid_statuses(self, validator: Program) -> tuple[int, ...]:
        return (42,) if self.package and validator.name in self.package.validators else (0, 42)
