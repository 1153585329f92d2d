"""Call a checker program or an interactor, and turn its exit status into a verdict.

The protocols are those of testlib.h (MikeMirzayanov/testlib) and Kattis/problem-package-format.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from judge.execution.endings import ending, has_stack_trace, last_line, thread_crash
from judge.execution.helper_programs import helper_failure
from judge.execution.runner import ChangedFile, Runner
from judge.files.chunks import read_chunks
from judge.model.checker import Protocol
from judge.model.execution import Execution, Limits
from judge.model.problem import Case
from judge.model.program import Helper
from judge.model.quantities import truncate
from judge.model.result import CheckerResult
from judge.model.verdict import Verdict

ACCEPTING_STATUS: dict[Protocol, int] = {"testlib": 0, "kattis": 42}
_VERDICTS: dict[Protocol, dict[int | None, Verdict]] = {
    # In testlib, 1 is a wrong answer, 2 a wrong format, 4 extra output, and 8 too little output.
    "testlib": {ACCEPTING_STATUS["testlib"]: Verdict.AC, **dict.fromkeys((1, 2, 4, 8), Verdict.WA)},
    "kattis": {ACCEPTING_STATUS["kattis"]: Verdict.AC, 43: Verdict.WA},
}
_STATUS_HINTS = {
    "testlib": "in the testlib protocol 0 accepts, and 1 or 2 rejects",
    "kattis": "in the kattis protocol 42 accepts, and 43 rejects",
}
_ARGUMENT_HINTS = {
    "testlib": "testlib passes INPUT OUTPUT ANSWER",
    "kattis": "kattis passes INPUT ANSWER FEEDBACK_FOLDER",
}
_TESTLIB_FAILS, _TESTLIB_POINTS = 3, 7
# A testlib checker that gives a partial score uses the score as its exit status. So status 1 can
# mean WA or a score of 1, and only the checker's message shows which. That message starts with one
# of these phrases. The rest of its line is skipped, because it may quote the solution's output.
_VERDICT_PHRASES = re.compile(
    rb"(?m)(?:^|(?=partially correct \(0\)))"
    rb"(?:(?P<accepts>ok )|(?P<rejects>wrong answer|wrong output format|unexpected eof)"
    rb"|partially correct \((?P<score>\d{1,9})\)).*"
)
# With -DTESTSYS, testlib adds this to the status of a partial score.
_TESTSYS_BASE = 50
_FEEDBACK_FILES = ("judgemessage.txt", "judgeerror.txt", "teammessage.txt")
_SCORED = "gave a score, and scoring is not supported"
# If one of these files is in the feedback folder, status 42 does not mean that the output is right.
_UNSUPPORTED_FILES = {
    "nextpass.in": "asked for another pass, and multi-pass problems are not supported",
    **dict.fromkeys(("score.txt", "score_multiplier.txt"), _SCORED),
}
_READ_BYTES = 2**16
_MAX_MESSAGE_LENGTH = 400


class ProtocolCall(NamedTuple):
    """The arguments of one call of a checker program or an interactor."""

    protocol: Protocol
    arguments: tuple[str | Path, ...]
    # In the kattis protocol, the folder in which the program writes its messages.
    feedback: Path | None = None
    required_messages: tuple[str, ...] = ()


@contextmanager
def protocol_call(
    runner: Runner, protocol: Protocol, case: Case, output: Path | str
) -> Iterator[ProtocolCall]:
    """Prepare the arguments for a checker program or an interactor.

    Call `read_checker_result` inside the `with` block. A kattis program writes its messages to a
    "feedback folder", which is deleted when the block ends.

    Pass `output` as a Path for a testlib checker, which only reads it. Pass it as a str for a
    testlib interactor, because a program may write only to a path that is given as a str. In the
    kattis protocol, the caller must give the output to the checker on stdin.
    """
    if protocol == "testlib":
        yield ProtocolCall(protocol, (case.input, output, case.answer))
        return
    feedback = runner.new_path()
    feedback.mkdir()
    try:
        files = case.input, case.answer, f"{feedback}{os.sep}"
        yield ProtocolCall(
            protocol, (*files, *case.checker_arguments), feedback, case.required_messages
        )
    finally:
        shutil.rmtree(feedback, ignore_errors=True)


def read_checker_result(
    call: ProtocolCall,
    helper: Helper,
    execution: Execution,
    limits: Limits,
    stderr_path: Path,
    stdout: Path | None = None,
) -> CheckerResult:
    """Return the verdict (AC, WA or JE) of a checker program or an interactor that has ended.

    The message comes from its feedback files, or else its stderr, or else the file `stdout`.
    """
    if failure := helper_failure(execution, limits, stderr_path):
        return CheckerResult(Verdict.JE, f"{helper.name} {failure}")
    files = [call.feedback / name for name in _FEEDBACK_FILES] if call.feedback else []
    text = next(filter(None, map(_head, files)), b"") or execution.stderr_tail.strip()
    message = _one_line(text or (_head(stdout) if stdout else b""))
    if call.required_messages and files[0].is_file():
        # The message may have been shortened. If a solution is expected to get a message with a
        # certain text, and that text was cut off, add it back.
        full_text = files[0].read_bytes().decode(errors="surrogateescape")
        lost = (
            each for each in call.required_messages if each in full_text and each not in message
        )
        message = " ... ".join((message, *lost))
    status, stderr = execution.exit_status, execution.stderr_tail
    verdict = _VERDICTS[call.protocol].get(status)
    testlib = call.protocol == "testlib"
    stated = _verdict_in_message(stderr_path, status) if testlib and stderr else None

    if testlib and (status == _TESTLIB_POINTS or stated == "partial"):
        failure = _SCORED
    elif verdict is Verdict.AC and (unsupported := _unsupported_feature(call)):
        failure = unsupported
    elif verdict is Verdict.AC and stated == "rejects":
        # A Python checker does this if it calls sys.exit(1) in a thread: only the thread ends.
        failure = "rejects the output in its message, but accepts it with exit status 0"
    elif testlib and status == _TESTLIB_FAILS:
        failure = "reports an error in itself or in the case"
    elif verdict is not Verdict.AC and _crashed(call, execution):
        failure, message = f"crashed ({ending(execution)})", _crash_reason(stderr)
    elif verdict is None:
        failure = f"gave no verdict ({ending(execution)}; {_STATUS_HINTS[call.protocol]})"
    elif verdict is Verdict.WA:
        return CheckerResult(
            verdict, message or f"{helper.name} rejects the output, and gives no reason"
        )
    else:
        return CheckerResult(verdict, message)
    return CheckerResult(
        Verdict.JE, f"{helper.name} {failure}" + (f": {message}" if message else "")
    )


def changed_file_message(helper: Helper, protocol: Protocol, error: ChangedFile) -> str:
    """Explain that a helper program changed a file that it should only read.

    The usual cause is a wrong protocol.
    """
    return (
        f"{helper.name} {error}; is its protocol really {protocol}? ({_ARGUMENT_HINTS[protocol]})"
    )


def _unsupported_feature(call: ProtocolCall) -> str | None:
    """Return an error message if the feedback folder shows the use of an unsupported feature."""
    names = os.listdir(call.feedback) if call.feedback else []
    return next((text for name, text in _UNSUPPORTED_FILES.items() if name in names), None)


def _verdict_in_message(stderr: Path, status: int | None) -> str | None:
    """Return what testlib's message says: `accepts`, `rejects`, `partial` or None.

    This reads all of stderr, because the start of a long message is not in `stderr_tail`.
    """
    stated, last_line_so_far = None, b""
    for chunk in read_chunks(stderr):
        for match in _VERDICT_PHRASES.finditer(last_line_so_far + chunk):
            if not match["score"]:
                stated = "accepts" if match["accepts"] else "rejects"
            # After a rejection, a line that looks like a score is only part of the message.
            elif status in _score_statuses(int(match["score"])) and not (
                stated == "rejects" and status
            ):
                return "partial"
        last_line_so_far = chunk[chunk.rfind(b"\n") + 1 :]
    return stated


def _score_statuses(score: int) -> tuple[int, int]:
    """Return the exit statuses that testlib may use for this partial score."""
    return score % 256, (score + _TESTSYS_BASE) % 256


def _crashed(call: ProtocolCall, execution: Execution) -> bool:
    """Return whether the program crashed, judging by a stack trace in its stderr.

    The exit status is not enough. Python, the JVM, Node.js, Go and sanitizers end a crash with
    status 1 or 2, which means WA in testlib.
    """
    rejects = call.protocol == "kattis" and execution.exit_status in _VERDICTS["kattis"]
    return has_stack_trace(execution.stderr_tail) and (not rejects or bool(thread_crash(execution)))


def _head(path: Path) -> bytes:
    """Return the start of a file, or nothing if the file does not exist."""
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(_READ_BYTES).strip()


def _one_line(raw: bytes) -> str:
    lines = (line.strip() for line in raw.splitlines())
    text = b" | ".join(filter(None, lines)).decode(errors="surrogateescape")
    return truncate(text, _MAX_MESSAGE_LENGTH)


def _crash_reason(stderr: bytes) -> str:
    """Return the line of a stack trace that names the error.

    Python prints that line last, and the other runtimes print it above the stack.
    """
    named = re.findall(rb"(?m)^(?:panic: |\S*(?:Error|Exception)\b).*", stderr)
    return last_line(named[-1] if named else stderr)
