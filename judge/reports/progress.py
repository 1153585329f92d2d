"""A line on a terminal that counts runs as they finish."""

import time
from typing import TextIO

from judge.model.result import Result
from judge.model.verdict import Verdict

_REDRAW_S = 0.05
_BAR_WIDTH = 20


class Progress:
    """Draws nothing where there is no terminal."""

    def __init__(self, terminal: TextIO | None, total: int, width: int) -> None:
        self._terminal = terminal
        self._total = total
        self._width = width
        self._done = self._failed = self._drawn_width = 0
        self._drawn_at = 0.0

    def add(self, result: Result) -> None:
        self._done += 1
        self._failed += result.verdict is not Verdict.AC and result.solution.must_get is None
        if time.monotonic() - self._drawn_at >= _REDRAW_S:
            self.draw()

    def draw(self) -> None:
        bar = ("#" * (_BAR_WIDTH * self._done // self._total)).ljust(_BAR_WIDTH, ".")
        failed = f", {self._failed:,} failed" if self._failed else ""
        # A line that wrapped could not be drawn over.
        line = f"[{bar}] {self._done:,}/{self._total:,} runs{failed}"[: self._width - 1]
        self._write(f"\r{line}")
        self._drawn_width = len(line)
        self._drawn_at = time.monotonic()

    def clear(self) -> None:
        if self._drawn_width:
            # Two more for the ^C that the terminal echoes.
            self._write("\r" + " " * min(self._drawn_width + 2, self._width - 1) + "\r")
            self._drawn_width = 0

    def _write(self, text: str) -> None:
        if self._terminal:
            self._terminal.write(text)
            self._terminal.flush()
