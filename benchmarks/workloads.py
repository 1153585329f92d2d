"""Problem folders to measure the judge on."""

import random
import shutil
import sys
from pathlib import Path

from judge.model.quantities import MB

ROOT = Path(__file__).resolve().parent.parent
JUDGE = str(Path(sys.executable).with_name("judge"))


def small_cases(folder: Path, case_count: int, solution_count: int) -> Path:
    """Make a problem with Fun House's solutions, and random copies of its small cases."""
    _make_folders(folder)
    (folder / "judge.yaml").touch()
    for solution in sorted((ROOT / "solutions").glob("*.py"))[:solution_count]:
        shutil.copy(solution, folder / "solutions")
    inputs = sorted((ROOT / "cases" / "drawn").glob("*.in"))
    for number, given in enumerate(random.Random(1).choices(inputs, k=case_count)):
        shutil.copy(given, folder / "cases" / f"{number}.in")
        shutil.copy(given.with_suffix(".out"), folder / "cases" / f"{number}.out")
    return folder


def huge_case(folder: Path, input_line: bytes, output_line: bytes) -> Path:
    """Make one case of 500 MB in and 60 MB out, whose solution prints `output_line`s."""
    _make_folders(folder)
    _repeat(folder / "cases" / "huge.in", input_line, 500 * MB // len(input_line))
    lines = 60 * MB // len(output_line)
    _repeat(folder / "cases" / "huge.out", output_line.strip() + b"\n", lines)
    (folder / "judge.yaml").write_text("time_limit: 20s\n")
    (folder / "solutions" / "stream.py").write_text(
        "import sys\n"
        "while sys.stdin.buffer.read(1 << 16): pass\n"
        f"for _ in range({lines // 1024}): sys.stdout.buffer.write({output_line!r} * 1024)\n"
    )
    return folder


def _make_folders(folder: Path) -> None:
    (folder / "solutions").mkdir(parents=True)
    (folder / "cases").mkdir()


def _repeat(path: Path, line: bytes, times: int) -> None:
    with path.open("wb") as file:
        file.writelines(line * 1024 for _ in range(times // 1024))
