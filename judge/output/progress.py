"""The text that shows a command's progress."""

from judge.model.result import Result
from judge.model.verdict import Verdict

_BAR_WIDTH = 20


def bar(fraction: float) -> str:
    """Return a progress bar for a fraction from 0 to 1."""
    return "[" + ("#" * int(_BAR_WIDTH * min(fraction, 1))).ljust(_BAR_WIDTH, ".") + "]"


class RunCounter:
    """Counts finished and failed runs. `str()` gives the text for the status line."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._done = self._failed = 0

    def add(self, result: Result) -> None:
        self._done += 1
        self._failed += result.verdict is not Verdict.AC and result.solution.expectation.must_pass

    def __str__(self) -> str:
        failed = f", {self._failed:,} failed" if self._failed else ""
        return (
            f"{bar(self._done / max(self._total, 1))} {self._done:,}/{self._total:,} runs{failed}"
        )
