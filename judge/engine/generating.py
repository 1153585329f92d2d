"""Call a problem's generator, so that a seed means the same input in every command."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from judge.engine.helpers import HELPER_LIMITS, call_helper
from judge.engine.session import Session
from judge.execution.runner import Runner
from judge.model.errors import JudgeError
from judge.model.execution import Limits
from judge.model.problem import Problem
from judge.model.program import Helper, Program
from judge.problem.saved_text import clean_file

# The order of a set of strings would otherwise change from run to run, whatever the seed.
_FIXED_HASHES = ("PYTHONHASHSEED", "0")


class Generator(NamedTuple):
    helper: Helper
    # They follow the seed.
    arguments: tuple[str, ...] = ()
    raw: bool = False


def require_generator(problem: Problem) -> Program:
    """Return the generator. Ask before opening a session, which may time a whole package."""
    if problem.generator is None:
        raise JudgeError(
            "the problem has no generator; write a program that takes a seed as its first "
            "argument and prints one input, and name it in judge.yaml: "
            "`generator: problem/generate.py`"
        )
    return problem.generator


def prepare_generator(session: Session, arguments: Sequence[str] = ()) -> Generator:
    """Build it, on the session's own thread."""
    problem = session.problem
    name, command = session.helper(require_generator(problem))
    command = command._replace(environment=(*command.environment, _FIXED_HASHES))
    return Generator(Helper(name, command), tuple(arguments), problem.raw_cases)


def generate_input(
    runner: Runner,
    generator: Generator,
    seed: int,
    *,
    warm: bool = False,
    limits: Limits = HELPER_LIMITS,
) -> Path:
    """Return a new temporary file, which the caller may remove. Raises HelperError."""
    call_helper(
        runner, generator.helper, (str(seed), *generator.arguments), limits=limits, warm=warm
    )
    return keep_generated(runner, generator)


def keep_generated(runner: Runner, generator: Generator) -> Path:
    """Keep what the generator has just printed, cleaned as a case file would be."""
    if not generator.raw:
        copy = runner.new_path()
        if clean_file(runner.stdout_path, copy, f"the output of {generator.helper.name}"):
            return copy
    return runner.keep_stdout()
