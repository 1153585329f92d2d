"""The main steps of `judge mutate`.

It makes mutants (copies of a solution with one small change) and judges them on the cases. For a
mutant that passes every case, it then searches for an input that the mutant fails.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import count

from judge.commands.mutate.baselines import measure_unchanged_copy
from judge.commands.mutate.existing_cases import MutantOutcome, judge_mutants
from judge.commands.mutate.mutant_runs import Baseline
from judge.commands.mutate.mutant_set import CannotMutate, MutantSet, RunnableMutant
from judge.commands.mutate.originals import Originals, is_c_or_cpp, nothing_to_mutate
from judge.commands.mutate.python_mutants import PythonMutants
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
from judge.judging.judge_problem import judge_problem
from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.model.execution import Execution
from judge.model.problem import Solution
from judge.model.result import Result, SolutionResult
from judge.model.verdict import ExitStatus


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
    mutant_sets: list[MutantSet] = []
    mutants: list[RunnableMutant] = []
    outcomes: dict[RunnableMutant, MutantOutcome] = {}
    programs: SearchPrograms | EarlyStop = INTERRUPTED
    try:
        # Build these programs first, because the user may edit them during the slow steps.
        programs = build_search_programs(session, search)
        original_results = _judge_originals(session, show)
        # If an original solution fails a case, the failures of its mutants mean nothing.
        if failures := [each.failures[0] for each in original_results if each.failures]:
            return mutation._replace(failures=tuple(map(Result.with_details, failures)))
        mutant_sets, baselines, left_out = _prepare(session, original_results, show)
        mutation = mutation._replace(left_out=(*mutation.left_out, *left_out))
        if not mutant_sets:
            raise nothing_to_mutate(mutation.left_out)
        for mutant in (
            mutant for mutant_set in mutant_sets for mutant in mutant_set.write_mutants()
        ):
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
        kill_counts=_count_kills(mutation, mutant_sets, judged),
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
) -> Sequence[SolutionResult]:
    """Judge each original solution until it fails a case."""
    done, total = count(1), session.problem.run_count
    problem_result = judge_problem(
        session, lambda _: show(MutateProgress("originals", next(done), total)), first_failure=True
    )
    if problem_result.status is ExitStatus.INTERRUPTED:
        raise KeyboardInterrupt
    return problem_result.solution_results


def _prepare(
    session: Session, originals: Sequence[SolutionResult], show: Callable[[MutateProgress], None]
) -> tuple[list[MutantSet], list[Baseline], list[tuple[Solution, str]]]:
    """Make each solution's set of mutants, and measure its unchanged copy on each case.

    Return the sets, the measurements, and the solutions that are left out, with the reasons.
    """
    mutant_sets, left_out = [], []
    executions: dict[str, dict[str, Execution]] = {case.name: {} for case in session.problem.cases}
    builds = count(1)
    for original in originals:
        solution = original.solution
        try:
            mutant_set = _make_mutant_set(
                session, solution, lambda: show(MutateProgress("building", next(builds)))
            )
            measured = measure_unchanged_copy(session, mutant_set, original.results)
        except CannotMutate as reason:
            left_out.append((solution, str(reason)))
            continue
        mutant_sets.append(mutant_set)
        for case_name, execution in measured.items():
            executions[case_name][solution.name] = execution
    baselines = [Baseline(case, executions[case.name]) for case in session.problem.cases]
    return mutant_sets, baselines, left_out


def _make_mutant_set(
    session: Session, solution: Solution, on_build: Callable[[], None]
) -> MutantSet:
    if not is_c_or_cpp(solution):
        return PythonMutants(session, solution)
    # Only C and C++ need tree-sitter, so it is imported here.
    from judge.commands.mutate.cpp.building import CombinedProgram

    return CombinedProgram(session, solution, on_build)


def _count_kills(
    mutation: MutationResult, mutant_sets: Sequence[MutantSet], outcomes: Sequence[MutantOutcome]
) -> tuple[KillCount, ...]:
    judged = Counter(outcome.mutant.description.solution.name for outcome in outcomes)
    killed = Counter(
        outcome.mutant.description.solution.name for outcome in outcomes if outcome.killed
    )
    built = {each.solution.name: (each.dropped, each.builds) for each in mutant_sets}
    left_out = {solution.name for solution, _ in mutation.left_out}
    return tuple(
        KillCount(each, judged[each.name], killed[each.name], *built.get(each.name, (0, 0)))
        for each in mutation.problem.solutions
        if each.name not in left_out
    )
