"""The text report of `judge mutate`, and its status line."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from judge.commands.mutate.report.listing import listing
from judge.commands.mutate.result import (
    KillingInput,
    MutateProgress,
    MutationResult,
    State,
    Survivor,
)
from judge.model.quantities import count, short_list
from judge.model.verdict import ExitStatus
from judge.output.failure import explain
from judge.output.progress import bar
from judge.output.summary import run_settings
from judge.output.tabulating import tabulate
from judge.output.text import clip_end, clip_middle, printable
from judge.output.view import BOLD, DIM, GREEN, RED, View

_MAX_INPUT_LINES = 14
_PROGRESS = {
    "originals": "{bar} judging the originals: {done:,}/{total:,} runs",
    "making": "making mutants: {done:,}",
    "building": "building the mutants: build {done:,}",
    "judging": "{bar} {done:,}/{total:,} mutants, {alive:,} survived",
    "searching": "{bar} searching: {done:,}/{total:,} inputs, {alive:,} still alive",
    "shrinking": "{bar} shrinking: inputs for {done:,}/{total:,} survivors",
}


class Hints(NamedTuple):
    """Shell commands for what to do next."""

    save: str
    # Returns the `judge stress` command that investigates a seed.
    stress: Callable[[int], str]


def status_text(progress: MutateProgress) -> str:
    return _PROGRESS[progress.phase].format(
        bar=bar(progress.done / max(progress.total, 1)), **progress._asdict()
    )


def render(mutation: MutationResult, view: View, hints: Hints) -> str:
    blocks = [
        _heading(mutation, view),
        *(explain(failure, view) for failure in mutation.failures),
        _cut_short(mutation, view),
        *_survivors(mutation, view),
        *(_killing_input(mutation, each, view) for each in mutation.killing_inputs),
        _kill_counts(mutation, view),
        "\n".join(_conclusion(mutation, view, hints)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _heading(mutation: MutationResult, view: View) -> str:
    problem = mutation.problem
    settings = run_settings(problem)
    mutated = len(mutation.kill_counts or problem.solutions)
    solutions, cases = count(mutated, "solution"), count(len(problem.cases), "case")
    title = f"{problem.name}: mutants of {solutions}, {cases} ({settings})"
    lines = [view.paint(view.keeping_paths().wrap(title), BOLD)]
    names: dict[str, list[str]] = defaultdict(list)
    for solution, reason in mutation.left_out:
        names[reason].append(solution.name)
    lines += [view.wrap(f"left out: {short_list(names[reason])}: {reason}") for reason in names]
    return "\n".join(lines)


def _cut_short(mutation: MutationResult, view: View) -> str:
    if not mutation.cut_short:
        return ""
    title = (
        f"Counted as killed: {count(len(mutation.cut_short), 'mutant')} that seemed to hang, "
        "stopped before the time limit"
    )
    if not view.verbose:
        return view.wrap(f"{title}; -v lists them")
    mutants = listing([*map(Survivor, mutation.cut_short)], view)
    return "\n".join([view.paint(view.wrap(title), BOLD), *mutants])


def _survivors(mutation: MutationResult, view: View) -> Iterator[str]:
    inputs = count(mutation.rounds, "generated input")
    titles: dict[State, str] = {
        "possibly_equivalent": f"Possibly equivalent: these pass every case and {inputs}",
        "unsearched": "Survivors: these pass every case",
        "unjudged": "Not judged",
        "distinguished": "Not caught: these mutants pass every case, but are wrong",
    }
    for state, title in titles.items():
        if survivors := mutation.in_state(state):
            yield "\n".join([view.paint(view.wrap(title), BOLD), *listing(survivors, view)])


def _killing_input(mutation: MutationResult, killing_input: KillingInput, view: View) -> str:
    killed = sum(each.killing_input == killing_input for each in mutation.survivors)
    saved = f", saved as {killing_input.case}" if killing_input.case else ""
    origin = "an edge input" if killing_input.seed is None else f"seed {killing_input.seed}"
    title = f"Input {killing_input.number} kills {count(killed, 'mutant')} (from {origin}){saved}"
    lines = killing_input.input.decode(errors="surrogateescape").removesuffix("\n").split("\n")
    shown = [*map(printable, lines if view.verbose else lines[:_MAX_INPUT_LINES])]
    quoted = ["  | " + (line if view.verbose else clip_end(line, view.width - 4)) for line in shown]
    if len(shown) < len(lines):
        quoted.append(view.paint(f"  and {count(len(lines) - len(shown), 'more line')}", DIM))
    return "\n".join([view.paint(view.wrap(title), BOLD), *quoted])


def _kill_counts(mutation: MutationResult, view: View) -> str:
    if not mutation.mutants:
        return ""
    titles: dict[State, str] = {
        "distinguished": "not caught",
        "possibly_equivalent": "equivalent?",
        "unsearched": "survived",
        "unjudged": "not judged",
    }
    states = [state for state in titles if mutation.in_state(state)]
    numbers = Counter((s.mutant.solution.name, mutation.state_of(s)) for s in mutation.survivors)
    headers = ["mutants", "killed", *(titles[state] for state in states)]
    room = max(12, view.width - sum(len(header) + 4 for header in headers))
    rows = [
        [
            clip_middle(view.path(each.solution.name), room),
            f"{each.mutants:,}",
            f"{each.killed:,}",
            *(f"{numbers[each.solution.name, state]:,}" for state in states),
        ]
        for each in mutation.kill_counts
    ]
    aligned = ("left", *["right"] * len(headers))
    return tabulate(rows, ["solution", *headers], disable_numparse=True, colalign=aligned)


def _conclusion(mutation: MutationResult, view: View, hints: Hints) -> Iterator[str]:
    early_stop, status = mutation.early_stop, mutation.status
    killing_inputs = mutation.killing_inputs
    if early_stop and status is not ExitStatus.INTERRUPTED:
        yield view.wrap(early_stop.reason)
        if early_stop.seed is not None:
            yield f"  {view.paint('investigate:', DIM)} {hints.stress(early_stop.seed)}"
    if dropped := sum(each.dropped for each in mutation.kill_counts):
        yield view.wrap(f"Not counted: {count(dropped, 'mutant')} that did not compile.")
    if mutation.skipped:
        yield view.wrap(_skipped(mutation))
    if any(len(killing_input.confirmed_by) == 1 for killing_input in killing_inputs):
        yield view.wrap("There is no other accepted solution, so nothing confirmed the answers.")
    if killing_inputs and not (mutation.problem.input_checks or early_stop):
        yield view.wrap(
            "The problem has no validator or spec, so nothing checked that the inputs are valid."
        )

    colour = GREEN if status is ExitStatus.OK else RED
    yield view.labelled(status.name, colour, f": {_summary(mutation)}")
    if killing_inputs and not (mutation.saved or early_stop):
        # The command is never wrapped, so that the user can paste it.
        label = f"add {count(len(killing_inputs), 'case')} for them:"
        yield f"  {view.paint(label, DIM)} {hints.save}"


def _skipped(mutation: MutationResult) -> str:
    text = f"Skipped {count(mutation.skipped, 'input')} that the reference could not finish."
    if reasons := [each.skipped_because for each in mutation.survivors if each.skipped_because]:
        text += (
            f" So there is no case for {count(len(reasons), 'wrong mutant')}: {reasons[0]}. "
            "Raise the limits, or use `judge add NAME --seed N`, which takes the answer of the "
            "other solutions."
        )
    return text


def _summary(mutation: MutationResult) -> str:
    if mutation.failures:
        return "no mutants were made, because the original solutions must pass every case first"
    wrong = mutation.in_state("distinguished")
    now_killed = sum(bool(each.killing_input and each.killing_input.case) for each in wrong)
    parts = {
        f"more killed by {count(len(mutation.saved), 'new case')}": now_killed,
        "wrong but not caught": len(wrong) - now_killed,
        "possibly equivalent": len(mutation.in_state("possibly_equivalent")),
        "survived": len(mutation.in_state("unsearched")),
        "not judged": len(mutation.in_state("unjudged")),
    }
    killed = f"{mutation.killed:,} of {count(mutation.mutants, 'mutant')} killed"
    return ", ".join([killed, *(f"{number:,} {text}" for text, number in parts.items() if number)])
