"""The report as GitHub-flavoured Markdown, for a pull request or a CI summary."""

import re
from collections.abc import Iterator, Sequence

from judge.model.result import ProblemResult
from judge.model.verdict import Verdict
from judge.output import summary
from judge.output.failure import accepted_messages, failure_blocks
from judge.output.grid import TOTALS_HEADER, Cell, grid_rows, totals
from judge.output.solution_table import SOLUTION_TABLE_HEADER, Entry, entry, overview
from judge.output.tabulating import tabulate
from judge.output.text import clip_end, printable
from judge.output.view import View, short_names

_LONGEST_FAILURE = 100
# An underscore between letters is no markup, and names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])")


def render(problem_result: ProblemResult, view: View) -> Iterator[str]:
    yield f"## {escaped(summary.heading(problem_result))}\n"
    for block in _blocks(problem_result, view):
        yield f"\n{block}\n"


def _blocks(problem_result: ProblemResult, view: View) -> Iterator[str]:
    names = short_names(problem_result)
    shows_in_full, roster = view.grid_columns(problem_result), view.roster(problem_result)
    labels = [escaped(names[each.solution.name]) for each in shows_in_full]
    yield f"**{summary.conclusion(problem_result)}**"
    if shows_in_full and (view.verbose or not roster):
        rows = grid_rows(problem_result.problem.cases, shows_in_full, view.verbose)
        yield markdown_table(
            ["case", *labels], [[escaped(row.label), *map(_cell, row.cells)] for row in rows]
        )
    if roster:
        body = [_entry(names[each.solution.name], entry(problem_result, each)) for each in roster]
        yield markdown_table(SOLUTION_TABLE_HEADER, body)
        yield from map(escaped, overview(problem_result, roster))
    elif shows_in_full:
        figures = [
            [label, row.passed, row.total, escaped(row.slowest_case + row.slowest_time), row.memory]
            for label, row in zip(labels, map(totals, shows_in_full), strict=True)
        ]
        yield markdown_table(TOTALS_HEADER, figures)
    if close := summary.close_to_limit_remark(problem_result, names):
        yield escaped(close)
    yield from map(escaped, summary.remarks(problem_result))
    if said := accepted_messages(problem_result, view, names):
        yield fenced(said)
    must_fail = []
    for solution_result in problem_result.with_special_expectation:
        word, evidence = summary.must_fail_outcome(solution_result)
        must_fail.append(
            f"- **{word}** {escaped(f'{names[solution_result.solution.name]}: {evidence}')}"
        )
    if must_fail:
        yield from (
            f"### {summary.must_fail_title(problem_result.with_special_expectation)}",
            "\n".join(must_fail),
        )
    for index, block in enumerate(failure_blocks(problem_result, view)):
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
