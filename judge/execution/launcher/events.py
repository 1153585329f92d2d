"""One wait for all that can wake a launcher: the judge, a signal, a pipe or a timeout."""

import os
import select
import signal

_ENDING_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


class Dismissed(Exception):
    """A signal told this launcher to end."""


class Events:
    def __init__(self, channel: int) -> None:
        self.channel = channel
        self._signals, wakeup = os.pipe()
        os.set_blocking(wakeup, False)
        signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
        # exec resets a handled signal but keeps an ignored one ignored. Python ignores SIGPIPE
        # and SIGXFSZ, and a shell's background job SIGQUIT; a run must not inherit that.
        inherited = (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGQUIT)
        for number in (signal.SIGCHLD, *_ENDING_SIGNALS, *inherited):
            signal.signal(number, lambda *_: None)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())

    def wait_for_request(self) -> None:
        while self.channel not in self.wait(None, [], [])[0]:
            pass

    def wait_in_run(self, timeout_s: float | None, readers: list[int]) -> tuple[list[int], bool]:
        """As `wait`, but raise EOFError where the judge is gone."""
        ready, signalled = self.wait(timeout_s, readers, [])
        # The judge sends nothing during such a run, so this is its end of the channel closing.
        if self.channel in ready:
            raise EOFError
        return ready, signalled

    def wait(
        self, timeout_s: float | None, readers: list[int], writers: list[int]
    ) -> tuple[list[int], bool]:
        """Return the descriptors that are ready, the channel too, and whether a signal came."""
        readable, writable, _ = select.select(
            [self.channel, self._signals, *readers], writers, (), timeout_s
        )
        signalled = self._signals in readable
        if signalled and any(number in _ENDING_SIGNALS for number in os.read(self._signals, 4096)):
            raise Dismissed
        return readable + writable, signalled
