"""Collect the inputs from which a spec is guessed: a problem's cases, or a generator's outputs."""

import time
from collections.abc import Sequence

from judge import log
from judge.execution.runner import Runner
from judge.model.errors import JudgeError
from judge.model.problem import Case
from judge.model.quantities import MB, count
from judge.specs.guess import guess_spec
from judge.specs.model import Spec
from judge.testgen.generator import HOW_TO_GENERATE, Generator, generate_input
from judge.testgen.spec_inputs import SpecInputs

# More cases or outputs than this take long to read, and rarely change the guess.
_MAX_BYTES, _MAX_OUTPUTS, _MAX_GENERATING_S = 4 * MB, 40, 5


def guess_from_cases(cases: Sequence[Case]) -> SpecInputs:
    """Guess a spec from the smallest cases. Raise JudgeError if none fits them."""
    inputs: list[bytes] = []
    total = 0
    for size, path in sorted((case.input.stat().st_size, case.input) for case in cases):
        total += size
        if total > (_MAX_BYTES if inputs else 8 * _MAX_BYTES):
            break
        inputs.append(path.read_bytes())
    guess = guess_spec(inputs) if inputs else None
    if guess is None:
        raise JudgeError(
            f"cannot guess the format of the input from {count(len(cases), 'case')}; "
            + HOW_TO_GENERATE
        )
    return SpecInputs(guess.spec, is_guess=True, wider=guess.wider)


def guess_from_generator(
    runner: Runner, generator: Generator, seed: int, failing: bytes
) -> Spec | None:
    """Guess a spec from a failing input, and from the inputs of the seeds after `seed`."""
    inputs, ends = [failing], time.monotonic() + _MAX_GENERATING_S
    for other_seed in range(seed + 1, seed + _MAX_OUTPUTS):
        if sum(map(len, inputs)) > _MAX_BYTES or time.monotonic() > ends or runner.closed:
            break
        with log.ignoring(f"guessing: the generator failed on seed {other_seed}", JudgeError):
            path = generate_input(runner, generator, other_seed, forked=True).path
            inputs += [path.read_bytes()] if path.stat().st_size <= _MAX_BYTES else []
            path.unlink()
    guess = guess_spec(inputs, from_generator=True)
    return guess.spec if guess else None
