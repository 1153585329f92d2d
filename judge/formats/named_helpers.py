"""Apply --spec, --generator and --reference, which take the place of those keys in judge.yaml."""

import os
from collections.abc import Callable
from pathlib import Path

from judge.formats.config import Config
from judge.formats.selection import Selection
from judge.languages.programs import read_program
from judge.model.errors import JudgeError
from judge.model.problem import Problem, Solution, SpecFile


def with_named_helpers(
    problem: Problem, selection: Selection, read: Callable[[Selection], Problem]
) -> Problem:
    """Return the problem with the files that the command line names. `read` loads it again."""
    if selection.spec:
        name = _name(problem, selection, "--spec", selection.spec)
        # The user asks for inputs from this spec, so the problem's generator is not used.
        problem = problem._replace(spec=SpecFile(name, problem.root / name), generator=None)
    if selection.generator:
        name = _name(problem, selection, "--generator", selection.generator)
        # Unlike the problem's own generator, this one may need the user's compiler flags.
        generator = read_program(name, problem.root, Config(problem.root).languages)
        problem = problem._replace(generator=generator)
    if selection.reference:
        only_reference = selection._replace(
            solutions=(selection.reference,), without_cases=True, without_solutions=False
        )
        try:
            (reference,) = read(only_reference).solutions
        except JudgeError as error:
            raise JudgeError(f"--reference: {error}") from None
        problem = problem._replace(reference=Solution(reference.program))
    return problem


def _name(problem: Problem, selection: Selection, flag: str, argument: str) -> str:
    """Return the path from the problem folder to the file that an option names."""
    places = (base / argument for base in selection.bases(problem.root))
    path = next(filter(os.path.lexists, places), None)
    if path is None:
        raise JudgeError(f"{flag} {argument}: no such file")
    if flag == "--spec" and not path.is_file():
        raise JudgeError(f"{flag} {argument}: is not a file; save the spec in a text file")
    return os.path.relpath(Path(path.parent.resolve(), path.name), problem.root)
