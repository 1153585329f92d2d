"""Measure the judge's peak memory on a large class in which every run fails with a long diff.

A class of a tenth of the size is measured too, to get the memory that each run adds.
"""

from pathlib import Path

from benchmarks.timing import time_and_memory
from benchmarks.workloads import JUDGE
from judge.model.quantities import MB

TARGET_MB = 60
TARGET_BYTES_PER_RUN = 1024
SOLUTIONS, CASES = 200, 100
_LINES = "".join(f"{number} {'x' * 300}\n" for number in range(30))
# The solutions are shell scripts, which start quickly, so that most of the time is the judge's.
# Each run has a different diff, and prints more to stderr than the judge keeps.
_SOLUTION = """read case
echo '{lines}'"{number} $case" >&2
echo '{lines}'"{number} $case {lines}"
"""


def measure(folder: Path) -> bool:
    print(f"{SOLUTIONS} solutions x {CASES} cases, each run with a long diff and 9 KB of stderr")
    few = SOLUTIONS // 10
    small, large = _problem(folder / "small", few), _problem(folder / "large", SOLUTIONS)
    met = True
    for options in ([], ["--format", "junit"], ["--first-failure"]):
        _, base = time_and_memory([JUDGE, "run", *options], small, status=1)
        seconds, peak = time_and_memory([JUDGE, "run", *options], large, status=1)
        per_run = (peak - base) / ((SOLUTIONS - few) * CASES)
        print(
            f"  {' '.join(['judge run', *options])}: {peak / MB:.0f} MB, {seconds:.1f}s; "
            f"{base / MB:.0f} MB for {few} solutions, so {per_run:.0f} bytes a run"
        )
        met &= peak < TARGET_MB * MB and per_run < TARGET_BYTES_PER_RUN
    print(f"  target under {TARGET_MB} MB and {TARGET_BYTES_PER_RUN} bytes a run")
    return met


def _problem(folder: Path, solution_count: int) -> Path:
    (folder / "solutions").mkdir(parents=True)
    (folder / "cases").mkdir()
    (folder / "judge.yaml").write_text("languages: {sh: {extensions: .sh, run: 'sh {source}'}}\n")
    for number in range(solution_count):
        source = _SOLUTION.format(lines=_LINES, number=number)
        (folder / "solutions" / f"student{number}.sh").write_text(source)
    for number in range(CASES):
        (folder / "cases" / f"{number}.in").write_text(f"{number}\n")
        (folder / "cases" / f"{number}.out").write_text(_LINES * 2)
    return folder
