"""An input seen as lines of words, some of which are numbers."""

import re
from functools import cached_property

from judge.testgen.shrinking.budget import Deadline

# Lines of words.
Table = list[list[bytes]]
# A line and a word in it.
Place = tuple[int, int]

NUMBER = re.compile(rb"0|-?[1-9]\d{0,39}")


class Layout:
    """Each property is worked out once for an input, and checks the deadline as it goes."""

    def __init__(self, text: bytes, deadline: Deadline) -> None:
        self.text = text
        self.each = deadline.each
        self.table = self.to_table(text)

    @cached_property
    def lines(self) -> list[bytes]:
        return [b" ".join(line) for line in self.each(self.table)]

    @cached_property
    def shapes(self) -> list[tuple[bool, ...]]:
        """For each line, which of its words are numbers."""
        return [tuple(map(bool, map(NUMBER.fullmatch, self.each(line)))) for line in self.table]

    @cached_property
    def headers(self) -> list[int]:
        """The lines that differ in shape from the next one."""
        shapes = self.shapes
        return [row for row in self.each(range(len(shapes) - 1)) if shapes[row] != shapes[row + 1]]

    @cached_property
    def numbers(self) -> dict[Place, int]:
        return {
            (row, column): int(word)
            for row, line in enumerate(self.table)
            for column, word in enumerate(self.each(line))
            if NUMBER.fullmatch(word)
        }

    def with_numbers(self, table: Table, numbers: dict[Place, int]) -> Table:
        """Return `table` with those numbers changed. It shares its other lines with `table`."""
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
