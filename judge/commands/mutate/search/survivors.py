"""Find small inputs that tell the surviving mutants from their originals, and save them."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from judge.commands.mutate.mutant_files import RunnableMutant
from judge.commands.mutate.result import Halt, MutateProgress, Mutation, Survivor, Witness
from judge.commands.mutate.search.answers import Disputed
from judge.commands.mutate.search.killing_inputs import DEFAULT_ROUNDS, Hunt
from judge.commands.mutate.search.minimize import Cover, Trap
from judge.formats.case_store import case_files, case_name, save_case
from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.model.problem import Problem, Solution
from judge.model.verdict import ExitStatus
from judge.testgen.input_source import InputSource
from judge.testgen.oracle import Oracle, build_voters, choose_voters, must_pass

INTERRUPTED = Halt(ExitStatus.INTERRUPTED, "interrupted")
_NO_GENERATOR = (
    "the problem has no generator, so no input was tried on the survivors; write a program that "
    "takes a seed as its argument and prints one input, and name it in judge.yaml: "
    "`generator: problem/generate.py`"
)


class SearchRequest(NamedTuple):
    seed: int
    # None lets it stop by itself.
    rounds: int | None
    generator_arguments: Sequence[str]
    save: bool
    # Gives all the problem's solutions, selected or not. Those that must pass confirm the answers.
    all_solutions: Callable[[], Sequence[Solution]]


class SearchPrograms(NamedTuple):
    source: InputSource
    oracle: Oracle


def build_search_programs(session: Session, search: SearchRequest) -> SearchPrograms | Halt:
    """Build every program that a search will run, or say why there can be no search."""
    problem = session.problem
    if problem.generator is None:
        return Halt(ExitStatus.FAILED, _NO_GENERATOR)
    try:
        source = InputSource(session, search.generator_arguments)
    except JudgeError as error:
        return Halt(ExitStatus.ERROR, str(error))
    solutions = (*problem.solutions, *search.all_solutions())
    voters = build_voters(session, choose_voters(problem, solutions), problem.solutions)
    built = {each.name for each in voters}
    tested = tuple(each for each in must_pass(solutions) if each.name in built)
    return SearchPrograms(source, Oracle(session, voters, tested))


def search_survivors(
    programs: SearchPrograms,
    mutation: Mutation,
    survivors: Mapping[RunnableMutant, Survivor],
    search: SearchRequest,
    show: Callable[[MutateProgress], None],
) -> Mutation:
    session, source = programs.oracle.session, programs.source
    found = dict(survivors)
    hunt = cover = halt = None
    names: list[str] = []
    try:
        hunt = Hunt(session, source, list(survivors))
        _hunt(hunt, search, show)
        if leads := {each: hunt.leads[each] for each in survivors if each in hunt.leads}:
            cover = Cover(programs.oracle, source)
            cover.run(leads, lambda done: show(MutateProgress("shrinking", done, len(leads))))
            for trap in cover.traps if search.save else ():
                names.append(_save(session.problem, trap))
    except Disputed as dispute:
        halt = Halt(ExitStatus.FAILED, str(dispute), dispute.seed)
    except JudgeError as error:
        halt = Halt(ExitStatus.ERROR, str(error))
    except KeyboardInterrupt:
        halt = INTERRUPTED

    for variant, message in list(hunt.errors.items()) if hunt else ():
        found[variant] = found[variant]._replace(error=found[variant].error or message)
    for variant, reason in cover.skipped_mutants.items() if cover else ():
        found[variant] = found[variant]._replace(skipped_because=reason)
    for index, trap in enumerate(cover.traps if cover else ()):
        given, name = trap.exam.case.input.read_bytes(), names[index] if names[index:] else None
        witness = Witness(index + 1, trap.seed, given, tuple(trap.exam.usage), name)
        found |= {each: Survivor(each.mutant, witness) for each in trap.victims}
    rounds = hunt.rounds if hunt else 0
    skipped = len(cover.skipped_inputs) if cover else 0
    return mutation._replace(
        survivors=tuple(found.values()), rounds=rounds, skipped=skipped, halt=halt
    )


def _hunt(hunt: Hunt, search: SearchRequest, show: Callable[[MutateProgress], None]) -> None:
    total, survivors = search.rounds or DEFAULT_ROUNDS, len(hunt.at_large)

    def on_progress() -> None:
        show(MutateProgress("searching", hunt.rounds, total, survivors - len(hunt.leads)))

    on_progress()
    hunt.run(search.seed, search.rounds, on_progress)


def _save(problem: Problem, trap: Trap) -> str:
    names = (case_name(problem, f"mutation/{number}") for number in count(1))
    name = next(name for name in names if not case_files(problem, name))
    save_case(problem, name, trap.exam.case.input, trap.exam.case.answer)
    return name
