"""Hold an output against its case with the problem's checker.

Each checker is imported when it is first needed, as most problems use only the exact one.
"""

from pathlib import Path

from judge.engine.plan import Referee
from judge.execution.runner import ChangedFile, RunError, Runner, StartError
from judge.model.checker import ProtocolProgram, Tokens
from judge.model.problem import Case
from judge.model.program import Helper
from judge.model.result import Difference, Ruling
from judge.model.verdict import Verdict
from judge.problem.checking.exact import check_exact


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
    from judge.problem.checking.flags import with_flags
    from judge.problem.checking.tokens import check_tokens

    return check_tokens(case.answer, output, with_flags(rules, case.checker_arguments))


def _ask(
    runner: Runner, checker: ProtocolProgram, helper: Helper, case: Case, output: Path, warm: bool
) -> Ruling:
    from judge.engine.helpers import NO_INPUT
    from judge.engine.protocols import changed_file_message, protocol_call, read_ruling

    stdin = output if checker.protocol == "kattis" else NO_INPUT
    limits = checker.limits
    with protocol_call(runner, checker.protocol, case, output) as call:
        command = helper.command.followed_by(*call.arguments)
        try:
            execution = runner.execute(command, stdin, limits, limits.time_s, warm=warm)
        except StartError as error:
            program = command.arguments[0]
            return Ruling(Verdict.JE, f"{helper.name}: cannot start `{program}` ({error})")
        except ChangedFile as error:
            return Ruling(Verdict.JE, changed_file_message(helper, checker.protocol, error))
        except RunError as error:
            return Ruling(Verdict.JE, f"{helper.name}: {error}")
        return read_ruling(call, helper, execution, limits, runner.stderr_path, runner.stdout_path)
