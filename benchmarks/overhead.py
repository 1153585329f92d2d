"""Time `judge run`, with and without `--fast`, against a plain shell loop (the floor)."""

import statistics
import sys
from pathlib import Path

from benchmarks.timing import floor, in_turns, ratio_quartiles
from benchmarks.workloads import JUDGE, small_cases

TARGETS = {"run": 1.15, "run --fast": 0.25}
_ROUNDS = 15


def measure(folder: Path) -> bool:
    problem = small_cases(folder, case_count=100, solution_count=3)
    commands = {call: [JUDGE, *call.split(), "-j", "2"] for call in TARGETS}
    commands["floor"] = floor([(sys.executable, each) for each in problem.glob("solutions/*.py")])
    times = in_turns(commands, problem, _ROUNDS)
    print(f"3 solutions x 100 cases on 2 workers, medians of {_ROUNDS} rounds")
    print(f"  floor: {statistics.median(times['floor']):.2f}s")
    met = True
    for call, target in TARGETS.items():
        low, ratio, high = ratio_quartiles(times[call], times["floor"])
        print(
            f"  judge {call}: {statistics.median(times[call]):.2f}s, {ratio:.3f} of the floor "
            f"(quartiles {low:.3f} to {high:.3f}); target {target} or less"
        )
        met &= ratio <= target
    return met
