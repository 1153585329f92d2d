"""`judge stress` for people."""

from collections.abc import Iterable, Iterator

from judge.commands.stress.result import (
    InputFailure,
    StressFailure,
    StressOutcome,
    StressProgress,
    line_count,
)
from judge.model.problem import Solution
from judge.model.quantities import count, duration, some
from judge.model.verdict import ExitStatus, Verdict
from judge.output.diff import side_by_side
from judge.output.failure import explain
from judge.output.progress import bar
from judge.output.text import clip_end, printable
from judge.output.view import BOLD, DIM, GREEN, RED, YELLOW, View

_INPUT_LINES = 40
_UNVALIDATED = " The input may also be invalid: judge.yaml names no `validator` to tell."
_FAILS_ITSELF = (
    "It fails against its own output, since a stored answer is clean text with LF and a last "
    "newline. Mend it, or write `checker: tokens` in judge.yaml, which ignores spacing."
)
_NAME_A_REFERENCE = (
    "To say which one is right, write `reference: PATH` in judge.yaml; then `--save NAME` can "
    "keep the input as a case."
)


def progress(state: StressProgress) -> str:
    if state.shrunk_bytes is not None:
        return f"round {state.rounds:,} failed; shrinking: {count(state.shrunk_bytes, 'byte')}"
    rate = _rate(state.rounds, state.elapsed_s)
    return f"{bar(state.share)} {count(state.rounds, 'round')}, {rate}"


def render(outcome: StressOutcome, view: View, next_step: str) -> str:
    """`next_step` is the command that repeats the failure, or else goes on with the search."""
    blocks = [view.wrap(_title(outcome))]
    if failure := outcome.failure:
        blocks += _failure(outcome, failure, view._replace(rerun=lambda _: next_step))
    blocks.append(_summary(outcome, view))
    if not failure:
        blocks[-1] += f"\n  {view.paint('go on:', DIM)} {next_step}"
    return "\n\n".join(blocks) + "\n"


def _title(outcome: StressOutcome) -> str:
    problem = outcome.problem
    tested = [each for each in outcome.judged if each != problem.reference]
    if problem.interactor:
        tested, against = list(outcome.judged), "the interactor"
    elif problem.reference:
        against = f"the reference, {problem.reference.name}"
    elif set(outcome.panel) == set(outcome.judged):
        against = "each other"
    elif len(outcome.panel) == 1:
        against = outcome.panel[0].name
    else:
        against = f"the majority of {_names(outcome.panel)}"
    return f"{problem.name}: {_names(tested)} against {against}"


def _failure(outcome: StressOutcome, failure: StressFailure, view: View) -> Iterator[str]:
    finding = failure.finding
    result = finding.result
    if result.verdict is not Verdict.CE:
        yield _input(failure, view)
    if finding.camps:
        yield _disagreement(finding, view)
        yield view.wrap(_NAME_A_REFERENCE, later="")
        return
    if len(failure.input) < failure.generated_bytes:
        result = result._replace(case=result.case._replace(name=f"{result.case.name}, shrunk"))
    yield explain(result, view)
    if result.verdict is Verdict.WA and finding.answer is None and result.difference:
        yield view.wrap(_FAILS_ITSELF, later="")
    elif result.solution == outcome.problem.reference:
        yield view.wrap(
            "The reference itself fails, so this says nothing of the other solutions. Mend it, "
            "or give the generator arguments (after `--`) for inputs that it can answer."
            + ("" if outcome.problem.validators else _UNVALIDATED),
            later="",
        )
    elif failure.saved and len(finding.witnesses) == 1 and not outcome.problem.reference:
        yield view.wrap(
            f"The answer is from {finding.witnesses[0].name} alone; nothing confirmed it, so "
            f"check {failure.saved[1]}.",
            later="",
        )


def _input(failure: StressFailure, view: View) -> str:
    total = line_count(failure.input)
    title = f"Input ({_size(total, len(failure.input))}"
    if len(failure.input) < failure.generated_bytes:
        title += f"; shrunk from {_size(failure.generated_lines, failure.generated_bytes)}"
    lines = [view.paint(title + "):", BOLD)]
    for line in failure.input.split(b"\n", _INPUT_LINES)[: min(total, _INPUT_LINES)]:
        # A character takes at most four bytes.
        text = printable(line[: 4 * view.width].decode(errors="surrogateescape"))
        lines.append("  " + clip_end(text, view.width - 2))
    if total > _INPUT_LINES:
        rest = f"{count(total - _INPUT_LINES, 'more line')}; --save or --format json gives them all"
        lines.append(view.paint(f"  ({rest})", DIM))
    return "\n".join(lines)


def _disagreement(finding: InputFailure, view: View) -> str:
    result = finding.result
    first, second = (camp[0] for camp in finding.camps[:2])
    other = second if result.solution == first else first
    lines = [view.paint(f"The solutions disagree on {result.case.name}, with no majority:", RED)]
    for number, camp in enumerate(finding.camps, 1):
        lines.append(view.wrap(f"output {number}: {_names(camp)}", "  ", "    "))
    lines.append(view.wrap(f"{result.solution.name}, taking {other.name} as expected:", "  "))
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
        words = f"no failure in {count(rounds, 'round')} ({seeds}{speed})"
        if doubts := list(map(str, outcome.unconfirmed)):
            words += f", but {len(doubts):,} failed once and then passed (--seed {some(doubts)})"
    else:
        culprit = failure.finding.culprit
        words = f"{culprit.name} fails" if culprit else "the solutions disagree"
        words += f" in round {rounds:,}"
        if failure.saved:
            words += f"; saved as {' and '.join(failure.saved)}"
        elif failure.finding.answer and failure.finding.result.verdict is not Verdict.CE:
            words += "; `--save NAME` keeps the input as a case"
    if outcome.skipped:
        words += f"; {count(len(outcome.skipped), 'input')} skipped, with no answer to compare with"
    word, colour = {
        ExitStatus.OK: ("OK", GREEN),
        ExitStatus.INTERRUPTED: ("INTERRUPTED", YELLOW),
    }.get(outcome.status, ("FAILED", RED))
    return view.paint(word, colour) + view.wrap(f"{word}: {words}").removeprefix(word)


def _names(solutions: Iterable[Solution]) -> str:
    return some([solution.name for solution in solutions], 4)


def _size(lines: int, size: int) -> str:
    return f"{count(lines, 'line')}, {count(size, 'byte')}"


def _rate(rounds: int, elapsed_s: float) -> str:
    rate = rounds / elapsed_s if elapsed_s else 0
    return f"{rate:,.{1 if rate < 10 else 0}f} rounds/s"
