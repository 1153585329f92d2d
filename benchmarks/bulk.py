"""Measure `judge grade` on 2,000 and 20,000 submissions, and what a submission costs."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.timing import time_and_memory
from benchmarks.workloads import JUDGE
from judge.model.quantities import MB

FEW, MANY = 2_000, 20_000
# Ten times as many submissions may take this many times the memory, and this many times as long
# for each. A run may cost this many times as much as one of `judge run --sandbox`.
TARGET_MEMORY, TARGET_TIME, TARGET_COST = 1.1, 1.1, 1.2
_CASES, _RUN_SOLUTIONS, _ROUNDS = 3, 500, 3
# A shell starts quickly, so that as much of the time as possible is the judge's own. Each source
# gets a number, so that no two are identical.
_SOURCES = {
    "sh": "read a b; echo $((a + b)) # NUMBER\n",
    "python": "print(sum(map(int, input().split())))  # NUMBER\n",
    "cpp": "#include <bits/stdc++.h>\nint main() { int a, b; std::cin >> a >> b; "
    "std::cout << a + b << std::endl; } // NUMBER\n",
}
_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def measure(folder: Path) -> bool:
    print(f"different submissions on {_CASES} cases, in the sandbox")
    _make_problem(folder)
    run_ms, few = [], []
    for _ in range(_ROUNDS):
        seconds, _ = time_and_memory([JUDGE, "run", "--sandbox"], folder)
        run_ms.append(seconds / (_RUN_SOLUTIONS * _CASES) * 1000)
        few.append(_grade(folder, "sh", FEW))
    few_s, few_bytes = sorted(few)[_ROUNDS // 2]
    many_s, many_bytes = _grade(folder, "sh", MANY)
    again_s, _ = time_and_memory(_command(), folder)
    base_ms = sorted(run_ms)[_ROUNDS // 2]
    print(f"  judge run --sandbox, {_RUN_SOLUTIONS} shell scripts: {base_ms:.2f}ms a run")
    costs = []
    for number, seconds, peak in ((FEW, few_s, few_bytes), (MANY, many_s, many_bytes)):
        costs.append(seconds / (number * _CASES) * 1000)
        print(
            f"  {number:,} shell scripts: {seconds:.1f}s, {peak / MB:.1f} MB; {costs[-1]:.2f}ms a "
            f"run, which is {costs[-1] / base_ms:.2f}x; target {TARGET_COST}x"
        )
    memory, growth = many_bytes / few_bytes, costs[1] / costs[0]
    print(f"  ten times as many: {memory:.2f}x the memory; target {TARGET_MEMORY}x")
    print(f"  ten times as many: {growth:.2f}x the time for each; target {TARGET_TIME}x")
    print(f"  the same command again, with all {MANY:,} rows done: {again_s:.1f}s")
    _print_costs(folder, few_s)
    return memory <= TARGET_MEMORY and growth <= TARGET_TIME and max(costs) <= TARGET_COST * base_ms


def _print_costs(folder: Path, local_s: float) -> None:
    """Print the figures from which the cost of a large job is estimated."""
    cores = os.cpu_count() or 1
    seconds, _ = _grade(folder, "python", 500)
    print(f"  500 Python programs: {seconds / (500 * _CASES) * cores * 1000:.0f} core-ms a run")
    cache = {"XDG_CACHE_HOME": str(folder / "cache"), "JUDGE_PRECOMPILE": "on"}
    seconds, _ = _grade(folder, "cpp", 200, ["env", *map("=".join, cache.items())])
    print(f"  200 C++ programs, from an empty cache: {seconds / 200 * cores:.2f} core-s each")
    with _cluster(folder) as address:
        seconds, _ = _grade(folder, "sh", FEW, options=["--scheduler", address])
    ratio = seconds / local_s
    print(f"  {FEW:,} shell scripts on two Dask workers on this machine: {ratio:.2f}x the time")


def _make_problem(folder: Path) -> None:
    for name in ("cases", "solutions"):
        (folder / name).mkdir()
    (folder / "judge.yaml").write_text("languages: {sh: {extensions: .sh, run: 'sh {source}'}}\n")
    for number in range(_CASES):
        (folder / "cases" / f"{number}.in").write_text(f"{number} 1\n")
        (folder / "cases" / f"{number}.out").write_text(f"{number + 1}\n")
    for number in range(_RUN_SOLUTIONS):
        (folder / "solutions" / f"{number}.sh").write_text(_source("sh", number))


def _source(language: str, number: int) -> str:
    return _SOURCES[language].replace("NUMBER", str(number))


def _command() -> list[str]:
    return [JUDGE, "grade", "all.jsonl", "--output", "rows.jsonl"]


def _grade(
    folder: Path,
    language: str,
    count: int,
    prefix: Sequence[str] = (),
    options: Sequence[str] = (),
) -> tuple[float, int]:
    """Grade new submissions, which must all pass. Return the time and the peak memory."""
    with (folder / "all.jsonl").open("w") as file:
        for number in range(count):
            fields = {"id": number, "language": language, "source": _source(language, number)}
            print(json.dumps(fields), file=file)
    (folder / "rows.jsonl").unlink(missing_ok=True)
    return time_and_memory([*prefix, *_command(), *options], folder)


@contextmanager
def _cluster(folder: Path) -> Iterator[str]:
    """Start a scheduler and two workers on loopback, and give the scheduler's address."""
    with ExitStack() as cleanup:

        def start(*arguments: str) -> None:
            command = [sys.executable, "-m", "dask", *arguments, *_LOOPBACK]
            environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
            process = subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
            cleanup.callback(process.wait)
            cleanup.callback(process.terminate)

        file = folder / "scheduler.json"
        start("scheduler", "--port", "0", "--scheduler-file", str(file))
        for _ in range(2):
            start("worker", "--scheduler-file", str(file), "--nthreads", "1")
        time.sleep(10)
        yield json.loads(file.read_text())["address"]
