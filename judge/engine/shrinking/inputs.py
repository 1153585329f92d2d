"""A problem's generator and validators, with faults of theirs named as theirs."""

import filecmp
from collections.abc import Sequence
from pathlib import Path

from judge.engine.generating import generate_input, prepare_generator
from judge.engine.helpers import NO_INPUT, HelperError
from judge.engine.session import Session
from judge.engine.validating import Rejection, Validator, prepare_validators, validate_case
from judge.execution.runner import Runner
from judge.model.errors import JudgeError

# A generator with two likely inputs prints the same one this often once in millions of tries.
_SEEDS_THAT_MUST_VARY = 25
_SEEDS_THAT_MUST_REPEAT = 2


class GeneratorFault(JudgeError):
    """No solution is to blame."""


class SeedingFault(GeneratorFault):
    """The seed does not decide the generator's output, or does not change it."""

    def __init__(self, message: str, *, repeats: bool) -> None:
        super().__init__(message)
        # Whether one seed always gave the same input.
        self.repeats = repeats


class ValidatorFault(JudgeError):
    """It could not say whether an input is valid."""


class InputSource:
    """Make it on the session's own thread; after that any thread may use it."""

    def __init__(
        self,
        session: Session,
        arguments: Sequence[str] = (),
        validators: Sequence[Validator] | None = None,
    ) -> None:
        """Without `validators`, the problem's own are built and used."""
        self.generator = prepare_generator(session, arguments)
        self.validators = prepare_validators(session) if validators is None else tuple(validators)
        self.problem = session.problem

    def generate(self, runner: Runner, seed: int, *, warm: bool = True) -> Path:
        """Return a new file, for the caller to remove."""
        try:
            return generate_input(runner, self.generator, seed, warm=warm)
        except HelperError as error:
            raise GeneratorFault(f"on seed {seed}, the generator {error}") from None

    def rejection(self, runner: Runner, given: Path, *, warm: bool = True) -> Rejection | None:
        case = self.problem.bare_case("generated", given, NO_INPUT)
        return validate_case(runner, self.validators, case, warm=warm)

    def require_valid(self, runner: Runner, given: Path, seed: int, *, warm: bool = True) -> None:
        try:
            rejection = self.rejection(runner, given, warm=warm)
        except HelperError as error:
            raise ValidatorFault(f"on seed {seed}, the validator {error}") from None
        if rejection:
            raise GeneratorFault(
                f"on seed {seed}, the generator {self.generator.helper.name} printed an invalid "
                f"input, says {rejection}"
            )

    def check_seeding(self, runner: Runner, first_seed: int) -> None:
        """Refuse a generator whose output the seed does not decide, or does not change."""
        made = []
        try:
            for seed in range(first_seed, first_seed + _SEEDS_THAT_MUST_REPEAT):
                # Forks of one interpreter could agree where two fresh starts would not.
                made += [self.generate(runner, seed, warm=False)]
                made += [self.generate(runner, seed)]
                if not _same(made[-2], made[-1]):
                    raise self._ignores_seed(
                        f"seed {seed} gave two different inputs", repeats=False
                    )
            last_seed = first_seed + _SEEDS_THAT_MUST_VARY - 1
            later_seeds = iter(range(first_seed + _SEEDS_THAT_MUST_REPEAT, last_seed + 1))
            while _same(made[0], made[-1]):
                if (next_seed := next(later_seeds, None)) is None:
                    raise self._ignores_seed(
                        f"seeds {first_seed} to {last_seed} all gave the same input", repeats=True
                    )
                made.pop().unlink()
                made += [self.generate(runner, next_seed)]
        finally:
            for path in made:
                path.unlink()

    def _ignores_seed(self, evidence: str, *, repeats: bool) -> SeedingFault:
        return SeedingFault(
            f"the generator {self.generator.helper.name} ignores its seed: {evidence}; draw all "
            "its randomness from its first argument, as `random.seed(int(sys.argv[1]))` does",
            repeats=repeats,
        )


def _same(one: Path, other: Path) -> bool:
    return filecmp.cmp(one, other, shallow=False)
