"""The plain data that describes a run before it starts, and one attempt at that run."""

from typing import Literal, NamedTuple

from judge.checkers.grader import Grader
from judge.model.execution import Limits, LiveStreams
from judge.model.problem import Case, Solution
from judge.model.program import Build
from judge.model.result import Result

# A run that reaches this many times its time limit is stopped.
CUTOFF = 1.5

# Which outputs are kept in `Result.output`: none, those that get WA, or those that get WA or AC.
# An interactive run has a transcript in place of an output. The transcript of a failed run is
# always kept in `Result.detail`, and that of an accepted run only with "all".
Keep = Literal["none", "wrong", "all"]


class PyPyBuild(NamedTuple):
    """A Python solution's PyPy `build`, which is tried before its CPython build, `instead_of`.

    PyPy is tried only if the run's own build is still `instead_of`. So a run that was changed to
    use another program, such as a mutant, never runs the original solution on PyPy.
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
    # If `build` is a debug build: the normal build, which decides TLE and MLE.
    normal_build: Build | None = None
    # For a run that the user watches. It must start in a fresh process, and have no `pypy`.
    live: LiveStreams | None = None


class Attempt(NamedTuple):
    """One attempt at a planned run. The scheduler may repeat it if it was close to the limit."""

    run: PlannedRun
    result: Result
    # The result if the time limit is ignored. None if the program was stopped for time before
    # anything else went wrong.
    untimed: Result | None
