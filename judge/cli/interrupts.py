"""Let a short last step end in spite of Ctrl-C."""

import signal
from types import FrameType

_INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Grace:
    """From `begin` to `end`, a first signal is only noted. A second still ends the judge."""

    def __init__(self) -> None:
        self.signalled = False
        self._handlers = {each: signal.getsignal(each) for each in _INTERRUPTS}

    def begin(self) -> None:
        for each in _INTERRUPTS:
            if callable(signal.getsignal(each)):
                signal.signal(each, self._note)

    def end(self) -> None:
        """Raise the interrupt that was put off, if any."""
        for each, handler in self._handlers.items():
            if signal.getsignal(each) == self._note:
                signal.signal(each, handler)
        if self.signalled:
            raise KeyboardInterrupt

    def _note(self, number: int, frame: FrameType | None) -> None:
        self.signalled = True
        for each in _INTERRUPTS:
            signal.signal(each, signal.SIG_DFL)
