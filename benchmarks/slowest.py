"""Measure whether `judge slowest` makes solutions fail that are quick on random input."""

import json
import subprocess
import time
from pathlib import Path
from typing import Any

from benchmarks.workloads import JUDGE

TARGET_S = 25
_SOLUTIONS = Path(__file__).with_name("slow_solutions")


def measure(folder: Path) -> bool:
    print("the whole command with its defaults, on 2 workers; the time limit is 2s")
    print(f"  target: each solution passes on random input, and gets TLE within {TARGET_S}s")
    sources = sorted(each for each in _SOLUTIONS.iterdir() if each.suffix in (".cpp", ".py"))
    met = [_is_defeated(source, folder) for source in sources]
    print(f"  {sum(met)} of {len(met)} met the target")
    return all(met)


def _is_defeated(source: Path, folder: Path) -> bool:
    # In the repository, the file would be taken as a solution of Fun House.
    for path in (source, source.with_suffix(".spec")):
        (folder / path.name).write_bytes(path.read_bytes())
    # With no time to search, only random input of the largest size is tried. This also fills the
    # build cache, so that the next time does not include compiling.
    random = _slowest(folder / source.name, "--budget", "1ms")["slowest"]
    started = time.perf_counter()
    report = _slowest(folder / source.name)
    took_s, slowest = time.perf_counter() - started, report["slowest"]
    print(
        f"    {source.name}: {random['time_s']:.2f}s on random input; {slowest['verdict']} "
        f"in {took_s:.1f}s, after {report['tried']} inputs ({slowest['shape']})",
        flush=True,
    )
    return (random["verdict"], slowest["verdict"]) == ("AC", "TLE") and took_s < TARGET_S


def _slowest(source: Path, *options: str) -> Any:
    command = [JUDGE, "slowest", source.name, "--spec", f"{source.stem}.spec", *options]
    done = subprocess.run(
        [*command, "-j", "2", "--format", "json"], cwd=source.parent, capture_output=True
    )
    if done.returncode not in (0, 1):
        raise RuntimeError(f"{command} failed: {done.stderr.decode()}")
    return json.loads(done.stdout)
