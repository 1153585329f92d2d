"""Call a problem's generator, so that a seed means the same input in every command."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from judge.engine.helpers import call_helper
from judge.engine.session import Session
from judge.execution.runner import Runner
from judge.model.errors import JudgeError
from judge.model.program import Helper
from judge.problem.saved_text import clean_file

# The order of a set of strings would otherwise change from run to run, whatever the seed.
_FIXED_HASHES = ("PYTHONHASHSEED", "0")


class Generator(NamedTuple):
    helper: Helper
    # They follow the seed.
    arguments: tuple[str, ...] = ()
    raw: bool = False


def prepare_generator(session: Session, arguments: Sequence[str] = ()) -> Generator:
    """Build it, on the session's own thread."""
    problem = session.problem
    if problem.generator is None:
        raise JudgeError(
            "the problem has no generator; write a program that takes a seed as its first "
            "argument and prints one input, and name it in judge.yaml: "
            "`generator: problem/generate.py`"
        )
    name, command = session.helper(problem.generator)
    command = command._replace(environment=(*command.environment, _FIXED_HASHES))
    return Generator(Helper(name, command), tuple(arguments), problem.raw_cases)


def generate_input(runner: Runner, generator: Generator, seed: int, *, warm: bool = False) -> Path:
    """Return a new temporary file, which the caller may remove. Raises HelperError."""
    call_helper(runner, generator.helper, (str(seed), *generator.arguments), warm=warm)
    return keep_generated(runner, generator)


def keep_generated(runner: Runner, generator: Generator) -> Path:
    """Keep what the generator has just printed, cleaned as a case file would be."""
    if not generator.raw:
        copy = runner.new_path()
        if clean_file(runner.stdout_path, copy, f"the output of {generator.helper.name}"):
            return copy
    return runner.keep_stdout()
