"""Count how often `judge compare` finds a winner between two copies, or misses 30% more work."""

import json
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.workloads import JUDGE

COMPARISONS = 20
MAX_MISTAKES = 1
_STEPS = 400_000
# The names differ in length, because that alone can change a program's time.
_PROGRAMS = {"base": _STEPS, "the_same_again": _STEPS, "more": _STEPS * 13 // 10}
_SOURCE = """\
total = 0
for step in range({steps}):
    total += step * step % 7
print(input())
"""
# Two comparisons at once make the machine noisy for each other, and halve the total time.
_AT_ONCE = 2


def measure(folder: Path) -> bool:
    _make_problem(folder)
    print(f"{COMPARISONS} comparisons of each pair with the default budget, {_AT_ONCE} at a time")
    copies = _compare_often(folder, "base", "the_same_again")
    false_winners = sum(report["fastest"] is not None for report in copies)
    print(f"  two copies: a winner in {false_winners}; target {MAX_MISTAKES} or fewer")
    print(_rounds_and_time(copies), flush=True)
    unequal = _compare_often(folder, "more", "base")
    losses = sum(report["fastest"] == "solutions/base.py" for report in unequal)
    print(f"  30% more work: loses in {losses}; target {COMPARISONS - MAX_MISTAKES} or more")
    print(_rounds_and_time(unequal))
    return max(false_winners, COMPARISONS - losses) <= MAX_MISTAKES


def _make_problem(folder: Path) -> None:
    for name in ("solutions", "cases"):
        (folder / name).mkdir()
    for name in ("1.in", "1.out"):
        (folder / "cases" / name).write_text("done\n")
    for name, steps in _PROGRAMS.items():
        (folder / "solutions" / f"{name}.py").write_text(_SOURCE.format(steps=steps))


def _compare_often(folder: Path, *solutions: str) -> list[Any]:
    def compare(_: int) -> Any:
        command = [JUDGE, "compare", "--format", "json", *solutions]
        return json.loads(subprocess.check_output(command, cwd=folder))

    with ThreadPoolExecutor(_AT_ONCE) as threads:
        return list(threads.map(compare, range(COMPARISONS)))


def _rounds_and_time(reports: list[Any]) -> str:
    rounds = statistics.median(report["rounds"] for report in reports)
    elapsed_s = statistics.median(report["elapsed_s"] for report in reports)
    early = sum(report["ending"] == "clear" for report in reports)
    return f"    median {rounds:.0f} rounds in {elapsed_s:.1f}s; {early} stopped early"
