"""The result of `judge compare`. docs/reference/compare.md explains its figures."""

import math
import statistics
from typing import Literal, NamedTuple

from judge.judging.growth import Growth
from judge.model.problem import Case, Solution
from judge.model.result import ProblemResult, SolutionResult

# The probability that all the intervals contain their true ratios, however early the timing stops.
CONFIDENCE = 0.95
# A variant must be proved faster by more than this share, because even the name of a file can
# change its time a little.
MIN_DIFFERENCE = 0.01

# Why the timing ended. "untimed" means that no passing variant was left to time.
Ending = Literal["clear", "budget", "interrupted", "untimed"]


class Sample(NamedTuple):
    """The CPU time in seconds of each round, in order. There is at least one round."""

    cpu_s: tuple[float, ...]

    @property
    def median_s(self) -> float:
        return statistics.median(self.cpu_s)

    @property
    def quartiles_s(self) -> tuple[float, float]:
        if len(self.cpu_s) == 1:
            return self.cpu_s[0], self.cpu_s[0]
        low, _, high = statistics.quantiles(self.cpu_s, n=4, method="inclusive")
        return low, high

    @property
    def error_s(self) -> float:
        """A rough estimate of the standard error of the median."""
        low, high = self.quartiles_s
        return (high - low) / math.sqrt(len(self.cpu_s))


class Ratio(NamedTuple):
    """A variant's median time divided by the best variant's median time."""

    value: float
    # The confidence interval, or None if there are too few rounds to compute it.
    interval: tuple[float, float] | None

    @property
    def is_slower(self) -> bool:
        """Whether the variant is proved to be slower than the best."""
        return self.interval is not None and self.interval[0] > 1 + MIN_DIFFERENCE


class Variant(NamedTuple):
    """The measurements of a solution that passed every run."""

    solution: Solution
    # The time of each round, summed over all cases.
    total: Sample
    # None for the best variant, which the others are compared with.
    ratio: Ratio | None
    memory_bytes: int
    # The time of its slowest run, measured in the same way as for the time limit.
    slowest_s: float
    # The median time per round spent sleeping or blocked. It is not included in `total`.
    idle_s: float
    source_bytes: int
    # The times of an empty program in its language, if there is one. Every run includes this cost.
    start_up: Sample | None
    # The fit, or a message that says why there is no fit.
    growth: Growth | str


class CaseTiming(NamedTuple):
    """The times of all variants on one case."""

    case: Case
    input_bytes: int
    # Both are in the order of `Comparison.variants`. The best variant on this case has no ratio.
    samples: tuple[Sample, ...]
    ratios: tuple[Ratio | None, ...]
    # None if no variant is measurably faster than all the others on this case.
    fastest: Solution | None


class Comparison(NamedTuple):
    """Everything that `judge compare` measured."""

    # The verdicts of the variants, which decide the exit status. They come from the judging before
    # the timing. If a variant fails a case during the timing, that failure replaces the result.
    problem_result: ProblemResult
    # Sorted by median time, lowest first. Empty if nothing was timed.
    variants: tuple[Variant, ...]
    # None if no variant is measurably faster than all the others, or if there is only one.
    fastest: Solution | None
    # In the problem's order. After an interrupt in the first round, some cases are missing.
    cases: tuple[CaseTiming, ...]
    ending: Ending
    elapsed_s: float
    budget_s: float

    @property
    def rounds(self) -> int:
        return len(self.variants[0].total.cpu_s) if self.variants else 0

    @property
    def failing(self) -> list[SolutionResult]:
        return [
            solution_result
            for solution_result in self.problem_result.solution_results
            if solution_result.failures
        ]

    def headroom(self, variant: Variant) -> float:
        """Return the share of the time limit that the variant's slowest run did not use."""
        return 1 - variant.slowest_s / self.problem_result.problem.limits.time_s


class CompareProgress(NamedTuple):
    """How far the timing has come."""

    # The number of finished rounds, plus the finished fraction of the current round.
    rounds: float
    elapsed_s: float
