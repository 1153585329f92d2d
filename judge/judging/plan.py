"""The plain data that describes a run before it starts, and one attempt at that run."""

from typing import Literal, NamedTuple

from judge.checkers.grader import Grader
from judge.model.execution import Limits
from judge.model.problem import Case, Solution
from judge.model.program import Build
from judge.model.result import Result

# Which outputs are kept in `Result.output`: none, those that get WA, or those that get WA or AC.
Keep = Literal["none", "wrong", "all"]


class PyPyBuild(NamedTuple):
    """A solution's build for PyPy (`build`), which is tried before its usual one (`instead_of`).

    If a run is changed to use any other build, such as a mutant's, the PyPy build is not used.
    """

    instead_of: Build
    build: Build


class PlannedRun(NamedTuple):
    """Everything that is needed to run one solution on one case and to judge its output."""

    solution: Solution
    case: Case
    limits: Limits
    build: Build
    # If this is None, any output gets AC. That is for an input that has no answer yet.
    grader: Grader | None
    # Whether a Python solution is started by the fork server. Other programs start as usual.
    forked: bool = False
    keep: Keep = "none"
    # Whether a forked run that fails is repeated in a fresh process, whose result then counts.
    confirm: bool = True
    pypy: PyPyBuild | None = None


class Attempt(NamedTuple):
    """One attempt at a planned run. The scheduler may repeat it if it was close to the limit."""

    run: PlannedRun
    result: Result
    # The result if the time limit is ignored. None if the program was stopped for time before
    # anything else went wrong.
    untimed: Result | None
