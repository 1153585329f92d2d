"""Try the problem's own programs: generator, tidy, visualizer and reference."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from judge.engine.generating import generate_input, prepare_generator
from judge.engine.helpers import NO_INPUT, HelperError, call_helper
from judge.engine.session import Session
from judge.engine.tidying import tidy_input
from judge.engine.validating import Validator, prepare_validators, validate_case
from judge.execution.runner import Runner
from judge.model.checkup import Section
from judge.model.errors import JudgeError
from judge.model.problem import Case
from judge.model.program import BuildFailure, Program
from judge.problem.chunks import digest
from judge.workflows.add_input import on_one_runner
from judge.workflows.check_inputs import broken_program

# Enough that a generator of even a few different inputs shows two of them.
_SEEDS = range(1, 9)
Trial = Callable[[Session, Program, Case | None], str | None]


def check_helpers(session: Session, valid_cases: Sequence[Case]) -> Iterator[Section]:
    problem = session.problem
    smallest = min(valid_cases, key=lambda case: case.input.stat().st_size, default=None)
    reference = problem.reference
    unjudged = reference and all(reference.name != each.name for each in problem.solutions)
    trials: tuple[tuple[str, Program | None, Trial, str], ...] = (
        ("generator", problem.generator, _try_generator, "repeats itself for a seed, and varies"),
        ("tidy", problem.tidy, _try_tidy, "runs"),
        ("visualizer", problem.visualizer, _try_visualizer, "runs"),
        ("reference", reference.program if reference and unjudged else None, _try_build, "builds"),
    )
    for topic, program, trial, all_well in trials:
        if program is None:
            continue
        try:
            fault = trial(session, program, smallest)
        except JudgeError as error:
            fault = str(error)
        findings = (broken_program([program], fault),) if fault else ()
        yield Section(topic, f"{program.name} {all_well}", findings)


def _try_generator(session: Session, program: Program, _: Case | None) -> str | None:
    generator = prepare_generator(session)
    validators: Sequence[Validator] = ()
    # A broken validator has a finding of its own.
    with suppress(JudgeError):
        validators = prepare_validators(session)

    def try_seed(runner: Runner, seed: int) -> tuple[int, bytes, str | None]:
        try:
            path = generate_input(runner, generator, seed, warm=True)
        except HelperError as error:
            raise HelperError(f"{error} (seed {seed})") from None
        return seed, digest(path), _rejection(session, runner, validators, path)

    outcomes = sorted(session.pool.map(try_seed, [_SEEDS[0], *_SEEDS]), key=lambda each: each[0])
    for seed, _digest, rejection in outcomes:
        if rejection:
            return f"prints an invalid input for seed {seed}: {rejection}"
    if outcomes[0][1] != outcomes[1][1]:
        return "prints two different inputs for one seed; seed it from its first argument"
    if len({printed for _, printed, _ in outcomes}) == 1:
        return f"prints the same input for {len(_SEEDS)} seeds; seed it from its first argument"
    return None


def _rejection(
    session: Session, runner: Runner, validators: Sequence[Validator], path: Path
) -> str | None:
    case = session.problem.bare_case("generated", path, NO_INPUT)
    try:
        rejection = validate_case(runner, validators, case, warm=True)
    except HelperError:
        return None
    return str(rejection) if rejection else None


def _try_tidy(session: Session, program: Program, case: Case | None) -> str | None:
    tidy = session.helper(program)
    if case:
        try:
            on_one_runner(session, lambda runner: tidy_input(runner, tidy, case.input))
        except HelperError as error:
            return f"{error} (given {case.input_label})"
    return None


def _try_visualizer(session: Session, program: Program, case: Case | None) -> str | None:
    visualizer = session.helper(program)
    if case:
        files = case.input, case.answer, case.answer
        on_one_runner(session, lambda runner: call_helper(runner, visualizer, files))
    return None


def _try_build(session: Session, program: Program, _: Case | None) -> str | None:
    reference = session.problem.reference
    assert reference
    session.build([reference])
    build = session.build_of(reference)
    return f"does not build: {build.message}" if isinstance(build, BuildFailure) else None
