"""The report as GitHub-flavoured Markdown, for a pull request or a CI summary."""

import re
from collections.abc import Sequence

from tabulate import tabulate

from judge.model.result import Judgement
from judge.model.verdict import Verdict
from judge.reports import summary
from judge.reports.failure import failure_blocks
from judge.reports.grid import TOTALS_HEADER, Cell, grid_rows, totals
from judge.reports.text import printable
from judge.reports.view import View, short_names

# An underscore between letters is no markup, and names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])")


def render(judgement: Judgement, view: View) -> str:
    names = short_names(judgement)
    in_full = view.grid_columns(judgement)
    blocks = [f"## {_text(summary.heading(judgement))}", f"**{summary.conclusion(judgement)}**"]
    if in_full:
        labels = [_text(names[each.solution.name]) for each in in_full]
        rows = grid_rows(judgement.problem.cases, in_full, view.verbose)
        grid = [[_text(row.label), *map(_cell, row.cells)] for row in rows]
        figures = [
            [label, row.passed, row.total, _text(row.slowest_case + row.slowest_time), row.memory]
            for label, row in zip(labels, map(totals, in_full), strict=True)
        ]
        blocks += [_table(["case", *labels], grid), _table(TOTALS_HEADER, figures)]
    if close := summary.close_calls(judgement, names):
        blocks.append(_text(close))
    must_fail = []
    for standing in judgement.must_fail:
        word, evidence = summary.must_fail_outcome(standing)
        must_fail.append(f"- **{word}** {_text(f'{names[standing.solution.name]}: {evidence}')}")
    if must_fail:
        blocks += ["### Must fail", "\n".join(must_fail)]
    if failures := [_fenced(block) for block in failure_blocks(judgement, view)]:
        blocks += ["### Failures", *failures]
    return "\n\n".join(blocks) + "\n"


def _table(header: Sequence[str], body: list[list[str]]) -> str:
    return tabulate(body, header, tablefmt="github", disable_numparse=True)


def _cell(cell: Cell) -> str:
    return _text(cell.text) if cell.verdict in (None, Verdict.AC) else f"**{_text(cell.text)}**"


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def _fenced(block: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block))])
    return f"{fence}text\n{block}\n{fence}"
