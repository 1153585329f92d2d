"""Choose the solutions that can be mutated."""

from collections.abc import Iterable
from typing import NamedTuple

from judge.commands.mutate.edits.source import Source
from judge.model.errors import JudgeError
from judge.model.problem import Solution
from judge.model.quantities import some


class Originals(NamedTuple):
    chosen: tuple[Solution, ...]
    # Each with the reason.
    left_out: tuple[tuple[Solution, str], ...]


def choose_originals(solutions: Iterable[Solution], *, named: bool) -> Originals:
    """Must-fail solutions are passed over in silence, unless the user `named` them."""
    candidates = (each for each in solutions if named or each.expectation.must_pass)
    obstacles = [(each, _obstacle(each)) for each in candidates]
    chosen = tuple(solution for solution, obstacle in obstacles if obstacle is None)
    left_out = tuple((solution, obstacle) for solution, obstacle in obstacles if obstacle)
    if not chosen:
        reasons = some([f"{solution.name} ({obstacle})" for solution, obstacle in left_out])
        raise JudgeError(
            "nothing to mutate: it takes a Python solution that must pass every case"
            + (f"; left out: {reasons}" if reasons else "")
        )
    return Originals(chosen, left_out)


def _obstacle(solution: Solution) -> str | None:
    language = solution.program.language
    if not solution.expectation.must_pass:
        return "not meant to pass every case"
    if solution.load_failure and solution.path.suffix == ".py":
        return solution.load_failure.message
    if language.family != "python" and ".py" not in language.extensions:
        return "not in Python"
    if solution.load_failure:
        return solution.load_failure.message
    if language.build:
        return f"its language, {language.name}, has a build step"
    for path in solution.program.sources:
        try:
            Source(path.read_bytes())
        except SyntaxError as error:
            return f"{path.name}:{error.lineno or 1} does not parse: {error.msg}"
        except (ValueError, RecursionError) as error:
            return f"{path.name} does not parse: {error}"
    return None
