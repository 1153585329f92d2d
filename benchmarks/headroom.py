"""Measure how much of the time limit the Fun House solutions use on the largest case."""

import json
import subprocess
from pathlib import Path

from benchmarks.workloads import JUDGE, ROOT

TARGET = 1 / 3
_ROUNDS = 10
_CASE = "generated/thousand-rooms"


def measure(folder: Path) -> bool:
    references = sorted((ROOT / "solutions").glob("*.py"))
    command = [JUDGE, "-C", str(ROOT), "run", *map(str, references), "--case", _CASE]
    worst: dict[str, float] = {}
    for _ in range(_ROUNDS):
        report = json.loads(subprocess.check_output([*command, "--format", "json"], cwd=folder))
        for run in report["results"]:
            share = run["time_s"] / report["limits"]["time_s"]
            worst[run["solution"]] = max(share, worst.get(run["solution"], 0))
    print(f"{_CASE}, the worst of {_ROUNDS} runs")
    for solution, share in worst.items():
        print(f"  {solution}: {share:.1%} of the limit")
    print(f"  target {TARGET:.0%} or less")
    return max(worst.values()) <= TARGET
