"""Words for how far a command has come."""

from judge.model.result import Result
from judge.model.verdict import Verdict

_BAR_WIDTH = 20


def bar(share: float) -> str:
    return "[" + ("#" * int(_BAR_WIDTH * min(share, 1))).ljust(_BAR_WIDTH, ".") + "]"


class RunCounter:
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
