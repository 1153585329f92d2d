"""Render a comparison as text for a terminal."""

from collections.abc import Iterator, Sequence

from judge.commands.compare.report import wording
from judge.commands.compare.report.sections import ReportSection, sections
from judge.commands.compare.result import Comparison
from judge.output import summary
from judge.output.failure import failure_blocks
from judge.output.table import plain_table
from judge.output.text import fold, printable, width_of
from judge.output.view import BOLD, GREEN, RED, YELLOW, View

_NAME_WIDTH = 16
# tabulate puts two spaces between columns. A column is also at least two wider than its header.
_GAP = _HEADER_PADDING = 2


def render(comparison: Comparison, view: View) -> str:
    blocks = [view.paint(view.wrap(summary.heading(comparison.problem_result)), BOLD)]
    blocks += (_section(each, view) for each in sections(comparison, view.verbose))
    blocks += failure_blocks(comparison.problem_result, view)
    closing = [
        *(view.paint(view.wrap(line), RED) for line in wording.failure_lines(comparison)),
        view.paint(
            view.wrap(wording.conclusion(comparison)), GREEN if comparison.fastest else BOLD
        ),
        *(view.paint(view.wrap(line), YELLOW) for line in wording.remarks(comparison)),
    ]
    return "\n\n".join([*blocks, "\n".join(closing)]) + "\n"


def _section(section: ReportSection, view: View) -> str:
    tables = ["\n\n".join(_split_to_fit(section.table, view.width))] if section.table else []
    return "\n".join([view.paint(section.title, BOLD), *tables, *map(view.wrap, section.lines)])


def _split_to_fit(table: Sequence[Sequence[str]], width: int) -> Iterator[str]:
    """Yield the table, split into several tables if it is wider than `width`.

    Each of them repeats the first column, which names the rows.
    """
    names, *columns = ([printable(text) for text in column] for column in zip(*table, strict=True))
    columns = [[_folded(header, _NAME_WIDTH), *cells] for header, *cells in columns]
    spare_width = width - sum(_GAP + _width(column) for column in columns)
    name_width = spare_width if spare_width >= _NAME_WIDTH // 2 else width * 3 // 8
    names = [_folded(name, name_width) for name in names]

    parts: list[list[list[str]]] = []
    remaining = 0
    for column in columns:
        if _GAP + _width(column) > remaining:
            parts.append([names])
            remaining = width - _width(names)
        parts[-1].append(column)
        remaining -= _GAP + _width(column)
    for part in parts:
        header, *body = map(list, zip(*part, strict=True))
        yield plain_table(header, body)


def _folded(name: str, width: int) -> str:
    return "\n".join(fold(name, width))


def _width(column: list[str]) -> int:
    header, *cells = (max(map(width_of, text.split("\n"))) for text in column)
    return max(header + _HEADER_PADDING, *cells)
