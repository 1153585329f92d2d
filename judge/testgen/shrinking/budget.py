"""The limits of one shrinking search, and the only place where they are enforced."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import Event
from typing import NamedTuple, TypeVar

from judge.execution.pool import start_thread
from judge.execution.runner import Runner

Item = TypeVar("Item")

_POLL_S = 0.05


class Budget(NamedTuple):
    """How much a search may do. Only `seconds` makes the result depend on the machine."""

    tries: int = 3000
    seconds: float = 60
    # Asked once before each try, to let the caller end the search between tries.
    called_off: Callable[[], bool] = lambda: False
    # Any thread may set this to end the search at once, even in the middle of a run.
    stop: Event | None = None


class OutOfBudget(Exception):
    """Ends the search from however deep in a pass."""


class _OutOfShare(Exception):
    """Ends one stage of the search."""


class Deadline:
    """Holds a search to its budget. Get one from `enforce`.

    Every program of the search runs on `runner`, and every loop goes through `each`, `check` or
    `count_try`. The time limit, the stop event and the end of the pool all do one thing: they
    close `runner`. That kills the program under way and makes those three methods raise.
    """

    def __init__(self, runner: Runner, budget: Budget) -> None:
        self.runner = runner
        self._budget = budget
        self._tries_left = budget.tries
        self._ends = time.monotonic() + budget.seconds
        self._share_ends = math.inf

    def check(self) -> None:
        """Raise OutOfBudget if the time is up or the search was stopped."""
        if self.runner.closed:
            raise OutOfBudget

    def each(self, items: Iterable[Item]) -> Iterator[Item]:
        """Yield the items, with a check before each one."""
        for item in items:
            self.check()
            yield item

    def count_try(self) -> None:
        """Take one try from the budget. Call it before making or testing a candidate."""
        self.check()
        if time.monotonic() > self._share_ends:
            raise _OutOfShare
        self._tries_left -= 1
        if self._tries_left < 0 or self._budget.called_off():
            raise OutOfBudget

    def run_stage(self, stage: Callable[[], None], share: float) -> bool:
        """Let `stage` start tries for a share of the time left. Return whether it finished."""
        now = time.monotonic()
        self._share_ends = now + share * (self._ends - now)
        try:
            stage()
        except _OutOfShare:
            return False
        finally:
            self._share_ends = math.inf
        return True

    def _watch(self, finished: Event) -> None:
        stop = self._budget.stop
        while time.monotonic() < self._ends and not (stop and stop.is_set()):
            if finished.wait(_POLL_S):
                return
        self.runner.close()


@contextmanager
def enforce(budget: Budget, runner: Runner) -> Iterator[Deadline]:
    """Start the budget's clock. `runner` itself is still usable after the deadline."""
    with runner.spare() as spare:
        deadline, finished = Deadline(spare, budget), Event()
        watcher = start_thread(deadline._watch, finished)
        try:
            yield deadline
        finally:
            finished.set()
            watcher.join()
