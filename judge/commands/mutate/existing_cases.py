"""Judge mutants on the problem's cases. Each stops at its first failure."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from judge import log
from judge.commands.mutate.mutant_files import RunnableMutant
from judge.commands.mutate.mutant_runs import Exam, Suspicion, Unjudged, confirm, try_quickly
from judge.execution.pool import Pool
from judge.execution.runner import Runner

# What a run costs besides the program's own time.
_OVERHEAD_S = 0.002
# A mutant that hangs on one case often crashes at once on another. If it hangs on all, each costs.
_MAX_PUT_OFF = 2


class Fate(NamedTuple):
    variant: RunnableMutant
    killed: bool
    cut_short: bool = False
    # Where no case killed it and one could not be judged: why.
    error: str | None = None


def judge_mutants(
    pool: Pool, variants: Iterable[RunnableMutant], exams: Sequence[Exam]
) -> Iterator[Fate]:
    """Yield a fate for each, in no fixed order. The order of the cases changes only the speed."""
    odds = _Odds()

    def suspicions(runner: Runner, variant: RunnableMutant) -> Iterator[tuple[Exam, Suspicion]]:
        put_off: list[tuple[Exam, Suspicion]] = []
        for exam in odds.likeliest_first(variant, exams):
            suspicion = try_quickly(runner, variant, exam)
            odds.record(variant, exam, suspicion in ("fails", "loops"))
            if suspicion == "unclear" and len(put_off) < _MAX_PUT_OFF:
                put_off.append((exam, suspicion))
            else:
                yield exam, suspicion
        yield from put_off

    def judge(runner: Runner, variant: RunnableMutant) -> Fate:
        errors = []
        for exam, suspicion in suspicions(runner, variant):
            try:
                if (outcome := confirm(runner, variant, exam, suspicion)) != "passes":
                    return Fate(variant, killed=True, cut_short=outcome == "cut_short")
            except Unjudged as error:
                log.ignored("a mutant could not be judged on a case", error)
                errors.append(str(error))
        return Fate(variant, killed=False, error=min(errors, default=None))

    return pool.map(judge, variants)


class _Odds:
    """Which cases have killed so far. Threads share it; a count lost in a race does no harm."""

    def __init__(self) -> None:
        self._tries: Counter[str] = Counter()
        self._kills: Counter[str] = Counter()
        self._last_killer: dict[tuple[str, int], str] = {}

    def record(self, variant: RunnableMutant, exam: Exam, killed: bool) -> None:
        self._tries[exam.case.name] += 1
        if killed:
            self._kills[exam.case.name] += 1
            self._last_killer[variant.mutant.file, variant.mutant.line] = exam.case.name

    def likeliest_first(self, variant: RunnableMutant, exams: Sequence[Exam]) -> list[Exam]:
        mutant = variant.mutant
        on_this_line = self._last_killer.get((mutant.file, mutant.line))

        def seconds_per_kill(exam: Exam) -> float:
            name = exam.case.name
            chance = (self._kills[name] + 1) / (self._tries[name] + 2)
            cost = exam.usage[mutant.solution.name].time_s + _OVERHEAD_S
            return cost / (1 if name == on_this_line else chance)

        return sorted(exams, key=seconds_per_kill)
