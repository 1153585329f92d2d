"""Check every input of a problem with its validators."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from judge.engine.session import Session
from judge.engine.validating import Rejection, Validator, prepare_validator, validate_case
from judge.execution.runner import Runner
from judge.model.checkup import Finding, Section
from judge.model.errors import JudgeError
from judge.model.problem import Case, Problem
from judge.model.program import Program
from judge.model.quantities import count, some
from judge.problem.case_store import case_to_be, unanswered_inputs
from judge.problem.folders import natural_key, unreadable_because
from judge.problem.saved_text import clean_cases

_ONLY_AS_SAVED = (
    "it is valid once saved as UTF-8 with no BOM and with LF after every line, "
    "which other tools will not do for you"
)


class CheckedInputs(NamedTuple):
    section: Section
    # The cases whose input, as solutions get it, no validator rejects.
    valid_cases: tuple[Case, ...]
    working_validators: tuple[Validator, ...] = ()


class _Rejected(NamedTuple):
    label: str
    rejection: Rejection
    # Whether the clean copy, which solutions get, is valid.
    only_as_saved: bool = False


def check_inputs(session: Session, progress: Callable[[str, int, int], None]) -> CheckedInputs:
    """Run one validator after another, so that a broken one does not keep the rest from running."""
    problem = session.problem
    if not problem.validators:
        place = "input_validators" if problem.package else "judge.yaml"
        message = "has no validator, so nothing has checked the inputs"
        section = Section("inputs", "", (Finding("no_validator", place, message),))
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
                    findings[rejected.label] = _invalid_input(rejected)
                    invalid.update([] if rejected.only_as_saved else [rejected.label])
                progress("validating", done, len(left))
            working.append(validator)
        except JudgeError as error:
            findings[program.name] = broken_program(program, str(error))
    in_order = sorted(findings.values(), key=lambda finding: natural_key(finding.file))
    names = some([validator.name for validator in problem.validators])
    return CheckedInputs(
        Section("inputs", f"{count(len(cases), 'input')} valid, says {names}", tuple(in_order)),
        tuple(case for case in problem.cases if case.input_label not in invalid),
        tuple(working),
    )


def broken_program(program: Program, message: str) -> Finding:
    """Return the finding for a message, which need not repeat the program's name."""
    return Finding("broken_program", program.name, message.removeprefix(program.name).lstrip(": "))


def _examine(
    problem: Problem, validator: Validator, runner: Runner, case: Case
) -> _Rejected | None:
    def rejection_of(given: Case) -> Rejection | None:
        # What is reported comes from a fresh process.
        forked = validate_case(runner, [validator], given, warm=True)
        return forked and validate_case(runner, [validator], given)

    # A package goes to judges that do not clean its files, so the real bytes must be valid.
    saved = case._replace(input=problem.root / case.input_label) if problem.package else case
    if not (rejection := rejection_of(saved)):
        return None
    return _Rejected(case.input_label, rejection, saved != case and not rejection_of(case))


def _invalid_input(rejected: _Rejected) -> Finding:
    advice = f"; {_ONLY_AS_SAVED}" if rejected.only_as_saved else ""
    return Finding("invalid_input", rejected.label, f"is invalid: {rejected.rejection}{advice}")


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
