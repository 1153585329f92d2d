"""The parts that all shrinking methods share: testing candidates, and lowering numbers."""

from collections.abc import Callable, Iterable
from pathlib import Path

from judge import log
from judge.execution.runner import Runner
from judge.files.hashing import blake2b
from judge.model.errors import JudgeError
from judge.testgen.input_source import InputSource
from judge.testgen.shrinking.budget import Deadline

StillFails = Callable[[Runner, Path], bool]

LARGE_BYTES = 4096
_READABLE_TOKENS, _READABLE_BYTES = 30, 200


class ShrinkSearch:
    """Tests candidates, and keeps the smallest failing input so far in `best`."""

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
        """Whether the best input is still too long to change its items one at a time."""
        return len(self.best) > LARGE_BYTES

    def is_new(self, text: bytes) -> bool:
        return _digest(text) not in self._tested

    def offer(self, text: bytes, *, follows_spec: bool = False) -> bool:
        """Make `text` the best input if it is valid and still fails. Return whether it is the best.

        The caller must already have checked that `text` is simpler than the best input. With
        `follows_spec`, it has also checked it against the spec.
        """
        self.deadline.check()
        if not self.is_new(text):
            return text == self.best
        self._tested.add(_digest(text))
        input_file = self._runner.new_file(text)
        try:
            is_valid = self._is_valid(input_file, follows_spec)
            if not (is_valid and self._still_fails(self._runner, input_file)):
                return False
        finally:
            input_file.unlink()
        self.best = text
        return True

    def _is_valid(self, input_file: Path, follows_spec: bool) -> bool:
        try:
            return (
                self.source.rejection(self._runner, input_file, follows_spec=follows_spec) is None
            )
        except JudgeError as error:
            # It is normal for a validator to crash on an input that was cut in the wrong place.
            log.ignored("shrinking: the validator failed, so the input counts as invalid", error)
            return False


def is_readable(text: bytes) -> bool:
    """Return whether an input is small enough for a person to follow by hand."""
    return len(text) <= _READABLE_BYTES and len(text.split()) <= _READABLE_TOKENS


def ranks_of(numbers: Iterable[int], first: int, deadline: Deadline) -> dict[int, int]:
    """Map each number to the rank of its absolute value, and keep its sign.

    Ranks start at `first`. For example, with `first` = 1, the numbers 70, -5 and 300 map to 2, -1
    and 3.
    """
    sizes = sorted({abs(number) for number in deadline.each(numbers)})
    ranks = {size: rank for rank, size in enumerate(deadline.each(sizes), first)}
    return ranks | {-size: -rank for size, rank in deadline.each(ranks.items()) if size}


def lower(value: int, accepts: Callable[[int], bool], *, precision_bits: int = 64) -> None:
    """Move `value` as close to 0 as possible, by calling `accepts` on smaller numbers.

    Nothing is returned, so `accepts` must itself store each number for which it returns True. The
    search tries 0, 1 and 2, and then uses binary search. It stops when the top `precision_bits`
    bits of the number are known.
    """
    sign, high = (-1 if value < 0 else 1), abs(value)
    if not high or accepts(0) or (value < 0 and high > 1 and accepts(1)):
        return
    low = 0
    for small in (1, 2):
        if small >= high or accepts(sign * small):
            return
        low = small
    # Many numbers cannot be lowered at all. Two tries show that; a binary search would take dozens.
    if accepts(sign * (high // 2)):
        high //= 2
    elif accepts(sign * (nearby := high - max(1, high >> precision_bits))):
        low, high = high // 2, nearby
    else:
        return
    while high - low > max(1, high >> precision_bits):
        # Find the number of bits first, by trying a power of two between `low` and `high`.
        middle = 1 << (low.bit_length() + high.bit_length()) // 2
        if not 2 * low < middle < high:
            middle = (low + high) // 2
        if accepts(sign * middle):
            high = middle
        else:
            low = middle


def _digest(text: bytes) -> bytes:
    return blake2b(text, digest_size=16).digest()
