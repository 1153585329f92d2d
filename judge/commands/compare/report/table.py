"""Render a comparison as text for a terminal."""

from collections.abc import Iterator, Sequence

from judge.commands.compare.report import wording
from judge.commands.compare.report.sections import ReportSection, sections
from judge.commands.compare.result import Comparison
from judge.output import summary
from judge.output.failure import failure_blocks
from judge.output.tabulating import GAP, column_width, fold_cell, plain_table, split_columns
from judge.output.text import printable
from judge.output.view import BOLD, GREEN, RED, YELLOW, View

_NAME_WIDTH = 16


def render(comparison: Comparison, view: View) -> str:
    blocks = [view.paint(summary.wrapped_heading(comparison.problem_result.problem, view), BOLD)]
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
    columns = [[fold_cell(header, _NAME_WIDTH), *cells] for header, *cells in columns]
    spare_width = width - sum(GAP + column_width(column) for column in columns)
    name_width = spare_width if spare_width >= _NAME_WIDTH // 2 else width * 3 // 8
    names = [fold_cell(name, name_width) for name in names]

    for indexes in split_columns(names, columns, width):
        header, *body = map(list, zip(names, *(columns[index] for index in indexes), strict=True))
        yield plain_table(header, body)
