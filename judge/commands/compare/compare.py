"""The whole of `judge compare`: check, time, conclude."""

from collections.abc import Callable

from judge.commands.compare.analysis import with_figures
from judge.commands.compare.result import CompareProgress, Comparison, Ending
from judge.commands.compare.rounds import TimingRounds
from judge.judging.expectations import conclude
from judge.judging.judge_problem import judge_problem
from judge.judging.plan import Keep
from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.model.problem import Problem
from judge.model.result import Result
from judge.model.verdict import ExitStatus


def without_must_fail(problem: Problem) -> Problem:
    solutions = tuple(each for each in problem.solutions if each.expectation.must_pass)
    if not solutions:
        raise JudgeError("every solution is one that must fail; name the ones to compare")
    return problem._replace(solutions=solutions)


def compare_variants(
    session: Session,
    budget_s: float,
    on_result: Callable[[Result], None],
    on_progress: Callable[[CompareProgress], None],
    *,
    keep: Keep = "none",
) -> Comparison:
    """The check is also the warm-up. After an interrupt, return what had been measured."""
    checked = judge_problem(session, on_result, keep=keep, first_failure=True)
    passed = [
        each.solution
        for each in checked.solution_results
        if not (each.failures or checked.not_run(each))
    ]
    rounds = TimingRounds(session, passed, keep)
    ending: Ending = "interrupted" if checked.status is ExitStatus.INTERRUPTED else "untimed"
    if passed and ending != "interrupted":
        try:
            ending = rounds.play(budget_s, on_progress)
        except KeyboardInterrupt:
            ending = "interrupted"

    late_failures = [record.failure for record in rounds.records if record.failure]
    results = [*checked.results, *late_failures]
    problem_result = conclude(session.problem, results, interrupted=ending == "interrupted")
    problem_result = problem_result._replace(first_failure=True)
    untimed = Comparison(
        problem_result=problem_result,
        variants=(),
        fastest=None,
        cases=(),
        start_ups=(),
        ending=ending,
        elapsed_s=rounds.elapsed_s,
        budget_s=budget_s,
    )
    return with_figures(untimed, rounds.passing, rounds.start_up.start_ups)
