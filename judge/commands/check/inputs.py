"""Check every input of a problem with its validators."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from judge.commands.check.result import CheckSection, Finding
from judge.execution.runner import Runner
from judge.files.folders import natural_key, unreadable_because
from judge.files.normalize import normalize_cases
from judge.formats.case_store import case_with_input, unanswered_inputs
from judge.judging.session import Session
from judge.judging.validators import Validator, confirmed_rejection, prepare_validator
from judge.model.errors import JudgeError
from judge.model.problem import Case, Problem
from judge.model.quantities import count, short_list

_NORMALIZE_ADVICE = (
    "to make it valid, save it as UTF-8 with no BOM and with LF after every line, "
    "because other tools will not convert it for you"
)


class CheckedInputs(NamedTuple):
    """The findings about the inputs, and the cases and validators that later checks can use."""

    section: CheckSection
    # The cases with a valid input. An input also counts if it is valid only after its encoding and
    # line endings are normalized, because solutions receive the normalized copy.
    valid_cases: tuple[Case, ...]
    working_validators: tuple[Validator, ...] = ()


class _Rejected(NamedTuple):
    """An input that a validator rejected."""

    finding: Finding
    # Whether the input is valid once its encoding and line endings are normalized. Solutions
    # receive that normalized copy.
    valid_if_normalized: bool


def check_inputs(session: Session, progress: Callable[[str, int, int], None]) -> CheckedInputs:
    """Validate every input, including the inputs that have no answer yet.

    The validators run one after another, so that a broken one does not stop the others.
    """
    problem = session.problem
    if not problem.input_checks:
        location = problem.format.validators_location
        message = "has no validator, so nothing has checked the inputs"
        section = CheckSection("inputs", "", (Finding("no_validator", location, message),))
        return CheckedInputs(section, problem.cases)

    cases = (*problem.cases, *_unanswered_cases(session))
    invalid: set[str] = set()
    findings: dict[str, Finding] = {}
    working = []
    for program in problem.input_checks:
        remaining = [case for case in cases if case.input_label not in invalid]
        try:
            validator = prepare_validator(session, program)
            outcomes = session.pool.map(partial(_validate, problem, validator), remaining)
            for done, rejected in enumerate(outcomes, start=1):
                if rejected:
                    findings[rejected.finding.file] = rejected.finding
                    invalid.update([] if rejected.valid_if_normalized else [rejected.finding.file])
                progress("validating", done, len(remaining))
            working.append(validator)
        except JudgeError as error:
            reason = error.reason_for(program.name)
            findings[program.name] = Finding("broken_program", program.name, reason)
    in_order = sorted(findings.values(), key=lambda finding: natural_key(finding.file))
    names = short_list([validator.name for validator in problem.input_checks])
    return CheckedInputs(
        CheckSection(
            "inputs", f"{count(len(cases), 'input')} validated by {names}", tuple(in_order)
        ),
        tuple(case for case in problem.cases if case.input_label not in invalid),
        tuple(working),
    )


def _validate(
    problem: Problem, validator: Validator, runner: Runner, case: Case
) -> _Rejected | None:
    """Run one validator on one input, and return None if the input is valid."""
    rejection_of = partial(confirmed_rejection, runner, [validator])
    saved = case
    if problem.format.validates_saved_inputs:
        saved = case._replace(input=problem.root / case.input_label)
    if not (rejection := rejection_of(saved)):
        return None
    valid_if_normalized = saved != case and not rejection_of(case)
    message = f"is invalid: {rejection}" + (f"; {_NORMALIZE_ADVICE}" if valid_if_normalized else "")
    return _Rejected(Finding("invalid_input", case.input_label, message), valid_if_normalized)


def _unanswered_cases(session: Session) -> Sequence[Case]:
    """Return a case for each readable input file that has no answer."""
    problem = session.problem
    cases = [
        case_with_input(problem, name, path)._replace(
            input_label=str(path.relative_to(problem.root))
        )
        for name, path in unanswered_inputs(problem).items()
        if not unreadable_because(path)
    ]
    folder = session.pool.workspace / "unanswered"
    folder.mkdir()
    return cases if problem.raw_cases else normalize_cases(cases, folder)[0]
