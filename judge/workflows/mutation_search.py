"""Find small inputs that tell the surviving mutants from their originals, and save them."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from judge.engine.mutants.answering import Disputed
from judge.engine.mutants.covering import Cover, Trap
from judge.engine.mutants.hunting import DEFAULT_ROUNDS, Hunt
from judge.engine.mutants.staging import Variant
from judge.engine.session import Session
from judge.engine.shrinking.inputs import InputSource
from judge.model.errors import JudgeError
from judge.model.mutation import Halt, Mutation, Progress, Survivor, Witness
from judge.model.problem import Problem, Solution
from judge.model.program import BuildFailure
from judge.model.quantities import some
from judge.model.verdict import Status
from judge.problem.case_store import case_files, case_name, save_case

INTERRUPTED = Halt(Status.INTERRUPTED, "interrupted")


class Search(NamedTuple):
    seed: int
    # None lets it stop by itself.
    rounds: int | None
    generator_arguments: Sequence[str]
    save: bool
    # Gives all the problem's solutions, selected or not. Those that must pass confirm the answers.
    all_solutions: Callable[[], Sequence[Solution]]


def search_survivors(
    session: Session,
    mutation: Mutation,
    survivors: Mapping[Variant, Survivor],
    search: Search,
    show: Callable[[Progress], None],
) -> Mutation:
    found = dict(survivors)
    hunt = cover = halt = None
    names: list[str] = []
    try:
        source = InputSource(session, search.generator_arguments)
        hunt = Hunt(session, source, list(survivors))
        _hunt(hunt, search, show)
        if leads := {each: hunt.leads[each] for each in survivors if each in hunt.leads}:
            cover = Cover(session, source, _accepted(session, search))
            cover.run(leads, lambda done: show(Progress("shrinking", done, len(leads))))
            for trap in cover.traps if search.save else ():
                names.append(_save(session.problem, trap))
    except Disputed as dispute:
        halt = Halt(Status.FAILED, str(dispute), dispute.seed)
    except JudgeError as error:
        halt = Halt(Status.ERROR, str(error))
    except KeyboardInterrupt:
        halt = INTERRUPTED

    for variant, message in list(hunt.errors.items()) if hunt else ():
        found[variant] = found[variant]._replace(error=found[variant].error or message)
    for index, trap in enumerate(cover.traps if cover else ()):
        given, name = trap.exam.case.input.read_bytes(), names[index] if names[index:] else None
        witness = Witness(index + 1, trap.seed, given, tuple(trap.exam.usage), name)
        found |= {each: Survivor(each.mutant, witness) for each in trap.victims}
    rounds = hunt.rounds if hunt else 0
    return mutation._replace(survivors=tuple(found.values()), rounds=rounds, halt=halt)


def _hunt(hunt: Hunt, search: Search, show: Callable[[Progress], None]) -> None:
    total, survivors = search.rounds or DEFAULT_ROUNDS, len(hunt.at_large)

    def on_progress() -> None:
        show(Progress("searching", hunt.rounds, total, survivors - len(hunt.leads)))

    on_progress()
    hunt.run(search.seed, search.rounds, on_progress)


def _accepted(session: Session, search: Search) -> list[Solution]:
    problem = session.problem
    candidates = (*problem.solutions, problem.reference, *search.all_solutions())
    accepted = {each.name: each for each in candidates if each and each.must_get is None}
    session.build(accepted.values())
    builds = {name: session.build_of(solution) for name, solution in accepted.items()}
    unbuilt = [name for name, build in builds.items() if isinstance(build, BuildFailure)]
    if unbuilt:
        session.note(f"not built, so confirming no answer (`judge run` says why): {some(unbuilt)}")
    return [solution for name, solution in accepted.items() if name not in unbuilt]


def _save(problem: Problem, trap: Trap) -> str:
    names = (case_name(problem, f"mutation/{number}") for number in count(1))
    name = next(name for name in names if not case_files(problem, name))
    case = trap.exam.case
    save_case(problem, name, case.input, None if problem.interactor else case.answer)
    return name
