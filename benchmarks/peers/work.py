"""The three workloads on which the judges are compared."""

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.workloads import ROOT, small_cases
from judge.model.quantities import MB

_SETTINGS = "time_limit: 10s\nmemory_limit: 2048MB\n"
_SUM = """\
#include <cstdio>
int main() {{
    long long total = {start}, each;
    while (scanf("%lld", &each) == 1) total += each;
    printf("%lld\\n", total - {start});
}}
"""
_LINE = b"123456 7890 abcd\n"
_BLOCK_LINES = 4096


class Work(NamedTuple):
    """A problem folder of ours, and its solutions as commands that are ready to run."""

    title: str
    folder: Path
    programs: list[list[str]]
    # The file to which the plain shell loop sends the solutions' output.
    sink: str = "/dev/null"


def small_python(folder: Path) -> Work:
    small_cases(folder, case_count=0, solution_count=3)
    (folder / "judge.yaml").write_text(_SETTINGS)
    programs = [[sys.executable, str(each)] for each in sorted(folder.glob("solutions/*.py"))]
    # The cases must all differ, because problemtools runs a solution only once on equal cases.
    for seed in range(100):
        generate = [sys.executable, str(ROOT / "problem" / "generate.py"), str(seed)]
        given = subprocess.check_output([*generate, "--rooms", "2", "--size", "7"])
        answer = subprocess.check_output(programs[0], input=given)
        (folder / "cases" / f"{seed}.in").write_bytes(given)
        (folder / "cases" / f"{seed}.out").write_bytes(answer)
    return Work("300 small Python runs", folder, programs)


def small_cpp(folder: Path) -> Work:
    _start(folder)
    for number in range(100):
        (folder / "cases" / f"{number}.in").write_text(f"{number} {number} 1\n")
        (folder / "cases" / f"{number}.out").write_text(f"{2 * number + 1}\n")
    programs = []
    for start in range(3):
        source, binary = folder / "solutions" / f"sum{start}.cpp", folder / f"sum{start}"
        source.write_text(_SUM.format(start=start))
        subprocess.run(["g++", "-O2", "-o", binary, source], check=True)
        programs.append([str(binary)])
    return Work("300 small C++ runs", folder, programs)


def large_output(folder: Path) -> Work:
    _start(folder)
    blocks = 50 * MB // (len(_LINE) * _BLOCK_LINES)
    for number in range(4):
        (folder / "cases" / f"{number}.in").write_text(f"{blocks + number}\n")
        (folder / "cases" / f"{number}.out").write_bytes(_LINE * _BLOCK_LINES * (blocks + number))
    solution = folder / "solutions" / "flood.py"
    solution.write_text(
        f"import sys\nblock = {_LINE!r} * {_BLOCK_LINES}\n"
        "for _ in range(int(input())):\n    sys.stdout.buffer.write(block)\n"
    )
    return Work("4 runs that print 50 MB", folder, [[sys.executable, str(solution)]], "printed$1")


def _start(folder: Path) -> None:
    (folder / "solutions").mkdir(parents=True)
    (folder / "cases").mkdir()
    (folder / "judge.yaml").write_text(_SETTINGS)
