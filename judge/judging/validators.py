"""Ask a problem's validators whether an input keeps its rules."""

import re
import signal
from collections.abc import Sequence
from typing import NamedTuple

from judge.execution.confirm import run_and_confirm
from judge.execution.endings import ending, last_line
from judge.execution.helper_programs import (
    HELPER_LIMITS,
    HelperError,
    execute_helper,
    helper_failure,
)
from judge.execution.run_files import with_run_files
from judge.execution.runner import Runner
from judge.judging.session import Session
from judge.model.execution import Execution
from judge.model.problem import CTD_LANGUAGE, Case
from judge.model.program import Helper, Program

_MAX_BYTES, _MAX_LINES, _LONGEST_LINE = 4096, 5, 400
_TRACEBACK = b"Traceback (most recent call last):"
# A failed assert or int() is a common way to reject. No input is to blame for these.
_OWN_BUG = (
    rb"(?m)^(?:SyntaxError|IndentationError|TabError|ImportError|ModuleNotFoundError|NameError)\b"
)
# The exit status of checktestdata for a grammar that it cannot parse or run.
_BAD_GRAMMAR = 2
_ZERO_IS_INVALID = "a package's validator must exit with 42 for a valid input, and not with 0"


class Validator(NamedTuple):
    helper: Helper
    valid_statuses: tuple[int, ...]
    # With these it reports a fault of its own, and not one of the input.
    broken_statuses: tuple[int, ...] = ()


class Rejection(NamedTuple):
    validator: str
    # One line, raw.
    words: str

    def __str__(self) -> str:
        return f"{self.validator}: {self.words}"


def prepare_validators(session: Session) -> tuple[Validator, ...]:
    """Build them, on the session's own thread. With none, every input is valid."""
    return tuple(prepare_validator(session, program) for program in session.problem.validators)


def prepare_validator(session: Session, program: Program) -> Validator:
    """Build one validator, on the session's own thread."""
    broken_statuses = (_BAD_GRAMMAR,) if program.language.name == CTD_LANGUAGE else ()
    valid_statuses = session.problem.format.valid_statuses(program)
    return Validator(session.helper(program), valid_statuses, broken_statuses)


def validate_case(
    runner: Runner, validators: Sequence[Validator], case: Case, *, forked: bool = False
) -> Rejection | None:
    """Return the first rejection of the case's input. Overwrites `runner.stdout_path`.

    Raises HelperError for a validator that cannot run, which says nothing about the input.
    """
    for validator in validators:
        execution = _execute(runner, validator.helper, case, forked)
        name, status = validator.helper.name, execution.exit_status
        if status in validator.broken_statuses:
            raise HelperError(name, f"is broken: {_words(runner, execution)}")
        if status not in validator.valid_statuses:
            words = _words(runner, execution)
            return Rejection(name, f"{words}; {_ZERO_IS_INVALID}" if status == 0 else words)
    return None


def confirmed_rejection(
    runner: Runner, validators: Sequence[Validator], case: Case
) -> Rejection | None:
    """Validate the case's input in forked runs, and confirm a rejection in fresh processes."""
    _, last = run_and_confirm(
        lambda forked: validate_case(runner, validators, case, forked=forked), bool
    )
    return last


def _execute(runner: Runner, helper: Helper, case: Case, forked: bool) -> Execution:
    helper = helper._replace(command=with_run_files(helper.command, case.files))
    arguments = (*case.arguments_for(helper.name), *case.arguments)
    execution = execute_helper(runner, helper, arguments, case.input, forked=forked)
    # This is how a failed assert ends in C and C++.
    if execution.signal == signal.SIGABRT and not execution.stopped_for:
        return execution
    if failure := helper_failure(execution, HELPER_LIMITS, runner.stderr_path):
        raise HelperError(helper.name, failure)
    if execution.exit_status == 1 and re.search(_OWN_BUG, execution.stderr_tail):
        raise HelperError(helper.name, f"is broken: {last_line(execution.stderr_tail)}")
    return execution


def _words(runner: Runner, execution: Execution) -> str:
    said = execution.stderr_tail
    if _TRACEBACK in said:
        return _python_error(said)
    if not said.strip():
        with runner.stdout_path.open("rb") as file:
            said = file.read(_MAX_BYTES)
    lines = [line.strip() for line in said.decode(errors="surrogateescape").splitlines()]
    kept = [line[:_LONGEST_LINE] for line in lines if line][:_MAX_LINES]
    return "; ".join(kept) or f"{ending(execution)}, with no reason given"


def _python_error(stderr: bytes) -> str:
    """A bare assert has no words, so quote the line that failed."""
    frames = re.findall(rb'(?m)^  File ".*", line (\d+).*\n    (.*)', stderr)
    if not frames:
        return last_line(stderr)
    number, code = frames[-1]
    return f"{last_line(stderr)} (at its line {int(number)}, `{last_line(code)}`)"
