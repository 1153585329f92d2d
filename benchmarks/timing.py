"""Time commands in turns, and make the floor: two plain shell loops that run the same programs."""

import os
import shlex
import statistics
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from judge.execution.launcher.system import MAXRSS_UNIT


def use_plain_environment() -> None:
    # PYTHONUNBUFFERED would slow down only the floor. PYTHONDONTWRITEBYTECODE would make Python
    # compile the judge at every start.
    for variable in ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(variable, None)
    # No file can be under /dev/null, so the user's own settings do not change what is measured.
    os.environ["XDG_CONFIG_HOME"] = os.devnull
    # A compiler in the background would disturb the timing. The `edits` benchmark turns this on.
    os.environ["JUDGE_PRECOMPILE"] = "off"


def floor(programs: Sequence[Sequence[str | Path]], sink: str = "/dev/null") -> list[str]:
    """Return a command that runs each program on every `cases/N.in`, in two parallel loops.

    The output goes to the file `sink`. Use `$1` in its name to give each loop its own file.
    """
    loops = "".join(
        f'for input in cases/*[$1].in; do {shlex.join(map(str, words))} < "$input" > {sink}; done\n'
        for words in programs
    )
    return ["sh", "-c", f"half() {{\n{loops}}}\nhalf 02468 & half 13579 & wait"]


def timed(command: Sequence[str], folder: Path) -> float:
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def time_and_memory(command: Sequence[str], folder: Path, status: int = 0) -> tuple[float, int]:
    """Return the time of a command, and the size of its largest process in bytes."""
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, wait_status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(wait_status) != status:
        raise SystemExit(f"{' '.join(command)} did not exit with status {status}")
    return time.perf_counter() - started, usage.ru_maxrss * MAXRSS_UNIT


def in_turns(
    commands: Mapping[str, Sequence[str]], folder: Path, rounds: int
) -> dict[str, list[float]]:
    """Time each command once in every round.

    An extra first round fills the caches and is not counted. The order is reversed in every other
    round, so that a slow change in the machine's speed affects all the commands equally.
    """
    times: dict[str, list[float]] = {name: [] for name in commands}
    for number in range(rounds + 1):
        for name in sorted(commands, reverse=bool(number % 2)):
            times[name].append(timed(commands[name], folder))
    return {name: each[1:] for name, each in times.items()}


def ratio_quartiles(times: list[float], base: list[float]) -> list[float]:
    return statistics.quantiles([own / other for own, other in zip(times, base, strict=True)], n=4)
