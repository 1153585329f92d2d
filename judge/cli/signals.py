"""Turn a first signal into an orderly end, and let a second end the judge at once."""

import signal
import time
from types import FrameType

_INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# `timeout` signals the judge and then its process group, so one interrupt can come twice.
_ECHO_S = 0.25


def raise_on_signals() -> None:
    for number in _INTERRUPTS:
        # nohup ignores SIGHUP so that the command goes on.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)


class InterruptDelay:
    """From `begin` to `end`, a first signal is only noted. A second still ends the judge."""

    def __init__(self) -> None:
        self.signalled = False

    def begin(self) -> None:
        for each in _INTERRUPTS:
            if signal.getsignal(each) == _interrupt:
                signal.signal(each, self._note)

    def end(self) -> None:
        """Raise the interrupt that was put off, if any."""
        for each in _INTERRUPTS:
            if signal.getsignal(each) == self._note:
                signal.signal(each, _interrupt)
        if self.signalled:
            raise KeyboardInterrupt

    def _note(self, number: int, frame: FrameType | None) -> None:
        self.signalled = True
        _die_of_the_next()


def _interrupt(number: int, frame: FrameType | None) -> None:
    _die_of_the_next()
    raise KeyboardInterrupt


def _die_of_the_next() -> None:
    """The launchers then clean up."""
    first = time.monotonic()

    def die(number: int, frame: FrameType | None) -> None:
        if time.monotonic() - first > _ECHO_S:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    for each in _INTERRUPTS:
        if callable(signal.getsignal(each)):
            signal.signal(each, die)
