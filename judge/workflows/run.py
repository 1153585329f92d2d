"""Judge every selected solution on every selected case."""

from collections.abc import Callable

from judge.engine.expectations import conclude
from judge.engine.plan import Keep
from judge.engine.schedule import judge_runs
from judge.engine.session import Session
from judge.model.result import Judgement, Result


def judge_problem(
    session: Session,
    on_result: Callable[[Result], None],
    *,
    fast: bool = False,
    keep: Keep = "none",
) -> Judgement:
    """After an interrupt, return what had finished."""
    problem = session.problem
    runs = [
        session.plan(solution, case, warm=fast, keep=keep)
        for case in problem.cases
        for solution in problem.solutions
    ]
    results = []
    interrupted = False
    try:
        for result in judge_runs(session.pool, runs):
            results.append(result)
            on_result(result)
    except KeyboardInterrupt:
        interrupted = True
    return conclude(problem, results, interrupted=interrupted)._replace(fast=fast)
