"""Check every input of a problem with its validators."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from judge.commands.check.result import CheckSection, Finding
from judge.execution.runner import Runner
from judge.files.folders import natural_key, unreadable_because
from judge.files.normalize import clean_cases
from judge.formats.case_store import case_to_be, unanswered_inputs
from judge.judging.session import Session
from judge.judging.validators import Validator, confirmed_rejection, prepare_validator
from judge.model.errors import JudgeError
from judge.model.problem import Case, Problem
from judge.model.quantities import count, some

_ONLY_AS_SAVED = (
    "it is valid once saved as UTF-8 with no BOM and with LF after every line, "
    "which other tools will not do for you"
)


class CheckedInputs(NamedTuple):
    section: CheckSection
    # The cases whose input, as solutions get it, no validator rejects.
    valid_cases: tuple[Case, ...]
    working_validators: tuple[Validator, ...] = ()


class _Rejected(NamedTuple):
    finding: Finding
    # Whether the clean copy, which solutions get, is valid.
    only_as_saved: bool


def check_inputs(session: Session, progress: Callable[[str, int, int], None]) -> CheckedInputs:
    """Run one validator after another, so that a broken one does not keep the rest from running."""
    problem = session.problem
    if not problem.validators:
        place = problem.format.validators_location
        message = "has no validator, so nothing has checked the inputs"
        section = CheckSection("inputs", "", (Finding("no_validator", place, message),))
        return CheckedInputs(section, problem.cases)

    cases = (*problem.cases, *_unanswered(session))
    invalid: set[str] = set()
    findings: dict[str, Finding] = {}
    working = []
    for program in problem.validators:
        left = [case for case in cases if case.input_label not in invalid]
        try:
            validator = prepare_validator(session, program)
            outcomes = session.pool.map(partial(_examine, problem, validator), left)
            for done, rejected in enumerate(outcomes, start=1):
                if rejected:
                    findings[rejected.finding.file] = rejected.finding
                    invalid.update([] if rejected.only_as_saved else [rejected.finding.file])
                progress("validating", done, len(left))
            working.append(validator)
        except JudgeError as error:
            reason = error.reason_for(program.name)
            findings[program.name] = Finding("broken_program", program.name, reason)
    in_order = sorted(findings.values(), key=lambda finding: natural_key(finding.file))
    names = some([validator.name for validator in problem.validators])
    return CheckedInputs(
        CheckSection(
            "inputs", f"{count(len(cases), 'input')} valid, says {names}", tuple(in_order)
        ),
        tuple(case for case in problem.cases if case.input_label not in invalid),
        tuple(working),
    )


def _examine(
    problem: Problem, validator: Validator, runner: Runner, case: Case
) -> _Rejected | None:
    rejection_of = partial(confirmed_rejection, runner, [validator])
    saved = case
    if problem.format.validates_saved_inputs:
        saved = case._replace(input=problem.root / case.input_label)
    if not (rejection := rejection_of(saved)):
        return None
    only_as_saved = saved != case and not rejection_of(case)
    message = f"is invalid: {rejection}" + (f"; {_ONLY_AS_SAVED}" if only_as_saved else "")
    return _Rejected(Finding("invalid_input", case.input_label, message), only_as_saved)


def _unanswered(session: Session) -> Sequence[Case]:
    problem = session.problem
    cases = [
        case_to_be(problem, name, path)._replace(input_label=str(path.relative_to(problem.root)))
        for name, path in unanswered_inputs(problem).items()
        if not unreadable_because(path)
    ]
    folder = session.pool.workspace / "unanswered"
    folder.mkdir()
    return cases if problem.raw_cases else clean_cases(cases, folder)[0]
