"""What timing the variants of a solution found. See docs/reference/compare.md."""

import math
import statistics
from typing import Literal, NamedTuple

from judge.model.problem import Case, Solution
from judge.model.result import ProblemResult, SolutionResult

# All the ratios' intervals hold together with this chance, however early the timing stopped.
CONFIDENCE = 0.95
# A file's name alone can move its time a little, so a lead must be proved larger than this.
LEAST_LEAD = 0.01

# Why the timing ended. It is "untimed" where no variant was left to time.
Ending = Literal["clear", "budget", "interrupted", "untimed"]


class Sample(NamedTuple):
    """CPU seconds, one for each round, in the order of the rounds. Never empty."""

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
        """Roughly, the standard error of the median."""
        low, high = self.quartiles_s
        return (high - low) / math.sqrt(len(self.cpu_s))


class Ratio(NamedTuple):
    """A median time over the best one's."""

    value: float
    # None where the rounds are too few to bound it.
    interval: tuple[float, float] | None

    @property
    def is_slower(self) -> bool:
        return self.interval is not None and self.interval[0] > 1 + LEAST_LEAD


class Growth(NamedTuple):
    """CPU time as `fixed_s + scale_s * input_bytes ** exponent`."""

    exponent: float
    standard_error: float
    scale_s: float
    fixed_s: float
    # The range of input sizes that the fit rests on, and how many cases lie in it.
    from_bytes: int
    to_bytes: int
    case_count: int


class Variant(NamedTuple):
    """A solution that passed every run."""

    solution: Solution
    # Over all the cases.
    total: Sample
    # None for the best, which the others are held against.
    ratio: Ratio | None
    memory_bytes: int
    # Its slowest run, in the time that is held against the limit.
    slowest_s: float
    # The median time that a round spent sleeping or blocked, which is no part of `total`.
    idle_s: float
    source_bytes: int
    # The fit, or why the cases support none.
    growth: Growth | str


class CaseTiming(NamedTuple):
    case: Case
    input_bytes: int
    # Both in the order of `Comparison.variants`. The ratio is None for the best on this case.
    samples: tuple[Sample, ...]
    ratios: tuple[Ratio | None, ...]
    # None where no variant is measurably ahead of all the others on this case.
    fastest: Solution | None


class StartUp(NamedTuple):
    """One run of an empty program. Every run's time includes as much."""

    language: str
    sample: Sample


class Comparison(NamedTuple):
    # The check of every variant, in which a timed run that failed replaces its case's result.
    # Its status is the command's.
    problem_result: ProblemResult
    # Lowest median first. Empty where nothing was timed.
    variants: tuple[Variant, ...]
    # None where no variant is measurably ahead of all the others, or there is only one.
    fastest: Solution | None
    # In the problem's order. An interrupt in the first round leaves only some.
    cases: tuple[CaseTiming, ...]
    # For the variants' languages, but for those that have no empty program.
    start_ups: tuple[StartUp, ...]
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
        """Return the share of the time limit that its slowest run left unused."""
        return 1 - variant.slowest_s / self.problem_result.problem.limits.time_s

    def start_up(self, variant: Variant) -> Sample | None:
        language = variant.solution.program.language.name
        return next((each.sample for each in self.start_ups if each.language == language), None)

    def start_up_s(self, variant: Variant) -> float | None:
        """Return the median start-up cost of one of its runs."""
        sample = self.start_up(variant)
        return sample.median_s if sample else None


class CompareProgress(NamedTuple):
    # With the share of the round that is under way.
    rounds: float
    elapsed_s: float
