"""A line on stderr that shows a command's progress. It is drawn only on a terminal."""

import sys
import time
from typing import Self

from judge import log
from judge.output import console
from judge.output.text import head, printable, width_of

_REDRAW_S = 0.05


class StatusLine:
    """The status line. Use it as a context manager, which clears the line at the end."""

    def __init__(self) -> None:
        # Draw nothing while the debug log is on, because its lines would mix with the status line.
        self._is_drawn = console.is_terminal(sys.stderr) and not log.ENABLED
        # The line must not wrap, because then it could not be overwritten.
        self._room = console.width() - 1
        self._text = ""
        self._drawn_width = 0
        self._drawn_at = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def show(self, text: str) -> None:
        """Set the line's text, and draw it unless the line was drawn a moment ago."""
        self._text = text
        if time.monotonic() - self._drawn_at >= _REDRAW_S:
            self._draw()

    def show_now(self, text: str) -> None:
        """Set the line's text and draw it at once, for a step that may take long."""
        self._text = text
        self._draw()

    def note(self, message: str) -> None:
        """Print a note above the status line."""
        self.clear()
        console.note(message)
        self._draw()
        # A note often starts a new stage, so let the next `show` draw at once.
        self._drawn_at = 0.0

    def clear(self) -> None:
        if self._drawn_width:
            # Clear two more columns, for the ^C that the terminal echoes.
            self._write("\r" + " " * min(self._drawn_width + 2, self._room) + "\r")
            self._drawn_width = 0

    def _draw(self) -> None:
        if self._is_drawn and self._text:
            line = head(printable(console.with_subject(self._text)), self._room)
            width = width_of(line)
            self._write("\r" + line + " " * (self._drawn_width - width))
            self._drawn_width = width
            self._drawn_at = time.monotonic()

    def _write(self, text: str) -> None:
        sys.stderr.write(text)
        sys.stderr.flush()
