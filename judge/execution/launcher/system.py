"""What any POSIX system tells of a run's processes, through `ps`. linux.py does better."""

import os
import sys

# getrusage(2) gives ru_maxrss in bytes on macOS and in KiB elsewhere.
MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Process:
    """One process at one moment."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.cpu_s = 0.0
        self.reaped_children_cpu_s = 0.0
        self.resident_bytes = 0
        self.peak_bytes = 0
        self.threads = [pid]
        # Whether any of its threads has a core or waits for one.
        self.runnable = False
        # Whether one waits for the disk or a kernel lock, which is the machine's doing.
        self.stalled = False
        # How often its threads have gone to sleep, where the system counts that.
        self.sleeps = 0
        # Whether its parent ignores SIGCHLD, so that nothing will record its end.
        self.unreaped = False


class System:
    sample_every_s = 0.05
    # The one descriptor that runs inherit, where the system has a use for it.
    lifeline: int | None = None

    def __init__(self) -> None:
        # The launcher's children that are no part of a run.
        self.spared: set[int] = set()

    def has_strays(self) -> bool:
        """Whether a launcher that has children, but not its run's leader, has one of the run's."""
        return False

    def bind_to_launcher(self, leader: int) -> None:
        """Make a run's process group die with the launcher, where the system can."""

    def scheduled_s(self, thread: int) -> tuple[float, float] | None:
        """Return how long a thread has had a core, and how long it has waited for one."""
        return None

    def combined_bytes(self, processes: list[Process]) -> int:
        """Return the memory of several processes, with shared pages counted once."""
        return max(process.resident_bytes for process in processes)

    def is_resource_tracker(self, pid: int) -> bool:
        """Whether this is the process that Python's `multiprocessing` starts to clean up."""
        return False

    def sleeps_in(self, processes: list[Process]) -> bytes:
        """Return the names of the kernel functions in which their threads sleep, if known."""
        return b""

    def descendants(self, launcher: int) -> list[Process]:
        """Return the processes of another launcher's run."""
        return [process for process in self.processes(launcher) if process.pid != launcher]

    def processes(self, leader: int) -> list[Process]:
        """Return the processes of the run that `leader` began."""
        family = []
        children: dict[int, list[Process]] = {}
        for line in _ps_lines():
            pid, parent, group, resident_kb, clock, state = line.split()
            process = Process(int(pid))
            process.cpu_s = _clock_seconds(clock)
            process.resident_bytes = process.peak_bytes = int(resident_kb) * 1024
            process.runnable = state.startswith("R")
            if leader in (process.pid, int(group)):
                family.append(process)
            else:
                children.setdefault(int(parent), []).append(process)
        for process in family:
            family.extend(children.pop(process.pid, ()))
        return family


def _ps_lines() -> list[str]:
    columns = ("pid", "ppid", "pgid", "rss", "time", "state")
    reader, writer = os.pipe()
    with open(reader, "rb") as listing:
        try:
            pid = os.posix_spawnp(
                "ps",
                ["ps", "-A", *(word for column in columns for word in ("-o", f"{column}="))],
                {**os.environ, "LC_ALL": "C"},
                file_actions=[(os.POSIX_SPAWN_DUP2, writer, 1)],
            )
        finally:
            os.close(writer)
        lines = listing.read().decode().splitlines()
    if os.waitpid(pid, 0)[1] != 0:
        raise OSError("`ps` failed, so the run could not be measured")
    return lines


def _clock_seconds(clock: str) -> float:
    """Read ps's [days-][hours:]minutes:seconds."""
    parts = reversed(clock.replace("-", ":").split(":"))
    return sum(float(part) * unit for part, unit in zip(parts, (1, 60, 3600, 86400), strict=False))
