"""Decide which solutions are tested, and whose outputs they are compared with."""

from collections.abc import Callable
from typing import NamedTuple

from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.model.problem import Problem, Solution
from judge.model.verdict import Verdict
from judge.testgen.oracle import build_voters, choose_voters, must_pass


class SelectedSolutions(NamedTuple):
    """The solutions that are tested, and the voters: those whose outputs decide the answer."""

    tested: tuple[Solution, ...]
    # The reference solution alone, or all that have a vote. With an interactor, this may be empty.
    voters: tuple[Solution, ...]
    allows_one: bool = False


def select_solutions(
    problem: Problem,
    named: bool,
    all_solutions: Callable[[], tuple[Solution, ...]],
    *,
    allow_one: bool,
) -> SelectedSolutions:
    """Choose the solutions to test, and the voters, whose outputs decide the answer.

    `named` says whether the user named solutions on the command line. A must-fail solution is
    tested only if it was named. It is then also a voter if its expected verdict is TLE or MLE,
    because such a solution should still print the right output. With `allow_one`, a single solution
    is enough, and the search then looks only for crashes and broken limits.
    """
    tested = problem.solutions if named else must_pass(problem.solutions)
    if problem.reference or problem.interactor:
        # A reference or an interactor decides alone, so no other vote could change the answer.
        voters = choose_voters(problem, ())
    else:
        others = all_solutions() if named and len(must_pass(tested)) < 2 else ()
        voters = choose_voters(problem, (*others, *tested))
        # A brute force that must get TLE or MLE also votes. Otherwise a single other solution could
        # decide the answer alone, and each of its bugs would be reported as a WA of the brute
        # force.
        over_limit = (Verdict.TLE, Verdict.MLE)
        voters += tuple(each for each in tested if each.expectation.required_failure in over_limit)
    if allow_one and len(tested) == 1 and not (voters or problem.interactor):
        voters = tested
    selected = SelectedSolutions(tested, voters, allow_one and not problem.reference)
    _require_comparison(problem, selected)
    return selected


def build_selected(session: Session, selected: SelectedSolutions) -> SelectedSolutions:
    """Build the selected solutions, and return those that take part.

    A solution that only helps to decide the answer is left out if it does not build. The reference
    solution is never left out.
    """
    selected = selected._replace(voters=build_voters(session, selected.voters, selected.tested))
    _require_comparison(session.problem, selected)
    return selected


def _require_comparison(problem: Problem, selected: SelectedSolutions) -> None:
    """Raise JudgeError if there is nothing to compare an output with.

    Otherwise, exit status 0 would wrongly suggest that the outputs had been checked.
    """
    names = {each.name for each in (*selected.tested, *selected.voters)}
    if not selected.tested or not (selected.voters or problem.interactor):
        raise JudgeError(
            "there is no solution that must pass, so there is no trusted answer; "
            "add one to solutions/"
        )
    if len(names) < 2 and not (problem.interactor or selected.allows_one):
        advice = (
            "add a brute force; if it is too slow to pass, make it the `reference` in judge.yaml. "
            "To look only for crashes, add --debug"
        )
        advice = "name another solution" if problem.reference else advice
        raise JudgeError(f"there is no second solution to compare with {min(names)}; {advice}")
