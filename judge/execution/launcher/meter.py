"""Add up a run's time and peak memory over all its processes.

docs/internals/measuring.md explains the method.
"""

import time

from judge.execution.launcher.idle import IdleClock
from judge.execution.launcher.system import MAXRSS_UNIT, Process, System


class Meter:
    """Measures the time and memory of one run. Create it just before the program starts."""

    def __init__(self, system: System, clock: IdleClock, exact_above_bytes: int) -> None:
        # The CPU time that the sandbox itself used. It is subtracted from the run's time.
        self.sandbox_cpu_s = 0.0
        self._cpu_s = 0.0
        self.memory_bytes = 0
        self.stack_bytes = 0
        self.wall_s = 0.0
        self._system = system
        self._reaped_cpu_s = 0.0
        self._cpu_s_by_pid: dict[int, float] = {}
        self._last_combined_bytes = 0
        self._clock = clock
        self._exact_above_bytes = exact_above_bytes

    @property
    def cpu_s(self) -> float:
        return max(0.0, self._cpu_s - self.sandbox_cpu_s)

    @property
    def idle_s(self) -> float:
        return self._clock.idle_s

    @property
    def time_s(self) -> float:
        return self.cpu_s + self.idle_s

    def leave_out(self, seconds: float) -> None:
        """Do not count a time that the launcher used before it let the program begin."""
        self._clock.start_later(seconds)

    def sample(self, leader: int) -> None:
        """Read the current time and memory of the run's processes."""
        now = time.monotonic()
        self.wall_s = now - self._clock.started
        if processes := self._system.processes(leader):
            self._sample_cpu(processes)
            self._clock.sample(processes, leader, now, self.cpu_s)
            self._sample_memory(processes)

    def add_reaped(self, cpu_s: float, maxrss: int) -> None:
        """Add the kernel's exact CPU time and peak memory for a child process that has ended.

        The figures come from `wait4`, and include the processes that this child has waited for.
        """
        self._reaped_cpu_s += cpu_s
        self._cpu_s = max(self._cpu_s, self._reaped_cpu_s)
        self.memory_bytes = max(self.memory_bytes, maxrss * MAXRSS_UNIT)

    def stop_clock(self, leader_times: tuple[float, float] | None) -> None:
        now = time.monotonic()
        self.wall_s = now - self._clock.started
        self._clock.stop(now, leader_times, self.cpu_s)

    def _sample_cpu(self, processes: list[Process]) -> None:
        # When a parent reaps a child, the child's time moves into the parent's figures. Parents are
        # read before their children, so a child that is reaped between two reads is not counted
        # twice.
        in_tree = sum(process.cpu_s + process.reaped_children_cpu_s for process in processes)
        # `in_tree` misses the ended children of a parent that ignores SIGCHLD, because the kernel
        # records their time nowhere. So also add up the last time seen for every process. If such a
        # child is running, add the time between two samples, for the work that it will do after its
        # last sample.
        for process in processes:
            unseen_s = (
                self._system.sample_every_s if process.auto_reaped and process.runnable else 0
            )
            self._cpu_s_by_pid[process.pid] = process.cpu_s + unseen_s
        ever_seen = sum(self._cpu_s_by_pid.values())
        self._cpu_s = max(self._cpu_s, self._reaped_cpu_s + in_tree, ever_seen)

    def _sample_memory(self, processes: list[Process]) -> None:
        self.memory_bytes = max(self.memory_bytes, *(process.peak_bytes for process in processes))
        self.stack_bytes = max(self.stack_bytes, *(process.stack_bytes for process in processes))
        combined = 0
        # Counting shared pages once slows the processes down, so first check this larger total.
        resident_bytes = sum(process.resident_bytes for process in processes)
        if resident_bytes > max(self.memory_bytes, self._exact_above_bytes):
            combined = self._system.combined_bytes(processes)
        # If a process forks or exits while the processes are being read, shared pages count twice.
        # So a total is used only if two samples in a row reach it.
        self.memory_bytes = max(self.memory_bytes, min(combined, self._last_combined_bytes))
        self._last_combined_bytes = combined
