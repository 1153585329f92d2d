"""Run the whole search for missing cases.

For the survivors (the mutants that pass every case), find inputs that they fail. Then shrink these
inputs, and save them as cases if the user asked for that.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from judge.commands.mutate.mutant_set import RunnableMutant
from judge.commands.mutate.result import (
    EarlyStop,
    KillingInput,
    MutateProgress,
    MutationResult,
    Survivor,
)
from judge.commands.mutate.search.answers import UntrustedAnswer
from judge.commands.mutate.search.killing_inputs import DEFAULT_ROUNDS, InputSearch
from judge.commands.mutate.search.minimize import ConfirmedInput, InputMinimizer
from judge.formats.case_store import case_files, case_name, save_case
from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.model.problem import Problem, Solution
from judge.model.verdict import ExitStatus
from judge.testgen.generator import HOW_TO_GENERATE, require_generator
from judge.testgen.input_source import InputSource
from judge.testgen.oracle import Oracle, build_voters, choose_voters, must_pass

INTERRUPTED = EarlyStop(ExitStatus.INTERRUPTED, "interrupted")
_NO_GENERATOR = (
    "the problem has no generator or spec, so no new input was tried on the surviving mutants; "
    + HOW_TO_GENERATE
)


class SearchRequest(NamedTuple):
    """The user's options for the search."""

    seed: int
    # With None, the search uses the default number of rounds and a time budget.
    rounds: int | None
    generator_arguments: Sequence[str]
    save: bool
    # Returns all the problem's solutions, even those that are not selected. The solutions that must
    # pass confirm the answers.
    all_solutions: Callable[[], Sequence[Solution]]


class SearchPrograms(NamedTuple):
    """The programs that the search runs: those that make inputs, and those that give answers."""

    source: InputSource
    oracle: Oracle


def build_search_programs(session: Session, request: SearchRequest) -> SearchPrograms | EarlyStop:
    """Build every program that the search will run, or return why no search is possible."""
    problem = session.problem
    if not (problem.generator or problem.spec):
        return EarlyStop(ExitStatus.FAILED, _NO_GENERATOR)
    try:
        require_generator(problem, request.generator_arguments, session.note)
        source = InputSource(session, request.generator_arguments)
    except JudgeError as error:
        return EarlyStop(ExitStatus.ERROR, str(error))
    solutions = (*problem.solutions, *request.all_solutions())
    voters = build_voters(session, choose_voters(problem, solutions), problem.solutions)
    built = {each.name for each in voters}
    tested = tuple(each for each in must_pass(solutions) if each.name in built)
    return SearchPrograms(source, Oracle(session, voters, tested))


def search_survivors(
    programs: SearchPrograms,
    mutation: MutationResult,
    survivors: Mapping[RunnableMutant, Survivor],
    request: SearchRequest,
    show: Callable[[MutateProgress], None],
) -> MutationResult:
    """Search for inputs that the `survivors` fail, and return `mutation` with the results added."""
    session, source = programs.oracle.session, programs.source
    found = dict(survivors)
    search = InputSearch(session, source, list(survivors))
    minimizer = InputMinimizer(programs.oracle, source)
    early_stop = None
    names: list[str] = []
    try:
        _run_search(search, request, show)
        kills = {each: search.first_kills[each] for each in survivors if each in search.first_kills}
        minimizer.run(kills, lambda done: show(MutateProgress("shrinking", done, len(kills))))
        for confirmed in minimizer.confirmed_inputs if request.save else ():
            names.append(_save(session.problem, confirmed))
    except UntrustedAnswer as error:
        early_stop = EarlyStop(ExitStatus.FAILED, str(error), error.seed)
    except JudgeError as error:
        early_stop = EarlyStop(ExitStatus.ERROR, str(error))
    except KeyboardInterrupt:
        early_stop = INTERRUPTED

    for mutant, message in list(search.errors.items()):
        found[mutant] = found[mutant]._replace(error=found[mutant].error or message)
    for mutant, reason in minimizer.skipped_mutants.items():
        found[mutant] = found[mutant]._replace(skipped_because=reason)
    for index, confirmed in enumerate(minimizer.confirmed_inputs):
        content = confirmed.baseline.case.input.read_bytes()
        name = names[index] if names[index:] else None
        killing_input = KillingInput(
            index + 1, confirmed.seed, content, tuple(confirmed.baseline.executions), name
        )
        found |= {each: Survivor(each.description, killing_input) for each in confirmed.killed}
    return mutation._replace(
        survivors=tuple(found.values()),
        rounds=search.rounds,
        skipped=len(minimizer.skipped_inputs),
        early_stop=early_stop,
    )


def _run_search(
    search: InputSearch, request: SearchRequest, show: Callable[[MutateProgress], None]
) -> None:
    total, survivors = request.rounds or DEFAULT_ROUNDS, len(search.surviving)

    def on_progress() -> None:
        show(MutateProgress("searching", search.rounds, total, survivors - len(search.first_kills)))

    on_progress()
    search.run(request.seed, request.rounds, on_progress)


def _save(problem: Problem, confirmed: ConfirmedInput) -> str:
    """Save an input and its answer under the first free name `mutation/N`, and return that name."""
    names = (case_name(problem, f"mutation/{number}") for number in count(1))
    name = next(name for name in names if not case_files(problem, name))
    save_case(problem, name, confirmed.baseline.case.input, confirmed.baseline.case.answer)
    return name
