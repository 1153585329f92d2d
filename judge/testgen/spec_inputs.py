"""Generate inputs from a spec: the problem's own, or one that was guessed from its cases."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from judge.execution.runner import Runner
from judge.judging.validators import Rejection
from judge.model.errors import JudgeError
from judge.model.quantities import count
from judge.specs.model import Spec
from judge.specs.random_shape import SEED_CYCLE, input_for_seed
from judge.specs.read import mismatch

# In each cycle of seeds, this many at the end may have values below the smallest in the samples.
_WIDER_SEEDS = 50
_MAX_TRIES = 200


class SpecInputs(NamedTuple):
    """A spec that is used as a generator."""

    spec: Spec
    is_guess: bool = False
    # For a guess: the same spec with wider bounds and fewer rules.
    # Its inputs are more likely to be illegal.
    wider: Spec | None = None

    def generate(
        self, runner: Runner, seed: int, rejection: Callable[[Path], Rejection | None]
    ) -> Path:
        """Write the input for a seed to a new temporary file.

        A spec may leave out a rule that needs code. So if a validator program rejects the input,
        another one is generated.
        """
        is_late = (seed - 1) % SEED_CYCLE >= SEED_CYCLE - _WIDER_SEEDS
        spec = self.wider if self.wider and is_late else self.spec
        for attempt in range(_MAX_TRIES):
            path = runner.new_file(input_for_seed(spec, seed, attempt=attempt))
            if not (reason := rejection(path)):
                return path
            path.unlink()
        advice = "correct it, and name it with --spec" if self.is_guess else "add that rule to it"
        raise JudgeError(
            f"on seed {seed}, {spec.name} gave {count(_MAX_TRIES, 'invalid input')} in a row, "
            f"according to {reason}; {advice}"
        )

    def outside_guess(self, text: bytes) -> str | None:
        """If an input follows only the wider spec, return where it breaks the other one."""
        return mismatch(self.spec, text) if self.wider else None

    def spec_of(self, text: bytes) -> Spec:
        """Return the stricter of the two specs that an input follows."""
        return self.wider if self.wider and self.outside_guess(text) else self.spec
