"""Supervise a solution that talks to an interactor. Another launcher runs the interactor.

Which of the two programs ends first depends on timing, but the verdict must not depend on it. So
when the solution ends, the interactor's input stays open until the interactor is blocked and can do
nothing more. Only then does the launcher "hang up": it closes the pipe, and the interactor sees the
end of its input. Any verdict that the interactor gives before that depends only on the solution's
output.
"""

from __future__ import annotations

import os
import time

from judge.execution.launcher.events import Events
from judge.execution.launcher.files import RunFiles
from judge.execution.launcher.idle import IdleClock
from judge.execution.launcher.protocol import receive
from judge.execution.launcher.relay import Relay
from judge.execution.launcher.spawn import StartedProgram
from judge.execution.launcher.supervise import Supervisor, kill
from judge.execution.launcher.system import Process, System

TYPE_CHECKING = False
if TYPE_CHECKING:
    from judge.execution.launcher.protocol import Request
    from judge.execution.launcher.spawn import StartFunction

# How long an interactor must have slept before it counts as waiting for the solution. This depends
# on what it is waiting for: a pipe, a timer, or something unknown.
_HANG_UP_AFTER_S = {"pipe": 0.0, "unknown": 0.1, "timer": 2.0}
_FIRST_PAUSE_S = 0.001


def run_interaction(
    request: Request, files: RunFiles, system: System, events: Events, start: StartFunction
) -> dict[str, object]:
    """Run the solution and return an Execution's fields.

    The extra key "interaction" holds the fields of an InteractionRecord.
    """
    relay = Relay(files.pipes)
    try:
        supervisor = _InteractionSupervisor(request, files, system, events, relay)
        return supervisor.finish(start(request, files))
    finally:
        relay.close()


class _Interactor:
    """The state of the interactor, as far as the solution's launcher can observe it."""

    def __init__(self, launcher: int, system: System, relay: Relay) -> None:
        self.ended = False
        self._launcher = launcher
        self._system = system
        self._relay = relay

    def sleep_kind(self) -> str | None:
        """Return what the interactor is waiting for: "pipe", "timer" or "unknown".

        Return None if it is not asleep, or if data is still on its way between the two programs.
        """
        processes = self._system.descendants(self._launcher)
        if not processes or _any_awake(processes):
            return None
        locations = self._system.sleep_locations(processes)
        # Check the relay last. A program may have written something and gone to sleep just before
        # its state was read.
        if self._relay.has_work():
            return None
        if b"pipe" in locations:
            return "pipe"
        # Java sleeps by waiting on a futex, a kind of lock, with a timeout. If every thread is
        # waiting on a futex, then no thread is reading from the solution.
        all_on_locks = locations and all(b"futex" in name for name in locations.split())
        return "timer" if all_on_locks or b"nanosleep" in locations else "unknown"

    def is_busy(self) -> bool:
        """Return whether the interactor is running or sleeping on a timer, or data is moving."""
        return self._relay.has_work() if self.ended else self.sleep_kind() in (None, "timer")


class _InteractionIdleClock(IdleClock):
    """Counts the solution as idle only while the interactor also has nothing to do."""

    def __init__(self, system: System, interactor: _Interactor, relay: Relay) -> None:
        super().__init__(system)
        self._interactor = interactor
        self._relay = relay
        self._idle_s = 0.0
        self._chunks_when_idle: int | None = None

    @property
    def idle_s(self) -> float:
        return self._idle_s

    def sample(self, processes: list[Process], leader: int, now: float, cpu_s: float) -> None:
        interval, self._last_sample_time = now - self._last_sample_time, now
        if _any_awake(processes) or self._interactor.is_busy():
            self._chunks_when_idle = None
            return
        # On a busy machine the time between two samples can be long, and one sample says little
        # about it. So count all of that time only if the previous sample was idle too, and no data
        # has moved since.
        stayed_idle = self._chunks_when_idle == self._relay.chunk_count
        self._idle_s += interval if stayed_idle else min(interval, self._system.sample_every_s)
        self._chunks_when_idle = self._relay.chunk_count

    def stop(self, now: float, leader_times: tuple[float, float] | None, cpu_s: float) -> None:
        pass


class _InteractionSupervisor(Supervisor):
    """Watches the solution's run, and meanwhile passes data between it and the interactor."""

    def __init__(
        self, request: Request, files: RunFiles, system: System, events: Events, relay: Relay
    ) -> None:
        self._relay = relay
        self._interactor = _Interactor(request["interactor_launcher"], system, relay)
        super().__init__(
            request, files, system, events, _InteractionIdleClock(system, self._interactor, relay)
        )
        self._hung_up = False
        self._sleep_kind: str | None = None
        self._asleep_since = 0.0
        self._usage_at_last_output: dict[str, float] = {}
        # A sample reads CPU time in steps of 10ms, so the first sample often shows 0. This is the
        # exact CPU time at the first sample.
        self._first_cpu_s = 0.0

    def finish(self, started: StartedProgram) -> dict[str, object]:
        execution = super().finish(started)
        ended_first = self._relay.to_solution.sink is not None and not self._interactor.ended
        pause_s = _FIRST_PAUSE_S
        while not self._interactor.ended:
            self._wait(pause_s)
            pause_s = min(2 * pause_s, self._system.sample_every_s)
        # The last output of both programs may still be in the pipes.
        while self._relay.has_work():
            self._wait(0)
        transcript = self._relay.transcript()
        execution["output_bytes"] = self._files.output_bytes()
        execution["interaction"] = {
            "hung_up": self._hung_up,
            "solution_ended_first": ended_first,
            "left_unread": self._relay.left_unread(),
            "usage_at_last_output": self._usage_at_last_output,
            "turns": transcript.turns(),
            "is_complete": transcript.is_complete,
        }
        return execution

    def _wait(self, timeout_s: float) -> bool:
        relay, events = self._relay, self._events
        deadline = time.monotonic() + timeout_s
        while True:
            ready, signalled = events.wait(timeout_s, *relay.descriptors_to_watch())
            if output := relay.transfer(ready):
                # Also write the output to the stdout file, whose size is compared with the output
                # limit.
                os.write(self._files.streams[1], output)
                if relay.to_interactor.sink is not None:
                    self._record_usage()
            if events.channel in ready:
                self._handle_interactor_end()
                return signalled
            timeout_s = deadline - time.monotonic()
            if signalled or timeout_s <= 0:
                self._hang_up_if_blocked()
                return signalled

    def _record_usage(self) -> None:
        """Record the time and memory that the solution had used when it was last measured."""
        meter = self._meter
        if not meter.memory_bytes and self._wait_status is None:
            # Many interactions end before the first regular sample.
            meter.sample(self._leader)
            self._first_cpu_s = (self._system.scheduler_times(self._leader) or (0.0,))[0]
        self._usage_at_last_output = {
            "cpu_s": max(meter.cpu_s, self._first_cpu_s),
            "idle_s": meter.idle_s,
            "memory_bytes": meter.memory_bytes,
        }

    def _handle_interactor_end(self) -> None:
        """Read the judge's message that the interactor has ended.

        If the interactor did not accept the solution, kill the solution. The exception is when the
        launcher had closed the interactor's pipe, because that may be why it did not accept.
        """
        accepted = receive(self._events.channel)
        self._interactor.ended = True
        if not accepted and not self._hung_up and self._wait_status is None:
            kill(-self._leader)

    def _hang_up_if_blocked(self) -> None:
        """Close a pipe if the interactor is waiting for a solution that will never respond.

        The interactor may be waiting to read after the solution's output has ended. Or it may be
        waiting to write to a full buffer after the solution has exited.
        """
        relay = self._relay
        stuck = relay.to_solution.full and self._wait_status is not None
        if self._interactor.ended or not (relay.to_interactor.drained or stuck):
            return
        now = time.monotonic()
        # An interactor that is just waking up or exiting shows as "unknown". So the wait starts
        # again whenever the kind of sleep changes.
        if (kind := self._interactor.sleep_kind()) != self._sleep_kind:
            self._sleep_kind, self._asleep_since = kind, now
        if kind and now - self._asleep_since >= _HANG_UP_AFTER_S[kind]:
            self._hung_up = True
            # Close the interactor's input only if all the solution's output has been passed on.
            # Otherwise the interactor would judge only a part of the output.
            if relay.to_interactor.drained:
                relay.to_interactor.close_sink()
            if stuck:
                relay.to_solution.close_source()


def _any_awake(processes: list[Process]) -> bool:
    return any(process.runnable or process.in_kernel_wait for process in processes)
