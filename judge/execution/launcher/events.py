"""Wait for anything that can wake a launcher: the judge, a signal, a pipe or a timeout."""

import os
import select

from judge.execution.launcher.signals import signal

_ENDING_SIGNALS = {signal.SIGTERM, signal.SIGINT, signal.SIGHUP}


class Terminated(Exception):
    """The launcher received a signal that tells it to exit."""


class Events:
    """Waits for descriptors and for signals in one `select` call.

    `select` can only watch descriptors. So Python is told to write the number of each signal into a
    pipe, and `select` watches that pipe too. The usual signal is SIGCHLD, which means that a child
    has ended.
    """

    def __init__(self, channel: int) -> None:
        self.channel = channel
        self._signals, wakeup = os.pipe()
        os.set_blocking(wakeup, False)
        signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
        for number in (signal.SIGCHLD, *_ENDING_SIGNALS):
            signal.signal(number, lambda *_: None)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())

    def wait_for_request(self) -> None:
        while self.channel not in self.wait(None, [], [])[0]:
            pass

    def wait_in_run(self, timeout_s: float | None, readers: list[int]) -> tuple[list[int], bool]:
        """Call the method `wait` during a run, and raise EOFError if the judge has ended."""
        ready, signalled = self.wait(timeout_s, readers, [])
        # The judge sends nothing during a run without an interactor. So if the channel is readable,
        # the judge's end of it was closed.
        if self.channel in ready:
            raise EOFError
        return ready, signalled

    def wait(
        self, timeout_s: float | None, readers: list[int], writers: list[int]
    ) -> tuple[list[int], bool]:
        """Wait for an event. Return the ready descriptors, and whether a signal arrived.

        The socket to the judge, `channel`, is always watched, so it can be among the ready
        descriptors.
        """
        readable, writable, _ = select.select(
            [self.channel, self._signals, *readers], writers, (), timeout_s
        )
        signalled = self._signals in readable
        if signalled and not _ENDING_SIGNALS.isdisjoint(os.read(self._signals, 4096)):
            raise Terminated
        return readable + writable, signalled
