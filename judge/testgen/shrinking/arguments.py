"""Find the generator's arguments that set the size of its input, and scale them down."""

import re
from collections.abc import Sequence

# A number, alone or after a name as in testlib's `-n=100000`.
_NUMBER = re.compile(r"(.*=)?([1-9][0-9]{0,17})")
# A smaller argument is not treated as a size. It more often selects a kind of input, and if it is a
# size, the input is already small enough to read.
_MIN_SIZE_ARGUMENT = 100
# Many problems do not allow a size of 1, but almost all allow 2.
_MIN_SIZE_TRIED = 2
_HEADER_BYTES, _HEADER_LINES, _HEADER_TOKENS = 200, 2, 4


class SizeArguments:
    """The sizes among a generator's arguments, such as the 200000 in `judge stress -- 200000`.

    All sizes are scaled down by the same factor. An argument below 100 is not a size: it stays as
    it is, and no size goes below it. So constraints such as `n - 1 <= m` and `k <= n` still hold.
    For example, `1000 2000 50` may become `100 200 50`, but nothing smaller than `50 50 50`.

    `original` is the largest size that the user gave, and `minimum` is the lowest value that a size
    may get.
    """

    def __init__(self, arguments: Sequence[str], generated: bytes) -> None:
        self._arguments = tuple(arguments)
        matches = enumerate(map(_NUMBER.fullmatch, arguments))
        numbers = {index: int(match[2]) for index, match in matches if match}
        # Each item takes at least one byte, so a size cannot be more than the input's length.
        possible = {i: n for i, n in numbers.items() if _MIN_SIZE_ARGUMENT <= n <= len(generated)}
        lines = generated[:_HEADER_BYTES].split(b"\n")[:_HEADER_LINES]
        header = {token for line in lines for token in line.split()[:_HEADER_TOKENS]}
        # If some of these numbers appear at the start of the input, only those are sizes.
        self._sizes = {i: n for i, n in possible.items() if b"%d" % n in header} or possible
        self.original = max(self._sizes.values(), default=0)
        self.minimum = max(
            [_MIN_SIZE_TRIED, *(n for n in numbers.values() if n < _MIN_SIZE_ARGUMENT)]
        )

    def __bool__(self) -> bool:
        return bool(self._sizes)

    def scaled_to(self, size: int) -> tuple[str, ...]:
        """Return all the arguments, with the largest size lowered to `size`."""
        arguments = list(self._arguments)
        for index, number in self._sizes.items():
            name = arguments[index].removesuffix(str(number))
            arguments[index] = name + str(max(self.minimum, number * size // self.original))
        return tuple(arguments)
