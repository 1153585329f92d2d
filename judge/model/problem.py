"""A problem with its solutions and cases, independent of the format that it was loaded from."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from judge.model.checker import Checker, Exact, ProtocolProgram
from judge.model.execution import Limits
from judge.model.expectation import MUST_PASS, Expectation
from judge.model.file_io import STANDARD_STREAMS, FileIO
from judge.model.format import Format
from judge.model.program import BuildFailure, GraderSource, Language, Program
from judge.model.scoring import CasePoints, Scoring

# The language of validators that are written as Checktestdata grammars.
CTD_LANGUAGE = "ctd"


class DefectNote(str):
    """A message about a defect in the problem.

    `judge check` does not print these, because its report lists the same defects.
    """


class WarningNote(DefectNote):
    """A note about a defect that may let a wrong solution pass. It is printed as a warning."""


class QuotingNote(str):
    """A note that is followed by lines from a tool, such as a compiler's warnings."""

    lines: list[str]

    def __new__(cls, message: str, lines: list[str]) -> "QuotingNote":
        note = super().__new__(cls, message)
        note.lines = lines
        return note


class SpecFile(NamedTuple):
    """The file of an input spec. It is parsed only by the commands that use it."""

    name: str
    path: Path


class Solution(NamedTuple):
    """A program to be judged, and the verdicts that it is expected to get."""

    program: Program
    expectation: Expectation = MUST_PASS
    # Why the solution cannot be judged, if that was already known when the problem was loaded.
    load_failure: BuildFailure | None = None
    # The language entry for PyPy, if the solution is tried on PyPy first. Otherwise None.
    pypy: Language | None = None

    @property
    def on_pypy(self) -> "Solution | None":
        """A copy of the solution that uses PyPy and has its own name, or None if `pypy` is None."""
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


class SkippedPath(NamedTuple):
    """A file or folder among the solutions that is not judged."""

    # The path from the problem folder.
    path: str
    # This continues a sentence that starts with the path, as in "is a header".
    reason: str


class Case(NamedTuple):
    """A test case: an input file, an answer file, and the settings for running it."""

    name: str
    input: Path
    answer: Path
    # The file names to show to the user. `input` and `answer` may be normalized copies.
    input_label: str
    answer_label: str
    # Extra arguments for the checker or the interactor.
    checker_arguments: tuple[str, ...] = ()
    # Extra arguments for the validators, as pairs of a validator's name and its arguments.
    # A validator that is in several pairs runs once for each.
    validator_arguments: tuple[tuple[str, tuple[str, ...]], ...] = ()
    # Arguments for the solution, and a folder whose files are put in its working folder.
    arguments: tuple[str, ...] = ()
    files: Path | None = None
    # The texts that some solution's rules require in the checker's message. When a long message is
    # shortened, these texts are kept.
    required_messages: tuple[str, ...] = ()
    # The scores that a checker program or an interactor may give. None if it may not give any.
    points: CasePoints | None = None

    def arguments_for(self, validator: str) -> list[tuple[str, ...]]:
        """Return the extra arguments for each run of the validator with this name."""
        return [words for name, words in self.validator_arguments if name == validator] or [()]


class CaseGroup(NamedTuple):
    """A folder of cases. The group `a/b` is inside the group `a`, and holds the case `a/b/1`."""

    name: str
    # The group's cases get these values in their `Case` fields of the same names. The values
    # already include the settings that come from the parent groups.
    checker_arguments: tuple[str, ...] = ()
    validator_arguments: tuple[tuple[str, tuple[str, ...]], ...] = ()
    arguments: tuple[str, ...] = ()
    required_messages: tuple[str, ...] = ()
    points: CasePoints | None = None

    def apply_to(self, case: Case) -> Case:
        """Return the case with this group's settings."""
        return case._replace(
            checker_arguments=self.checker_arguments,
            validator_arguments=self.validator_arguments,
            arguments=self.arguments,
            required_messages=self.required_messages,
            points=self.points,
        )


class Subtask(NamedTuple):
    """A group under `groups` in judge.yaml. It chooses its cases by patterns, from any folder."""

    name: str
    patterns: tuple[str, ...]
    # The arguments for the validators, or None if the group gives none.
    validator_arguments: tuple[str, ...] | None

    def contains(self, case_name: str) -> bool:
        """Return whether a pattern matches the case or one of the folders that it is in."""
        names = (case_name, *group_names(case_name))
        return any(
            name == pattern or fnmatchcase(name, pattern)
            for pattern in self.patterns
            for name in names
        )

    def unused_patterns(self, case_names: list[str]) -> list[str]:
        """Return the patterns that match none of these cases."""
        alone = {pattern: self._replace(patterns=(pattern,)) for pattern in self.patterns}
        return [
            pattern for pattern, each in alone.items() if not any(map(each.contains, case_names))
        ]


def group_names(name: str) -> list[str]:
    """Return the groups that contain a case or a group: `a/b/1` gives `["a", "a/b"]`."""
    parts = name.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


class TimeLimitRule(NamedTuple):
    """How to derive a time limit from the solutions' times.

    The limit is the time of the slowest run, times `factor`, rounded up to a multiple of `step_s`.
    """

    factor: float
    step_s: float
    # All the solutions and cases that the limit depends on, even if the user did not select them.
    solutions: tuple[Solution, ...] = ()
    cases: tuple[Case, ...] = ()


class Problem(NamedTuple):
    """A problem's settings and helper programs, with the solutions and cases that were selected."""

    name: str
    root: Path
    format: Format
    limits: Limits
    solutions: tuple[Solution, ...] = ()
    cases: tuple[Case, ...] = ()
    # The names of the cases that were not selected.
    unselected_cases: tuple[str, ...] = ()
    # The number of tests that were found near the problem, but that were not taken as its cases.
    unjudged_tests: int = 0
    # The folder or zip that --cases-from names, if the cases come from there.
    cases_from: Path | None = None
    # Where the cases were found, for the report's heading. Empty if they are in the usual folder.
    cases_origin: str = ""
    # Whether the case files are used as they are saved, without being normalized.
    raw_cases: bool = False
    # All the groups, whichever cases were selected.
    groups: tuple[CaseGroup, ...] = ()
    # The group for a new case whose name has no group in it, such as `big` instead of `a/big`.
    default_group: str = ""
    # The cases that have their own settings or data files, besides those of their group. This
    # includes cases that have no answer yet.
    special_cases: tuple[Case, ...] = ()
    # None if the problem has no points.
    scoring: Scoring | None = None
    # Whether judge.yaml has `groups` or `expected_scores`, which are applied last.
    has_point_settings: bool = False
    # Whether judge.yaml has `generate`.
    has_recipes: bool = False
    subtasks: tuple[Subtask, ...] = ()
    graders: tuple[GraderSource, ...] = ()
    checker: Checker = Exact()
    interactor: ProtocolProgram | None = None
    validators: tuple[Program, ...] = ()
    # The names of the validators that accept an input only with exit status 42, and not with 0.
    validators_needing_42: tuple[str, ...] = ()
    # A description of the input. It validates inputs, and makes them if there is no generator.
    spec: SpecFile | None = None
    tidy: Program | None = None
    generator: Program | None = None
    visualizer: Program | None = None
    # The reference solution. It does not have to be one of `solutions`.
    reference: Solution | None = None
    sandbox: bool = False
    # Whether solutions are judged in their debug builds. Helper programs never are.
    debug: bool = False
    # The files that solutions read and write. Helper programs always use the standard streams.
    file_io: FileIO = STANDARD_STREAMS
    # How to derive the time limit before judging. None if `limits` already has the time limit.
    time_limit_rule: TimeLimitRule | None = None
    # What the solutions folder has besides `solutions`. Empty if the user named the solutions.
    skipped: tuple[SkippedPath, ...] = ()

    @property
    def run_count(self) -> int:
        return len(self.solutions) * len(self.cases)

    @property
    def cases_left_out(self) -> int:
        return len(self.unselected_cases)

    @property
    def has_checker_program(self) -> bool:
        """Whether a checker program or an interactor takes part in the verdicts."""
        return isinstance(self.checker, ProtocolProgram) or self.interactor is not None

    @property
    def input_checks(self) -> tuple[SpecFile | Program, ...]:
        """Everything that validates an input: the spec, and then the validators."""
        return (self.spec, *self.validators) if self.spec else self.validators

    def make_case(self, name: str, input_path: Path, answer: Path) -> Case:
        """Make a case that is not stored in the problem, for example for a generated input.

        A case named `a/b/1` gets the settings of the group `a/b`. If there is no such group, it
        gets those of `a`, or else those of the default group.
        """
        case = Case(name, input_path, answer, name, name)
        groups = {group.name: group for group in self.groups}
        for group_name in (*reversed(group_names(name)), self.default_group):
            if group_name in groups:
                return self.with_subtask_settings(groups[group_name].apply_to(case))
        return self.with_subtask_settings(case)

    def with_subtask_settings(self, case: Case) -> Case:
        """Return the case with the validator arguments of the subtasks that it is in.

        The case is worth no points yet, because that may depend on the other cases of its group. A
        checker's score for an output is then compared with its score for the answer.
        """
        subtasks = [each for each in self.subtasks if each.contains(case.name)]
        pairs = [
            (validator.name, each.validator_arguments)
            for each in subtasks
            if each.validator_arguments is not None
            for validator in self.validators
        ]
        if pairs:
            pairs = [*case.validator_arguments, *pairs]
            case = case._replace(validator_arguments=tuple(dict.fromkeys(pairs)))
        if self.subtasks and self.has_checker_program:
            case = case._replace(points=CasePoints(0))
        return case
