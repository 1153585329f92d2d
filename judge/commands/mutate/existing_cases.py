"""Judge mutants on the problem's cases. Each mutant stops at its first failure."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from judge import log
from judge.commands.mutate.mutant_runs import Baseline, QuickResult, Unjudged, confirm, try_quickly
from judge.commands.mutate.mutant_set import RunnableMutant
from judge.execution.pool import Pool
from judge.execution.runner import Runner

# The time that a run takes in addition to the program's own time.
_OVERHEAD_S = 0.002
# If a mutant exceeds the tight limits of a quick run, a slow run must confirm the failure. For up
# to this many cases, the slow run waits until the other cases were tried, because a mutant that
# hangs on one case often crashes at once on another. The number is small because a mutant may hang
# on every case, and then each further quick run wastes time.
_MAX_POSTPONED = 2


class MutantOutcome(NamedTuple):
    """The outcome of judging one mutant on the problem's cases."""

    mutant: RunnableMutant
    killed: bool
    cut_short: bool = False
    # The reason, if no case killed the mutant and one of its runs could not be judged.
    error: str | None = None


def judge_mutants(
    pool: Pool, mutants: Iterable[RunnableMutant], baselines: Sequence[Baseline]
) -> Iterator[MutantOutcome]:
    """Judge each mutant on the cases until it fails one. Yield the outcomes in any order.

    The cases that the mutant is likely to fail are tried first. This affects only the speed.
    """
    statistics = _KillStatistics()

    def quick_results(
        runner: Runner, mutant: RunnableMutant
    ) -> Iterator[tuple[Baseline, QuickResult]]:
        postponed: list[tuple[Baseline, QuickResult]] = []
        for baseline in statistics.best_cases_first(mutant, baselines):
            quick_result = try_quickly(runner, mutant, baseline)
            statistics.record(mutant, baseline, quick_result in ("fails", "loops"))
            if quick_result == "unclear" and len(postponed) < _MAX_POSTPONED:
                postponed.append((baseline, quick_result))
            else:
                yield baseline, quick_result
        yield from postponed

    def judge(runner: Runner, mutant: RunnableMutant) -> MutantOutcome:
        errors = []
        for baseline, quick_result in quick_results(runner, mutant):
            try:
                if (confirmed := confirm(runner, mutant, baseline, quick_result)) != "passes":
                    return MutantOutcome(mutant, killed=True, cut_short=confirmed == "cut_short")
            except Unjudged as error:
                log.ignored("a mutant could not be judged on a case", error)
                errors.append(str(error))
        return MutantOutcome(mutant, killed=False, error=min(errors, default=None))

    return pool.map(judge, mutants)


class _KillStatistics:
    """Counts how often mutants have failed each case.

    Threads share it without a lock, because a lost count only changes the order of the cases.
    """

    def __init__(self) -> None:
        self._tries: Counter[str] = Counter()
        self._kills: Counter[str] = Counter()
        self._last_killer: dict[tuple[str, int], str] = {}

    def record(self, mutant: RunnableMutant, baseline: Baseline, killed: bool) -> None:
        self._tries[baseline.case.name] += 1
        if killed:
            self._kills[baseline.case.name] += 1
            self._last_killer[mutant.description.file, mutant.description.line] = baseline.case.name

    def best_cases_first(
        self, mutant: RunnableMutant, baselines: Sequence[Baseline]
    ) -> list[Baseline]:
        """Sort the cases so that quick cases that the mutant is likely to fail come first."""
        description = mutant.description
        on_this_line = self._last_killer.get((description.file, description.line))

        def seconds_per_kill(baseline: Baseline) -> float:
            name = baseline.case.name
            chance = (self._kills[name] + 1) / (self._tries[name] + 2)
            cost = baseline.executions[description.solution.name].time_s + _OVERHEAD_S
            return cost / (1 if name == on_this_line else chance)

        return sorted(baselines, key=seconds_per_kill)
