"""Time commands side by side, and the floor: the same programs from two bare shell loops."""

import os
import shlex
import statistics
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

TimingRounds = list[float]


def use_plain_environment() -> None:
    # The first would slow the floor alone. The second would compile the judge at every start.
    for variable in ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(variable, None)


def floor(programs: Sequence[Sequence[str | Path]], sink: str = "/dev/null") -> list[str]:
    """Return a command that gives each program every `cases/N.in`. `$1` names a loop in `sink`."""
    loops = "".join(
        f'for input in cases/*[$1].in; do {shlex.join(map(str, words))} < "$input" > {sink}; done\n'
        for words in programs
    )
    return ["sh", "-c", f"half() {{\n{loops}}}\nhalf 02468 & half 13579 & wait"]


def timed(command: Sequence[str], folder: Path) -> float:
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def in_turns(
    commands: Mapping[str, Sequence[str]], folder: Path, rounds: int
) -> dict[str, TimingRounds]:
    """A first round warms the caches. Turning the order round cancels a drifting machine."""
    times: dict[str, TimingRounds] = {name: [] for name in commands}
    for number in range(rounds + 1):
        for name in sorted(commands, reverse=bool(number % 2)):
            times[name].append(timed(commands[name], folder))
    return {name: each[1:] for name, each in times.items()}


def ratio_quartiles(times: TimingRounds, base: TimingRounds) -> list[float]:
    return statistics.quantiles([own / other for own, other in zip(times, base, strict=True)], n=4)
