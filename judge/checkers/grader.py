"""Hold an output against its case with the problem's checker.

Each checker is imported when it is first needed, as most problems use only the exact one.
"""

from pathlib import Path
from typing import NamedTuple

from judge.checkers.exact import check_exact
from judge.execution.helper_programs import NO_INPUT, HelperError, execute_helper
from judge.execution.runner import ChangedFile, Runner
from judge.model.checker import Checker, ProtocolProgram, Tokens
from judge.model.problem import Case
from judge.model.program import Helper
from judge.model.result import Difference, Ruling
from judge.model.verdict import Verdict


class Referee(NamedTuple):
    """What decides on an output, with its programs built."""

    checker: Checker
    checker_program: Helper | None = None
    interactor: tuple[Helper, ProtocolProgram] | None = None


def check_output(
    runner: Runner, referee: Referee, case: Case, output: Path, *, warm: bool = False
) -> Ruling:
    """A checker program runs on `runner.partner`, so `output` may be `runner.stdout_path`."""
    checker = referee.checker
    if isinstance(checker, ProtocolProgram):
        assert referee.checker_program
        return _ask(runner.partner, checker, referee.checker_program, case, output, warm)
    if isinstance(checker, Tokens):
        wrong = _check_tokens(checker, case, output)
    else:
        wrong = check_exact(case, output)
    return Ruling(Verdict.WA, *wrong) if wrong else Ruling(Verdict.AC)


def _check_tokens(rules: Tokens, case: Case, output: Path) -> tuple[str, Difference] | None:
    from judge.checkers.flags import with_flags
    from judge.checkers.tokens import check_tokens

    return check_tokens(case.answer, output, with_flags(rules, case.checker_arguments))


def _ask(
    runner: Runner, checker: ProtocolProgram, helper: Helper, case: Case, output: Path, warm: bool
) -> Ruling:
    from judge.checkers.protocols import changed_file_message, protocol_call, read_ruling

    stdin = output if checker.protocol == "kattis" else NO_INPUT
    limits = checker.limits
    with protocol_call(runner, checker.protocol, case, output) as call:
        try:
            execution = execute_helper(runner, helper, call.arguments, stdin, limits, warm=warm)
        except HelperError as error:
            if isinstance(cause := error.__cause__, ChangedFile):
                return Ruling(Verdict.JE, changed_file_message(helper, checker.protocol, cause))
            return Ruling(Verdict.JE, str(error))
        return read_ruling(call, helper, execution, limits, runner.stderr_path, runner.stdout_path)
