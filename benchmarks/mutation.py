"""Time `judge mutate` on Fun House with one trivial case, and run it on the real cases too."""

import json
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

from benchmarks.workloads import JUDGE, ROOT
from judge.model.quantities import count

TARGET_S = 40
_TRIVIAL_ROOM = "xxxxx\nx...x\n*...{}\nx...x\nxxxxx\n"


def measure(folder: Path) -> bool:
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


def _mutate(problem: Path, *arguments: str) -> Any:
    command = [JUDGE, "-C", str(problem), "mutate", "-j", "2", "--format", "json", *arguments]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
