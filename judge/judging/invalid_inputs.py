"""Blame a failure on its case where the validator rejects that. Each case is asked about once."""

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

# Why each case that was examined is not valid; None where it is.
Findings = dict[str, str | None]

_NO_FAULT_OF_THE_CASE = (Verdict.AC, Verdict.CE, Verdict.JE)
# A validator that hangs must not do so on every case.
_MAX_BREAKDOWNS = 3


class InvalidInputs:
    def __init__(self, session: Session, findings: Findings) -> None:
        self._session = session
        self._findings = findings
        self._validators: tuple[Validator, ...] | None = None
        self._taken = set(findings)
        self._lock = threading.Lock()
        self._breakdowns: dict[str, str] = {}

    def examine(self, runner: Runner, result: Result) -> None:
        """Validate the case of a failure, from any thread, if the validators are built."""
        with self._lock:
            if self._validators is None or not self._is_owed(result):
                return
            self._taken.add(result.case.name)
        from judge.judging.validators import confirmed_rejection

        name, label = result.case.name, result.case.input_label
        try:
            rejection = confirmed_rejection(runner, self._validators, result.case)
            self._findings[name] = rejection and f"{label} is not a valid input, says {rejection}"
        except JudgeError as error:
            log.ignored(f"cannot validate the case {name}", error)
            self._breakdowns[name] = str(error)

    def see_to(self, results: list[Result]) -> None:
        """Examine what no runner has, from the session's thread. The first time, build."""
        owed = list({each.case.name: each for each in results if self._is_owed(each)}.values())
        if not owed:
            return
        if self._validators is None:
            from judge.judging.validators import prepare_validators

            try:
                self._validators = prepare_validators(self._session)
            except JudgeError as error:
                self._taken.update(case.name for case in self._session.problem.cases)
                self._breakdowns[""] = str(error)
                return
        list(self._session.pool.map(self.examine, owed))

    def applied(self, result: Result) -> Result:
        if not self._is_suspect(result):
            return result
        if result.case.name not in self._findings:
            return result._replace(message=f"{result.message}; the case was not validated")
        if fault := self._findings[result.case.name]:
            return Result(result.solution, result.case, Verdict.JE, fault)
        return result

    def note_breakdown(self) -> None:
        if self._breakdowns:
            reason = next(iter(self._breakdowns.values()))
            self._session.note(f"cannot tell whether the cases that failed are valid: {reason}")

    def _is_suspect(self, result: Result) -> bool:
        has_validator = bool(self._session.problem.validators)
        return has_validator and result.verdict not in _NO_FAULT_OF_THE_CASE

    def _is_owed(self, result: Result) -> bool:
        given_up = len(self._breakdowns) >= _MAX_BREAKDOWNS
        return self._is_suspect(result) and result.case.name not in self._taken and not given_up
