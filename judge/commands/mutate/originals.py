"""Choose the solutions that can be mutated."""

from collections.abc import Iterable
from typing import NamedTuple

from judge.commands.mutate.edits.source import Source
from judge.languages.building.compilers import compiler_of
from judge.languages.table import BUILT_IN
from judge.model.errors import JudgeError
from judge.model.problem import Solution
from judge.model.program import Language
from judge.model.quantities import short_list

_C_EXTENSIONS = {
    each for language in BUILT_IN if language.family == "c" for each in language.extensions
}
_ONLY_IF_NAMED = (
    "there is a Python solution, so C and C++ are mutated only if you name them: "
    "run `judge mutate NAME`"
)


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
    # Scripts rely on a plain `judge mutate` giving the result of the Python solutions alone.
    if not named and any(not (reason or is_c_or_cpp(each)) for each, reason in checked):
        checked = [
            (each, reason or (_ONLY_IF_NAMED if is_c_or_cpp(each) else None))
            for each, reason in checked
        ]
    chosen = tuple(solution for solution, reason in checked if reason is None)
    left_out = tuple((solution, reason) for solution, reason in checked if reason)
    if not chosen:
        raise nothing_to_mutate(left_out)
    return Originals(chosen, left_out)


def nothing_to_mutate(left_out: Iterable[tuple[Solution, str]]) -> JudgeError:
    """Return the error for a problem whose solutions were all left out, for these reasons."""
    reasons = short_list([f"{solution.name} ({reason})" for solution, reason in left_out])
    return JudgeError(
        "nothing to mutate: there is no usable solution in Python, C or C++ that must pass every "
        "case" + (f"; left out: {reasons}" if reasons else "")
    )


def is_c_or_cpp(solution: Solution) -> bool:
    """Return whether the solution is in C or C++, also under a language that the user defined."""
    language = solution.program.language
    return language.family == "c" or solution.program.sources[0].suffix in _C_EXTENSIONS


def _reason_to_skip(solution: Solution) -> str | None:
    """Return the reason why the solution cannot be mutated, or None if it can be."""
    language = solution.program.language
    if not solution.expectation.must_pass:
        return "not meant to pass every case"
    if solution.load_failure and solution.path.suffix == ".py":
        return solution.load_failure.message
    if is_c_or_cpp(solution):
        return solution.load_failure.message if solution.load_failure else _unusable_build(language)
    if language.family != "python" and ".py" not in language.extensions:
        return "not in Python, C or C++"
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


def _unusable_build(language: Language) -> str | None:
    """Return the reason why mutants cannot be built with a C or C++ build command, if any."""
    compiler = compiler_of(language.build)
    if compiler and compiler.kind == "c" and {"{source}", "{sources}"} & {*language.build}:
        return None
    return f"{language.setting('build')} must start GCC or clang directly"
