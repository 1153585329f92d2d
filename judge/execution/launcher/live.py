"""Supervise a live run: one whose user reads the output, and may type the input, while it runs.

The time that the program waits for its input, or for the launcher to take its output, does not
count. The judge reads the stdout and stderr files while they grow.
"""

from __future__ import annotations

import os
import select
import termios
import time

from judge.execution.launcher.events import Events
from judge.execution.launcher.files import RunFiles
from judge.execution.launcher.idle import IdleClock
from judge.execution.launcher.relay import bytes_in_pipe
from judge.execution.launcher.supervise import Supervisor
from judge.execution.launcher.system import Process, System

TYPE_CHECKING = False
if TYPE_CHECKING:
    from judge.execution.launcher.protocol import Request
    from judge.execution.launcher.spawn import StartFunction

_READ_BYTES = 2**16
_OUTPUT_MODES = 1


def run_live(
    request: Request, files: RunFiles, system: System, events: Events, start: StartFunction
) -> dict[str, object]:
    """Run the program and return an Execution's fields."""
    # The limit on the size of files still protects the disk. See spawn.py.
    files.keeps_whole_stderr = True
    # The judge reads the files under second names, because the launcher reuses the first ones.
    for path, link in zip(files.paths, request["live"]["links"], strict=True):
        os.link(path, link)
    # The launcher closes `files.pipes` when the program has started, so it needs its own copy.
    stdin_pipe = os.dup(files.pipes[0]) if files.pipes else None
    terminal = None
    try:
        if request["live"]["terminal"] != "none":
            terminal = _Terminal(request, files)
        elif stdin_pipe is None:
            return Supervisor(request, files, system, events).finish(start(request, files))
        clock = _LiveIdleClock(system, stdin_pipe, terminal)
        supervisor = _LiveSupervisor(request, files, system, events, clock, terminal)
        execution = supervisor.finish(start(request, files))
        if stdin_pipe is not None:
            sent_bytes = os.stat(request["live"]["piped_copy"] or b"").st_size
            execution["read_stdin"] = clock.has_waited or sent_bytes > bytes_in_pipe(stdin_pipe)
        # A shared terminal cannot tell stdout from stderr. After a crash, the text may be only the
        # error message, so it does not count as output.
        if terminal and execution["exit_status"] == 0 and not execution["output_bytes"]:
            execution["output_bytes"] = terminal.byte_count
        return execution
    finally:
        if stdin_pipe is not None:
            os.close(stdin_pipe)
        if terminal:
            terminal.close()


class _Terminal:
    """A private terminal (a pty) or a pipe, whose output the launcher copies to a file.

    Most runtimes hold back their output in a buffer, unless they write to a terminal. Then they
    write each line at once, so it is in order with stderr, and is not lost in a crash.

    If stdout and stderr share the terminal, both go to the stderr file.
    """

    def __init__(self, request: Request, files: RunFiles) -> None:
        # The launcher keeps the program's end open too, so reading never reaches an end of file.
        self.reader, self._writer = _open_pty(request) or os.pipe()
        os.set_blocking(self.reader, False)
        self.byte_count = 0
        is_shared = request["live"]["terminal"] == "both"
        self._file = files.streams[2 if is_shared else 1]
        if not files.pipes:
            files.pipes.append(os.dup(files.streams[0]))
        files.pipes += [os.dup(self._writer) for _ in range(2 if is_shared else 1)]

    def copy_output(self) -> bool:
        """Copy some output to the file, and return whether there was any."""
        try:
            data = os.read(self.reader, _READ_BYTES)
        except BlockingIOError:
            return False
        self.byte_count += len(data)
        return bool(os.write(self._file, data))

    def close(self) -> None:
        os.close(self.reader)
        os.close(self._writer)


def _open_pty(request: Request) -> tuple[int, int] | None:
    """Return the two ends of a new pty, or None if the program must get a pipe instead."""
    if not request["live"]["uses_pty"]:
        return None
    try:
        reader, writer = os.openpty()
    except OSError:
        return None
    settings = termios.tcgetattr(writer)
    # Otherwise the terminal changes each LF to CRLF.
    settings[_OUTPUT_MODES] &= ~termios.OPOST
    termios.tcsetattr(writer, termios.TCSANOW, settings)
    return reader, writer


class _LiveIdleClock(IdleClock):
    """Counts the program as idle only if it is not waiting for its input or for the launcher."""

    def __init__(self, system: System, stdin_pipe: int | None, terminal: _Terminal | None) -> None:
        super().__init__(system)
        self._stdin_pipe = stdin_pipe
        self._terminal = terminal
        self._idle_s = 0.0
        # Whether the program was ever seen waiting for its input.
        self.has_waited = False

    @property
    def idle_s(self) -> float:
        return self._idle_s

    def sample(self, processes: list[Process], leader: int, now: float, cpu_s: float) -> None:
        interval, self._last_sample_time = now - self._last_sample_time, now
        was_idle, self._was_idle = self._was_idle, False
        if any(each.runnable or each.in_kernel_wait for each in processes):
            return
        if self._may_be_waiting_for_input(processes):
            # Leave the wait out of the wall time too. After a long wall time, the launcher assumes
            # that the machine is overloaded, and stops the run.
            self.started += interval
            self.has_waited = True
        elif not (self._terminal and select.select([self._terminal.reader], [], [], 0)[0]):
            # On a busy machine the time between two samples can be long, and one sample says little
            # about it. So count all of that time only if the previous sample was idle too.
            self._idle_s += interval if was_idle else min(interval, self._system.sample_every_s)
            self._was_idle = True

    def stop(self, now: float, leader_times: tuple[float, float] | None, cpu_s: float) -> None:
        pass

    def _may_be_waiting_for_input(self, processes: list[Process]) -> bool:
        """Return whether more input can come, and the program is not just sleeping on a timer."""
        if self._stdin_pipe is None:
            return False
        poll = select.poll()
        poll.register(self._stdin_pipe, select.POLLIN)
        if any(events & select.POLLHUP for _, events in poll.poll(0)):
            return False
        # Go keeps one thread on a timer while another one reads.
        locations = self._system.sleep_locations(processes)
        return b"nanosleep" not in locations or len(locations.split()) > 1


class _LiveSupervisor(Supervisor):
    """Watches the run, and meanwhile copies its output from the terminal, if it has one."""

    def __init__(
        self,
        request: Request,
        files: RunFiles,
        system: System,
        events: Events,
        clock: IdleClock,
        terminal: _Terminal | None,
    ) -> None:
        super().__init__(request, files, system, events, clock)
        self._terminal = terminal

    def _wait(self, timeout_s: float) -> bool:
        if not self._terminal:
            return super()._wait(timeout_s)
        deadline = time.monotonic() + timeout_s
        while True:
            ready, signalled = self._events.wait_in_run(timeout_s, [self._terminal.reader])
            if self._terminal.reader in ready:
                self._terminal.copy_output()
            timeout_s = deadline - time.monotonic()
            if signalled or timeout_s <= 0:
                return signalled

    def _exceeded_limit(self) -> str | None:
        if self._terminal and self._terminal.byte_count > self._request["output_bytes"]:
            return super()._exceeded_limit() or "output"
        return super()._exceeded_limit()

    def _kill_all(self) -> None:
        super()._kill_all()
        while self._terminal and self._terminal.copy_output():
            pass
