"""Choose the solutions that can be mutated."""

from collections.abc import Iterable
from typing import NamedTuple

from judge.commands.mutate.edits.source import Source
from judge.model.errors import JudgeError
from judge.model.problem import Solution
from judge.model.quantities import short_list


class Originals(NamedTuple):
    """The solutions to mutate, and those that cannot be mutated."""

    chosen: tuple[Solution, ...]
    # Each solution comes with the reason why it cannot be mutated.
    left_out: tuple[tuple[Solution, str], ...]


def choose_originals(solutions: Iterable[Solution], *, named: bool) -> Originals:
    """Choose the solutions to mutate. Raise JudgeError if there are none.

    A must-fail solution is never mutated. It is listed in `left_out` only if `named` is true, which
    means that the user named the solutions on the command line.
    """
    candidates = (each for each in solutions if named or each.expectation.must_pass)
    checked = [(each, _reason_to_skip(each)) for each in candidates]
    chosen = tuple(solution for solution, reason in checked if reason is None)
    left_out = tuple((solution, reason) for solution, reason in checked if reason)
    if not chosen:
        reasons = short_list([f"{solution.name} ({reason})" for solution, reason in left_out])
        raise JudgeError(
            "nothing to mutate: there is no usable Python solution that must pass every case"
            + (f"; left out: {reasons}" if reasons else "")
        )
    return Originals(chosen, left_out)


def _reason_to_skip(solution: Solution) -> str | None:
    """Return the reason why the solution cannot be mutated, or None if it can be."""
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
