"""The result of `judge slowest`."""

from typing import NamedTuple

from judge.commands.slowest.shapes.sizes import Size
from judge.judging.growth import Growth
from judge.judging.validators import Rejection
from judge.model.errors import JudgeError
from judge.model.problem import Problem
from judge.model.result import Result
from judge.model.verdict import ExitStatus


class GrowthPoint(NamedTuple):
    """The time that the solution took on an input of one size."""

    size: int
    time_s: float
    # Whether the run was stopped, so that it would have taken longer.
    stopped: bool = False


class GrowthTable(NamedTuple):
    """How the time grows with one size, such as N."""

    size_name: str
    # The other sizes that grew with it.
    other_names: tuple[str, ...]
    points: tuple[GrowthPoint, ...]
    # None if no power of the size fits the times.
    fit: Growth | None


class SlowestRun(NamedTuple):
    """The run that the search reports."""

    result: Result
    shape: str
    input_bytes: int
    # These are known only for an input from a spec.
    sizes: tuple[Size, ...]
    # The generator's seed, or None for an input from a spec.
    seed: int | None
    # Whether the run was repeated alone. If so, `result` is that of the second run.
    confirmed: bool

    @property
    def stopped(self) -> bool:
        return was_stopped(self.result)


class SlowestOutcome(NamedTuple):
    """Everything that the reports show."""

    problem: Problem
    # `spec` or `generator`, and the name of its file.
    inputs_from: str
    source_name: str
    slowest: SlowestRun
    tried: int
    # Why validators rejected inputs. Those inputs are not counted in `tried`.
    rejections: tuple[Rejection, ...]
    elapsed_s: float
    status: ExitStatus
    # The run on random input of the largest size, if there was one.
    random: Result | None = None
    # The longest time of a run that did not fail.
    passed_s: float | None = None
    growth: GrowthTable | None = None
    # The file that --output wrote.
    output: str | None = None
    # The name of the case that --save made, and its two files.
    saved_name: str | None = None
    saved: tuple[str, ...] = ()
    # Why one of those files could not be written.
    error: JudgeError | None = None


def was_stopped(result: Result) -> bool:
    """Return whether the judge stopped the run for taking too long."""
    return result.execution is not None and result.execution.stopped_for == "time"
