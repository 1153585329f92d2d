"""Measure the time in which no thread of a run had a core or wanted one.

The kernel keeps no such figure. It books how long each thread ran and waited for a core, but books
a wait only when it ends, and forgets it all when the thread does. So several bounds are combined.
"""

import os
import time

from judge.execution.launcher.system import Process, System


class IdleClock:
    """Made just before the run starts."""

    def __init__(self, system: System, *, sampled_only: bool = False) -> None:
        """`sampled_only` is for a program that another process starts and waits for."""
        self._system = system
        # Upper bound: the leader's age less its booked time. It takes in time a hypervisor stole.
        self._leader_asleep_s = 0.0
        # Upper bound: the intervals between samples in which some thread slept at all.
        self._restless_s = 0.0
        # Low estimate: the intervals that ended idle. A short sleep often ends during the sample.
        self._seen_idle_s = 0.0
        # Low estimate: unbooked time between idle samples. Parallel threads book a moment twice.
        self._unbooked_s = 0.0
        self._lone_thread = not sampled_only
        self._was_idle = self._was_stalled = False
        self._threads: set[int] = set()
        self._sleeps = 0
        # Unbooked and restless time at the last idle sample, while the threads stay the same.
        self._checkpoint: tuple[float, float] | None = None
        self._launcher_wait_s = self._launcher_wait_so_far_s()
        self.started = self._sampled = time.monotonic()

    @property
    def idle_s(self) -> float:
        # For a lone thread the upper bounds are tight.
        sampled = (
            self._restless_s if self._lone_thread else max(self._seen_idle_s, self._unbooked_s)
        )
        return max(0.0, min(self._leader_asleep_s, sampled))

    def sample(self, processes: list[Process], leader: int, now: float, cpu_s: float) -> None:
        interval = now - self._sampled
        threads = {thread for process in processes for thread in process.threads}
        sleeps = sum(process.sleeps for process in processes)
        booked_s = self._system.scheduled_s(leader)
        self._lone_thread = self._lone_thread and len(threads) == 1 and booked_s is not None
        if threads != self._threads:
            self._checkpoint = None
        self._was_stalled = any(process.stalled for process in processes)
        self._was_idle = not self._was_stalled and not any(each.runnable for each in processes)

        if self._was_idle or (sleeps != self._sleeps and not self._was_stalled):
            self._restless_s += interval
        # Only now is every wait booked.
        if self._was_idle:
            self._seen_idle_s += interval
            self._bound_by_leader(now, booked_s, cpu_s)
            self._add_unbooked(threads, now)
        self._threads, self._sleeps, self._sampled = threads, sleeps, now
        self._launcher_wait_s = self._launcher_wait_so_far_s()

    def stop(self, now: float, booked_s: tuple[float, float] | None, cpu_s: float) -> None:
        """End the run. `booked_s` is the leader's, read before it was reaped."""
        # On a busy machine the launcher learns of the end late, as it too waits for a core.
        ended = max(self._sampled, now - (self._launcher_wait_so_far_s() - self._launcher_wait_s))
        self._lone_thread = self._lone_thread and booked_s is not None
        if not self._was_stalled:
            self._restless_s += ended - self._sampled
        if self._was_idle:
            self._seen_idle_s += ended - self._sampled
        self._bound_by_leader(ended, booked_s, cpu_s)

    def _bound_by_leader(
        self, now: float, booked_s: tuple[float, float] | None, cpu_s: float
    ) -> None:
        awake_s = sum(booked_s) if booked_s else cpu_s
        self._leader_asleep_s = now - self.started - awake_s

    def _add_unbooked(self, threads: set[int], now: float) -> None:
        books = [book for thread in threads if (book := self._system.scheduled_s(thread))]
        if len(books) < len(threads):
            self._checkpoint = None
            return
        unbooked_s = now - sum(map(sum, books))
        if self._checkpoint:
            unbooked_then_s, restless_then_s = self._checkpoint
            gained_s = min(unbooked_s - unbooked_then_s, self._restless_s - restless_then_s)
            self._unbooked_s += max(0.0, gained_s)
        self._checkpoint = unbooked_s, self._restless_s

    def _launcher_wait_so_far_s(self) -> float:
        booked_s = self._system.scheduled_s(os.getpid())
        return booked_s[1] if booked_s else 0.0
