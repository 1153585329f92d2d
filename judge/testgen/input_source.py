"""Generate inputs and validate them.

An error here names the generator or the validator, so that it never counts against a solution.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from judge.execution.helper_programs import NO_INPUT, HelperError
from judge.execution.runner import Runner
from judge.files.chunks import same_bytes
from judge.judging.session import Session
from judge.judging.validators import (
    Rejection,
    SpecValidator,
    Validator,
    ValidatorProgram,
    prepare_validators,
    validate_case,
)
from judge.model.errors import JudgeError
from judge.testgen.generator import GeneratorError, generate_input, prepare_generator

if TYPE_CHECKING:
    from judge.testgen.spec_inputs import SpecInputs

# If this many seeds all give the same input, the generator is taken to ignore its seed. Even with
# only two equally likely inputs, the chance of a false alarm is less than one in ten million.
_SEEDS_THAT_MUST_VARY = 25
_SEEDS_THAT_MUST_REPEAT = 2
_HOW_TO_SEED = (
    "use its first argument as the seed, as in `random.seed(int(sys.argv[1]))`, or in C++ "
    "`mt19937 random(atoi(argv[1]))`"
)


class ValidatorError(JudgeError):
    """A validator failed, so it is not known whether a generated input is valid."""


class InputSource:
    """A problem's generator and validators. A spec can be both.

    Either `generator` or `spec_inputs` is set.

    Create it on the session's own thread. After that, any thread may use it.
    """

    def __init__(
        self,
        session: Session,
        arguments: Sequence[str] = (),
        validators: Sequence[Validator] | None = None,
    ) -> None:
        """Build the generator. If `validators` is None, also build the problem's validators.

        If the problem has neither a generator nor a spec, a spec is guessed from its cases.
        """
        self.problem = problem = session.problem
        self.generator = prepare_generator(session, arguments) if problem.generator else None
        self.validators = prepare_validators(session) if validators is None else tuple(validators)
        self._programs = [each for each in self.validators if isinstance(each, ValidatorProgram)]
        specs = (each.spec for each in self.validators if isinstance(each, SpecValidator))
        self.spec = next(specs, None)
        self.spec_inputs: SpecInputs | None = None
        if self.spec and not self.generator:
            from judge.testgen import spec_inputs

            self.spec_inputs = spec_inputs.SpecInputs(self.spec)
        elif not self.generator:
            from judge.testgen.guessing import guess_from_cases

            self.spec_inputs = guess_from_cases(problem.cases)

    @property
    def is_unchecked_guess(self) -> bool:
        """Whether the inputs come from a guessed spec, and no validator checks them."""
        return not (self.generator or self.validators)

    def generate(self, runner: Runner, seed: int, *, forked: bool = True) -> Path:
        """Generate the input for a seed in a new temporary file. The caller must remove it."""
        if self.generator:
            return generate_input(runner, self.generator, seed, forked=forked).path
        assert self.spec_inputs
        try:
            return self.spec_inputs.generate(
                runner, seed, partial(self.rejection, runner, forked=forked, follows_spec=True)
            )
        except HelperError as error:
            raise ValidatorError(f"on seed {seed}, the validator {error}") from None

    def rejection(
        self, runner: Runner, input_file: Path, *, forked: bool = True, follows_spec: bool = False
    ) -> Rejection | None:
        """Return why a validator rejects an input, or None if the input is valid.

        With `follows_spec`, the input is not read by the spec again.
        """
        case = self.problem.make_case("generated", input_file, NO_INPUT)
        validators = self._programs if follows_spec else self.validators
        return validate_case(runner, validators, case, forked=forked)

    def require_valid(
        self, runner: Runner, input_file: Path, seed: int, *, forked: bool = True
    ) -> None:
        """Raise GeneratorError if an input is invalid, and ValidatorError if a validator fails."""
        if not self.generator:
            # `generate` has run the validator programs. But it does not read every large input
            # back, so do that here before one is reported or saved.
            if not forked and (rejection := self.rejection(runner, input_file, forked=False)):
                raise JudgeError(f"on seed {seed}, the generated input is invalid: {rejection}")
            return
        try:
            rejection = self.rejection(runner, input_file, forked=forked)
        except HelperError as error:
            raise ValidatorError(f"on seed {seed}, the validator {error}") from None
        if rejection:
            reason = f"printed an invalid input, according to {rejection}"
            raise GeneratorError(self.generator, reason, seed)

    def check_seeding(self, runner: Runner, first_seed: int) -> None:
        """Raise GeneratorError if one seed gives different inputs, or all seeds give one input."""
        if not self.generator:
            return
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
        assert self.generator
        return GeneratorError(self.generator, f"ignores its seed: {evidence}; {_HOW_TO_SEED}")
