"""Judge small faulty variants of the accepted solutions, to find the holes in the cases."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count

from judge.commands.mutate.existing_cases import Fate, judge_mutants
from judge.commands.mutate.mutant_files import RunnableMutant, Stage
from judge.commands.mutate.mutant_runs import Exam
from judge.commands.mutate.originals import Originals
from judge.commands.mutate.result import Halt, MutateProgress, Mutation, Survivor, Tally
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
) -> Mutation:
    """The session's solutions are the originals. After an interrupt, return what was found."""
    mutation = Mutation(session.problem, search.seed, originals.left_out)
    variants: list[RunnableMutant] = []
    fates: dict[RunnableMutant, Fate] = {}
    programs: SearchPrograms | Halt = INTERRUPTED
    try:
        # Built before the long steps, during which the user may edit them.
        programs = build_search_programs(session, search)
        if failures := _own_failures(session, show):
            return mutation._replace(failures=failures)
        stages = [Stage(session, solution) for solution in session.problem.solutions]
        exams = _measure(session, stages)
        for variant in (variant for stage in stages for variant in stage.variants()):
            variants.append(variant)
            show(MutateProgress("making", len(variants)))
        if not variants:
            raise JudgeError("nothing to mutate: the solutions have no code that can be changed")
        alive = 0
        for fate in judge_mutants(session.pool, variants, exams):
            fates[fate.variant] = fate
            alive += not fate.killed
            show(MutateProgress("judging", len(fates), len(variants), alive))
    except KeyboardInterrupt:
        mutation = mutation._replace(halt=INTERRUPTED)

    judged = [fates[variant] for variant in variants if variant in fates]
    survivors = {
        fate.variant: Survivor(fate.variant.mutant, error=fate.error)
        for fate in judged
        if not fate.killed
    }
    mutation = mutation._replace(
        tallies=_tallies(session, judged),
        survivors=tuple(survivors.values()),
        cut_short=tuple(fate.variant.mutant for fate in judged if fate.cut_short),
    )
    if mutation.halt or not survivors:
        return mutation
    if isinstance(programs, Halt):
        return mutation._replace(halt=programs)
    return search_survivors(programs, mutation, survivors, search, show)


def _own_failures(session: Session, show: Callable[[MutateProgress], None]) -> tuple[Result, ...]:
    """Return each original's first failure: against a wrong original, a kill means nothing."""
    done, total = count(1), session.problem.run_count
    problem_result = judge_problem(
        session, lambda _: show(MutateProgress("originals", next(done), total)), first_failure=True
    )
    if problem_result.status is ExitStatus.INTERRUPTED:
        raise KeyboardInterrupt
    return tuple(
        each.failures[0].whole() for each in problem_result.solution_results if each.failures
    )


def _measure(session: Session, stages: Sequence[Stage]) -> list[Exam]:
    """Run unchanged copies as the mutants will be run."""
    usage: dict[str, dict[str, Execution]] = {case.name: {} for case in session.problem.cases}

    def run_copy(stage: Stage, forked: bool) -> list[Result]:
        # If the copy passes only in fresh processes, its mutants are run that way too.
        stage.forked = forked
        runs = [stage.plan(stage.control, case) for case in session.problem.cases]
        return [each.untimed or each.result for each in session.pool.map(attempt, runs)]

    def failures_in(results: list[Result]) -> list[Result]:
        return [result for result in results if result.verdict is not Verdict.AC]

    for stage in stages:
        _, results = run_and_confirm(partial(run_copy, stage), failures_in)
        if failures := failures_in(results):
            first = min(failures, key=lambda result: result.case.name)
            raise JudgeError(
                f"{stage.solution.name} passes {first.case.name}, but an unchanged copy of it gets "
                f"{first.verdict} ({first.message}); its results must depend on the input alone, "
                "or name the other solutions to mutate"
            )
        for result in results:
            assert result.execution
            usage[result.case.name][stage.solution.name] = result.execution
    return [Exam(case, usage[case.name]) for case in session.problem.cases]


def _tallies(session: Session, fates: Sequence[Fate]) -> tuple[Tally, ...]:
    judged = Counter(fate.variant.mutant.solution.name for fate in fates)
    killed = Counter(fate.variant.mutant.solution.name for fate in fates if fate.killed)
    solutions = session.problem.solutions
    return tuple(Tally(each, judged[each.name], killed[each.name]) for each in solutions)
