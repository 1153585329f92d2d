"""What all ways of shrinking share: the smallest failing input so far, and lowering numbers."""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path

from judge import log
from judge.execution.helper_programs import HelperError
from judge.execution.runner import Runner
from judge.testgen.input_source import InputSource
from judge.testgen.shrinking.budget import Deadline

StillFails = Callable[[Runner, Path], bool]

LARGE_BYTES = 4096


class Search:
    def __init__(
        self, deadline: Deadline, source: InputSource, start: bytes, still_fails: StillFails
    ) -> None:
        self.deadline = deadline
        self.source = source
        self.best = start
        self._runner = deadline.runner
        self._still_fails = still_fails
        self._tested = {_digest(start)}

    @property
    def is_large(self) -> bool:
        """Whether the best input is still too long for changes to one item at a time."""
        return len(self.best) > LARGE_BYTES

    def is_new(self, text: bytes) -> bool:
        return _digest(text) not in self._tested

    def offer(self, text: bytes) -> bool:
        """Take `text` as the best if it is valid and fails. The caller holds it to be simpler."""
        self.deadline.check()
        if not self.is_new(text):
            return text == self.best
        self._tested.add(_digest(text))
        given = self._runner.new_path()
        given.write_bytes(text)
        try:
            if not (self._is_valid(given) and self._still_fails(self._runner, given)):
                return False
        finally:
            given.unlink()
        self.best = text
        return True

    def _is_valid(self, given: Path) -> bool:
        try:
            return self.source.rejection(self._runner, given) is None
        except HelperError as error:
            # A validator may well crash on a mangled input.
            log.ignored("shrinking: the validator failed, so the input counts as invalid", error)
            return False


def ranks_of(numbers: Iterable[int], first: int, deadline: Deadline) -> dict[int, int]:
    """Map each number to the rank of its size, counted from `first`, with the number's sign."""
    sizes = sorted({abs(number) for number in deadline.each(numbers)})
    ranks = {size: rank for rank, size in enumerate(deadline.each(sizes), first)}
    return ranks | {-size: -rank for size, rank in deadline.each(ranks.items()) if size}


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
