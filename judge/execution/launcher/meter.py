"""Add up a run's CPU time, idle time and peak memory. docs/verdicts.md gives the method."""

import os
import resource
import time

from judge.execution.launcher.system import MAXRSS_UNIT, Process, System


class Meter:
    """Made just before the run starts."""

    def __init__(self, system: System) -> None:
        self.cpu_s = 0.0
        self.memory_bytes = 0
        self.wall_s = 0.0
        self._system = system
        self._reaped_cpu_s = 0.0
        self._cpu_s_by_pid: dict[int, float] = {}
        self._last_combined_bytes = 0
        # Two upper bounds on idle time. The first is exact for a lone thread, but takes in time
        # that a hypervisor stole; the second is as coarse as the samples.
        self._leader_asleep_s = 0.0
        self._sampled_idle_s = 0.0
        self._alone = True
        self._was_idle = False
        self._sleeps = 0
        self._launcher_wait_s = self._launcher_wait_so_far_s()
        self._started = self._sampled = time.monotonic()

    @property
    def idle_s(self) -> float:
        """Time in which no thread of the run had a core or wanted one."""
        return max(0.0, min(self._leader_asleep_s, self._sampled_idle_s))

    @property
    def time_s(self) -> float:
        return self.cpu_s + self.idle_s

    def sample(self, leader: int) -> None:
        now = time.monotonic()
        processes = self._system.processes(leader)
        if processes:
            self._sample_cpu(processes)
            self._sample_memory(processes)
            self._sample_idleness(processes, now, self._system.scheduled_s(leader))
        self._sampled = now
        self.wall_s = now - self._started
        self._launcher_wait_s = self._launcher_wait_so_far_s()

    def add_reaped(self, usage: resource.struct_rusage) -> None:
        """Count the kernel's exact figures for an ended child and for those that it reaped."""
        self._reaped_cpu_s += usage.ru_utime + usage.ru_stime
        self.cpu_s = max(self.cpu_s, self._reaped_cpu_s)
        self.memory_bytes = max(self.memory_bytes, usage.ru_maxrss * MAXRSS_UNIT)

    def stop_clock(self, scheduled_s: tuple[float, float] | None) -> None:
        """End the run now. `scheduled_s` is the leader's, read before it was reaped."""
        now = time.monotonic()
        self.wall_s = now - self._started
        # On a busy machine the launcher learns of the end late, as it too waits for a core.
        ended = max(self._sampled, now - (self._launcher_wait_so_far_s() - self._launcher_wait_s))
        if self._was_idle or (self._alone and scheduled_s):
            self._sampled_idle_s += ended - self._sampled
        self._bound_by_leader(ended, scheduled_s)

    def _sample_cpu(self, processes: list[Process]) -> None:
        # Each sum misses something: the first, children that no parent reaped (SIGCHLD ignored);
        # the second, children that lived between two samples. Parents are read before their
        # children, so one that is reaped during the walk is not counted twice.
        in_tree = sum(process.cpu_s + process.reaped_children_cpu_s for process in processes)
        self._cpu_s_by_pid.update((process.pid, process.cpu_s) for process in processes)
        ever_seen = sum(self._cpu_s_by_pid.values())
        self.cpu_s = max(self.cpu_s, self._reaped_cpu_s + in_tree, ever_seen)

    def _sample_memory(self, processes: list[Process]) -> None:
        self.memory_bytes = max(self.memory_bytes, *(process.peak_bytes for process in processes))
        combined = 0
        if sum(process.resident_bytes for process in processes) > self.memory_bytes:
            combined = self._system.combined_bytes(processes)
        # A fork or an exit between two reads counts shared pages twice, so a total must last.
        self.memory_bytes = max(self.memory_bytes, min(combined, self._last_combined_bytes))
        self._last_combined_bytes = combined

    def _sample_idleness(
        self, processes: list[Process], now: float, scheduled_s: tuple[float, float] | None
    ) -> None:
        first = processes[0]
        self._alone = self._alone and len(processes) == 1 and first.threads == 1
        self._was_idle = not any(process.runnable for process in processes)
        slept_meanwhile = self._alone and first.sleeps not in (None, self._sleeps)
        self._sleeps = first.sleeps or 0
        if self._was_idle or (slept_meanwhile and scheduled_s):
            self._sampled_idle_s += now - self._sampled
        # The kernel books a wait when it ends, so the figure lags while the leader is runnable.
        if self._was_idle:
            self._bound_by_leader(now, scheduled_s)

    def _bound_by_leader(self, now: float, scheduled_s: tuple[float, float] | None) -> None:
        awake_s = sum(scheduled_s) if scheduled_s else self.cpu_s
        self._leader_asleep_s = now - self._started - awake_s

    def _launcher_wait_so_far_s(self) -> float:
        scheduled_s = self._system.scheduled_s(os.getpid())
        return scheduled_s[1] if scheduled_s else 0.0
