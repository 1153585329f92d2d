"""Add up a run's time and peak memory over all its processes.

docs/internals/measuring.md explains the method.
"""

import time

from judge.execution.launcher.idle import IdleClock
from judge.execution.launcher.system import MAXRSS_UNIT, Process, System


class Meter:
    """Made just before the run starts."""

    def __init__(self, system: System, clock: IdleClock) -> None:
        # What the sandbox's own processes used, which is not the program's.
        self.forgiven_s = 0.0
        self._cpu_s = 0.0
        self.memory_bytes = 0
        self.wall_s = 0.0
        self._system = system
        self._reaped_cpu_s = 0.0
        self._cpu_s_by_pid: dict[int, float] = {}
        self._last_combined_bytes = 0
        self._clock = clock

    @property
    def cpu_s(self) -> float:
        return max(0.0, self._cpu_s - self.forgiven_s)

    @property
    def idle_s(self) -> float:
        return self._clock.idle_s

    @property
    def time_s(self) -> float:
        return self.cpu_s + self.idle_s

    def sample(self, leader: int) -> None:
        now = time.monotonic()
        self.wall_s = now - self._clock.started
        if processes := self._system.processes(leader):
            self._sample_cpu(processes)
            self._clock.sample(processes, leader, now, self.cpu_s)
            self._sample_memory(processes)

    def add_reaped(self, cpu_s: float, maxrss: int) -> None:
        """Count the kernel's exact figures for an ended child and for those that it reaped."""
        self._reaped_cpu_s += cpu_s
        self._cpu_s = max(self._cpu_s, self._reaped_cpu_s)
        self.memory_bytes = max(self.memory_bytes, maxrss * MAXRSS_UNIT)

    def stop_clock(self, booked_s: tuple[float, float] | None) -> None:
        now = time.monotonic()
        self.wall_s = now - self._clock.started
        self._clock.stop(now, booked_s, self.cpu_s)

    def _sample_cpu(self, processes: list[Process]) -> None:
        # Parents are read before their children, so one reaped meanwhile is not counted twice.
        in_tree = sum(process.cpu_s + process.reaped_children_cpu_s for process in processes)
        # That misses children of a parent that ignores SIGCHLD: their time goes on no account.
        # Each is charged as last seen, and an interval more for what no sample will see.
        for process in processes:
            unseen_s = self._system.sample_every_s if process.unreaped and process.runnable else 0
            self._cpu_s_by_pid[process.pid] = process.cpu_s + unseen_s
        ever_seen = sum(self._cpu_s_by_pid.values())
        self._cpu_s = max(self._cpu_s, self._reaped_cpu_s + in_tree, ever_seen)

    def _sample_memory(self, processes: list[Process]) -> None:
        self.memory_bytes = max(self.memory_bytes, *(process.peak_bytes for process in processes))
        combined = 0
        if sum(process.resident_bytes for process in processes) > self.memory_bytes:
            combined = self._system.combined_bytes(processes)
        # A fork or an exit between two reads counts shared pages twice, so a total must last.
        self.memory_bytes = max(self.memory_bytes, min(combined, self._last_combined_bytes))
        self._last_combined_bytes = combined
