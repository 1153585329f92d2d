"""Watch one run from its start until the last of its processes is gone."""

from __future__ import annotations

import os
import signal
import time

from judge.execution.launcher.events import Events
from judge.execution.launcher.files import RunFiles
from judge.execution.launcher.idle import IdleClock
from judge.execution.launcher.meter import Meter
from judge.execution.launcher.spawn import Started, small_stack_bytes
from judge.execution.launcher.system import System

TYPE_CHECKING = False
if TYPE_CHECKING:
    from judge.execution.launcher.protocol import Request

# Most runs are over by then, and so are never sampled.
_FIRST_SAMPLE_S = 0.025
# A run that gets under 1% of a core is given up: it has no verdict, and must not hang the judge.
_STARVED_FACTOR = 100
_STARVED_LEAST_S = 60
_KILL_PATIENCE_S = 30
_TRACKER_PATIENCE_S = 1
# A program can make the sandbox's init work, by leaving it orphans.
_MAX_FORGIVEN_S = 0.05


class Supervisor:
    """Made just before the run starts."""

    def __init__(
        self,
        request: Request,
        files: RunFiles,
        system: System,
        events: Events,
        clock: IdleClock | None = None,
    ) -> None:
        self._request = request
        self._files = files
        self._system = system
        self._events = events
        self._wait_status: int | None = None
        self._meter = Meter(system, clock or IdleClock(system, sampled_only="sandbox" in request))
        self._wrappers_cpu_s: dict[int, float] = {}

    def finish(self, started: Started) -> dict[str, object]:
        """Return the fields of an Execution. No process outlives this call."""
        self._leader, self._wrappers = started.leader, started.wrappers
        try:
            try:
                self._files.close_pipes()
                self._system.bind_to_launcher(self._leader)
                started.release()
                stopped_for = self._watch(started)
            finally:
                self._kill_all()
            assert self._wait_status is not None
            code = started.exit_code(os.waitstatus_to_exitcode(self._wait_status))
        finally:
            started.close()
        return {
            "exit_status": code if code >= 0 else None,
            "signal": -code if code < 0 else None,
            "stopped_for": stopped_for,
            "cpu_s": self._meter.cpu_s,
            "idle_s": self._meter.idle_s,
            "wall_s": self._meter.wall_s,
            "memory_bytes": self._meter.memory_bytes,
            "output_bytes": self._files.output_bytes(),
            "stderr_tail": self._files.stderr_tail(),
            "disk_was_full": self._files.disk_is_full(),
            "small_stack_bytes": small_stack_bytes(self._request),
        }

    def _watch(self, started: Started) -> str | None:
        """Wait until the leader ends or a limit is passed, and return that limit."""
        patience_s = max(_STARVED_LEAST_S, _STARVED_FACTOR * self._request["cutoff_s"])
        next_sample = time.monotonic() + _FIRST_SAMPLE_S
        while True:
            if self._wait(max(0.0, next_sample - time.monotonic())):
                self._reap()
                if self._wait_status is not None:
                    return None
            if time.monotonic() >= next_sample:
                self._meter.sample(self._leader)
                self._files.trim_stderr()
                started.check()
                if limit := self._limit_passed():
                    return limit
                if self._meter.wall_s > patience_s:
                    raise OSError(f"the machine is too busy: no verdict in {patience_s:.0f}s")
                next_sample = time.monotonic() + self._system.sample_every_s

    def _wait(self, timeout_s: float) -> bool:
        """Return whether a child may have ended."""
        _, signalled = self._events.wait_in_run(timeout_s, [])
        return signalled

    def _limit_passed(self) -> str | None:
        request, meter = self._request, self._meter
        if meter.memory_bytes > request["memory_bytes"]:
            limit = "memory"
        elif self._files.output_bytes() > request["output_bytes"]:
            limit = "output"
        else:
            return "time" if meter.time_s > request["cutoff_s"] else None
        # What a run does after its time is up must not change why it failed.
        return "time" if meter.time_s > request["time_s"] else limit

    def _reap(self) -> bool:
        """Collect every child that has ended, and return whether any is left."""
        while True:
            # Reaping takes the leader's /proc entry with it, so read that first.
            scheduled_s = None
            if self._wait_status is None:
                scheduled_s = self._system.scheduled_s(self._leader)
            if self._wrappers:
                self._forgive_wrappers()
            try:
                pid, wait_status, usage = os.wait4(-1, os.WNOHANG)
            except ChildProcessError:
                return False
            if not pid:
                return self._wait_status is None or self._system.has_strays()
            if pid in self._system.spared:
                self._system.spared.remove(pid)
                continue
            self._meter.add_reaped(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
            if pid == self._leader and self._wait_status is None:
                self._wait_status = wait_status
                self._meter.stop_clock(scheduled_s)

    def _forgive_wrappers(self) -> None:
        for pid in self._wrappers:
            if scheduled_s := self._system.scheduled_s(pid):
                self._wrappers_cpu_s[pid] = scheduled_s[0]
        set_up_s = sum(self._wrappers_cpu_s.values()) + self._request["sandbox"]["toll_s"]
        self._meter.forgiven_s = min(set_up_s, _MAX_FORGIVEN_S)

    def _kill_all(self) -> None:
        deadline = time.monotonic() + _KILL_PATIENCE_S
        pause_s = 0.0001
        any_left = self._reap()
        if any_left:
            self._let_trackers_finish()
        # Where orphans go to init, their group is the only hold on them.
        kill(-self._leader)
        # A process may fork between the listing and the kill, so go round until none is left.
        while any_left and self._reap():
            if time.monotonic() > deadline:
                raise OSError("a process of the run cannot be killed")
            for process in self._system.processes(self._leader):
                kill(process.pid)
            time.sleep(pause_s)
            pause_s = min(2 * pause_s, 0.002)

    def _let_trackers_finish(self) -> None:
        """Kill all but Python's resource trackers, and give those a moment to end by themselves.

        A tracker removes a program's shared memory and semaphores from /dev/shm once the program
        is gone. A sandbox has a /dev/shm of its own, which goes with it.
        """
        deadline = time.monotonic() + _TRACKER_PATIENCE_S
        while "sandbox" not in self._request and self._reap() and time.monotonic() < deadline:
            pids = {process.pid for process in self._system.processes(self._leader)}
            trackers = set(filter(self._system.is_resource_tracker, pids))
            if not trackers:
                return
            for pid in pids - trackers:
                kill(pid)
            time.sleep(0.002)


def kill(pid: int) -> None:
    try:
        os.kill(pid, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):
        return
