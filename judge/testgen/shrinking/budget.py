"""The limits on one shrinking search. They are enforced only in this module."""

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
    """The limits on a shrinking search: how many inputs it may try, and for how long.

    A search that is not ended by `seconds` gives the same result on a fast and a slow machine.
    """

    tries: int = 3000
    seconds: float = 60
    # Called once before each try. If it returns True, the search ends.
    should_stop: Callable[[], bool] = lambda: False
    # Any thread may set this to end the search at once, even in the middle of a run.
    stop: Event | None = None


class OutOfBudget(Exception):
    """Ends the whole search, because it has reached a limit or was stopped."""


class _OutOfShare(Exception):
    """Ends one stage of the search, because the stage has used its share of the time."""


class Deadline:
    """Keeps a search within its budget. Create it with `enforce`.

    The search must run every program on `runner`, and every loop must call `each`, `check` or
    `count_try`. The time limit, the stop event and closing the pool all have the same effect: they
    close `runner`. That kills the running program, and makes those three methods raise OutOfBudget.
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
        """Yield the items, and call `check` before each one."""
        for item in items:
            self.check()
            yield item

    def count_try(self) -> None:
        """Take one try from the budget. Call it before making or testing a candidate."""
        self.check()
        if time.monotonic() > self._share_ends:
            raise _OutOfShare
        self._tries_left -= 1
        if self._tries_left < 0 or self._budget.should_stop():
            raise OutOfBudget

    def run_stage(self, stage: Callable[[], None], share: float) -> bool:
        """Run `stage` for at most a share of the remaining time. Return whether it finished.

        A try that has started is allowed to finish, even after the share is used up.
        """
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
        """Close the runner when the time is up or the stop event is set. Runs on its own thread."""
        stop = self._budget.stop
        while time.monotonic() < self._ends and not (stop and stop.is_set()):
            if finished.wait(_POLL_S):
                return
        self.runner.close()


@contextmanager
def enforce(budget: Budget, runner: Runner) -> Iterator[Deadline]:
    """Start the budget's clock, and yield its Deadline.

    The deadline gets a runner of its own, so `runner` can still be used after the time is up.
    """
    with runner.extra_runner() as extra_runner:
        deadline, finished = Deadline(extra_runner, budget), Event()
        watcher = start_thread(deadline._watch, finished)
        try:
            yield deadline
        finally:
            finished.set()
            watcher.join()
