"""Measure `judge grade` on 2,000 and 20,000 submissions, and what a submission costs."""

import json
import os
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.timing import timed
from benchmarks.workloads import JUDGE
from judge.execution.launcher.system import MAXRSS_UNIT
from judge.model.quantities import MB

FEW, MANY = 2_000, 20_000
# Ten times as many submissions may take this many times the memory, and this many times as long
# for each. A run may cost this many times as much as one of `judge run --sandbox`.
TARGET_MEMORY, TARGET_TIME, TARGET_COST = 1.1, 1.1, 1.2
_CASES, _RUN_SOLUTIONS = 3, 500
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
    met = _compare_sizes(folder)
    _print_costs(folder)
    return met


def _compare_sizes(folder: Path) -> bool:
    ratios, peaks = [], []
    for number, turn_s in ((FEW, 12), (MANY, 45)):
        _write_submissions(folder, "sh", number)
        seconds, peak, run_s = _grade_in_turns(folder, turn_s)
        cost_ms, run_ms = (s / _CASES * 1000 for s in (seconds / number, run_s / _RUN_SOLUTIONS))
        ratios.append(cost_ms / run_ms)
        peaks.append(peak)
        print(
            f"  {number:,} shell scripts: {seconds:.1f}s, {peak / MB:.1f} MB; "
            f"{cost_ms:.2f}ms a run, and {run_ms:.2f}ms in judge run --sandbox: "
            f"{ratios[-1]:.2f}x; target {TARGET_COST}x"
        )
    memory, growth = peaks[1] / peaks[0], ratios[1] / ratios[0]
    print(f"  ten times as many: {memory:.2f}x the memory; target {TARGET_MEMORY}x")
    print(f"  ten times as many: {growth:.2f}x that ratio; target {TARGET_TIME}x")
    print(f"  the same command again, with all rows done: {timed(_command(), folder):.1f}s")
    return memory <= TARGET_MEMORY and growth <= TARGET_TIME and max(ratios) <= TARGET_COST


def _grade_in_turns(folder: Path, turn_s: float) -> tuple[float, int, float]:
    """Return the time and the peak memory of the grading, and the mean time of `judge run`.

    The machine's speed changes within minutes. So the grading is paused after each `turn_s`, and
    `judge run` is timed in the pause.
    """
    run_times, seconds = [], 0.0
    with subprocess.Popen(_command(), cwd=folder, stdout=subprocess.DEVNULL) as grading:
        while True:
            started, ended = time.perf_counter(), 0
            while not ended and time.perf_counter() - started < turn_s:
                time.sleep(0.05)
                ended, status, usage = os.wait4(grading.pid, os.WNOHANG)
            seconds += time.perf_counter() - started
            if not ended:
                os.kill(grading.pid, signal.SIGSTOP)
            try:
                run_times.append(timed([JUDGE, "run", "--sandbox"], folder))
            finally:
                if not ended:
                    os.kill(grading.pid, signal.SIGCONT)
            if ended:
                break
    if status:
        raise SystemExit("not every submission got AC")
    return seconds, usage.ru_maxrss * MAXRSS_UNIT, statistics.mean(run_times)


def _print_costs(folder: Path) -> None:
    """Print the figures from which the cost of a large job is estimated."""
    cores = os.cpu_count() or 1
    seconds = _grade(folder, "python", 500)
    print(f"  500 Python programs: {seconds / (500 * _CASES) * cores * 1000:.0f} core-ms a run")
    cache = {"XDG_CACHE_HOME": str(folder / "cache"), "JUDGE_PRECOMPILE": "on"}
    seconds = _grade(folder, "cpp", 200, ["env", *map("=".join, cache.items())])
    print(f"  200 C++ programs, from an empty cache: {seconds / 200 * cores:.2f} core-s each")
    with _cluster(folder) as address:
        seconds = _grade(folder, "sh", FEW, options=["--scheduler", address])
    ratio = seconds / _grade(folder, "sh", FEW)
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


def _write_submissions(folder: Path, language: str, count: int) -> None:
    with (folder / "all.jsonl").open("w") as file:
        for number in range(count):
            fields = {"id": number, "language": language, "source": _source(language, number)}
            print(json.dumps(fields), file=file)
    (folder / "rows.jsonl").unlink(missing_ok=True)


def _grade(
    folder: Path, language: str, count: int, prefix: Sequence[str] = (), options: Sequence[str] = ()
) -> float:
    """Grade new submissions, which must all pass, and return the time."""
    _write_submissions(folder, language, count)
    return timed([*prefix, *_command(), *options], folder)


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
