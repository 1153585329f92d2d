"""Choose the ways of shrinking that a problem allows, and share the time among them."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from judge.execution.runner import Runner
from judge.model.quantities import MB
from judge.testgen.input_source import InputSource
from judge.testgen.shrinking.arguments import SizeArguments
from judge.testgen.shrinking.budget import Budget, OutOfBudget, enforce
from judge.testgen.shrinking.choices import ChoiceShrinker
from judge.testgen.shrinking.regenerating import Regenerator
from judge.testgen.shrinking.replay import Replayer, Trace
from judge.testgen.shrinking.search import Search, StillFails
from judge.testgen.shrinking.text import shrink_text

_LARGEST = 16 * MB
_OTHER_SEEDS = 100
# Where the text can be cut afterwards, a slow generator gets only these shares of the time left.
_DRAWS_SHARE, _SIZES_SHARE, _SEEDS_SHARE = 0.5, 0.25, 0.2
# What the generator made is trusted over what a validator lets through, if it is this easy to read.
_READABLE_WORDS, _READABLE_BYTES = 30, 200


class Shrunk(NamedTuple):
    text: bytes
    # Whether the generator's draws could be replayed.
    by_choices: bool
    out_of_budget: bool
    # Whether the generator was given smaller sizes than the user gave it.
    lowered_arguments: bool = False


def shrink(
    runner: Runner,
    source: InputSource,
    seed: int,
    given: Path,
    still_fails: StillFails,
    budget: Budget,
    start: Trace | None = None,
    *,
    lower_arguments: bool = False,
) -> Shrunk:
    """Find a small valid input that still fails. `given` is the one that `seed` makes.

    A `start` is a replay of it with other draws, to be shrunk in its place.
    `still_fails` sees each valid input once at most; the last that it takes is the result. It must
    run its programs on the runner that it is given, which is closed when the time is up.
    """
    generated = given.read_bytes()
    first = start.text if start else generated
    if len(first) > _LARGEST:
        return Shrunk(first, by_choices=False, out_of_budget=True)
    sizes = SizeArguments(source.generator.arguments if lower_arguments else (), generated)
    with (
        enforce(budget, runner) as deadline,
        closing(Replayer(deadline.runner, source, seed, sizes)) as replayer,
    ):
        search = Search(deadline, source, first, still_fails)
        trace = replayer.record(generated)
        stage = ChoiceShrinker(search, replayer, start or trace) if trace else None
        regenerator = Regenerator(search, seed)
        out_of_budget = False
        try:
            if stage:
                _by_draws(search, stage)
            else:
                _without_draws(search, regenerator, sizes, min(_OTHER_SEEDS, budget.tries // 4))
            # A last run that was killed looks like a candidate that passed.
            deadline.check()
        except OutOfBudget:
            out_of_budget = True
    lowered = (stage or regenerator).lowered_arguments
    return Shrunk(search.best, trace is not None, out_of_budget, lowered)


def _by_draws(search: Search, shrinker: ChoiceShrinker) -> None:
    if not search.source.validators:
        shrinker.run()
        return
    # Replaying a large input is slow, and only its counts can make it small.
    finished = search.deadline.run_stage(lambda: shrinker.run(give_up_if_large=True), _DRAWS_SHARE)
    if not _is_readable(search.best):
        shrink_text(search)
    elif not finished:
        shrinker.run()


def _without_draws(
    search: Search, regenerator: Regenerator, sizes: SizeArguments, seeds: int
) -> None:
    if not search.source.validators:
        regenerator.halve_sizes(sizes)
        regenerator.try_other_seeds(10 * seeds)
        return
    search.deadline.run_stage(lambda: regenerator.halve_sizes(sizes), _SIZES_SHARE)
    search.deadline.run_stage(lambda: regenerator.try_other_seeds(seeds), _SEEDS_SHARE)
    shrink_text(search)


def _is_readable(text: bytes) -> bool:
    return len(text) <= _READABLE_BYTES and len(text.split()) <= _READABLE_WORDS
