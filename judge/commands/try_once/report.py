"""Print how the build or the run ended. All of this goes to stderr."""

from judge.commands.try_once.program_output import STDERR, Destination
from judge.execution.endings import crash_message
from judge.files.shown_paths import shown_path, with_shown_locations
from judge.judging.crash_reruns import diagnose
from judge.judging.session import Session
from judge.languages.user_files import UserFiles
from judge.model.errors import JudgeError
from judge.model.problem import Problem, WarningNote
from judge.model.program import BuildFailure
from judge.model.quantities import duration, size
from judge.model.result import Result
from judge.model.verdict import ExitStatus, Verdict
from judge.output import console
from judge.output.status_line import StatusLine
from judge.output.text import printable


def report_build_failure(problem: Problem, failure: BuildFailure) -> ExitStatus:
    """Show the compiler's messages. Raise JudgeError if the fault is not in the program."""
    files = UserFiles(problem.solutions[0].program)

    def shown(line: str) -> str:
        return with_shown_locations(files.with_user_paths(line), problem.root).expandtabs(4)

    lines = failure.compiler_output.decode(errors="surrogateescape").splitlines()
    _print(*map(shown, lines))
    if failure.verdict is Verdict.JE:
        raise JudgeError(failure.message)
    _print(f"judge: {failure.verdict}: {shown(failure.message)}")
    return ExitStatus.FAILED


def report_run(session: Session, result: Result) -> ExitStatus:
    """Show the line of a crash, and then the verdict, the time and the memory."""
    if result.verdict is Verdict.JE:
        raise JudgeError(result.message)
    with StatusLine() as status:
        (result,) = diagnose(session, [result], status.show_now)
    if result.diagnosis:
        _print(*result.diagnosis.lines(lambda file: shown_path(file, session.problem.root)))
    figures = f"time {duration(result.time_s)}, memory {size(result.memory_bytes)}"
    # Nothing is checked, so WA only means that the program left no output file.
    if result.verdict not in (Verdict.AC, Verdict.WA):
        _print(f"judge: {result.verdict}: {_message(result)}; {figures}")
        return ExitStatus.FAILED
    if result.verdict is Verdict.WA:
        console.note(WarningNote(result.message))
    else:
        for remark in filter(None, (result.file_hint, result.message)):
            console.note(remark)
    if session.problem.debug:
        figures += " (with --debug)"
    _print(f"judge: {figures}")
    return ExitStatus.OK


def _message(result: Result) -> str:
    """Return the result's message without the line that it quotes from stderr.

    The user has just seen that line. On a terminal, it may even be a line of stdout.
    """
    stderr = result.execution.stderr_tail if result.execution else b""
    quoted = crash_message(stderr, result.solution.program.language)
    return result.message.replace(f": {quoted}", "", 1) if quoted else result.message


def _print(*lines: str) -> None:
    Destination(STDERR).write("".join(printable(line) + "\n" for line in lines).encode())
