"""Test the generator, the tidy program, the visualizer and the reference solution."""

from collections.abc import Callable, Iterator, Sequence

from judge import log
from judge.commands.check.result import CheckSection, Finding
from judge.execution.helper_programs import NO_INPUT, HelperError
from judge.execution.runner import Runner
from judge.judging.attempt import attempt
from judge.judging.session import Session
from judge.judging.validators import SpecValidator, Validator
from judge.model.errors import JudgeError
from judge.model.problem import Case
from judge.model.program import Program
from judge.model.verdict import Verdict
from judge.testgen.generator import GeneratorError
from judge.testgen.input_source import InputSource, ValidatorError
from judge.testgen.tidy import tidy_input
from judge.testgen.visualizer import draw_picture

# The generator is run with these seeds, and its inputs are validated.
_SEEDS = range(1, 9)
# A function that tests a program, on a case if there is one. If the program is broken, it returns a
# finding or raises JudgeError.
ProgramTest = Callable[[Session, Program, Case | None], Finding | None]


def check_helpers(
    session: Session, valid_cases: Sequence[Case], validators: Sequence[Validator]
) -> Iterator[CheckSection]:
    """Test the problem's generator, tidy program, visualizer and reference, if it has them.

    `validators` must hold only working validators. The broken ones have already been reported.
    """
    problem = session.problem
    smallest = min(valid_cases, key=lambda case: case.input.stat().st_size, default=None)
    reference = problem.reference
    is_judged = reference and any(reference.name == each.name for each in problem.solutions)
    unjudged = reference.program if reference and not is_judged else None
    yield from _check_spec(session, validators)
    tests: tuple[tuple[str, Program | None, ProgramTest, str], ...] = (
        (
            "generator",
            problem.generator,
            lambda *_: _try_seeds(session, validators),
            "uses its seed correctly",
        ),
        ("tidy", problem.tidy, _try_tidy, "runs"),
        ("visualizer", problem.visualizer, _try_visualizer, "runs"),
        ("reference", unjudged, _try_reference, "runs"),
    )
    for topic, program, test, ok_message in tests:
        if program is None:
            continue
        try:
            finding = test(session, program, smallest)
        except JudgeError as error:
            finding = Finding("broken_program", program.name, error.reason_for(program.name))
        yield CheckSection(topic, f"{program.name} {ok_message}", (finding,) if finding else ())


def _check_spec(session: Session, validators: Sequence[Validator]) -> Iterator[CheckSection]:
    """Test that the spec gives valid inputs, if it is used in place of a generator."""
    spec = session.problem.spec
    if spec and not session.problem.generator and SpecValidator in map(type, validators):
        findings = []
        try:
            _try_seeds(session, validators)
        except JudgeError as error:
            findings.append(Finding("broken_program", spec.name, error.reason_for(spec.name)))
        yield CheckSection("generator", f"{spec.name} gives valid inputs", tuple(findings))


def _try_seeds(session: Session, validators: Sequence[Validator]) -> None:
    source = InputSource(session, validators=validators)

    def try_seed(runner: Runner, seed: int) -> GeneratorError | None:
        try:
            # If the validator itself fails, that is not an error in the generator.
            with log.ignoring(f"the validator failed on seed {seed}", ValidatorError):
                source.require_valid(runner, source.generate(runner, seed), seed)
        except GeneratorError as error:
            return error
        return None

    for failure in session.pool.map_in_order(try_seed, _SEEDS):
        if failure:
            raise failure
    session.pool.call(source.check_seeding, _SEEDS[0])


def _try_tidy(session: Session, program: Program, case: Case | None) -> None:
    tidy = session.helper(program)
    if case:
        try:
            session.pool.call(tidy_input, tidy, case.input)
        except HelperError as error:
            raise HelperError(tidy.name, f"{error.reason} (given {case.input_label})") from None


def _try_visualizer(session: Session, program: Program, case: Case | None) -> None:
    visualizer = session.helper(program)
    if case:
        session.pool.call(draw_picture, visualizer, case, case.answer)


def _try_reference(session: Session, program: Program, case: Case | None) -> Finding | None:
    """Run the reference once, because an interpreter reports a syntax error only at run time."""
    reference = session.problem.reference
    assert reference
    session.build([reference])
    if case:
        run = session.plan(reference, case)
    else:
        run = session.plan_answer(reference, session.problem.make_case("", NO_INPUT, NO_INPUT))
    result = session.pool.call(attempt, run).result
    if result.verdict is Verdict.CE:
        return Finding("broken_program", program.name, f"does not build: {result.message}")
    if result.verdict is Verdict.JE:
        return Finding("not_judged", program.name, f"gets JE: {result.message}")
    # TLE and MLE are ignored, and other failures are only warnings. A brute force may exceed the
    # limits, and may be written for small inputs only.
    if case and result.verdict in (Verdict.WA, Verdict.RTE):
        message = f"gets {result.verdict} on the smallest case, {case.name}: {result.message}"
        return Finding("reference_fails", program.name, message)
    return None
