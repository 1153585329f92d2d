"""The text report and the status line of `judge stress`."""

from collections.abc import Iterable, Iterator

from judge.commands.stress.result import (
    InputFailure,
    StressFailure,
    StressOutcome,
    StressProgress,
    how_to_limit_inputs,
    line_count,
)
from judge.model.problem import Solution
from judge.model.quantities import count, duration, short_list
from judge.model.verdict import ExitStatus, Verdict
from judge.output.diff import side_by_side
from judge.output.failure import explain
from judge.output.progress import bar
from judge.output.text import clip_end, printable
from judge.output.view import BOLD, DIM, GREEN, RED, YELLOW, View

_MAX_INPUT_LINES = 40
_MAY_BE_INVALID = (
    " The input may also be invalid, because judge.yaml has no `validator` to check it."
)
_CHECK_THE_INPUT = (
    "Check that this input is legal before you look for the bug. The spec is only a guess, and may "
    "miss a rule of the statement."
)
_BOTH_CRASH = (
    "The reference crashes on this input too. Either the input is too large for the reference, or "
    "it breaks a rule that the spec leaves out. Check that it is legal."
)
_ONLY_SMALL_INPUTS = (
    "Only inputs like the samples were tried, so an overflow or a TLE may still be there. To try "
    "the real limits, write them into the spec."
)
_USE_THE_GUESS = "To correct it, copy it into a file, edit it, and add `--spec FILE`."
_FAILS_AGAINST_OWN_OUTPUT = (
    "The solution fails against its own output, because a saved answer is always UTF-8, with LF "
    "after every line. Fix the output, or write `checker: tokens` in judge.yaml to ignore "
    "whitespace."
)
_NAME_A_REFERENCE = (
    "To say which solution is right, write `reference: PATH` in judge.yaml, or add `--reference "
    "FILE`. Then `--save NAME` can save the input as a case."
)


def progress(state: StressProgress) -> str:
    """Return the text of the status line."""
    if state.shrunk_bytes is not None:
        return f"round {state.rounds:,} failed; shrinking: {count(state.shrunk_bytes, 'byte')}"
    rate = _rate(state.rounds, state.elapsed_s)
    return f"{bar(state.share)} {count(state.rounds, 'round')}, {rate}"


def render(outcome: StressOutcome, view: View, next_command: str) -> str:
    """Return the text report.

    `next_command` is a shell command that the report suggests to the user. It repeats the failure,
    or continues the search if there was none.
    """
    blocks = [view.wrap(_title(outcome))]
    if outcome.guessed_spec:
        blocks.append(_guess(outcome, outcome.guessed_spec, view))
    if failure := outcome.failure:
        blocks += _failure(outcome, failure, view._replace(rerun=lambda _: next_command))
        if failure.is_unchecked:
            blocks.append(_request_to_check(failure, view))
    elif outcome.inputs_from == "samples":
        blocks.append(view.paint(view.wrap(_ONLY_SMALL_INPUTS, later=""), YELLOW))
    blocks.append(_summary(outcome, view))
    if not failure:
        blocks[-1] += f"\n  {view.paint('to continue:', DIM)} {next_command}"
    return "\n\n".join(blocks) + "\n"


def _title(outcome: StressOutcome) -> str:
    problem = outcome.problem
    tested = [each for each in outcome.tested if each != problem.reference]
    builds = ", in debug builds" if problem.debug else ""
    if not outcome.compares_outputs:
        return f"{problem.name}: {_names(tested)} alone, to look for crashes{builds}"
    if problem.interactor:
        tested, against = list(outcome.tested), "the interactor"
    elif problem.reference:
        against = f"the reference, {problem.reference.name}"
    elif set(outcome.voters) == set(outcome.tested):
        against = "each other"
    elif len(outcome.voters) == 1:
        against = outcome.voters[0].name
    else:
        against = f"the majority of {_names(outcome.voters)}"
    return f"{problem.name}: {_names(tested)} against {against}{builds}"


def _guess(outcome: StressOutcome, text: str, view: View) -> str:
    """Show a guessed spec. Its lines are not wrapped, so that they can be copied."""
    origin = "the generator's inputs, to shrink with"
    if outcome.inputs_from == "samples":
        origin = count(len(outcome.problem.cases), "case")
    lines = [f"  {printable(line)}" for line in text.splitlines()]
    title = view.paint(f"Spec, guessed from {origin}:", BOLD)
    return "\n".join((title, *lines, view.paint(view.wrap(_USE_THE_GUESS, later=""), DIM)))


def _request_to_check(failure: StressFailure, view: View) -> str:
    text = _CHECK_THE_INPUT
    if failure.outside_guess:
        text += (
            " This input also goes beyond the values or the rules of the samples, which the "
            f"statement may forbid. It breaks the guessed spec at {failure.outside_guess}."
        )
    return view.paint(view.wrap(text, later=""), YELLOW)


def _failure(outcome: StressOutcome, failure: StressFailure, view: View) -> Iterator[str]:
    """Yield the paragraphs about a failure: the input, what went wrong, and any advice."""
    details = failure.details
    result = details.result
    if result.verdict is not Verdict.CE:
        yield _input(failure, view)
    if details.groups:
        yield _disagreement(details, view)
        yield view.wrap(_NAME_A_REFERENCE, later="")
        return
    if len(failure.input) < failure.generated_bytes:
        result = result._replace(case=result.case._replace(name=f"{result.case.name}, shrunk"))
    yield explain(result, view)
    if result.verdict is Verdict.WA and details.answer is None and result.difference:
        yield view.wrap(_FAILS_AGAINST_OWN_OUTPUT, later="")
    elif details.reference_crashed:
        yield view.wrap(_BOTH_CRASH, later="")
    elif result.solution == outcome.problem.reference:
        yield view.wrap(
            "The reference solution itself fails, so this says nothing about the other solutions. "
            + f"Fix it, or {how_to_limit_inputs(outcome.problem)} for inputs that it can solve."
            + ("" if outcome.problem.input_checks else _MAY_BE_INVALID),
            later="",
        )
    elif failure.saved and len(details.majority) == 1 and not outcome.problem.reference:
        yield view.wrap(
            f"The answer comes only from {details.majority[0].name}. No other solution confirmed "
            f"it, so check {failure.saved[1]}.",
            later="",
        )


def _input(failure: StressFailure, view: View) -> str:
    total = line_count(failure.input)
    title = f"Input ({_size(total, len(failure.input))}"
    if len(failure.input) < failure.generated_bytes:
        title += f"; shrunk from {_size(failure.generated_lines, failure.generated_bytes)}"
    lines = [view.paint(title + "):", BOLD)]
    for line in failure.input.split(b"\n", _MAX_INPUT_LINES)[: min(total, _MAX_INPUT_LINES)]:
        # A character takes at most four bytes.
        text = printable(line[: 4 * view.width].decode(errors="surrogateescape"))
        lines.append("  " + clip_end(text, view.width - 2))
    if total > _MAX_INPUT_LINES:
        rest = count(total - _MAX_INPUT_LINES, "more line")
        lines.append(view.paint(f"  ({rest}; --save or --format json gives them all)", DIM))
    return "\n".join(lines)


def _disagreement(details: InputFailure, view: View) -> str:
    result = details.result
    first, second = (group[0] for group in details.groups[:2])
    other = second if result.solution == first else first
    lines = [view.paint(f"The solutions disagree on {result.case.name}, with no majority:", RED)]
    for number, group in enumerate(details.groups, 1):
        lines.append(view.wrap(f"output {number}: {_names(group)}", "  ", "    "))
    lines.append(view.wrap(f"{result.solution.name}, compared with {other.name}:", "  "))
    lines.append(view.wrap(result.message, "  "))
    if result.difference:
        lines += side_by_side(result.difference, view)
    return "\n".join((*lines, f"  {view.paint('rerun:', DIM)} {view.rerun(result)}"))


def _summary(outcome: StressOutcome, view: View) -> str:
    rounds, failure = outcome.rounds, outcome.failure
    speed = f"{duration(outcome.elapsed_s)}, {_rate(rounds, outcome.elapsed_s)}"
    if failure is None:
        last = outcome.first_seed + rounds - 1
        seeds = f"seeds {outcome.first_seed} to {last}, " if rounds > 1 else ""
        message = f"no failure in {count(rounds, 'round')} ({seeds}{speed})"
        if not outcome.compares_outputs:
            message += "; the outputs were not checked, because there is no `--reference FILE`"
        if flaky := list(map(str, outcome.unconfirmed)):
            message += (
                f", but {len(flaky):,} failed once and then passed (--seed {short_list(flaky)})"
            )
    else:
        failed_solution = failure.details.failed_solution
        message = f"{failed_solution.name} fails" if failed_solution else "the solutions disagree"
        message += f" in round {failure.seed - outcome.first_seed + 1:,}"
        if failure.saved:
            message += f"; saved as {' and '.join(failure.saved)}"
        elif failure.is_unchecked:
            message += ", if the input is legal"
        elif failure.details.answer and failure.details.result.verdict is not Verdict.CE:
            message += "; `--save NAME` keeps the input as a case"
    if outcome.skipped:
        message += (
            f"; {count(len(outcome.skipped), 'input')} skipped, with no answer to compare with"
        )
    label, colour = {
        ExitStatus.OK: ("OK", GREEN),
        ExitStatus.INTERRUPTED: ("INTERRUPTED", YELLOW),
    }.get(outcome.status, ("FAILED", RED))
    return view.labelled(label, colour, f": {message}")


def _names(solutions: Iterable[Solution]) -> str:
    return short_list([solution.name for solution in solutions], 4)


def _size(lines: int, size: int) -> str:
    return f"{count(lines, 'line')}, {count(size, 'byte')}"


def _rate(rounds: int, elapsed_s: float) -> str:
    rate = rounds / elapsed_s if elapsed_s else 0
    return f"{rate:,.{1 if rate < 10 else 0}f} rounds/s"
