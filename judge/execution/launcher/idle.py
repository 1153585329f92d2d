"""Measure a run's idle time: the time when none of its threads was running or waiting for a core.

The kernel does not record idle time. For each thread it records two "scheduler times": how long the
thread ran, and how long it waited for a core. The rest of the thread's life is called "unaccounted
time" here, and is mostly sleep.

That alone is not exact, because the kernel adds a wait only when the wait is over, and forgets both
times when the thread ends. So the launcher also looks at the threads at regular intervals. Each
look is a "sample", and a sample is idle if all threads are asleep. `IdleClock` combines two upper
bounds on the idle time with two estimates that tend to be too low.
"""

import time

from judge.execution.launcher.system import Process, System


class IdleClock:
    """Measures the idle time of one run. Create it just before the program starts."""

    def __init__(self, system: System, *, sampled_only: bool = False) -> None:
        """Set `sampled_only` if a fork server or the sandbox starts the program and waits for it.

        The kernel's times for the run's first process then do not cover the program's life exactly.
        So the idle time is measured only by checking regularly whether the threads are asleep.
        """
        self._system = system
        # Upper bound: the age of the run's first process (the leader), minus the time that it ran
        # or waited for a core. On a virtual machine, the result also includes time when the host
        # gave the core to someone else.
        self._leader_asleep_s = 0.0
        # Upper bound: the total of the intervals between samples in which any thread slept at all.
        self._intervals_with_sleep_s = 0.0
        # Low estimate: the total of the intervals that ended with an idle sample. It is low because
        # a short sleep often ends while the sample is being taken.
        self._idle_intervals_s = 0.0
        # Low estimate: the unaccounted time between idle samples. It is low because a moment when
        # two threads are awake is subtracted twice.
        self._unaccounted_s = 0.0
        self._single_thread = not sampled_only
        self._was_idle = self._was_in_kernel_wait = False
        self._threads: set[int] = set()
        self._sleep_count = 0
        # The unaccounted time and `_intervals_with_sleep_s` at the last idle sample. It is reset
        # when a thread starts or ends, because the sums can then no longer be compared.
        self._checkpoint: tuple[float, float] | None = None
        self._launcher_wait_s = self._system.own_wait_s()
        self.started = self._last_sample_time = time.monotonic()

    @property
    def idle_s(self) -> float:
        # For a single thread, the upper bounds are very close to the true value.
        sampled = (
            self._intervals_with_sleep_s
            if self._single_thread
            else max(self._idle_intervals_s, self._unaccounted_s)
        )
        return max(0.0, min(self._leader_asleep_s, sampled))

    def start_later(self, seconds: float) -> None:
        """Move the start of the run forward. Call this before the first sample."""
        self.started = self._last_sample_time = self.started + seconds

    def sample(self, processes: list[Process], leader: int, now: float, cpu_s: float) -> None:
        """Update the idle time from a snapshot of the run's processes, taken at the time `now`."""
        interval = now - self._last_sample_time
        threads = {thread for process in processes for thread in process.threads}
        sleep_count = sum(process.sleep_count for process in processes)
        leader_times = self._system.scheduler_times(leader)
        self._single_thread = self._single_thread and len(threads) == 1 and leader_times is not None
        if threads != self._threads:
            self._checkpoint = None
        self._was_in_kernel_wait = any(process.in_kernel_wait for process in processes)
        self._was_idle = not self._was_in_kernel_wait and not any(
            each.runnable for each in processes
        )

        if self._was_idle or (sleep_count != self._sleep_count and not self._was_in_kernel_wait):
            self._intervals_with_sleep_s += interval
        # The scheduler times are complete only now, when no thread is in the middle of a wait for a
        # core.
        if self._was_idle:
            self._idle_intervals_s += interval
            self._update_leader_bound(now, leader_times, cpu_s)
            self._add_unaccounted(threads, now)
        self._threads, self._sleep_count, self._last_sample_time = threads, sleep_count, now
        self._launcher_wait_s = self._system.own_wait_s()

    def stop(self, now: float, leader_times: tuple[float, float] | None, cpu_s: float) -> None:
        """Stop the clock, because the run's first process (the leader) has ended.

        `leader_times` says how long that process ran and how long it waited for a core. It must be
        read before the exit status is collected, because the kernel then forgets the process.
        """
        # On a busy machine the launcher notices the end late, because it must wait for a core too.
        # Subtract that wait.
        ended = max(
            self._last_sample_time, now - (self._system.own_wait_s() - self._launcher_wait_s)
        )
        self._single_thread = self._single_thread and leader_times is not None
        if not self._was_in_kernel_wait:
            self._intervals_with_sleep_s += ended - self._last_sample_time
        if self._was_idle:
            self._idle_intervals_s += ended - self._last_sample_time
        self._update_leader_bound(ended, leader_times, cpu_s)

    def _update_leader_bound(
        self, now: float, leader_times: tuple[float, float] | None, cpu_s: float
    ) -> None:
        awake_s = sum(leader_times) if leader_times else cpu_s
        self._leader_asleep_s = now - self.started - awake_s

    def _add_unaccounted(self, threads: set[int], now: float) -> None:
        """Add the time that the threads have slept since they were last all seen asleep.

        That is the time that has passed, minus the time that the threads ran or waited for a core.
        """
        all_times = [times for thread in threads if (times := self._system.scheduler_times(thread))]
        if len(all_times) < len(threads):
            self._checkpoint = None
            return
        unaccounted_s = now - sum(map(sum, all_times))
        if self._checkpoint:
            old_unaccounted_s, old_with_sleep_s = self._checkpoint
            gained_s = min(
                unaccounted_s - old_unaccounted_s, self._intervals_with_sleep_s - old_with_sleep_s
            )
            self._unaccounted_s += max(0.0, gained_s)
        self._checkpoint = unaccounted_s, self._intervals_with_sleep_s
