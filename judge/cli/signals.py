"""Signal handling: the first signal stops the judge cleanly, and a second kills it at once."""

import signal
import time
from types import FrameType

_INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# `timeout` signals the judge and then its process group, so one interrupt can arrive twice. A
# signal that comes this soon after the first is ignored.
_DUPLICATE_SIGNAL_S = 0.25


def raise_on_signals() -> None:
    """Make SIGINT, SIGTERM and SIGHUP raise KeyboardInterrupt."""
    for number in _INTERRUPTS:
        # nohup ignores SIGHUP so that the command keeps running. Leave it ignored.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)


class InterruptDelay:
    """Delays Ctrl-C or another interrupt from `begin` until `end`.

    A second interrupt still kills the judge at once.
    """

    def __init__(self) -> None:
        self.signalled = False

    def begin(self) -> None:
        for each in _INTERRUPTS:
            if signal.getsignal(each) == _interrupt:
                signal.signal(each, self._record)

    def end(self) -> None:
        """Stop delaying interrupts. Raise KeyboardInterrupt if a signal came in the meantime."""
        for each in _INTERRUPTS:
            if signal.getsignal(each) == self._record:
                signal.signal(each, _interrupt)
        if self.signalled:
            raise KeyboardInterrupt

    def _record(self, number: int, frame: FrameType | None) -> None:
        self.signalled = True
        _exit_on_next_signal()


def _interrupt(number: int, frame: FrameType | None) -> None:
    _exit_on_next_signal()
    raise KeyboardInterrupt


def _exit_on_next_signal() -> None:
    """Let the next signal kill the judge. The launcher processes then clean up."""
    first = time.monotonic()

    def die(number: int, frame: FrameType | None) -> None:
        if time.monotonic() - first > _DUPLICATE_SIGNAL_S:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    for each in _INTERRUPTS:
        if callable(signal.getsignal(each)):
            signal.signal(each, die)
