"""Generate inputs and validate them.

An error here names the generator or the validator, so that it never counts against a solution.
"""

from collections.abc import Sequence
from pathlib import Path

from judge.execution.helper_programs import NO_INPUT, HelperError
from judge.execution.runner import Runner
from judge.files.chunks import same_bytes
from judge.judging.session import Session
from judge.judging.validators import Rejection, Validator, prepare_validators, validate_case
from judge.model.errors import JudgeError
from judge.testgen.generator import GeneratorError, generate_input, prepare_generator

# If this many seeds all give the same input, the generator is taken to ignore its seed. Even with
# only two equally likely inputs, the chance of a false alarm is less than one in ten million.
_SEEDS_THAT_MUST_VARY = 25
_SEEDS_THAT_MUST_REPEAT = 2
_HOW_TO_SEED = "use its first argument as the seed, as in `random.seed(int(sys.argv[1]))`"


class ValidatorError(JudgeError):
    """A validator failed, so it is not known whether a generated input is valid."""


class InputSource:
    """A problem's generator and validators.

    Create it on the session's own thread. After that, any thread may use it.
    """

    def __init__(
        self,
        session: Session,
        arguments: Sequence[str] = (),
        validators: Sequence[Validator] | None = None,
    ) -> None:
        """Build the generator. If `validators` is None, also build the problem's validators."""
        self.generator = prepare_generator(session, arguments)
        self.validators = prepare_validators(session) if validators is None else tuple(validators)
        self.problem = session.problem

    def generate(self, runner: Runner, seed: int, *, forked: bool = True) -> Path:
        """Generate the input for a seed in a new temporary file. The caller must remove it."""
        return generate_input(runner, self.generator, seed, forked=forked).path

    def rejection(
        self, runner: Runner, input_file: Path, *, forked: bool = True
    ) -> Rejection | None:
        """Return why a validator rejects an input, or None if the input is valid."""
        case = self.problem.make_case("generated", input_file, NO_INPUT)
        return validate_case(runner, self.validators, case, forked=forked)

    def require_valid(
        self, runner: Runner, input_file: Path, seed: int, *, forked: bool = True
    ) -> None:
        """Raise GeneratorError if an input is invalid, and ValidatorError if a validator fails."""
        try:
            rejection = self.rejection(runner, input_file, forked=forked)
        except HelperError as error:
            raise ValidatorError(f"on seed {seed}, the validator {error}") from None
        if rejection:
            reason = f"printed an invalid input, according to {rejection}"
            raise GeneratorError(self.generator, reason, seed)

    def check_seeding(self, runner: Runner, first_seed: int) -> None:
        """Raise GeneratorError if one seed gives different inputs, or all seeds give one input."""
        inputs = []
        try:
            for seed in range(first_seed, first_seed + _SEEDS_THAT_MUST_REPEAT):
                # One of the two runs is a fresh process. Two forked runs start from the same
                # interpreter state, so they might agree even if the generator ignores its seed.
                inputs += [self.generate(runner, seed, forked=False)]
                inputs += [self.generate(runner, seed)]
                if not same_bytes(inputs[-2], inputs[-1]):
                    raise self._seeding_error(f"seed {seed} gave two different inputs")
            last_seed = first_seed + _SEEDS_THAT_MUST_VARY - 1
            later_seeds = iter(range(first_seed + _SEEDS_THAT_MUST_REPEAT, last_seed + 1))
            while same_bytes(inputs[0], inputs[-1]):
                if (next_seed := next(later_seeds, None)) is None:
                    seeds = f"seeds {first_seed} to {last_seed}"
                    raise self._seeding_error(f"{seeds} all gave the same input")
                inputs.pop().unlink()
                inputs += [self.generate(runner, next_seed)]
        finally:
            for path in inputs:
                path.unlink()

    def _seeding_error(self, evidence: str) -> GeneratorError:
        return GeneratorError(self.generator, f"ignores its seed: {evidence}; {_HOW_TO_SEED}")
