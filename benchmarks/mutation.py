"""Time `judge mutate` on Fun House, and on a C++ solution of 100 lines."""

import json
import os
import random
import shlex
import shutil
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

from benchmarks.timing import timed
from benchmarks.workloads import JUDGE, ROOT
from judge.languages.table import BUILT_IN
from judge.model.quantities import count

TARGET_S = 40
TARGET_BUILDS = 20
_CPP_CASES = 30
_TRIVIAL_ROOM = "xxxxx\nx...x\n*...{}\nx...x\nxxxxx\n"


def measure(folder: Path) -> bool:
    return all([_measure_python(folder), _measure_cpp(folder / "cpp")])


def _measure_python(folder: Path) -> bool:
    """Mutate Fun House with one trivial case, and then with its real cases."""
    print(f"--save from one empty 5 x 5 room, on 2 workers; target under {TARGET_S}s each")
    references = sorted(path.stem for path in (ROOT / "solutions").glob("*.py"))
    met = [_from_one_case(_copy_of_problem(folder / name), name) for name in references]

    report = _mutate(ROOT)
    holes = sum(each["state"] != "possibly_equivalent" for each in report["survivors"])
    print(
        f"  shipped cases: {report['killed']} of {report['mutants']} killed; {holes} of the rest "
        f"caught by {count(report['rounds'], 'input')}; target 0"
    )
    return all(met) and report["ok"] and not holes


def _from_one_case(problem: Path, name: str) -> bool:
    started = time.perf_counter()
    report = _mutate(problem, name, "--save")
    seconds = time.perf_counter() - started
    equivalent = sum(each["state"] == "possibly_equivalent" for each in report["survivors"])
    # The saved cases must kill every mutant that the report said they would kill.
    closed = len(_mutate(problem, name, "--rounds", "1")["survivors"]) == equivalent
    print(
        f"  {name}: {seconds:.1f}s; {report['mutants']} mutants, {len(report['survivors'])} "
        f"survived, {equivalent} left after {count(len(report['saved']), 'new case')}"
        + ("" if closed else "; BUT a second run finds more")
    )
    return report["ok"] and closed and seconds < TARGET_S


def _copy_of_problem(folder: Path) -> Path:
    for name in ("problem", "solutions"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "judge.yaml", folder)
    (folder / "cases").mkdir()
    (folder / "cases/trivial.in").write_text(f"5 5\n{_TRIVIAL_ROOM.format('x')}0 0\n")
    (folder / "cases/trivial.out").write_text(f"HOUSE 1\n{_TRIVIAL_ROOM.format('&')}")
    return folder


def _measure_cpp(problem: Path) -> bool:
    """Compare the time of the whole command, with an empty build cache, with one plain build."""
    if not shutil.which("g++"):
        print("  C++: not measured, because g++ is not installed")
        return False
    for name in ("solutions", "cases"):
        (problem / name).mkdir(parents=True)
    (problem / "judge.yaml").touch()
    shutil.copy(Path(__file__).with_name("mutated_solution.cpp"), problem / "solutions/main.cpp")
    (cpp,) = (each for each in BUILT_IN if each.name == "cpp")
    build = shlex.join(cpp.build).format(binary="plain", sources="solutions/main.cpp")
    build_s = statistics.median(timed(shlex.split(build), problem) for _ in range(3))
    for seed in range(_CPP_CASES):
        given = _graph_with_queries(random.Random(seed)).encode()
        answer = subprocess.run([problem / "plain"], input=given, capture_output=True, check=True)
        (problem / f"cases/{seed}.in").write_bytes(given)
        (problem / f"cases/{seed}.out").write_bytes(answer.stdout)

    started = time.perf_counter()
    report = _mutate(problem, environment={"XDG_CACHE_HOME": str(problem / "cache")})
    seconds = time.perf_counter() - started
    (solution,) = report["solutions"]
    print(
        f"  C++, {_CPP_CASES} cases: {seconds:.1f}s, or {seconds / build_s:.1f} plain builds of "
        f"{build_s:.1f}s; target under {TARGET_BUILDS}\n"
        f"    {report['killed']} of {report['mutants']} mutants killed; "
        f"{solution['not_compiled']} more did not compile; {count(solution['builds'], 'build')}"
    )
    return report["killed"] > 0 and seconds < TARGET_BUILDS * build_s


def _graph_with_queries(generator: random.Random) -> str:
    """Return a small input for mutated_solution.cpp."""
    number = generator.randint
    n, m, q = number(2, 30), number(1, 60), number(1, 30)
    most = generator.choice([3, 100, 10**9])
    lines = [(n, m, q), *((number(1, n), number(1, n), number(1, most)) for _ in range(m))]
    queries = [
        (3, number(1, n))
        if kind == 3
        else (kind, number(1, n), number(1, n if kind == 2 else most))
        for kind in generator.choices([1, 2, 3], k=q)
    ]
    return "".join(" ".join(map(str, line)) + "\n" for line in [*lines, *queries])


def _mutate(problem: Path, *arguments: str, environment: dict[str, str] | None = None) -> Any:
    command = [JUDGE, "-C", str(problem), "mutate", "-j", "2", "--format", "json", *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, env=os.environ | (environment or {}))
    return json.loads(done.stdout)
