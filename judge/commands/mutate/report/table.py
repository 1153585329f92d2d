"""What mutation testing found, for people."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from judge.commands.mutate.report.listing import listing
from judge.commands.mutate.result import MutateProgress, Mutation, State, Survivor, Witness
from judge.model.quantities import count, exact_duration, exact_size, some
from judge.model.verdict import ExitStatus
from judge.output.failure import explain
from judge.output.progress import bar
from judge.output.tabulating import tabulate
from judge.output.text import clip_end, clip_middle, printable
from judge.output.view import BOLD, DIM, GREEN, RED, View

_INPUT_LINES = 14
_PROGRESS = {
    "originals": "{bar} judging the originals: {done:,}/{total:,} runs",
    "making": "making mutants: {done:,}",
    "judging": "{bar} {done:,}/{total:,} mutants, {alive:,} survived",
    "searching": "{bar} searching: {done:,}/{total:,} inputs, {alive:,} still alive",
    "shrinking": "{bar} shrinking: inputs for {done:,}/{total:,} survivors",
}


class Hints(NamedTuple):
    """Shell commands for what to do next."""

    save: str
    # Gives the one that looks into a seed.
    stress: Callable[[int], str]


def progress(now: MutateProgress) -> str:
    return _PROGRESS[now.phase].format(bar=bar(now.done / max(now.total, 1)), **now._asdict())


def render(mutation: Mutation, view: View, hints: Hints) -> str:
    blocks = [
        _heading(mutation, view),
        *(explain(failure, view) for failure in mutation.failures),
        _cut_short(mutation, view),
        *_survivors(mutation, view),
        *(_witness(mutation, witness, view) for witness in mutation.witnesses),
        _tallies(mutation, view),
        "\n".join(_conclusion(mutation, view, hints)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _heading(mutation: Mutation, view: View) -> str:
    problem = mutation.problem
    limits = f"{exact_duration(problem.limits.time_s)}, {exact_size(problem.limits.memory_bytes)}"
    solutions, cases = count(len(problem.solutions), "solution"), count(len(problem.cases), "case")
    lines = [
        view.paint(view.wrap(f"{problem.name}: mutants of {solutions}, {cases} ({limits})"), BOLD)
    ]
    names: dict[str, list[str]] = defaultdict(list)
    for solution, reason in mutation.left_out:
        names[reason].append(solution.name)
    lines += [view.wrap(f"left out: {some(names[reason])}: {reason}") for reason in names]
    return "\n".join(lines)


def _cut_short(mutation: Mutation, view: View) -> str:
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


def _survivors(mutation: Mutation, view: View) -> Iterator[str]:
    inputs = count(mutation.rounds, "generated input")
    titles: dict[State, str] = {
        "possibly_equivalent": f"Possibly equivalent: these pass every case and {inputs}",
        "unsearched": "Survivors: they pass every case",
        "unjudged": "Not judged",
        "distinguished": "Holes: these pass every case, yet are wrong",
    }
    for state, title in titles.items():
        if survivors := mutation.in_state(state):
            yield "\n".join([view.paint(view.wrap(title), BOLD), *listing(survivors, view)])


def _witness(mutation: Mutation, witness: Witness, view: View) -> str:
    victims = sum(each.witness == witness for each in mutation.survivors)
    saved = f", saved as {witness.case}" if witness.case else ""
    origin = "an edge input" if witness.seed is None else f"seed {witness.seed}"
    title = f"Input {witness.number} kills {victims:,} (from {origin}){saved}"
    lines = witness.input.decode(errors="surrogateescape").removesuffix("\n").split("\n")
    shown = [*map(printable, lines if view.verbose else lines[:_INPUT_LINES])]
    quoted = ["  | " + (line if view.verbose else clip_end(line, view.width - 4)) for line in shown]
    if len(shown) < len(lines):
        quoted.append(view.paint(f"  and {count(len(lines) - len(shown), 'more line')}", DIM))
    return "\n".join([view.paint(view.wrap(title), BOLD), *quoted])


def _tallies(mutation: Mutation, view: View) -> str:
    if not mutation.mutants:
        return ""
    titles: dict[State, str] = {
        "distinguished": "holes",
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
            clip_middle(printable(tally.solution.name), room),
            f"{tally.mutants:,}",
            f"{tally.killed:,}",
            *(f"{numbers[tally.solution.name, state]:,}" for state in states),
        ]
        for tally in mutation.tallies
    ]
    aligned = ("left", *["right"] * len(headers))
    return tabulate(rows, ["solution", *headers], disable_numparse=True, colalign=aligned)


def _conclusion(mutation: Mutation, view: View, hints: Hints) -> Iterator[str]:
    halt, status, witnesses = mutation.halt, mutation.status, mutation.witnesses
    if halt and status is not ExitStatus.INTERRUPTED:
        yield view.wrap(halt.reason)
        if halt.seed is not None:
            yield f"  {view.paint('look into it:', DIM)} {hints.stress(halt.seed)}"
    if mutation.skipped:
        yield view.wrap(_skipped(mutation))
    if any(len(witness.confirmed_by) == 1 for witness in witnesses):
        yield view.wrap("There is no other accepted solution, so nothing confirmed the answers.")
    if witnesses and not (mutation.problem.validators or halt):
        yield view.wrap(
            "The problem has no validator, so only the generator vouches for the inputs."
        )

    word = status.name
    rest = view.wrap(f"{word}: {_summary(mutation)}").removeprefix(word)
    yield view.paint(word, GREEN if status is ExitStatus.OK else RED) + rest
    if witnesses and not (mutation.saved or halt):
        # Never wrapped, so that it can be pasted.
        label = f"add {count(len(witnesses), 'case')} for them:"
        yield f"  {view.paint(label, DIM)} {hints.save}"


def _skipped(mutation: Mutation) -> str:
    text = f"Skipped {count(mutation.skipped, 'input')} that the reference could not finish."
    if reasons := [each.skipped_because for each in mutation.survivors if each.skipped_because]:
        text += (
            f" That leaves no case for {count(len(reasons), 'wrong mutant')}: {reasons[0]}. "
            "Raise the limits, or use `judge add NAME --seed N`, which takes the answer of the "
            "other solutions."
        )
    return text


def _summary(mutation: Mutation) -> str:
    if mutation.failures:
        return "no mutant was made, as a solution must first pass every case itself"
    holes = mutation.in_state("distinguished")
    closed = sum(bool(each.witness and each.witness.case) for each in holes)
    parts = {
        f"more by {count(len(mutation.saved), 'new case')}": closed,
        "wrong but not caught": len(holes) - closed,
        "possibly equivalent": len(mutation.in_state("possibly_equivalent")),
        "survived": len(mutation.in_state("unsearched")),
        "not judged": len(mutation.in_state("unjudged")),
    }
    killed = f"{mutation.killed:,} of {count(mutation.mutants, 'mutant')} killed"
    return ", ".join([killed, *(f"{number:,} {text}" for text, number in parts.items() if number)])
