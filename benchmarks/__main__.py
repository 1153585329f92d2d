"""Run the named benchmarks, or all of them. The exit status is 1 if one misses its target."""

import os
import platform
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.timing import use_plain_environment

# Each name is a module in this folder. Its `measure(folder)` prints the figures, and returns
# whether they meet the target.
BENCHMARKS = (
    *("overhead", "compiled", "scaling", "memory", "headroom", "sandbox", "classroom", "edits"),
    *("stress", "shrinking", "slowest", "mutation", "false_winners", "bulk"),
)


def main() -> int:
    names = sys.argv[1:] or list(BENCHMARKS)
    if not set(names) <= set(BENCHMARKS):
        print(f"the benchmarks are: {', '.join(BENCHMARKS)}", file=sys.stderr)
        return 2
    use_plain_environment()
    print(f"{platform.system()}, Python {platform.python_version()}, {os.cpu_count()} cores")
    missed = []
    for name in names:
        print(f"\n{name}: ", end="", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            if not import_module(f"benchmarks.{name}").measure(Path(folder)):
                missed.append(name)
    print(f"\nMissed: {', '.join(missed)}" if missed else "\nEvery target is met.")
    return 1 if missed else 0


sys.exit(main())
