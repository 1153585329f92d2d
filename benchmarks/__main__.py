"""Run the benchmarks that are named, or all. The status is 1 where one misses its target."""

import os
import platform
import sys
import tempfile
from pathlib import Path

from benchmarks import headroom, memory, overhead, scaling

BENCHMARKS = {
    "overhead": overhead.measure,
    "scaling": scaling.measure,
    "memory": memory.measure,
    "headroom": headroom.measure,
}


def main() -> int:
    names = sys.argv[1:] or list(BENCHMARKS)
    if not set(names) <= set(BENCHMARKS):
        print(f"the benchmarks are: {', '.join(BENCHMARKS)}", file=sys.stderr)
        return 2
    # The first would slow the floor alone. The second would compile the judge at every start.
    for variable in ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(variable, None)
    print(f"{platform.system()}, Python {platform.python_version()}, {os.cpu_count()} cores")
    missed = []
    for name in names:
        print(f"\n{name}: ", end="", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            if not BENCHMARKS[name](Path(folder)):
                missed.append(name)
    print(f"\nMissed: {', '.join(missed)}" if missed else "\nEvery target is met.")
    return 1 if missed else 0


sys.exit(main())
