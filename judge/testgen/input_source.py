"""A problem's generator and validators, with faults of theirs named as theirs."""

import filecmp
from collections.abc import Sequence
from pathlib import Path

from judge.execution.helper_programs import NO_INPUT, HelperError
from judge.execution.runner import Runner
from judge.judging.session import Session
from judge.judging.validators import Rejection, Validator, prepare_validators, validate_case
from judge.model.errors import JudgeError
from judge.testgen.generator import GeneratorError, generate_input, prepare_generator

# A generator with two likely inputs prints the same one this often once in millions of tries.
_SEEDS_THAT_MUST_VARY = 25
_SEEDS_THAT_MUST_REPEAT = 2
_HOW_TO_SEED = "seed it from its first argument, as `random.seed(int(sys.argv[1]))` does"


class ValidatorError(JudgeError):
    """A validator could not say whether a generated input is valid."""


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

    def generate(self, runner: Runner, seed: int, *, forked: bool = True) -> Path:
        """Return a new file, for the caller to remove."""
        return generate_input(runner, self.generator, seed, forked=forked).path

    def rejection(self, runner: Runner, given: Path, *, forked: bool = True) -> Rejection | None:
        case = self.problem.make_case("generated", given, NO_INPUT)
        return validate_case(runner, self.validators, case, forked=forked)

    def require_valid(self, runner: Runner, given: Path, seed: int, *, forked: bool = True) -> None:
        try:
            rejection = self.rejection(runner, given, forked=forked)
        except HelperError as error:
            raise ValidatorError(f"on seed {seed}, the validator {error}") from None
        if rejection:
            reason = f"printed an invalid input, says {rejection}"
            raise GeneratorError(self.generator, reason, seed)

    def check_seeding(self, runner: Runner, first_seed: int) -> None:
        """Refuse a generator whose output the seed does not decide, or does not change."""
        made = []
        try:
            for seed in range(first_seed, first_seed + _SEEDS_THAT_MUST_REPEAT):
                # Forks of one interpreter could agree where two fresh starts would not.
                made += [self.generate(runner, seed, forked=False)]
                made += [self.generate(runner, seed)]
                if not _same(made[-2], made[-1]):
                    raise self._ignores_seed(f"seed {seed} gave two different inputs")
            last_seed = first_seed + _SEEDS_THAT_MUST_VARY - 1
            later_seeds = iter(range(first_seed + _SEEDS_THAT_MUST_REPEAT, last_seed + 1))
            while _same(made[0], made[-1]):
                if (next_seed := next(later_seeds, None)) is None:
                    seeds = f"seeds {first_seed} to {last_seed}"
                    raise self._ignores_seed(f"{seeds} all gave the same input")
                made.pop().unlink()
                made += [self.generate(runner, next_seed)]
        finally:
            for path in made:
                path.unlink()

    def _ignores_seed(self, evidence: str) -> GeneratorError:
        return GeneratorError(self.generator, f"ignores its seed: {evidence}; {_HOW_TO_SEED}")


def _same(one: Path, other: Path) -> bool:
    return filecmp.cmp(one, other, shallow=False)
