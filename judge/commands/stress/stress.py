"""Run the steps of `judge stress`: search for a failure, shrink its input, and save it."""

from collections.abc import Callable
from typing import NamedTuple

from judge.commands.stress.failures import FailureFinder
from judge.commands.stress.result import StressFailure, StressOutcome, StressProgress, line_count
from judge.commands.stress.rounds import FailingInput, StressRounds
from judge.commands.stress.selection import SelectedSolutions, build_selected
from judge.commands.stress.shrink import FailureShrinker
from judge.formats.case_store import save_case, unused_name
from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.model.verdict import ExitStatus, Verdict
from judge.testgen.input_source import InputSource


class StressRequest(NamedTuple):
    """What the user asked `judge stress` to do."""

    selected: SelectedSolutions
    first_seed: int
    # If this and `budget_s` are None, the search stops after `DEFAULT_ROUNDS` or `DEFAULT_SECONDS`.
    rounds: int | None = None
    generator_arguments: tuple[str, ...] = ()
    # The name for the new case, as `case_name` returns it. If this is None, nothing is saved.
    save_as: str | None = None
    budget_s: float | None = None
    shrinks: bool = True


def stress_test(
    session: Session,
    request: StressRequest,
    on_progress: Callable[[StressProgress], None],
    show_step: Callable[[str], None],
) -> StressOutcome:
    """Search for a failing input, shrink it, and save it as a case if the user asked for that.

    After an interrupt, this returns what was found so far, and saves nothing. `show_step` gets the
    text for the status line while the line of a crash is being found.
    """
    source = InputSource(session, request.generator_arguments)
    finder = FailureFinder(session, build_selected(session, request.selected))
    from_spec = source.spec_inputs
    if from_spec:
        finder = finder._replace(
            voter_limit_s=session.problem.limits.time_s, doubts_inputs=source.is_unchecked_guess
        )
    session.pool.call(source.check_seeding, request.first_seed)
    guessed_spec = from_spec.spec.text if from_spec and from_spec.is_guess else None

    rounds = StressRounds(finder, source, request.first_seed, request.rounds, request.budget_s)
    found, status = None, ExitStatus.OK
    try:
        found = rounds.search(on_progress)
    except KeyboardInterrupt:
        status = ExitStatus.INTERRUPTED
    except JudgeError as error:
        for line in ("the guessed spec is:", *guessed_spec.splitlines()) if guessed_spec else ():
            error.add_note(line)
        raise
    progress = rounds.progress

    failure = None
    if found:
        shrinker = FailureShrinker(finder, source, found, will_save=bool(request.save_as))
        if request.shrinks and found.failure.result.verdict is not Verdict.CE:
            shrinker.run(lambda size: on_progress(progress._replace(shrunk_bytes=size)))
        status = ExitStatus.INTERRUPTED if shrinker.interrupted else ExitStatus.FAILED
        best = shrinker.best
        used_guess = best is not found and shrinker.guessed_spec is not None
        guessed_spec = shrinker.guessed_spec if used_guess else guessed_spec
        failure = _describe(source, found, best, used_guess)
        if request.save_as and not shrinker.interrupted:
            try:
                rounds.require_trusted(best.failure)
                failure = _save(session, request.save_as, best, failure)
            except JudgeError as error:
                # The report still has to show the input, or it would be lost.
                session.note(str(error))
                status = ExitStatus.ERROR
        if status is not ExitStatus.INTERRUPTED:
            try:
                from judge.judging.crash_reruns import diagnose

                (result,) = diagnose(session, [failure.details.result], show_step)
                failure = failure._replace(details=failure.details._replace(result=result))
            except KeyboardInterrupt:
                status = ExitStatus.INTERRUPTED
    return StressOutcome(
        problem=session.problem,
        tested=finder.selected.tested,
        voters=finder.selected.voters,
        first_seed=request.first_seed,
        rounds=progress.rounds,
        elapsed_s=progress.elapsed_s,
        failure=failure,
        unconfirmed=tuple(rounds.unconfirmed),
        skipped=tuple(rounds.skipped),
        status=status,
        inputs_from="generator" if source.generator else "spec" if source.spec else "samples",
        guessed_spec=guessed_spec,
    )


def _describe(
    source: InputSource, found: FailingInput, best: FailingInput, used_guess: bool
) -> StressFailure:
    """Describe the failure on `best`, which is `found` after shrinking."""
    generated, text = found.input.read_bytes(), best.input.read_bytes()
    failure = StressFailure(best.failure, best.seed, text, line_count(generated), len(generated))
    if best.failure.result.verdict is Verdict.CE:
        return failure
    if source.spec_inputs and source.is_unchecked_guess:
        outside = source.spec_inputs.outside_guess(text)
        return failure._replace(is_unchecked=True, outside_guess=outside)
    return failure._replace(is_unchecked=used_guess)


def _save(
    session: Session, wanted: str, found: FailingInput, failure: StressFailure
) -> StressFailure:
    """Save the input and its answer as a case, if possible. Return `failure` with the new files."""
    answer = found.failure.answer
    if found.failure.result.verdict is Verdict.CE:
        session.note("nothing was saved, because the solution does not build")
    elif failure.is_unchecked:
        session.note(
            "nothing was saved, because the input comes from a guess and may be illegal; put the "
            "guessed spec in a file, correct it, and name it with --spec"
        )
    elif answer is None:
        session.note("nothing was saved, because this input has no trusted answer")
    else:
        # The name was free at the start, but a case may have been added during a long search.
        name = unused_name(session.problem, wanted)
        labels = save_case(session.problem, name, found.input, answer)
        return failure._replace(saved=labels, saved_name=name)
    return failure
