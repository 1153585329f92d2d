"""Explain failed runs: what went wrong, the evidence, and how to see it again."""

from collections.abc import Iterable, Iterator

from judge.model.quantities import count
from judge.model.result import ProblemResult, Result, SolutionResult
from judge.model.verdict import Verdict
from judge.output.diff import side_by_side
from judge.output.text import clip_middle, fold, printable
from judge.output.view import DIM, View

_STDERR_LINES = 10
_ROWS_FOR_A_DETAIL_LINE = 3
_MAX_EXPLAINED_IN_A_CLASS = 5
_MAX_ERRORS = 10


def failure_blocks(problem_result: ProblemResult, view: View) -> Iterator[str]:
    """Yield a block for each solution's first failure of each kind, and one for each JE's cause."""
    failing = [
        each
        for each in problem_result.solution_results
        if (view.shows_in_full(each) or each.as_expected is False) and _own_failures(each)
    ]
    if (
        len(failing) > _MAX_EXPLAINED_IN_A_CLASS
        and view.roster(problem_result)
        and not view.verbose
    ):
        example = view.rerun(_own_failures(failing[0])[0])
        yield f"{view.paint('To see a failure in full, name its solution:', DIM)}\n  {example}"
    else:
        for solution_result in failing:
            yield from _blocks_of(solution_result, view)
    yield from _judge_errors(problem_result, view)


def accepted_messages(problem_result: ProblemResult, view: View, names: dict[str, str]) -> str:
    """With -v, quote what a checker or an interactor said of each run that it accepted."""
    return "\n".join(
        view.wrap(f"AC {names[result.solution.name]} on {result.case.name}: {result.message}")
        for solution_result in (view.grid_columns(problem_result) if view.verbose else ())
        for result in solution_result.with_verdict(Verdict.AC)
        if result.message
    )


def explain(result: Result, view: View, alike: int = 0, noun: str = "more case") -> str:
    result = result.whole()
    more = f" (and {count(alike, noun)})" if alike else ""
    where = "" if result.verdict is Verdict.CE else f" on {result.case.name}{more}"
    title = view.wrap(f"{result.verdict} {result.solution.name}{where}")
    lines = [
        view.paint_verdict(result.verdict, result.verdict) + title.removeprefix(result.verdict),
        *(view.wrap(line.expandtabs(4), "  ") for line in result.message.split("\n") if line),
    ]
    if result.difference:
        lines += side_by_side(result.difference, view)
    if result.detail:
        lines.append(view.paint(f"  {printable(result.detail.title)}:", DIM))
        lines += _quoted(result.detail.lines, view.width, _ROWS_FOR_A_DETAIL_LINE)
    if result.execution and result.execution.stderr_tail.strip():
        later = " (it crashed only after it was rejected)" if result.crashed_later else ""
        lines.append(view.paint(f"  end of stderr{later}:", DIM))
        lines += _stderr_lines(result.execution.stderr_tail, view.width)
    # Never wrapped, so that it can be pasted.
    if command := view.rerun(result):
        lines.append(f"  {view.paint('rerun:', DIM)} {command}")
    return "\n".join(lines)


def _own_failures(solution_result: SolutionResult) -> list[Result]:
    return [result for result in solution_result.failures if result.verdict is not Verdict.JE]


def _blocks_of(solution_result: SolutionResult, view: View) -> Iterator[str]:
    failures = _own_failures(solution_result)
    if forbidden := solution_result.forbidden:
        # The failures that its rules permit are not why it is shown.
        broken = {result.case.name for result in forbidden}
        permitted = [each for each in failures if each.case.name not in broken]
        failures = [each for each in failures if each.case.name in broken]
        failures += permitted if view.shows_in_full(solution_result) else []
    kinds: dict[Verdict, list[Result]] = {}
    for result in failures:
        kinds.setdefault(result.verdict, []).append(result)
    for verdict, results in kinds.items():
        if view.verbose and verdict is not Verdict.CE:
            yield from (explain(result, view) for result in results)
        else:
            yield explain(results[0], view, alike=len(results) - 1)


def _judge_errors(problem_result: ProblemResult, view: View) -> Iterator[str]:
    """A faulty case or a missing compiler is one fault, however many runs it spoils."""
    causes: dict[str, list[Result]] = {}
    for solution_result in problem_result.solution_results:
        for result in solution_result.with_verdict(Verdict.JE):
            causes.setdefault(result.message, []).append(result)
    groups = list(causes.values())
    shown = groups if view.verbose else groups[:_MAX_ERRORS]
    for results in shown:
        yield explain(results[0], view, len(results) - 1, "more run")
    if rest := groups[len(shown) :]:
        yield f"JE on {count(sum(map(len, rest)), 'more run')}; -v gives every cause"


def _stderr_lines(tail: bytes, width: int) -> list[str]:
    lines = tail.rstrip().decode(errors="surrogateescape").split("\n")[-_STDERR_LINES:]
    return _quoted(lines, width)


def _quoted(lines: Iterable[str], width: int, rows: int = 1) -> list[str]:
    room = width - 4
    clipped = (clip_middle(printable(line.expandtabs(4)), room * rows) for line in lines)
    return [
        ("  : " if index else "  | ") + row
        for line in clipped
        for index, row in enumerate(fold(line, room))
    ]
