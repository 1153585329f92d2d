"""Watch a solution that talks to an interactor, which another launcher runs.

Which of the two ends first is a race. So the interactor is not told of the solution's end until it
can do nothing more without that: what it rules before then, it rules on the words alone.
"""

from __future__ import annotations

import os
import time

from judge.execution.launcher.events import Events
from judge.execution.launcher.files import RunFiles
from judge.execution.launcher.idle import IdleClock
from judge.execution.launcher.protocol import receive
from judge.execution.launcher.relay import Relay
from judge.execution.launcher.spawn import Started
from judge.execution.launcher.supervise import Supervisor, kill
from judge.execution.launcher.system import Process, System

TYPE_CHECKING = False
if TYPE_CHECKING:
    from judge.execution.launcher.protocol import Request
    from judge.execution.launcher.spawn import Start

# How long an interactor must have slept to count as waiting for the solution, by where it sleeps.
_PATIENCE_S = {"pipe": 0.0, "unknown": 0.1, "timer": 2.0}
_FIRST_LOOK_S = 0.001


def converse(
    request: Request, files: RunFiles, system: System, events: Events, start: Start
) -> dict[str, object]:
    relay = Relay(files.pipes)
    try:
        supervisor = _Conversation(request, files, system, events, relay)
        return supervisor.finish(start(request, files))
    finally:
        relay.close()


class _Partner:
    """The interactor, as seen from outside."""

    def __init__(self, launcher: int, system: System, relay: Relay) -> None:
        self.ended = False
        self._launcher = launcher
        self._system = system
        self._relay = relay

    def sleeps_on(self) -> str | None:
        """Return a key of `_PATIENCE_S`, or None while it or the relay has something to do."""
        processes = self._system.descendants(self._launcher)
        if not processes or _any_awake(processes):
            return None
        places = self._system.sleeps_in(processes)
        # Last, for a side that wrote and fell asleep just before it was looked at.
        if self._relay.has_work():
            return None
        if b"pipe" in places:
            return "pipe"
        # Java sleeps on a futex. With every thread on one, none is listening to the solution.
        locked = places and all(b"futex" in place for place in places.split())
        return "timer" if locked or b"nanosleep" in places else "unknown"

    def is_busy(self) -> bool:
        return self._relay.has_work() if self.ended else self.sleeps_on() in (None, "timer")


class _WaitingClock(IdleClock):
    """The solution is idle only while the interactor has nothing to do either."""

    def __init__(self, system: System, partner: _Partner, relay: Relay) -> None:
        super().__init__(system)
        self._partner = partner
        self._relay = relay
        self._idle_s = 0.0
        self._chunks_when_idle: int | None = None

    @property
    def idle_s(self) -> float:
        return self._idle_s

    def sample(self, processes: list[Process], leader: int, now: float, cpu_s: float) -> None:
        interval, self._sampled = now - self._sampled, now
        if _any_awake(processes) or self._partner.is_busy():
            self._chunks_when_idle = None
            return
        # On a busy machine an interval can be long, and one glimpse says little of it.
        unbroken = self._chunks_when_idle == self._relay.chunk_count
        self._idle_s += interval if unbroken else min(interval, self._system.sample_every_s)
        self._chunks_when_idle = self._relay.chunk_count

    def stop(self, now: float, booked_s: tuple[float, float] | None, cpu_s: float) -> None:
        pass


class _Conversation(Supervisor):
    def __init__(
        self, request: Request, files: RunFiles, system: System, events: Events, relay: Relay
    ) -> None:
        self._relay = relay
        self._partner = _Partner(request["partner"], system, relay)
        super().__init__(
            request, files, system, events, _WaitingClock(system, self._partner, relay)
        )
        self._hung_up = False
        self._sleeps_on: str | None = None
        self._asleep_since = 0.0
        self._usage_at_last_output: dict[str, float] = {}
        # Samples count CPU time in ticks of 10ms, so the first often reads 0.
        self._first_cpu_s = 0.0

    def finish(self, started: Started) -> dict[str, object]:
        execution = super().finish(started)
        ended_first = self._relay.down.sink is not None and not self._partner.ended
        pause_s = _FIRST_LOOK_S
        while not self._partner.ended:
            self._wait(pause_s)
            pause_s = min(2 * pause_s, self._system.sample_every_s)
        # The last words of both may still be in their pipes.
        while self._relay.has_work():
            self._wait(0)
        transcript = self._relay.transcript()
        execution["output_bytes"] = self._files.output_bytes()
        execution["exchange"] = {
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
            ready, signalled = events.wait(timeout_s, *relay.awaited())
            if said := relay.carry(ready):
                # The file is what the output limit is held against.
                os.write(self._files.streams[1], said)
                if relay.up.sink is not None:
                    self._note_usage()
            if events.channel in ready:
                self._hear_of_partners_end()
                return signalled
            timeout_s = deadline - time.monotonic()
            if signalled or timeout_s <= 0:
                self._hang_up_if_awaited()
                return signalled

    def _note_usage(self) -> None:
        """Record what the solution has used so far, as the last sample shows it."""
        meter = self._meter
        if not meter.memory_bytes and self._wait_status is None:
            # Many conversations are over before the first regular sample.
            meter.sample(self._leader)
            self._first_cpu_s = (self._system.scheduled_s(self._leader) or (0.0,))[0]
        self._usage_at_last_output = {
            "cpu_s": max(meter.cpu_s, self._first_cpu_s),
            "idle_s": meter.idle_s,
            "memory_bytes": meter.memory_bytes,
        }

    def _hear_of_partners_end(self) -> None:
        accepted = receive(self._events.channel)
        self._partner.ended = True
        if not accepted and not self._hung_up and self._wait_status is None:
            kill(-self._leader)

    def _hang_up_if_awaited(self) -> None:
        relay = self._relay
        stuck = relay.down.full and self._wait_status is not None
        if self._partner.ended or not (relay.up.spent or stuck):
            return
        now = time.monotonic()
        # One that is just waking or ending shows as "unknown", which must start a new wait.
        if (place := self._partner.sleeps_on()) != self._sleeps_on:
            self._sleeps_on, self._asleep_since = place, now
        if place and now - self._asleep_since >= _PATIENCE_S[place]:
            self._hung_up = True
            # Not while words are on their way: it would rule on a part of the output.
            if relay.up.spent:
                relay.up.close_sink()
            if stuck:
                relay.down.close_source()


def _any_awake(processes: list[Process]) -> bool:
    return any(process.runnable or process.stalled for process in processes)
