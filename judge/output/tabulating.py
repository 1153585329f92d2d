"""Lay out plain-text tables with tabulate, so that they look the same in every installation."""

import unicodedata
from collections.abc import Sequence

import tabulate as library
from tabulate import tabulate as tabulate

from judge.output.text import fold, width_of

# Otherwise tabulate would measure text differently if the optional wcwidth package is installed.
library.WIDE_CHARS_MODE = False
# tabulate puts two spaces between columns, and makes each two wider than its header.
GAP = HEADER_PADDING = 2


def fold_cell(text: str, width: int) -> str:
    """Return the text as one cell, with as many lines as it needs to fit in `width`."""
    return "\n".join(fold(text, width))


def column_width(column: Sequence[str]) -> int:
    """Return the width of a column, given as its header and then its cells, without colours."""
    header, *cells = (max(map(width_of, text.split("\n"))) for text in column)
    return max(header + HEADER_PADDING, *cells)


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
    """Return a table whose columns line up in a terminal."""
    # Number parsing would turn a case called 007 into 7.
    rows = [[_pad_wide_characters(text) for text in row] for row in body]
    table = tabulate(rows, [_pad_wide_characters(text) for text in header], disable_numparse=True)
    return "\n".join(line.rstrip() for line in table.replace("\0", "").split("\n"))


def _pad_wide_characters(text: str) -> str:
    """Add a NUL after each double-width character, so that len() gives the text's width.

    tabulate measures text with len(). It could use wcwidth instead, but importing wcwidth takes
    longer than judging a run.
    """
    if text.isascii():
        return text
    composed = unicodedata.normalize("NFC", text)
    return "".join(each + "\0" * (width_of(each) == 2) for each in composed)
