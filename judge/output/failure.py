"""Explain failed runs: what went wrong, the details, and the command that repeats the run."""

from collections.abc import Iterator

from judge.languages.user_files import UserFiles
from judge.model.quantities import MB, count, size
from judge.model.result import ProblemResult, Result, SolutionResult
from judge.model.verdict import Verdict
from judge.output.diff import side_by_side
from judge.output.run_details import detail_lines, stderr_lines, with_shown_sources
from judge.output.text import printable
from judge.output.view import BOLD, DIM, View

# If there are too many solutions for the grid, and more than this many have failed, the report only
# says how to see a failure.
_MAX_SOLUTIONS_EXPLAINED = 5
_MAX_ERRORS = 10
_MAX_COMPILE_ERRORS = 5


def failure_blocks(problem_result: ProblemResult, view: View) -> Iterator[str]:
    """Yield the blocks of text that explain the failures.

    A solution normally gets one block for each verdict, such as one for its first WA and one for
    its first TLE. JE is different: it gets one block for each cause, shared by all solutions.
    """
    failing = [
        each
        for each in problem_result.solution_results
        if (view.shows_in_full(each) or each.as_expected is False) and _own_failures(each)
    ]
    if (
        len(failing) > _MAX_SOLUTIONS_EXPLAINED
        and view.solution_table_rows(problem_result)
        and not view.verbose
    ):
        example = view.rerun(_own_failures(failing[0])[0])
        yield f"{view.paint('To see a failure in full, name its solution:', DIM)}\n  {example}"
    else:
        for solution_result in failing:
            yield from _solution_blocks(solution_result, view)
    yield from _judge_errors(problem_result, view)


def explain(result: Result, view: View, similar_count: int = 0, noun: str = "more case") -> str:
    """Return the block of text that explains one failed run.

    `similar_count` is the number of other failures like it. The title shows it with `noun`, as in
    "(and 3 more cases)".
    """
    result = result.with_details()
    more = f" (and {count(similar_count, noun)})" if similar_count else ""
    where = "" if result.verdict is Verdict.CE else f" on {result.case.name}{more}"
    title = view.wrap(f"{result.verdict} {result.solution.name}{where}")
    lines = [
        view.paint_verdict(result.verdict, result.verdict) + title.removeprefix(result.verdict),
        *_diagnosis_lines(result, view),
    ]
    errors = _compile_error_lines(result, view)
    lines += errors
    if not (errors and _message_quotes_compiler(result)):
        lines += _message_lines(result, view)
    if result.difference:
        lines += side_by_side(result.difference, view)
    lines += _input_lines(result, view)
    lines += detail_lines(result, view)
    lines += stderr_lines(result, view)
    # The command is never wrapped, so that it can be pasted.
    if command := view.rerun(result):
        lines.append(f"  {view.paint('rerun:', DIM)} {command}")
    return "\n".join(lines)


def _diagnosis_lines(result: Result, view: View) -> list[str]:
    """Return the lines that show a result's diagnosis, if it has one."""
    if not result.diagnosis:
        return []
    first, *callers = map(printable, result.diagnosis.lines(view.path))
    return [view.paint(first, BOLD), *callers]


def _compile_error_lines(result: Result, view: View) -> list[str]:
    """Return a line for each of the compiler's first errors, in the form that editors look for."""
    if not (result.verdict is Verdict.CE and result.detail):
        return []
    from judge.languages.building.compiler_errors import errors_by_position

    errors = [f"{place}: {text}" for place, text in errors_by_position(result.detail.lines).items()]
    shown = with_shown_sources(errors[:_MAX_COMPILE_ERRORS], result, view)
    return [view.paint(printable(line), BOLD) for line in shown]


def _message_quotes_compiler(result: Result) -> bool:
    """Return whether the message only repeats a line of the compiler's output, or its start."""
    start = result.message.removesuffix("...")
    return bool(result.detail and any(start in line for line in result.detail.lines))


def _own_failures(solution_result: SolutionResult) -> list[Result]:
    """Return the failures that the solution itself caused, which are all except JE."""
    return [result for result in solution_result.failures if result.verdict is not Verdict.JE]


def _solution_blocks(solution_result: SolutionResult, view: View) -> Iterator[str]:
    failures = _own_failures(solution_result)
    if forbidden := solution_result.forbidden:
        # Put first the failures that the solution is not allowed to have, such as a WA when it must
        # get TLE. They are the reason to show this solution.
        forbidden_cases = {result.case.name for result in forbidden}
        permitted = [each for each in failures if each.case.name not in forbidden_cases]
        failures = [each for each in failures if each.case.name in forbidden_cases]
        failures += permitted if view.shows_in_full(solution_result) else []
    by_verdict: dict[Verdict, list[Result]] = {}
    for result in failures:
        by_verdict.setdefault(result.verdict, []).append(result)
    for verdict, results in by_verdict.items():
        if view.verbose and verdict is not Verdict.CE:
            yield from (explain(result, view) for result in results)
        else:
            yield explain(results[0], view, similar_count=len(results) - 1)


def _judge_errors(problem_result: ProblemResult, view: View) -> Iterator[str]:
    """Yield one block for each cause of a JE.

    A broken case or a missing compiler is one error, even if it affects many runs.
    """
    causes: dict[str, list[Result]] = {}
    for solution_result in problem_result.solution_results:
        for result in solution_result.with_verdict(Verdict.JE):
            causes.setdefault(result.message, []).append(result)
    groups = list(causes.values())
    shown = groups if view.verbose else groups[:_MAX_ERRORS]
    for results in shown:
        yield explain(results[0], view, len(results) - 1, "more run")
    if rest := groups[len(shown) :]:
        yield f"JE on {count(sum(map(len, rest)), 'more run')}; -v shows every cause"


def _message_lines(result: Result, view: View) -> list[str]:
    lines = tuple(line for line in result.message.split("\n") if line)
    if result.verdict in (Verdict.CE, Verdict.JE):
        lines = tuple(map(UserFiles(result.solution.program).with_user_paths, lines))
        return [view.wrap(line.expandtabs(4), "  ") for line in lines]
    # Any other message may quote the program, or name a file in the run's own folder, such as
    # sum.out. So only the text that is known to be a path is converted.
    if result.difference:
        label = result.case.answer_label
        old, new = (f"; the answer file {path} " for path in (label, view.path(label)))
        lines = tuple(line.replace(old, new) for line in lines)
    else:
        lines = with_shown_sources(lines, result, view)
    return [view.keeping_paths().wrap(line.expandtabs(4), "  ") for line in lines]


def _input_lines(result: Result, view: View) -> list[str]:
    """Return the path of the input file, followed by the whole input if it is small."""
    if not (preview := result.input_preview):
        return []
    heading = f"  {view.paint('input:', DIM)} {view.path(result.case.input_label)}"
    if not preview.text:
        byte_count = preview.byte_count
        return [
            f"{heading} ({size(byte_count) if byte_count >= MB else count(byte_count, 'byte')})"
        ]
    # A long line is left for the terminal to wrap, so that no number is split or left out.
    lines = preview.text.decode(errors="surrogateescape").removesuffix("\n").split("\n")
    return [heading, *(f"  | {printable(line)}" for line in lines)]
