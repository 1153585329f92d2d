"""Which way of measuring this machine allows, and what is less exact without Linux's."""

import os
import sys
from importlib.util import find_spec


def system_name() -> str:
    # JUDGE_PORTABLE lets the tests run the fallback on Linux.
    usable = (
        sys.platform == "linux"
        and not os.environ.get("JUDGE_PORTABLE")
        and os.path.exists("/proc/self/status")
        and find_spec("_ctypes") is not None
    )
    return "linux" if usable else "portable"


def shortfall() -> str | None:
    """Say what is less exact on this machine, if anything."""
    if system_name() != "linux":
        return (
            "without Linux's /proc and prctl, runs are watched through `ps` every 50ms: idle time "
            "is an estimate, memory is the largest process's, and a child that leaves its process "
            "group may survive"
        )
    if not os.path.exists("/proc/self/schedstat"):
        return "this kernel has no /proc/PID/schedstat: idle time is an estimate from samples"
    return None


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
