"""Explain failed runs: what went wrong, the evidence, and how to see it again."""

from collections.abc import Iterable, Iterator

from judge.model.quantities import count
from judge.model.result import Judgement, Result
from judge.model.verdict import Verdict
from judge.reports.diff import side_by_side
from judge.reports.text import clip_middle, printable
from judge.reports.view import DIM, View

_STDERR_LINES = 10


def failure_blocks(judgement: Judgement, view: View) -> Iterator[str]:
    """Yield a block for each solution's first failure of each kind."""
    for standing in judgement.standings:
        kinds: dict[Verdict, list[Result]] = {}
        for result in standing.failures:
            kinds.setdefault(result.verdict, []).append(result)
        for verdict, results in kinds.items():
            surprising = standing.as_expected is False or verdict is Verdict.JE
            if not (view.in_full(standing) or surprising):
                continue
            if view.verbose:
                yield from (explain(result, view) for result in results)
            else:
                yield explain(results[0], view, alike=len(results) - 1)


def explain(result: Result, view: View, alike: int = 0) -> str:
    more = f" (and {count(alike, 'more case')})" if alike else ""
    title = view.wrap(f"{result.verdict} {result.solution.name} on {result.case.name}{more}")
    lines = [
        view.paint_verdict(result.verdict, result.verdict) + title.removeprefix(result.verdict),
        view.wrap(result.message, "  "),
    ]
    if result.difference:
        lines += side_by_side(result.difference, view)
    if result.detail:
        lines.append(view.paint(f"  {result.detail.title}:", DIM))
        lines += _quoted(result.detail.lines, view.width)
    if result.execution and result.execution.stderr_tail.strip():
        lines.append(view.paint("  end of stderr:", DIM))
        lines += _stderr_lines(result.execution.stderr_tail, view.width)
    # Never wrapped, so that it can be pasted.
    lines.append(f"  {view.paint('rerun:', DIM)} {view.rerun(result)}")
    return "\n".join(lines)


def _stderr_lines(tail: bytes, width: int) -> list[str]:
    lines = tail.rstrip().decode(errors="surrogateescape").split("\n")[-_STDERR_LINES:]
    return _quoted(lines, width)


def _quoted(lines: Iterable[str], width: int) -> list[str]:
    return ["  | " + clip_middle(printable(line.expandtabs(4)), width - 4) for line in lines]
