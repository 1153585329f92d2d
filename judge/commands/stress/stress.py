"""The whole of `judge stress`, on an open session."""

from collections.abc import Callable
from typing import NamedTuple

from judge.commands.stress.failures import Jury
from judge.commands.stress.result import StressFailure, StressOutcome, StressProgress, line_count
from judge.commands.stress.rounds import Caught, StressRounds
from judge.commands.stress.selection import Lineup, build_lineup
from judge.commands.stress.shrink import Reducer
from judge.formats.case_store import free_name, save_case
from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.model.verdict import ExitStatus, Verdict
from judge.testgen.input_source import InputSource


class StressRequest(NamedTuple):
    lineup: Lineup
    first_seed: int
    # None stops after a default number, or a default time.
    rounds: int | None = None
    generator_arguments: tuple[str, ...] = ()
    # A name from `case_name`.
    save_as: str | None = None


def hunt(
    session: Session, request: StressRequest, on_progress: Callable[[StressProgress], None]
) -> StressOutcome:
    """After an interrupt, return what had been found, and save nothing."""
    source = InputSource(session, request.generator_arguments)
    jury = Jury(session, build_lineup(session, request.lineup))
    list(session.pool.map(source.check_seeding, [request.first_seed]))

    rounds = StressRounds(jury, source, request.first_seed, request.rounds)
    caught, status = None, ExitStatus.OK
    try:
        caught = rounds.search(on_progress)
    except KeyboardInterrupt:
        status = ExitStatus.INTERRUPTED
    progress = rounds.progress

    failure = None
    if caught:
        reducer = Reducer(jury, source, caught, will_save=bool(request.save_as))
        if caught.finding.result.verdict is not Verdict.CE:
            reducer.run(lambda size: on_progress(progress._replace(shrunk_bytes=size)))
        status = ExitStatus.INTERRUPTED if reducer.interrupted else ExitStatus.FAILED
        generated, best = caught.input.read_bytes(), reducer.best
        failure = StressFailure(
            best.finding, best.seed, best.input.read_bytes(), line_count(generated), len(generated)
        )
        if request.save_as and not reducer.interrupted:
            try:
                rounds.require_trusted(best.finding)
                failure = _saved(session, request.save_as, best, failure)
            except JudgeError as error:
                # The report still has to show the input, or it would be lost.
                session.note(str(error))
                status = ExitStatus.ERROR
    return StressOutcome(
        problem=session.problem,
        judged=jury.lineup.judged,
        panel=jury.lineup.panel,
        first_seed=request.first_seed,
        rounds=progress.rounds,
        elapsed_s=progress.elapsed_s,
        failure=failure,
        unconfirmed=tuple(rounds.unconfirmed),
        skipped=tuple(rounds.skipped),
        status=status,
    )


def _saved(session: Session, wanted: str, caught: Caught, failure: StressFailure) -> StressFailure:
    answer = caught.finding.answer
    if caught.finding.result.verdict is Verdict.CE:
        session.note("nothing was saved, as the input is not what fails")
    elif answer is None:
        session.note("nothing was saved, as no answer to this input can be trusted")
    else:
        # The name was free at the start, but a search may take long.
        name = free_name(session.problem, wanted)
        labels = save_case(session.problem, name, caught.input, answer)
        return failure._replace(saved=labels, saved_name=name)
    return failure
