"""Hold every input of a problem against its validators."""

from collections.abc import Callable, Sequence

from judge.engine.session import Session
from judge.engine.validating import prepare_validators, validate_case
from judge.execution.runner import Runner
from judge.model.checkup import Finding, Section
from judge.model.errors import JudgeError
from judge.model.problem import Case
from judge.model.program import Program
from judge.model.quantities import count, some
from judge.problem.case_store import case_to_be, unanswered_inputs
from judge.problem.folders import natural_key, unreadable_because
from judge.problem.saved_text import clean_cases


def check_inputs(session: Session, progress: Callable[[str, int, int], None]) -> Section:
    problem = session.problem
    if not problem.validators:
        place = "input_validators" if problem.package else "judge.yaml"
        message = "has no validator, so nothing has checked the inputs"
        return Section("inputs", "", (Finding("no_validator", place, message),))

    def examine(runner: Runner, case: Case) -> Finding | None:
        rejection = validate_case(runner, validators, case, warm=True)
        # What is reported comes from a fresh process.
        rejection = rejection and validate_case(runner, validators, case)
        message = f"is invalid: {rejection}"
        return Finding("invalid_input", case.input_label, message) if rejection else None

    cases = (*problem.cases, *_unanswered(session))
    names = some([validator.name for validator in problem.validators])
    findings = []
    try:
        validators = prepare_validators(session)
        for done, finding in enumerate(session.pool.map(examine, cases), start=1):
            findings += [finding] if finding else []
            progress("validating", done, len(cases))
    except JudgeError as error:
        findings.append(broken_program(problem.validators, str(error)))
    findings.sort(key=lambda finding: natural_key(finding.file))
    return Section("inputs", f"{count(len(cases), 'input')} valid, says {names}", tuple(findings))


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


def broken_program(suspects: Sequence[Program], words: str) -> Finding:
    name = next((each.name for each in suspects if words.startswith(each.name)), suspects[0].name)
    return Finding("broken_program", name, words.removeprefix(name).lstrip(": "))
