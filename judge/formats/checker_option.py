"""Apply the option `--checker` to a problem of any format."""

from collections.abc import Callable
from typing import TypeVar

from judge.checkers.names import parse_checker
from judge.model.checker import Exact, ProtocolProgram
from judge.model.errors import JudgeError
from judge.model.problem import Case, CaseGroup, Problem
from judge.model.quantities import short_list

CaseOrGroup = TypeVar("CaseOrGroup", Case, CaseGroup)


def with_checker(problem: Problem, name: str, note: Callable[[str], None]) -> Problem:
    """Return the problem with the built-in checker `name` in place of its own checker.

    The user gets a note if this replaces a checker program or a Kattis package's validator flags.
    Raise JudgeError if the problem has an interactor with which the checker cannot be used.
    """
    checker = parse_checker(name)
    if interactor := problem.interactor:
        if interactor.protocol == "kattis":
            raise JudgeError(
                f"--checker: the interactor {interactor.program.name} gives the verdict itself; "
                "remove the option"
            )
        if isinstance(checker, Exact):
            raise JudgeError(
                "--checker: `exact` cannot check the output of an interactor; write tokens, or "
                "remove the option"
            )
        note(f"--checker {name} checks only the OUTPUT file that {interactor.program.name} writes")
    flags = {" ".join(each.checker_arguments) for each in problem.cases or problem.groups} - {""}
    if isinstance(problem.checker, ProtocolProgram):
        note(f"--checker {name} replaces the checker program {problem.checker.program.name}")
    elif flags:
        listed = short_list([f"`{each}`" for each in sorted(flags)])
        note(f"--checker {name} replaces the package's validator flags: {listed}")
    rule = problem.time_limit_rule
    return problem._replace(
        checker=checker,
        cases=_without_flags(problem.cases),
        groups=_without_flags(problem.groups),
        special_cases=_without_flags(problem.special_cases),
        time_limit_rule=rule and rule._replace(cases=_without_flags(rule.cases)),
    )


def _without_flags(cases: tuple[CaseOrGroup, ...]) -> tuple[CaseOrGroup, ...]:
    """Remove the arguments for the problem's own checker, which would change the new one."""
    return tuple(each._replace(checker_arguments=()) for each in cases)
