"""Lay out plain-text tables, so that they look the same in every installation."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from judge.output.text import fold, width_of

# There are two spaces between columns, and each column is at least two wider than its header.
GAP = HEADER_PADDING = 2
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")


def fold_cell(text: str, width: int) -> str:
    """Return the text as one cell, with as many lines as it needs to fit in `width`."""
    return "\n".join(fold(text, width))


def column_width(column: Sequence[str]) -> int:
    """Return the width of a column, given as its header and then its cells."""
    header, *cells = (max(map(_shown_width, text.split("\n"))) for text in column)
    return max([header + HEADER_PADDING, *cells])


def split_columns(labels: list[str], columns: list[list[str]], width: int) -> list[list[int]]:
    """Divide the columns among tables that fit in `width`, and return each table's indexes.

    Every table starts with the column `labels`, which names the rows.
    """
    tables: list[list[int]] = []
    remaining = 0
    for index, column in enumerate(columns):
        needed = GAP + column_width(column)
        if needed > remaining:
            tables.append([])
            remaining = width - column_width(labels)
        tables[-1].append(index)
        remaining -= needed
    return tables


def plain_table(header: Sequence[str], body: list[list[str]]) -> str:
    """Return a table whose columns line up in a terminal. A cell may have colours and line breaks.

    This does not use the library tabulate, because `judge run` prints these tables, and importing
    that library takes as long as judging dozens of small runs.
    """
    widths = [column_width(column) for column in zip(header, *body, strict=True)]
    lines = []
    for row in (header, ["-" * width for width in widths], *body):
        for parts in zip_longest(*(cell.split("\n") for cell in row), fillvalue=""):
            padded = (
                part + " " * (width + GAP - _shown_width(part))
                for part, width in zip(parts, widths, strict=True)
            )
            lines.append("".join(padded).rstrip())
    return "\n".join(lines)


def tabulate(body: list[list[str]], header: Sequence[str], **options: Any) -> str:
    """Return a table from the library tabulate, for a style that `plain_table` does not have."""
    import tabulate as library

    # Otherwise tabulate would measure text differently if the package wcwidth is installed.
    library.WIDE_CHARS_MODE = False
    return library.tabulate(body, header, **options)


def _shown_width(line: str) -> int:
    return width_of(_COLOUR_CODE.sub("", line))
