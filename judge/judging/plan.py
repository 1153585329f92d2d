"""A run that is yet to happen, as plain data."""

from typing import Literal, NamedTuple

from judge.checkers.grader import Grader
from judge.model.execution import Limits
from judge.model.problem import Case, Solution
from judge.model.program import Build
from judge.model.result import Result

# Which outputs go into `Result.output`: none, those that get WA, or those that get AC too.
Keep = Literal["none", "wrong", "all"]


class PyPyBuild(NamedTuple):
    """A solution's build for PyPy. A run of another build, such as a mutant, does not use it."""

    instead_of: Build
    build: Build


class PlannedRun(NamedTuple):
    solution: Solution
    case: Case
    limits: Limits
    build: Build
    # None takes any output, for an input that has no answer yet.
    grader: Grader | None
    # Fork a Python solution from a warm interpreter. Other programs start as ever.
    forked: bool = False
    keep: Keep = "none"
    # Whether a warm run that fails is tried again in a fresh process, whose result then stands.
    confirm: bool = True
    pypy: PyPyBuild | None = None


class Attempt(NamedTuple):
    run: PlannedRun
    result: Result
    # What it would have got with time to spare; None where it was stopped before that showed.
    untimed: Result | None
