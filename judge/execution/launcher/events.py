"""One wait for all that can wake a launcher: the judge, a signal or a timeout."""

import os
import select
import signal

_ENDING_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


class Dismissed(Exception):
    """A signal told this launcher to end."""


class Events:
    def __init__(self, requests: int) -> None:
        self._requests = requests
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
        while not self._wait(None)[0]:
            pass

    def wait_for_child(self, timeout_s: float) -> bool:
        """Return whether a child may have ended. Raise EOFError where the judge is gone."""
        judge_stirred, signalled = self._wait(timeout_s)
        # The judge sends nothing during a run, so this is its end of the pipe closing.
        if judge_stirred:
            raise EOFError
        return signalled

    def _wait(self, timeout_s: float | None) -> tuple[bool, bool]:
        ready, _, _ = select.select((self._requests, self._signals), (), (), timeout_s)
        signalled = self._signals in ready
        if signalled and any(number in _ENDING_SIGNALS for number in os.read(self._signals, 4096)):
            raise Dismissed
        return self._requests in ready, signalled
