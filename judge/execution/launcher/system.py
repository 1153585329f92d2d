"""List and measure the processes of a run on any POSIX system, with the `ps` command.

linux.py has a more exact version for Linux.
"""

import os
import sys

# getrusage(2) gives ru_maxrss in bytes on macOS and in KiB elsewhere.
MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Process:
    """A snapshot of one process."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.cpu_s = 0.0
        # The CPU time of its children that have ended and that it has waited for.
        self.reaped_children_cpu_s = 0.0
        # The memory that it has in RAM now, and the most that it has ever had.
        self.resident_bytes = 0
        self.peak_bytes = 0
        # The size of its main thread's stack, if the system reports that.
        self.stack_bytes = 0
        self.threads = [pid]
        # Whether any of its threads is running on a core or waiting for one.
        self.runnable = False
        # Whether a thread is waiting for the disk or for a kernel lock (state D in `ps`). That wait
        # is caused by the machine, not by the program.
        self.in_kernel_wait = False
        # How many times its threads have gone to sleep, if the system counts that.
        self.sleep_count = 0
        # Whether its parent ignores SIGCHLD. The kernel then removes the process as soon as it
        # ends, and does not report its CPU time to anyone.
        self.auto_reaped = False


class System:
    """Lists and measures processes, in a way that works on every POSIX system.

    The subclass `Linux` does the same more exactly.
    """

    sample_every_s = 0.05
    # Whether it is certain that no process of a run outlives the run.
    finds_all_processes = False
    # A pipe that kills the run if the launcher dies (see linux.py). Apart from the standard
    # streams, it is the only descriptor that a run inherits.
    kill_pipe: int | None = None

    def __init__(self) -> None:
        # The fork servers are children of the launcher, but they are not part of any run.
        self.fork_server_pids: set[int] = set()

    def has_leftover_processes(self) -> bool:
        """Return whether any of the launcher's remaining children belongs to the run.

        Call this only after the exit status of the run's first process was collected, and only if
        the launcher still has children.
        """
        return False

    def bind_to_launcher(self, leader: int) -> None:
        """Ask the kernel to kill the process group `leader` if the launcher dies.

        This does nothing on a system that has no such feature.
        """

    def scheduler_times(self, thread: int) -> tuple[float, float] | None:
        """Return a thread's seconds of running and of waiting for a core, or None if unknown."""
        return None

    def own_wait_s(self) -> float:
        """Return the total time that the launcher itself has waited for a core, or 0 if unknown."""
        return 0.0

    def combined_bytes(self, processes: list[Process]) -> int:
        """Return the memory of several processes, with shared pages counted once."""
        return max(process.resident_bytes for process in processes)

    def is_resource_tracker(self, pid: int) -> bool:
        """Return whether this is the clean-up process that Python's `multiprocessing` starts."""
        return False

    def sleep_locations(self, processes: list[Process]) -> bytes:
        """Return the names of the kernel functions in which the threads are sleeping, if known."""
        return b""

    def descendants(self, launcher: int) -> list[Process]:
        """Return the processes of a launcher's current run. `launcher` is the launcher's pid."""
        return [process for process in self.processes(launcher) if process.pid != launcher]

    def processes(self, leader: int) -> list[Process]:
        """Return the processes of this launcher's run, whose first process is `leader`."""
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
    """Convert a time from `ps`, in the form [days-][hours:]minutes:seconds, to seconds."""
    parts = reversed(clock.replace("-", ":").split(":"))
    return sum(float(part) * unit for part, unit in zip(parts, (1, 60, 3600, 86400), strict=False))
