"""Run the variants in turns, one run at a time, and record their times."""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from judge.commands.compare.ranking import is_clear, run_orders
from judge.commands.compare.result import CompareProgress, Ending
from judge.commands.compare.start_up import StartUpTimer
from judge.judging.attempt import attempt
from judge.judging.plan import Keep
from judge.judging.session import Session
from judge.model.problem import Solution
from judge.model.result import Result
from judge.model.verdict import Verdict

# Shorter times are raised to this. Some kernels measure a quick run as zero CPU time, and a ratio
# cannot divide by zero.
_MIN_CPU_S = 1e-4
_FIRST_START_UP_RUNS = 3
# The empty programs run between the variants, so that both are timed under the same conditions.
_CASES_PER_START_UP_RUN = 4


@dataclass
class TimingRecord:
    """The measurements of one variant's timed runs so far."""

    solution: Solution
    # Both are indexed by case, and then by round.
    cpu_s: list[list[float]]
    idle_s: list[list[float]]
    memory_bytes: int = 0
    slowest_s: float = 0.0
    failure: Result | None = None

    def add(self, case_index: int, result: Result) -> None:
        if result.verdict is not Verdict.AC or result.execution is None:
            remark = f"in timed round {len(self.cpu_s[case_index]) + 1}, after passing before"
            self.failure = result.with_remark(remark)
            return
        self.cpu_s[case_index].append(max(result.execution.cpu_s, _MIN_CPU_S))
        self.idle_s[case_index].append(result.execution.idle_s)
        self.memory_bytes = max(self.memory_bytes, result.memory_bytes)
        self.slowest_s = max(self.slowest_s, result.time_s)


class TimingRounds:
    """Times the variants in rounds. A round runs every variant once on every case.

    The measurements stay in `records`, so they are still available after an interrupt.
    """

    def __init__(self, session: Session, solutions: Sequence[Solution], keep: Keep) -> None:
        cases = session.problem.cases
        self.records = [
            TimingRecord(each, [[] for _ in cases], [[] for _ in cases]) for each in solutions
        ]
        self.start_up = StartUpTimer(session)
        self.elapsed_s = 0.0
        self._session = session
        # For --html, keep only wrong outputs. The correct ones were already kept when the variants
        # were judged, and each round would add another copy.
        self._keep: Keep = "none" if keep == "none" else "wrong"
        rng = random.Random()
        self._orders = [run_orders(len(solutions), rng) for _ in cases]

    @property
    def passing(self) -> list[TimingRecord]:
        return [record for record in self.records if record.failure is None]

    def run(self, budget_s: float, on_progress: Callable[[CompareProgress], None]) -> Ending:
        """Run rounds until the result is clear or `budget_s` is used up. Return the reason.

        The first round always runs to its end. A later round starts only if enough time is left for
        at least half of it.
        """
        self.start_up.prepare(record.solution for record in self.records)
        self.start_up.measure(_FIRST_START_UP_RUNS)
        started = time.monotonic()
        case_count = len(self._orders)
        rounds_done = 0
        while True:
            for index in range(case_count):
                if (rounds_done * case_count + index + 1) % _CASES_PER_START_UP_RUN == 0:
                    self.start_up.measure()
                for variant_index in next(self._orders[index]):
                    on_progress(CompareProgress(rounds_done + index / case_count, self.elapsed_s))
                    self._time_run(self.records[variant_index], index)
                    self.elapsed_s = time.monotonic() - started
            rounds_done += 1
            if not self.passing:
                return "untimed"
            if is_clear([record.cpu_s for record in self.passing]):
                return "clear"
            if self.elapsed_s * (rounds_done + 0.5) / rounds_done > budget_s:
                return "budget"

    def _time_run(self, record: TimingRecord, case_index: int) -> None:
        if record.failure is None:
            session = self._session
            run = session.plan(record.solution, session.problem.cases[case_index], keep=self._keep)
            record.add(case_index, session.pool.call(attempt, run, alone=True).result)
