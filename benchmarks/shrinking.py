"""How small `judge stress` makes a failure, and how long finding and shrinking it takes."""

import json
import re
import shutil
import subprocess
import time
from pathlib import Path

from benchmarks.workloads import JUDGE, ROOT

TARGET_S = 10
_FIRST_SEEDS = (1, 1001, 2001, 3001, 4001)
_PROBLEMS = ROOT / "tests" / "stress" / "problems"
# Each pattern takes the inputs that have as few items as a failing one can.
_FUN_HOUSE = {
    _PROBLEMS / "one_wall.py": r"5 5\n(.{5}\n){5}0 0\n",
    ROOT / "solutions/wrong_answer/width_for_length.py": r"(5 6|6 5)\n(.{5,6}\n){5,6}0 0\n",
}
_OTHERS = {
    "array": r"1\n2\n\S+ \S+\n",
    "graph": r"3 3\n(\d \d \d+\n){3}",
    "string": r"\w{3}\n\w{2}\n",
}


def measure(folder: Path) -> bool:
    print(f"the whole command, from each of {len(_FIRST_SEEDS)} seeds, on 2 workers")
    print(f"  target: the smallest size from every seed, each in under {TARGET_S}s")
    met = [
        _shrinks(f"Fun House, {solution.stem}", smallest, ROOT, str(solution))
        for solution, smallest in _FUN_HOUSE.items()
    ]
    met += [_shrinks(name, smallest, _PROBLEMS / name) for name, smallest in _OTHERS.items()]
    print("  as text, with the generator's draws hidden; no target")
    for name, smallest in _OTHERS.items():
        _shrinks(name, smallest, _with_hidden_draws(_PROBLEMS / name, folder / name))
    return all(met)


def _shrinks(title: str, smallest: str, problem: Path, *solutions: str) -> bool:
    inputs, times = [], []
    for seed in _FIRST_SEEDS:
        command = [JUDGE, "stress", *solutions, "-j", "2", "--seed", str(seed), "--format", "json"]
        started = time.perf_counter()
        done = subprocess.run(command, cwd=problem, stdout=subprocess.PIPE)
        times.append(time.perf_counter() - started)
        inputs.append(json.loads(done.stdout)["failure"]["input"])
    reached = sum(bool(re.fullmatch(smallest, text)) for text in inputs)
    print(
        f"    {title}: smallest from {reached}, at most {max(map(len, inputs))} bytes; "
        f"{min(times):.1f}s to {max(times):.1f}s",
        flush=True,
    )
    return reached == len(inputs) and max(times) < TARGET_S


def _with_hidden_draws(problem: Path, copy: Path) -> Path:
    shutil.copytree(problem, copy)
    shutil.copy(_PROBLEMS / "hidden_draws.py", copy)
    config = copy / "judge.yaml"
    config.write_text(config.read_text().replace("generate.py", "hidden_draws.py"))
    return copy
