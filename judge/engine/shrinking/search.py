"""What all ways of shrinking share: the smallest failing input so far, and the budget."""

import hashlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from judge.engine.helpers import HelperError
from judge.engine.shrinking.inputs import InputSource
from judge.execution.runner import Runner

StillFails = Callable[[Runner, Path], bool]


class Budget(NamedTuple):
    """Only `seconds` makes the result depend on the machine."""

    tries: int = 3000
    seconds: float = 60
    # Asked before each try, to let the caller end the search.
    called_off: Callable[[], bool] = lambda: False


class Spent(Exception):
    """Ends the search from however deep in a pass."""


class Search:
    def __init__(
        self,
        runner: Runner,
        source: InputSource,
        start: bytes,
        still_fails: StillFails,
        budget: Budget,
    ) -> None:
        self.runner = runner
        self.source = source
        self.best = start
        self._still_fails = still_fails
        self._tries_left = budget.tries
        self._called_off = budget.called_off
        self._deadline = time.monotonic() + budget.seconds
        self._tested = {_digest(start)}

    def spend(self) -> None:
        self._tries_left -= 1
        if self._tries_left < 0 or time.monotonic() > self._deadline or self._called_off():
            raise Spent

    def is_new(self, text: bytes) -> bool:
        return _digest(text) not in self._tested

    def offer(self, text: bytes) -> bool:
        """Take `text` as the best if it is valid and fails. The caller holds it to be simpler."""
        if not self.is_new(text):
            return text == self.best
        self._tested.add(_digest(text))
        given = self.runner.new_path()
        given.write_bytes(text)
        try:
            if not (self._is_valid(given) and self._still_fails(self.runner, given)):
                return False
        finally:
            given.unlink()
        self.best = text
        return True

    def _is_valid(self, given: Path) -> bool:
        try:
            return self.source.rejection(self.runner, given) is None
        except HelperError:
            # A validator may well crash on a mangled input.
            return False


def runs_of(count: int) -> Iterator[range]:
    """Cover `count` items with ever shorter runs, down to single ones, each time from the end.

    Going backwards keeps the runs that are still to come in place when one is deleted.
    """
    length = count
    while length:
        yield from (range(max(0, stop - length), stop) for stop in range(count, 0, -length))
        length = (length + 1) // 2 if length > 1 else 0


def lower(value: int, accepts: Callable[[int], bool], *, precision_bits: int = 64) -> None:
    """Offer `accepts` numbers nearer to 0 than `value`, closing in on the nearest that it takes."""
    sign, high = (-1 if value < 0 else 1), abs(value)
    if not high or accepts(0) or (value < 0 and high > 1 and accepts(1)):
        return
    low = 0
    for small in (1, 2):
        if small >= high or accepts(sign * small):
            return
        low = small
    # Many numbers cannot move at all, which two tries show; bisecting would take dozens.
    if accepts(sign * (high // 2)):
        high //= 2
    elif accepts(sign * (nearby := high - max(1, high >> precision_bits))):
        low, high = high // 2, nearby
    else:
        return
    while high - low > max(1, high >> precision_bits):
        # Settle the number of digits first.
        middle = 1 << (low.bit_length() + high.bit_length()) // 2
        if not 2 * low < middle < high:
            middle = (low + high) // 2
        if accepts(sign * middle):
            high = middle
        else:
            low = middle


def _digest(text: bytes) -> bytes:
    return hashlib.blake2b(text, digest_size=16).digest()
