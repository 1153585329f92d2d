"""Find out what this machine can measure, how many cores it has, and how busy it is."""

import os
import resource
import sys
from collections.abc import Iterator
from importlib.util import find_spec

from judge.model.execution import Limits
from judge.model.quantities import MB

# A memory limit below this gets a warning. A run always seems at least as large as the launcher
# process that starts it, and this value is safely above the launcher's size.
_MIN_RELIABLE_MEMORY_BYTES = 12 * MB


def system_name() -> str:
    """Return "linux" if runs are measured through /proc, or "portable" if `ps` is used."""
    # JUDGE_PORTABLE lets the tests run the fallback on Linux.
    usable = (
        sys.platform == "linux"
        and not os.environ.get("JUDGE_PORTABLE")
        and os.path.exists("/proc/self/status")
        and find_spec("_ctypes") is not None
    )
    return "linux" if usable else "portable"


def measurement_warnings(limits: Limits) -> Iterator[str]:
    """Yield a note for each measurement that is less exact on this machine or with these limits."""
    if limits.memory_bytes < _MIN_RELIABLE_MEMORY_BYTES:
        yield "every run measures about 8MB or more, so a limit this low may give a false MLE"
    if 0 <= resource.getrlimit(resource.RLIMIT_FSIZE)[1] <= limits.output_bytes:
        yield "`ulimit -f` is below the output limit, so a long output may give a false RTE"
    if system_name() != "linux":
        yield (
            "without Linux's /proc and prctl, runs are watched through `ps` every 50ms: idle time "
            "is an estimate, memory is the largest process's, and a child that leaves its process "
            "group may survive"
        )
    elif not os.path.exists("/proc/self/schedstat"):
        yield "this kernel has no /proc/PID/schedstat: idle time is an estimate from samples"


def usable_cores() -> int:
    """Return the number of cores that the judge is allowed to run on."""
    try:
        return len(os.sched_getaffinity(0))
    except (AttributeError, OSError):
        return os.cpu_count() or 1


def machine_memory_bytes() -> int:
    """Return the size of the machine's physical memory."""
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def load_per_core() -> float:
    """Return the load average of the last minute divided by the number of cores. 0 if unknown."""
    try:
        return os.getloadavg()[0] / (os.cpu_count() or 1)
    except OSError:
        return 0.0
