"""Time `judge run` and `judge stress` on small C++ programs, against two plain shell loops.

These programs end in under a millisecond, so the figures show the judge's own cost for each run.
"""

import statistics
import subprocess
from pathlib import Path

from benchmarks.peers.work import small_cpp
from benchmarks.timing import floor, in_turns, ratio_quartiles
from benchmarks.workloads import JUDGE

RUN_TARGET, STRESS_TARGET = 2.5, 1.7
_RUN_TURNS, _STRESS_TURNS, _STRESS_ROUNDS = 25, 9, 1000
_GENERATOR = """\
#include <cstdio>
#include <cstdlib>
#include <random>
int main(int, char **argv) {
    std::mt19937 random(atoi(argv[1]));
    int n = 1 + random() % 20;
    printf("%d\\n", n);
    for (int i = 1; i <= n; i++) printf("%d%c", int(random() % 1000), i < n ? ' ' : '\\n');
}
"""
# One loop takes the odd seeds and the other the even seeds. They save the outputs, but they do not
# compare them.
_STRESS_LOOPS = f"""
half() {{
    for seed in $(seq "$1" 2 {_STRESS_ROUNDS}); do
        ./generate-static "$seed" > "input$1"
        ./sum0-static < "input$1" > "expected$1"
        ./sum1-static < "input$1" > "output$1"
    done
}}
half 1 & half 2 & wait
"""


def measure(folder: Path) -> bool:
    work = small_cpp(folder)
    static = [[_build_static(source, folder)] for source in sorted(folder.glob("solutions/*.cpp"))]
    commands = {
        "judge": [JUDGE, "run", "-j", "2"],
        "floor": floor(work.programs),
        "static floor": floor(static),
    }
    times = in_turns(commands, folder, _RUN_TURNS)
    print(f"3 solutions x 100 cases on 2 workers, medians of {_RUN_TURNS} turns")
    met = _report("run", times["judge"], times["floor"], "`g++ -O2`", RUN_TARGET)
    _report("run", times["judge"], times["static floor"], "static", None)

    (folder / "generate.cpp").write_text(_GENERATOR)
    _build_static(folder / "generate.cpp", folder)
    (folder / "solutions" / "sum2.cpp").unlink()
    with (folder / "judge.yaml").open("a") as settings:
        settings.write("generator: generate.cpp\nreference: solutions/sum0.cpp\n")
    commands = {
        "judge": [JUDGE, "stress", "-j", "2", "--rounds", str(_STRESS_ROUNDS)],
        "floor": ["sh", "-c", _STRESS_LOOPS],
    }
    times = in_turns(commands, folder, _STRESS_TURNS)
    print(f"{_STRESS_ROUNDS:,} rounds of 3 programs on 2 workers, medians of {_STRESS_TURNS} turns")
    return _report("stress", times["judge"], times["floor"], "static", STRESS_TARGET) and met


def _build_static(source: Path, folder: Path) -> Path:
    """Build a program with static linking, as the judge does in a problem folder."""
    binary = folder / f"{source.stem}-static"
    subprocess.run(["g++", "-O2", "-static", "-o", binary, source], check=True)
    return binary


def _report(
    command: str, times: list[float], floor_times: list[float], build: str, target: float | None
) -> bool:
    """Print how the judge compares with the shell loops, and return whether it meets the target."""
    low, ratio, high = ratio_quartiles(times, floor_times)
    print(
        f"  judge {command}: {statistics.median(times):.2f}s; "
        f"floor with {build} builds: {statistics.median(floor_times):.2f}s; "
        f"ratio {ratio:.2f} (quartiles {low:.2f} to {high:.2f}); "
        + (f"target {target} or less" if target else "no target")
    )
    return target is None or ratio <= target
