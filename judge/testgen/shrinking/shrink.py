"""Choose the shrinking methods that work for a problem, and divide the time among them."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from judge.execution.runner import Runner
from judge.model.quantities import MB
from judge.testgen.input_source import InputSource
from judge.testgen.shrinking.arguments import SizeArguments
from judge.testgen.shrinking.budget import Budget, OutOfBudget, enforce
from judge.testgen.shrinking.choices import ChoiceShrinker
from judge.testgen.shrinking.regenerating import Regenerator
from judge.testgen.shrinking.replay import Replayer, Trace
from judge.testgen.shrinking.search import ShrinkSearch, StillFails, is_readable
from judge.testgen.shrinking.text import shrink_text

if TYPE_CHECKING:
    from judge.specs.model import Spec

# A larger input is not shrunk.
_MAX_INPUT_BYTES = 16 * MB
_OTHER_SEEDS = 100
# If the text can be edited afterwards, each method that runs the generator gets only this share of
# the remaining time. A slow generator would otherwise use all of it.
_CHOICES_SHARE, _SIZES_SHARE, _SEEDS_SHARE = 0.5, 0.25, 0.2


class Shrunk(NamedTuple):
    """The smallest failing input that was found, and how the search went."""

    text: bytes
    # Whether the generator's random choices could be replayed.
    by_choices: bool
    out_of_budget: bool
    # Whether the generator got smaller size arguments than those that the user gave.
    lowered_arguments: bool = False
    # The text of the spec that was guessed from the generator's outputs, if it changed the input.
    guessed_spec: str | None = None


def shrink(
    runner: Runner,
    source: InputSource,
    seed: int,
    input_file: Path,
    still_fails: StillFails,
    budget: Budget,
    start: Trace | None = None,
    *,
    allow_unchecked: bool = False,
) -> Shrunk:
    """Find a small valid input that still fails. `input_file` is the input that `seed` gives.

    The search begins from `input_file`, or from `start` if that is given. `start` is an input that
    the generator printed for the same seed, but with some random choices changed.

    With `allow_unchecked`, two methods are also used that can give an invalid input if there is no
    validator: lowering the generator's arguments, and guessing a spec from its outputs.

    `still_fails` is called at most once for each valid input that is tried. The result is the last
    input for which it returned True. `still_fails` must run its programs on the runner that it
    receives, because that runner is closed when the time is up.
    """
    generated = input_file.read_bytes()
    first = start.text if start else generated
    if len(first) > _MAX_INPUT_BYTES:
        return Shrunk(first, by_choices=False, out_of_budget=True)
    with enforce(budget, runner) as deadline:
        search = ShrinkSearch(deadline, source, first, still_fails)
        methods = _Methods(search, seed, allow_unchecked)
        out_of_budget = False
        try:
            if source.spec_inputs:
                _shrink_by_spec(search, source.spec_inputs.spec_of(first))
            else:
                methods.run(generated, start, min(_OTHER_SEEDS, budget.tries // 4))
            # A run that the deadline killed looks like a candidate that passed, so check again.
            deadline.check()
        except OutOfBudget:
            out_of_budget = True
    return Shrunk(
        search.best,
        methods.by_choices,
        out_of_budget,
        methods.lowered_arguments,
        methods.guessed_spec,
    )


class _Methods:
    """Shrinks the input of a generator program, and records which methods were used."""

    def __init__(self, search: ShrinkSearch, seed: int, allow_unchecked: bool) -> None:
        self._search, self._seed, self._allow_unchecked = search, seed, allow_unchecked
        self._method: ChoiceShrinker | Regenerator | None = None
        self.guessed_spec: str | None = None

    @property
    def by_choices(self) -> bool:
        return isinstance(self._method, ChoiceShrinker)

    @property
    def lowered_arguments(self) -> bool:
        return self._method is not None and self._method.lowered_arguments

    def run(self, generated: bytes, start: Trace | None, seeds: int) -> None:
        search, source = self._search, self._search.source
        assert source.generator
        arguments = source.generator.arguments if self._allow_unchecked else ()
        sizes = SizeArguments(arguments, generated)
        with closing(Replayer(search.deadline.runner, source, self._seed, sizes)) as replayer:
            if trace := replayer.record(generated):
                self._method = ChoiceShrinker(search, replayer, start or trace)
                self._shrink_with_choices(self._method)
            else:
                self._method = Regenerator(search, self._seed)
                self._shrink_without_choices(self._method, sizes, seeds)

    def _shrink_with_choices(self, shrinker: ChoiceShrinker) -> None:
        """Simplify the random choices. Then edit the text, if it is long and can be validated."""
        search = self._search
        if not search.source.validators:
            shrinker.run()
            return
        # Give up if lowering the counts leaves the input large. Replaying it is slow, and no other
        # change to its random choices would make it small.
        finished = search.deadline.run_stage(
            lambda: shrinker.run(give_up_if_large=True), _CHOICES_SHARE
        )
        # A small input is easy to read already, and an edited one could break a rule that the
        # validator does not check.
        if not is_readable(search.best):
            self._edit_text()
        elif not finished:
            shrinker.run()

    def _shrink_without_choices(
        self, regenerator: Regenerator, sizes: SizeArguments, seeds: int
    ) -> None:
        """Try smaller size arguments and other seeds. Then edit the text, if that is allowed."""
        search = self._search
        if search.source.validators or self._allow_unchecked:
            search.deadline.run_stage(lambda: regenerator.halve_sizes(sizes), _SIZES_SHARE)
            search.deadline.run_stage(lambda: regenerator.try_other_seeds(seeds), _SEEDS_SHARE)
            if self._edit_text():
                return
        regenerator.halve_sizes(sizes)
        regenerator.try_other_seeds(10 * seeds)

    def _edit_text(self) -> bool:
        """Edit the text by a spec, a validator or a guessed spec. Return False if there is none."""
        search, source = self._search, self._search.source
        if source.spec and _shrink_by_spec(search, source.spec):
            return True
        if source.validators:
            shrink_text(search)
            return True
        from judge.testgen.guessing import guess_from_generator

        assert source.generator
        spec = guess_from_generator(
            search.deadline.runner, source.generator, self._seed, search.best
        )
        before = search.best
        try:
            return spec is not None and _shrink_by_spec(search, spec)
        finally:
            if spec and search.best != before:
                self.guessed_spec = spec.text


def _shrink_by_spec(search: ShrinkSearch, spec: "Spec") -> bool:
    from judge.testgen.shrinking.by_spec import shrink_by_spec

    return shrink_by_spec(search, spec)
