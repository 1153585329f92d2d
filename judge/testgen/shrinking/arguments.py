"""Find the generator's arguments that set the size of its input, and scale them down."""

import re
from collections.abc import Sequence

# A number alone, or after a name as in testlib's `-n=100000`.
_NUMBER = re.compile(r"(.*=)?([1-9][0-9]{0,17})")
# A smaller number is more often a mode than a size, and makes an input that is readable anyway.
_LEAST_SIZE_GIVEN = 100
# Many problems do not allow a size of 1, and few forbid 2.
_LEAST_SIZE_TRIED = 2
_HEADER_BYTES, _HEADER_LINES, _HEADER_WORDS = 200, 2, 4


class SizeArguments:
    """The sizes among a generator's arguments, such as the 200000 of `judge stress -- 200000`.

    They are scaled together, and never below a smaller number among the arguments, so that rules
    such as `n - 1 <= m` and `k <= n` keep holding. A `size` is the value of the largest of them.
    """

    def __init__(self, arguments: Sequence[str], generated: bytes) -> None:
        self._arguments = tuple(arguments)
        matches = enumerate(map(_NUMBER.fullmatch, arguments))
        numbers = {index: int(match[2]) for index, match in matches if match}
        # A count of items cannot exceed the number of bytes that they take.
        possible = {i: n for i, n in numbers.items() if _LEAST_SIZE_GIVEN <= n <= len(generated)}
        lines = generated[:_HEADER_BYTES].split(b"\n")[:_HEADER_LINES]
        header = {word for line in lines for word in line.split()[:_HEADER_WORDS]}
        self._sizes = {i: n for i, n in possible.items() if b"%d" % n in header} or possible
        self.given = max(self._sizes.values(), default=0)
        self.least = max(
            [_LEAST_SIZE_TRIED, *(n for n in numbers.values() if n < _LEAST_SIZE_GIVEN)]
        )

    def __bool__(self) -> bool:
        return bool(self._sizes)

    def scaled_to(self, size: int) -> tuple[str, ...]:
        """Return all the arguments, with the largest size lowered to `size`."""
        arguments = list(self._arguments)
        for index, number in self._sizes.items():
            name = arguments[index].removesuffix(str(number))
            arguments[index] = name + str(max(self.least, number * size // self.given))
        return tuple(arguments)
