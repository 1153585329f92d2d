"""Try the problem's own programs: generator, tidy, visualizer and reference."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from judge.engine.attempt import attempt
from judge.engine.generating import generate_input
from judge.engine.helpers import NO_INPUT, HelperError
from judge.engine.session import Session
from judge.engine.shrinking.inputs import InputSource, SeedingFault
from judge.engine.tidying import tidy_input
from judge.engine.validating import Validator
from judge.execution.runner import Runner
from judge.model.checkup import Finding, Section
from judge.model.errors import JudgeError
from judge.model.problem import Case
from judge.model.program import Program
from judge.model.verdict import Verdict
from judge.workflows.add_input import on_one_runner
from judge.workflows.check_inputs import broken_program
from judge.workflows.pictures import draw_picture

# The seeds whose inputs are validated.
_SEEDS = range(1, 9)
# Tries a program, on a case if there is one. It may raise JudgeError for a broken program.
Trial = Callable[[Session, Program, Case | None], Finding | None]


def check_helpers(
    session: Session, valid_cases: Sequence[Case], validators: Sequence[Validator]
) -> Iterator[Section]:
    """`validators` leaves out the broken ones, which have a finding of their own."""
    problem = session.problem
    smallest = min(valid_cases, key=lambda case: case.input.stat().st_size, default=None)
    reference = problem.reference
    unjudged = reference and all(reference.name != each.name for each in problem.solutions)
    try_generator = partial(_try_generator, validators)
    trials: tuple[tuple[str, Program | None, Trial, str], ...] = (
        ("generator", problem.generator, try_generator, "repeats itself for a seed, and varies"),
        ("tidy", problem.tidy, _try_tidy, "runs"),
        ("visualizer", problem.visualizer, _try_visualizer, "runs"),
        (
            "reference",
            reference.program if reference and unjudged else None,
            _try_reference,
            "runs",
        ),
    )
    for topic, program, trial, all_well in trials:
        if program is None:
            continue
        try:
            finding = trial(session, program, smallest)
        except JudgeError as error:
            finding = broken_program(program, str(error))
        yield Section(topic, f"{program.name} {all_well}", (finding,) if finding else ())


def _try_generator(
    validators: Sequence[Validator], session: Session, program: Program, _: Case | None
) -> Finding | None:
    source = InputSource(session, validators=validators)

    def fault_on(runner: Runner, seed: int) -> tuple[int, str | None]:
        try:
            path = generate_input(runner, source.generator, seed, warm=True)
        except HelperError as error:
            return seed, f"{error} (seed {seed})"
        # A validator that breaks says nothing about the generator.
        with suppress(HelperError):
            if rejection := source.rejection(runner, path):
                return seed, f"prints an invalid input for seed {seed}: {rejection}"
        return seed, None

    for _seed, fault in sorted(session.pool.map(fault_on, _SEEDS)):
        if fault:
            return broken_program(program, fault)
    try:
        on_one_runner(session, lambda runner: source.check_seeding(runner, _SEEDS[0]))
    except SeedingFault as error:
        what = (
            "the same input for all seeds" if error.repeats else "two different inputs for one seed"
        )
        return broken_program(program, f"prints {what}; seed it from its first argument")
    return None


def _try_tidy(session: Session, program: Program, case: Case | None) -> Finding | None:
    tidy = session.helper(program)
    if case:
        try:
            on_one_runner(session, lambda runner: tidy_input(runner, tidy, case.input))
        except HelperError as error:
            return broken_program(program, f"{error} (given {case.input_label})")
    return None


def _try_visualizer(session: Session, program: Program, case: Case | None) -> Finding | None:
    visualizer = session.helper(program)
    if case:
        on_one_runner(session, lambda runner: draw_picture(runner, visualizer, case, case.answer))
    return None


def _try_reference(session: Session, program: Program, case: Case | None) -> Finding | None:
    """Run it once, since an interpreted program shows a syntax error only when it starts."""
    reference = session.problem.reference
    assert reference
    session.build([reference])
    if case:
        run = session.plan(reference, case)
    else:
        run = session.plan_answer(reference, session.problem.bare_case("", NO_INPUT, NO_INPUT))
    result = on_one_runner(session, lambda runner: attempt(runner, run)).result
    if result.verdict is Verdict.CE:
        return broken_program(program, f"does not build: {result.message}")
    if result.verdict is Verdict.JE:
        return Finding("not_judged", program.name, f"gets JE: {result.message}")
    # A brute force need not keep to the limits, and may be written for small inputs only.
    if case and result.verdict in (Verdict.WA, Verdict.RTE):
        message = f"gets {result.verdict} on the smallest case, {case.name}: {result.message}"
        return Finding("reference_fails", program.name, message)
    return None
