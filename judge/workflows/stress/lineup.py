"""Decide which solutions are tested, and whose outputs they are held against."""

from collections.abc import Callable
from typing import NamedTuple

from judge.engine.session import Session
from judge.model.errors import JudgeError
from judge.model.problem import Problem, Solution
from judge.model.program import BuildFailure
from judge.model.verdict import Verdict


class Lineup(NamedTuple):
    judged: tuple[Solution, ...]
    # The reference alone, or all that have a vote. With an interactor it may be empty.
    panel: tuple[Solution, ...]


def choose_lineup(
    problem: Problem, named: bool, all_solutions: Callable[[], tuple[Solution, ...]]
) -> Lineup:
    """A must-fail solution is tested only when `named`, and has a vote only if it is just slow."""
    judged = problem.solutions if named else _must_pass(problem.solutions)
    if problem.reference:
        panel: tuple[Solution, ...] = (problem.reference,)
    elif problem.interactor:
        panel = ()
    else:
        panel = _must_pass(judged)
        if named and len(panel) < 2:
            panel = tuple(
                {each.name: each for each in (*_must_pass(all_solutions()), *panel)}.values()
            )
        # Or a brute force would be blamed for each bug of the only solution that must pass.
        panel += tuple(each for each in judged if each.must_get in (Verdict.TLE, Verdict.MLE))
    lineup = Lineup(judged, panel)
    _require_opposition(problem, lineup)
    return lineup


def build_lineup(session: Session, lineup: Lineup) -> Lineup:
    """A voter that was not asked for and does not build loses its vote."""
    session.build((*lineup.panel, *lineup.judged))
    panel = []
    for voter in lineup.panel:
        optional = voter not in lineup.judged and not session.problem.reference
        if optional and isinstance(session.build_of(voter), BuildFailure):
            session.note(f"{voter.name} does not build, so it has no vote")
        else:
            panel.append(voter)
    lineup = lineup._replace(panel=tuple(panel))
    _require_opposition(session.problem, lineup)
    return lineup


def _must_pass(solutions: tuple[Solution, ...]) -> tuple[Solution, ...]:
    return tuple(each for each in solutions if each.must_get is None)


def _require_opposition(problem: Problem, lineup: Lineup) -> None:
    """Status 0 would otherwise say that outputs had been checked."""
    names = {each.name for each in (*lineup.judged, *lineup.panel)}
    if not lineup.judged or not (lineup.panel or problem.interactor):
        raise JudgeError("no solution must pass, so none can be trusted; add one to solutions/")
    if len(names) < 2 and not problem.interactor:
        mend = "add a brute force, or name one that is too slow to pass as judge.yaml's `reference`"
        mend = "name another solution" if problem.reference else mend
        raise JudgeError(f"there is no second solution to hold against {min(names)}; {mend}")
