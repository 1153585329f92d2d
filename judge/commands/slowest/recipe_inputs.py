"""Make the input for a recipe at any scale."""

import time
from fractions import Fraction
from itertools import count

from judge import log
from judge.commands.slowest.shapes.choices import (
    FEW_LARGE_TESTS,
    LARGEST,
    Choice,
    Role,
    list_choices,
)
from judge.commands.slowest.shapes.hostile import HostileShape, Recipe, describe
from judge.commands.slowest.shapes.sizes import Sizes
from judge.commands.slowest.trials import Candidate
from judge.judging.session import Session
from judge.specs.generate import NoInput, generate_with_values
from judge.specs.model import Spec

# The scale of the largest sizes, and one at which a run takes hardly more than its start-up.
FULL, TINY = Fraction(1), Fraction(1, 1024)
# The scale at which the time for making an input is first measured.
_TRIAL_SCALE = Fraction(1, 128)


class RecipeInputs:
    """The inputs of one spec. Use it on the session's thread, where Ctrl-C can interrupt it."""

    def __init__(self, session: Session, spec: Spec) -> None:
        self.sizes = Sizes(spec)
        self.choices = list_choices(spec)
        self._paths = (session.pool.workspace / f"candidate-{number}" for number in count())
        self._scaled: dict[Fraction, tuple[Spec, list[Choice], Sizes]] = {}
        # For each choice of sizes: the time for making an input, divided by its scale.
        self._making_s: dict[tuple[str, ...], float] = {}
        # Why the last recipe that gave no input gave none.
        self.last_failure = ""
        # Why no input has had the largest sizes. Empty once one has, and None before the first try.
        self.lowered_because: str | None = None

    def expected_making_s(self, recipe: Recipe) -> float:
        """Estimate the time for making the recipe's input at the largest size.

        It depends mostly on the sizes. For example, many small tests take much longer than one.
        """
        key = self._size_options(recipe)
        if key not in self._making_s and (candidate := self.make(recipe, _TRIAL_SCALE)):
            candidate.path.unlink()
            self._making_s[key] = candidate.making_s / _TRIAL_SCALE
        return self._making_s.setdefault(key, 0)

    def make(self, recipe: Recipe, scale: Fraction) -> Candidate | None:
        """Write the input to a new file. Return None if the recipe cannot follow the spec."""
        if scale not in self._scaled:
            spec = self.sizes.scaled(scale)
            self._scaled[scale] = spec, list_choices(spec), Sizes(spec)
        spec, choices, sizes = self._scaled[scale]
        started = time.thread_time()
        shape = HostileShape(choices, sizes, recipe, scale)
        try:
            text, content, lowered_because = generate_with_values(spec, shape)
        except NoInput as error:
            log.ignored("a shape gave no input", error)
            self.last_failure = str(error)
            return None
        wants_largest = {*self._size_options(recipe)} <= {LARGEST, FEW_LARGE_TESTS}
        if scale == FULL and wants_largest and self.lowered_because != "":
            self.lowered_because = lowered_because
        path, used = next(self._paths), frozenset(shape.used)
        path.write_bytes(text)
        making_s = time.thread_time() - started
        # At a lower scale, the fixed costs would make the estimate too high.
        if scale > _TRIAL_SCALE:
            self._making_s[self._size_options(recipe)] = making_s / scale
        return Candidate(
            path,
            len(text),
            describe(choices, recipe, used),
            recipe=recipe,
            scale=scale,
            used=used,
            sizes=self.sizes.measure(spec, content),
            making_s=making_s,
        )

    def _size_options(self, recipe: Recipe) -> tuple[str, ...]:
        pairs = zip(self.choices, recipe.options, strict=True)
        return tuple(each for choice, each in pairs if choice.role in (Role.SIZE, Role.TEST_COUNT))
