"""Measure the time that `--sandbox` adds to a run, and how much of it counts toward the limit."""

import json
import statistics
import subprocess
from pathlib import Path

from benchmarks.timing import in_turns
from benchmarks.workloads import JUDGE, small_cases

TARGET_MS = 10
_CASES = 100
_ROUNDS = 15


def measure(folder: Path) -> bool:
    problem = small_cases(folder, _CASES, solution_count=1)
    commands = {"plain": [JUDGE, "run", "-j", "1"]}
    commands["sandbox"] = [*commands["plain"], "--sandbox"]
    times = in_turns(commands, problem, _ROUNDS)
    added = zip(times["sandbox"], times["plain"], strict=True)
    added_ms = statistics.median(inside - plain for inside, plain in added) / _CASES * 1000
    charged: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(3):
        for name, command in commands.items():
            report = subprocess.check_output([*command, "--format", "json"], cwd=problem)
            charged[name] += [row["time_s"] * 1000 for row in json.loads(report)["results"]]
    plain_ms, inside_ms = (statistics.median(charged[name]) for name in commands)
    print(f"1 solution x {_CASES} cases on 1 worker, medians of {_ROUNDS} rounds")
    print(f"  {added_ms:.1f}ms more a run; target {TARGET_MS}ms or less")
    print(f"  a run's time is {inside_ms:.1f}ms in the sandbox, and {plain_ms:.1f}ms without")
    return added_ms <= TARGET_MS
