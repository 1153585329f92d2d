"""Choose the shrinking methods that work for a problem, and divide the time among them."""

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
from judge.testgen.shrinking.search import ShrinkSearch, StillFails
from judge.testgen.shrinking.text import shrink_text

# A larger input is not shrunk.
_MAX_INPUT_BYTES = 16 * MB
_OTHER_SEEDS = 100
# If the text can be edited afterwards, each method that runs the generator gets only this share of
# the remaining time. A slow generator would otherwise use all of it.
_CHOICES_SHARE, _SIZES_SHARE, _SEEDS_SHARE = 0.5, 0.25, 0.2
# If an input from the generator is this small, its text is not edited. It is easy to read already,
# and an edited input could break a rule that the validator does not check.
_READABLE_TOKENS, _READABLE_BYTES = 30, 200


class Shrunk(NamedTuple):
    """The smallest failing input that was found, and how the search went."""

    text: bytes
    # Whether the generator's random choices could be replayed.
    by_choices: bool
    out_of_budget: bool
    # Whether the generator got smaller size arguments than those that the user gave.
    lowered_arguments: bool = False


def shrink(
    runner: Runner,
    source: InputSource,
    seed: int,
    input_file: Path,
    still_fails: StillFails,
    budget: Budget,
    start: Trace | None = None,
    *,
    lower_arguments: bool = False,
) -> Shrunk:
    """Find a small valid input that still fails. `input_file` is the input that `seed` gives.

    The search begins from `input_file`, or from `start` if that is given. `start` is an input that
    the generator printed for the same seed, but with some random choices changed.

    `still_fails` is called at most once for each valid input that is tried. The result is the last
    input for which it returned True. `still_fails` must run its programs on the runner that it
    receives, because that runner is closed when the time is up.
    """
    generated = input_file.read_bytes()
    first = start.text if start else generated
    if len(first) > _MAX_INPUT_BYTES:
        return Shrunk(first, by_choices=False, out_of_budget=True)
    sizes = SizeArguments(source.generator.arguments if lower_arguments else (), generated)
    with (
        enforce(budget, runner) as deadline,
        closing(Replayer(deadline.runner, source, seed, sizes)) as replayer,
    ):
        search = ShrinkSearch(deadline, source, first, still_fails)
        trace = replayer.record(generated)
        shrinker = ChoiceShrinker(search, replayer, start or trace) if trace else None
        regenerator = Regenerator(search, seed)
        out_of_budget = False
        try:
            if shrinker:
                _shrink_with_choices(search, shrinker)
            else:
                _shrink_without_choices(
                    search, regenerator, sizes, min(_OTHER_SEEDS, budget.tries // 4)
                )
            # A run that the deadline killed looks like a candidate that passed, so check again.
            deadline.check()
        except OutOfBudget:
            out_of_budget = True
    lowered = (shrinker or regenerator).lowered_arguments
    return Shrunk(search.best, trace is not None, out_of_budget, lowered)


def _shrink_with_choices(search: ShrinkSearch, shrinker: ChoiceShrinker) -> None:
    """Simplify the random choices. Then edit the text, if it is long and can be validated."""
    if not search.source.validators:
        shrinker.run()
        return
    # Give up if lowering the counts leaves the input large. Replaying it is slow, and no other
    # change to its random choices would make it small.
    finished = search.deadline.run_stage(
        lambda: shrinker.run(give_up_if_large=True), _CHOICES_SHARE
    )
    if not _is_readable(search.best):
        shrink_text(search)
    elif not finished:
        shrinker.run()


def _shrink_without_choices(
    search: ShrinkSearch, regenerator: Regenerator, sizes: SizeArguments, seeds: int
) -> None:
    """Try smaller size arguments and other seeds. Then edit the text, if it can be validated."""
    if not search.source.validators:
        regenerator.halve_sizes(sizes)
        regenerator.try_other_seeds(10 * seeds)
        return
    search.deadline.run_stage(lambda: regenerator.halve_sizes(sizes), _SIZES_SHARE)
    search.deadline.run_stage(lambda: regenerator.try_other_seeds(seeds), _SEEDS_SHARE)
    shrink_text(search)


def _is_readable(text: bytes) -> bool:
    return len(text) <= _READABLE_BYTES and len(text.split()) <= _READABLE_TOKENS
