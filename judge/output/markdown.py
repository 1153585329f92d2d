"""The report as GitHub-flavoured Markdown, for a pull request or a CI summary."""

import re
from collections.abc import Iterator, Sequence

from judge.model.result import Judgement
from judge.model.verdict import Verdict
from judge.output import summary
from judge.output.failure import accepted_remarks, failure_blocks
from judge.output.grid import TOTALS_HEADER, Cell, grid_rows, totals
from judge.output.solution_table import ROSTER_HEADER, Entry, entry, overview
from judge.output.tabulating import tabulate
from judge.output.text import clip_end, printable
from judge.output.view import View, short_names

_LONGEST_FAILURE = 100
# An underscore between letters is no markup, and names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])")


def render(judgement: Judgement, view: View) -> Iterator[str]:
    yield f"## {escaped(summary.heading(judgement))}\n"
    for block in _blocks(judgement, view):
        yield f"\n{block}\n"


def _blocks(judgement: Judgement, view: View) -> Iterator[str]:
    names = short_names(judgement)
    in_full, roster = view.grid_columns(judgement), view.roster(judgement)
    labels = [escaped(names[each.solution.name]) for each in in_full]
    yield f"**{summary.conclusion(judgement)}**"
    if in_full and (view.verbose or not roster):
        rows = grid_rows(judgement.problem.cases, in_full, view.verbose)
        yield markdown_table(
            ["case", *labels], [[escaped(row.label), *map(_cell, row.cells)] for row in rows]
        )
    if roster:
        body = [_entry(names[each.solution.name], entry(judgement, each)) for each in roster]
        yield markdown_table(ROSTER_HEADER, body)
        yield from map(escaped, overview(judgement, roster))
    elif in_full:
        figures = [
            [label, row.passed, row.total, escaped(row.slowest_case + row.slowest_time), row.memory]
            for label, row in zip(labels, map(totals, in_full), strict=True)
        ]
        yield markdown_table(TOTALS_HEADER, figures)
    if close := summary.close_calls(judgement, names):
        yield escaped(close)
    yield from map(escaped, summary.remarks(judgement))
    if said := accepted_remarks(judgement, view, names):
        yield fenced(said)
    must_fail = []
    for standing in judgement.must_fail:
        word, evidence = summary.must_fail_outcome(standing)
        must_fail.append(f"- **{word}** {escaped(f'{names[standing.solution.name]}: {evidence}')}")
    if must_fail:
        yield from (f"### {summary.must_fail_title(judgement.must_fail)}", "\n".join(must_fail))
    for index, block in enumerate(failure_blocks(judgement, view)):
        if not index:
            yield "### Failures"
        yield fenced(block)


def _entry(name: str, row: Entry) -> list[str]:
    failure = escaped(clip_end(printable(row.failure), _LONGEST_FAILURE))
    return [
        escaped(name),
        _cell(row.verdict),
        row.passed,
        escaped(row.slowest),
        row.memory,
        failure,
    ]


def markdown_table(header: Sequence[str], body: list[list[str]]) -> str:
    return tabulate(body, header, tablefmt="github", disable_numparse=True)


def _cell(cell: Cell) -> str:
    return escaped(cell.text) if cell.verdict in (None, Verdict.AC) else f"**{escaped(cell.text)}**"


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def fenced(block: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block))])
    return f"{fence}text\n{block}\n{fence}"
