"""Decide which solutions are tested, and whose outputs they are compared with."""

from collections.abc import Callable
from typing import NamedTuple

from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.model.problem import Problem, Solution
from judge.model.verdict import Verdict
from judge.testgen.oracle import build_voters, choose_voters, must_pass


class Lineup(NamedTuple):
    judged: tuple[Solution, ...]
    # The reference alone, or all that have a vote. With an interactor it may be empty.
    panel: tuple[Solution, ...]


def choose_lineup(
    problem: Problem, named: bool, all_solutions: Callable[[], tuple[Solution, ...]]
) -> Lineup:
    """A must-fail solution is tested only when `named`, and has a vote only if it is just slow."""
    judged = problem.solutions if named else must_pass(problem.solutions)
    if problem.reference or problem.interactor:
        # Either one decides alone, so no other vote could change the answer.
        panel = choose_voters(problem, ())
    else:
        others = all_solutions() if named and len(must_pass(judged)) < 2 else ()
        panel = choose_voters(problem, (*others, *judged))
        # Or a brute force would be blamed for each bug of the only solution that must pass.
        over_limit = (Verdict.TLE, Verdict.MLE)
        panel += tuple(each for each in judged if each.expectation.required_failure in over_limit)
    lineup = Lineup(judged, panel)
    _require_opposition(problem, lineup)
    return lineup


def build_lineup(session: Session, lineup: Lineup) -> Lineup:
    """Build the solutions. Only a voter that the user did not ask for may fail to build."""
    lineup = lineup._replace(panel=build_voters(session, lineup.panel, lineup.judged))
    _require_opposition(session.problem, lineup)
    return lineup


def _require_opposition(problem: Problem, lineup: Lineup) -> None:
    """Status 0 would otherwise say that outputs had been checked."""
    names = {each.name for each in (*lineup.judged, *lineup.panel)}
    if not lineup.judged or not (lineup.panel or problem.interactor):
        raise JudgeError("no solution must pass, so none can be trusted; add one to solutions/")
    if len(names) < 2 and not problem.interactor:
        mend = "add a brute force, or name one that is too slow to pass as judge.yaml's `reference`"
        mend = "name another solution" if problem.reference else mend
        raise JudgeError(f"there is no second solution to compare with {min(names)}; {mend}")
