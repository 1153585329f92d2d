"""Split an input into lines and tokens, and find the tokens that are numbers."""

import re
from functools import cached_property

from judge.testgen.shrinking.budget import Deadline

# The tokens of each line.
Table = list[list[bytes]]
# The row and the column of a token in a Table.
Position = tuple[int, int]

NUMBER = re.compile(rb"0|-?[1-9]\d{0,39}")


class Layout:
    """The lines, tokens and numbers of one input.

    Each property is computed once. The input may be large, so the loops check the deadline.
    """

    def __init__(self, text: bytes, deadline: Deadline) -> None:
        self.text = text
        self.each = deadline.each
        self.table = self.to_table(text)

    @cached_property
    def lines(self) -> list[bytes]:
        return [b" ".join(line) for line in self.each(self.table)]

    @cached_property
    def shapes(self) -> list[tuple[bool, ...]]:
        """The shape of each line: which of its tokens are numbers. `add 5` has (False, True)."""
        return [tuple(map(bool, map(NUMBER.fullmatch, self.each(line)))) for line in self.table]

    @cached_property
    def headers(self) -> list[int]:
        """The rows whose shape differs from that of the next row. These often hold counts."""
        shapes = self.shapes
        return [row for row in self.each(range(len(shapes) - 1)) if shapes[row] != shapes[row + 1]]

    @cached_property
    def numbers(self) -> dict[Position, int]:
        return {
            (row, column): int(token)
            for row, line in enumerate(self.table)
            for column, token in enumerate(self.each(line))
            if NUMBER.fullmatch(token)
        }

    def with_numbers(self, table: Table, numbers: dict[Position, int]) -> Table:
        """Return a copy of `table` with new `numbers`. Unchanged lines are shared, not copied."""
        changed = list(table)
        for (row, column), number in self.each(numbers.items()):
            if changed[row] is table[row]:
                changed[row] = list(table[row])
            changed[row][column] = b"%d" % number
        return changed

    def to_table(self, text: bytes) -> Table:
        return [line.split(b" ") for line in self.each(text.removesuffix(b"\n").split(b"\n"))]

    def to_text(self, table: Table) -> bytes:
        return b"\n".join([*map(b" ".join, self.each(table)), b""])
