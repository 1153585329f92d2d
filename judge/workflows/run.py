"""Judge every selected solution on every selected case."""

from collections.abc import Callable

from judge.engine.attempt import PlannedRun
from judge.engine.expectations import conclude
from judge.engine.schedule import judge_runs
from judge.execution.facilities import shortfalls, usable_cores
from judge.execution.pool import Pool
from judge.model.problem import Problem
from judge.model.result import Judgement, Result
from judge.problem.saved_text import clean_cases


def judge_problem(
    problem: Problem,
    jobs: int | None,
    note: Callable[[str], None],
    on_result: Callable[[Result], None],
) -> Judgement:
    """Use `jobs` runs at once, or one per core. After an interrupt, return what had finished."""
    for shortfall in shortfalls(problem.limits):
        note(shortfall)
    results = []
    try:
        with Pool(min(jobs or usable_cores(), problem.run_count)) as pool:
            if not problem.raw_cases:
                cases, repairs = clean_cases(problem.cases, pool.workspace)
                problem = problem._replace(cases=cases)
                if repairs:
                    note(repairs)
            runs = [
                PlannedRun(solution, case, problem.limits)
                for case in problem.cases
                for solution in problem.solutions
            ]
            for result in judge_runs(pool, runs):
                results.append(result)
                on_result(result)
    except KeyboardInterrupt:
        return conclude(problem, results, interrupted=True)
    return conclude(problem, results, interrupted=False)
