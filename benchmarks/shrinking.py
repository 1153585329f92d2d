"""Measure how small `judge stress` makes a failing input, and how long that takes."""

import json
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

from benchmarks.workloads import JUDGE, ROOT

TARGET_S = 10
_FIRST_SEEDS = (1, 1001, 2001, 3001, 4001)
_PROBLEMS = ROOT / "tests" / "commands" / "stress" / "problems"
# Each pattern matches the smallest inputs on which the solution can fail.
_FUN_HOUSE = {
    _PROBLEMS / "one_wall.py": r"5 5\n(.{5}\n){5}0 0\n",
    ROOT / "solutions/wrong_answer/width_for_length.py": r"(5 6|6 5)\n(.{5,6}\n){5,6}0 0\n",
}
_OTHERS = {
    "array": r"1\n2\n\S+ \S+\n",
    "graph": r"3 3\n(\d \d \d+\n){3}",
    "string": r"\w{3}\n\w{2}\n",
}

LARGE_TARGET_S, LARGE_TARGET_BYTES = 60, 100
STOP_TARGET_S = 2
_SIGNAL_AFTER_S = (0, 0.3, 1)
# The settings of the `large` problem, and the two sizes as its generator takes them.
_LARGE_METHODS = {
    "Python generator, no validator": ("generator: generate.py", ["20000", "200000"]),
    "C++ generator, validator": (
        "generator: generate.cpp\nvalidator: validate.py",
        ["20k", "200k"],
    ),
}
_LARGE_FAILURES = (
    *(("wrong.cpp", layout) for layout in ("line", "column", "edges", "string")),
    ("slow.cpp", "line"),
)


def measure(folder: Path) -> bool:
    print(f"the whole command, from each of {len(_FIRST_SEEDS)} seeds, on 2 workers")
    print(f"  target: the smallest size from every seed, each in under {TARGET_S}s")
    met = [
        _shrinks(f"Fun House, {solution.stem}", smallest, ROOT, str(solution))
        for solution, smallest in _FUN_HOUSE.items()
    ]
    met += [_shrinks(name, smallest, _PROBLEMS / name) for name, smallest in _OTHERS.items()]
    print("  as text, with the generator's random choices hidden; no target")
    for name, smallest in _OTHERS.items():
        _shrinks(name, smallest, _with_hidden_choices(_PROBLEMS / name, folder / name))
    print("  a failure in 20,000 and in 200,000 numbers or letters, from one seed")
    print(f"  target: at most {LARGE_TARGET_BYTES} bytes are left, in under {LARGE_TARGET_S}s")
    large = shutil.copytree(_PROBLEMS / "large", folder / "large")
    for method, (settings, sizes) in _LARGE_METHODS.items():
        (large / "judge.yaml").write_text(f"{settings}\nreference: right.cpp\n")
        print(f"    {method}")
        for solution, layout in _LARGE_FAILURES:
            met.append(_shrinks_large(large, solution, layout, sizes))
        met.append(_stops(large, sizes[-1]))
    return all(met)


def _shrinks_large(problem: Path, solution: str, layout: str, sizes: list[str]) -> bool:
    # A first call fills the build cache, so that the times do not include compiling.
    _stress(problem, solution, "--", layout, sizes[0])
    results = [_stress(problem, solution, "--", layout, size) for size in sizes]
    figures = "; ".join(f"{len(text)} bytes in {took_s:.1f}s" for text, took_s in results)
    print(f"      {solution}, {layout}: {figures}", flush=True)
    return all(
        len(text) <= LARGE_TARGET_BYTES and took_s < LARGE_TARGET_S for text, took_s in results
    )


def _stops(problem: Path, size: str) -> bool:
    """Interrupt a large TLE at several moments of shrinking, and time how soon the judge ends."""
    times = []
    for delay_s in _SIGNAL_AFTER_S:
        command = [JUDGE, "stress", "slow.cpp", "--", "line", size]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, cwd=problem, stdout=pipe, stderr=pipe) as process:
            assert process.stderr
            next(line for line in process.stderr if b"shrinking" in line)
            time.sleep(delay_s)
            signalled = time.perf_counter()
            process.send_signal(signal.SIGINT)
            process.communicate()
            times.append(time.perf_counter() - signalled)
    print(
        f"      ends at most {max(times):.1f}s after Ctrl-C; target: {STOP_TARGET_S}s", flush=True
    )
    return max(times) < STOP_TARGET_S


def _stress(problem: Path, *arguments: str) -> tuple[str, float]:
    """Return the shrunk input, and how long the whole command took."""
    command = [JUDGE, "stress", "-j", "2", "--format", "json", *arguments]
    started = time.perf_counter()
    done = subprocess.run(command, cwd=problem, capture_output=True)
    took_s = time.perf_counter() - started
    if done.returncode != 1:
        raise RuntimeError(f"{command} found no failure: {done.stderr.decode()}")
    return json.loads(done.stdout)["failure"]["input"], took_s


def _shrinks(title: str, smallest: str, problem: Path, *solutions: str) -> bool:
    results = [_stress(problem, *solutions, "--seed", str(seed)) for seed in _FIRST_SEEDS]
    inputs, times = zip(*results, strict=True)
    reached = sum(bool(re.fullmatch(smallest, text)) for text in inputs)
    print(
        f"    {title}: smallest from {reached}, at most {max(map(len, inputs))} bytes; "
        f"{min(times):.1f}s to {max(times):.1f}s",
        flush=True,
    )
    return reached == len(inputs) and max(times) < TARGET_S


def _with_hidden_choices(problem: Path, copy: Path) -> Path:
    shutil.copytree(problem, copy)
    shutil.copy(_PROBLEMS / "hidden_choices.py", copy)
    config = copy / "judge.yaml"
    config.write_text(config.read_text().replace("generate.py", "hidden_choices.py"))
    return copy
