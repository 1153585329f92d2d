"""Validate the input of each case that a solution fails.

If a validator rejects the input, the solution did nothing wrong, so the verdict becomes JE. Each
case is validated at most once.
"""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from judge import log
from judge.execution.runner import Runner
from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.model.result import Result
from judge.model.verdict import Verdict

if TYPE_CHECKING:
    from judge.judging.validators import Validator

# For each validated case, by name: why its input is invalid, or None if it is valid.
Validations = dict[str, str | None]

# An invalid input cannot be the cause of these verdicts.
_NOT_CAUSED_BY_INPUT = (Verdict.AC, Verdict.CE, Verdict.JE)
# Stop validating after this many errors, so that a validator that hangs does not delay every case.
_MAX_VALIDATOR_ERRORS = 3


class InvalidInputs:
    """Validates the inputs of failed cases, and changes the results on invalid inputs to JE."""

    def __init__(self, session: Session, validations: Validations) -> None:
        self._session = session
        self._validations = validations
        self._validators: tuple[Validator, ...] | None = None
        # The names of the cases whose validation has started or finished.
        self._started = set(validations)
        self._lock = threading.Lock()
        # Why a validator could not run, by case name. The name is empty for a failed build.
        self._errors: dict[str, str] = {}

    def validate(self, runner: Runner, result: Result) -> None:
        """Validate the case of a failed result. Any thread may call this.

        It does nothing if the validators are not built yet.
        """
        with self._lock:
            if self._validators is None or not self._needs_validation(result):
                return
            self._started.add(result.case.name)
        from judge.judging.validators import confirmed_rejection

        name, label = result.case.name, result.case.input_label
        try:
            rejection = confirmed_rejection(runner, self._validators, result.case)
            self._validations[name] = (
                rejection and f"{label} is not a valid input, according to {rejection}"
            )
        except JudgeError as error:
            log.ignored(f"cannot validate the case {name}", error)
            self._errors[name] = str(error)

    def validate_remaining(self, results: list[Result]) -> None:
        """Validate the failed cases that are not validated yet. Build the validators if needed.

        Only the session's thread may call this.
        """
        remaining = list(
            {each.case.name: each for each in results if self._needs_validation(each)}.values()
        )
        if not remaining:
            return
        if self._validators is None:
            from judge.judging.validators import prepare_validators

            try:
                self._validators = prepare_validators(self._session)
            except JudgeError as error:
                self._started.update(case.name for case in self._session.problem.cases)
                self._errors[""] = str(error)
                return
        list(self._session.pool.map(self.validate, remaining))

    def apply_to(self, result: Result) -> Result:
        """Return the result to report: a failure on an invalid input becomes JE."""
        if not self._may_be_caused_by_input(result):
            return result
        if result.case.name not in self._validations:
            return result._replace(message=f"{result.message}; the case was not validated")
        if reason := self._validations[result.case.name]:
            return Result(result.solution, result.case, Verdict.JE, reason)
        return result

    def note_errors(self) -> None:
        """Print a note if a validator could not be built or run."""
        if self._errors:
            reason = next(iter(self._errors.values()))
            self._session.note(f"cannot tell whether the cases that failed are valid: {reason}")

    def _may_be_caused_by_input(self, result: Result) -> bool:
        has_validator = bool(self._session.problem.input_checks)
        return has_validator and result.verdict not in _NOT_CAUSED_BY_INPUT

    def _needs_validation(self, result: Result) -> bool:
        given_up = len(self._errors) >= _MAX_VALIDATOR_ERRORS
        return (
            self._may_be_caused_by_input(result)
            and result.case.name not in self._started
            and not given_up
        )
