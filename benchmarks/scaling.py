"""Check that the time per case stays the same as the number of cases grows."""

from pathlib import Path

from benchmarks.timing import timed
from benchmarks.workloads import JUDGE, small_cases

TARGET = 1.25


def measure(folder: Path) -> bool:
    print("1 solution on 2 workers")
    per_case = {}
    for cases in (100, 1_000, 10_000):
        problem = small_cases(folder / str(cases), cases, solution_count=1)
        seconds = timed([JUDGE, "run", "-j", "2"], problem)
        per_case[cases] = seconds / cases
        print(f"  {cases:>6,} cases: {seconds:6.2f}s, {per_case[cases] * 1000:.2f}ms a case")
    growth = per_case[10_000] / per_case[1_000]
    print(f"  time a case, 10,000 over 1,000: {growth:.2f}; target {TARGET} or less")
    return growth <= TARGET
