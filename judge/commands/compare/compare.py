"""The steps of `judge compare`: check the variants, time them, and compute the statistics."""

from collections.abc import Callable

from judge.commands.compare.analysis import with_statistics
from judge.commands.compare.result import CompareProgress, Comparison, Ending
from judge.commands.compare.rounds import TimingRounds
from judge.judging.expectations import evaluate_results
from judge.judging.judge_problem import judge_problem
from judge.judging.plan import Keep
from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.model.problem import Problem
from judge.model.result import Result
from judge.model.verdict import ExitStatus


def without_must_fail(problem: Problem) -> Problem:
    """Keep only the solutions that must pass. Raise JudgeError if there are none."""
    solutions = tuple(each for each in problem.solutions if each.expectation.must_pass)
    if not solutions:
        raise JudgeError("there are only must-fail solutions; name the ones to compare")
    return problem._replace(solutions=solutions)


def compare_variants(
    session: Session,
    budget_s: float,
    on_result: Callable[[Result], None],
    on_progress: Callable[[CompareProgress], None],
    *,
    keep: Keep = "none",
) -> Comparison:
    """Judge every variant on every case, and then time the variants that passed.

    The judging runs also fill the system's caches, so the timing needs no separate warm-up. After
    an interrupt, return what was measured so far.
    """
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
            ending = rounds.run(budget_s, on_progress)
        except KeyboardInterrupt:
            ending = "interrupted"

    timing_failures = [record.failure for record in rounds.records if record.failure]
    results = [*checked.results, *timing_failures]
    problem_result = evaluate_results(session.problem, results, interrupted=ending == "interrupted")
    problem_result = problem_result._replace(first_failure=True)
    untimed = Comparison(
        problem_result=problem_result,
        variants=(),
        fastest=None,
        cases=(),
        ending=ending,
        elapsed_s=rounds.elapsed_s,
        budget_s=budget_s,
    )
    return with_statistics(untimed, rounds.passing, rounds.start_up.start_ups)
