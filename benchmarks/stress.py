"""Time `judge stress` on Fun House against the usual shell loop: generate, run, then cmp."""

import statistics
import sys
from pathlib import Path

from benchmarks.timing import timed
from benchmarks.workloads import JUDGE, ROOT

TARGET = 10
_TURNS = 5
# These take about the same time. The judge's time includes its start-up and validating inputs.
_LOOP_ROUNDS, _JUDGE_ROUNDS = 100, 1000
_LOOP = """
python=$1 root=$2
for seed in $(seq "$3"); do
    "$python" "$root/problem/generate.py" "$seed" > input
    "$python" "$root/solutions/iterative.py" < input > expected
    for solution in recursive_dfs table_driven; do
        "$python" "$root/solutions/$solution.py" < input > output
        cmp output expected || exit 1
    done
done
"""


def measure(folder: Path) -> bool:
    stress = [JUDGE, "-C", str(ROOT), "stress", "-j", "2", "--rounds"]
    loop = ["sh", "-c", _LOOP, "sh", sys.executable, str(ROOT)]
    for command in (loop, stress):
        timed([*command, "2"], folder)
    loop_rates, judge_rates = [], []
    for _ in range(_TURNS):
        loop_rates.append(_LOOP_ROUNDS / timed([*loop, str(_LOOP_ROUNDS)], folder))
        judge_rates.append(_JUDGE_ROUNDS / timed([*stress, str(_JUDGE_ROUNDS)], folder))
    ratios = [ours / bare for ours, bare in zip(judge_rates, loop_rates, strict=True)]
    ratio = statistics.median(ratios)
    print(f"3 Python solutions, the judge on 2 workers, medians of {_TURNS} turns each")
    print(
        f"  shell loop {statistics.median(loop_rates):.1f} rounds/s, "
        f"judge {statistics.median(judge_rates):.0f} rounds/s"
    )
    print(f"  ratio {ratio:.1f} ({min(ratios):.1f} to {max(ratios):.1f}); target {TARGET} or more")
    return ratio >= TARGET
