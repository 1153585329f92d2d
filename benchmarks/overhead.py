"""The whole `judge run` against the floor: the same commands from two bare shell loops."""

import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.workloads import JUDGE, small_cases

TARGET = 1.25
_ROUNDS = 15
_FLOOR = """
half() {
    for solution in solutions/*.py; do
        for input in cases/*[$1].in; do "$python" "$solution" < "$input" > /dev/null; done
    done
}
python=$1
half 02468 & half 13579 & wait
"""


def measure(folder: Path) -> bool:
    problem = small_cases(folder, case_count=100, solution_count=3)
    commands = {
        "floor": ["sh", "-c", _FLOOR, "sh", sys.executable],
        "judge": [JUDGE, "run", "-j", "2"],
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    # The first round warms the caches. Taking turns at going first cancels a drifting machine.
    for round_number in range(_ROUNDS + 1):
        for name in sorted(commands, reverse=bool(round_number % 2)):
            times[name].append(timed(commands[name], problem))
    floor, judge = times["floor"][1:], times["judge"][1:]
    ratios = [ours / bare for ours, bare in zip(judge, floor, strict=True)]
    low, ratio, high = statistics.quantiles(ratios, n=4)
    print(f"3 solutions x 100 cases on 2 workers, medians of {_ROUNDS} rounds")
    print(f"  floor {statistics.median(floor):.2f}s, judge {statistics.median(judge):.2f}s")
    print(f"  ratio {ratio:.3f} (quartiles {low:.3f} to {high:.3f}); target {TARGET} or less")
    return ratio <= TARGET


def timed(command: Sequence[str], folder: Path) -> float:
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started
