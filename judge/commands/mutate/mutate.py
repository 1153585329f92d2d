"""The main steps of `judge mutate`.

It makes mutants (copies of a solution with one small change) and judges them on the cases. For a
mutant that passes every case, it then searches for an input that the mutant fails.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count

from judge.commands.mutate.existing_cases import MutantOutcome, judge_mutants
from judge.commands.mutate.mutant_files import MutantFolder, RunnableMutant
from judge.commands.mutate.mutant_runs import Baseline
from judge.commands.mutate.originals import Originals
from judge.commands.mutate.result import (
    EarlyStop,
    KillCount,
    MutateProgress,
    MutationResult,
    Survivor,
)
from judge.commands.mutate.search.survivors import (
    INTERRUPTED,
    SearchPrograms,
    SearchRequest,
    build_search_programs,
    search_survivors,
)
from judge.execution.confirm import run_and_confirm
from judge.judging.attempt import attempt
from judge.judging.judge_problem import judge_problem
from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.model.execution import Execution
from judge.model.result import Result
from judge.model.verdict import ExitStatus, Verdict


def mutate(
    session: Session,
    originals: Originals,
    search: SearchRequest,
    show: Callable[[MutateProgress], None],
) -> MutationResult:
    """Make mutants of the session's solutions, judge them, and search for missing cases.

    The session's solutions must be `originals.chosen`. After an interrupt, return what has been
    found so far.
    """
    mutation = MutationResult(session.problem, search.seed, originals.left_out)
    mutants: list[RunnableMutant] = []
    outcomes: dict[RunnableMutant, MutantOutcome] = {}
    programs: SearchPrograms | EarlyStop = INTERRUPTED
    try:
        # Build these programs first, because the user may edit them during the slow steps.
        programs = build_search_programs(session, search)
        if failures := _judge_originals(session, show):
            return mutation._replace(failures=failures)
        folders = [MutantFolder(session, solution) for solution in session.problem.solutions]
        baselines = _measure_baselines(session, folders)
        for mutant in (mutant for folder in folders for mutant in folder.write_mutants()):
            mutants.append(mutant)
            show(MutateProgress("making", len(mutants)))
        if not mutants:
            raise JudgeError("nothing to mutate: the solutions have no code that can be changed")
        alive = 0
        for outcome in judge_mutants(session.pool, mutants, baselines):
            outcomes[outcome.mutant] = outcome
            alive += not outcome.killed
            show(MutateProgress("judging", len(outcomes), len(mutants), alive))
    except KeyboardInterrupt:
        mutation = mutation._replace(early_stop=INTERRUPTED)

    judged = [outcomes[mutant] for mutant in mutants if mutant in outcomes]
    survivors = {
        outcome.mutant: Survivor(outcome.mutant.description, error=outcome.error)
        for outcome in judged
        if not outcome.killed
    }
    mutation = mutation._replace(
        kill_counts=_count_kills(session, judged),
        survivors=tuple(survivors.values()),
        cut_short=tuple(outcome.mutant.description for outcome in judged if outcome.cut_short),
    )
    if mutation.early_stop or not survivors:
        return mutation
    if isinstance(programs, EarlyStop):
        return mutation._replace(early_stop=programs)
    return search_survivors(programs, mutation, survivors, search, show)


def _judge_originals(
    session: Session, show: Callable[[MutateProgress], None]
) -> tuple[Result, ...]:
    """Judge the original solutions, and return the first failure of each.

    If an original solution fails a case, the failures of its mutants mean nothing.
    """
    done, total = count(1), session.problem.run_count
    problem_result = judge_problem(
        session, lambda _: show(MutateProgress("originals", next(done), total)), first_failure=True
    )
    if problem_result.status is ExitStatus.INTERRUPTED:
        raise KeyboardInterrupt
    return tuple(
        each.failures[0].with_details() for each in problem_result.solution_results if each.failures
    )


def _measure_baselines(session: Session, folders: Sequence[MutantFolder]) -> list[Baseline]:
    """Measure an unchanged copy of each solution on each case, run in the same way as a mutant."""
    executions: dict[str, dict[str, Execution]] = {case.name: {} for case in session.problem.cases}

    def run_copy(folder: MutantFolder, forked: bool) -> list[Result]:
        # If the copy passes only in fresh processes, its mutants are run that way too.
        folder.forked = forked
        runs = [folder.plan(folder.unchanged_copy, case) for case in session.problem.cases]
        return [each.untimed or each.result for each in session.pool.map(attempt, runs)]

    def failures_in(results: list[Result]) -> list[Result]:
        return [result for result in results if result.verdict is not Verdict.AC]

    for folder in folders:
        _, results = run_and_confirm(partial(run_copy, folder), failures_in)
        if failures := failures_in(results):
            first = min(failures, key=lambda result: result.case.name)
            raise JudgeError(
                f"{folder.solution.name} passes {first.case.name}, but an unchanged copy of it "
                f"gets {first.verdict} ({first.message}); make its output depend only on "
                "the input, or name other solutions to mutate"
            )
        for result in results:
            assert result.execution
            executions[result.case.name][folder.solution.name] = result.execution
    return [Baseline(case, executions[case.name]) for case in session.problem.cases]


def _count_kills(session: Session, outcomes: Sequence[MutantOutcome]) -> tuple[KillCount, ...]:
    judged = Counter(outcome.mutant.description.solution.name for outcome in outcomes)
    killed = Counter(
        outcome.mutant.description.solution.name for outcome in outcomes if outcome.killed
    )
    solutions = session.problem.solutions
    return tuple(KillCount(each, judged[each.name], killed[each.name]) for each in solutions)
