"""How a checker or an interactor is called, and what its ending means.

From testlib.h (MikeMirzayanov/testlib) and Kattis/problem-package-format.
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
    # Wrong answer, wrong format, extra output and an early end of the output.
    "testlib": {ACCEPTING_STATUS["testlib"]: Verdict.AC, **dict.fromkeys((1, 2, 4, 8), Verdict.WA)},
    "kattis": {ACCEPTING_STATUS["kattis"]: Verdict.AC, 43: Verdict.WA},
}
_STATUSES = {
    "testlib": "in the testlib protocol 0 accepts, and 1 or 2 rejects",
    "kattis": "in the kattis protocol 42 accepts, and 43 rejects",
}
_ARGUMENTS = {
    "testlib": "testlib passes INPUT OUTPUT ANSWER",
    "kattis": "kattis passes INPUT ANSWER FEEDBACK_FOLDER",
}
_TESTLIB_FAILS, _TESTLIB_POINTS = 3, 7
# testlib's partial scores use the statuses from 0 up, so only its words tell them from a verdict.
# Its message starts with one of these. The rest of that line may be a quote from the output.
_VERDICT_WORDS = re.compile(
    rb"(?m)(?:^|(?=partially correct \(0\)))"
    rb"(?:(?P<accepts>ok )|(?P<rejects>wrong answer|wrong output format|unexpected eof)"
    rb"|partially correct \((?P<score>\d{1,9})\)).*"
)
# With -DTESTSYS, testlib adds this to the status of a partial score.
_TESTSYS_BASE = 50
_FEEDBACK_FILES = ("judgemessage.txt", "judgeerror.txt", "teammessage.txt")
_SCORED = "gave a score, and scoring is not supported"
# With one of these in the feedback folder, status 42 does not say that the output is right.
_UNFINISHED = {
    "nextpass.in": "asked for another pass, and multi-pass problems are not supported",
    **dict.fromkeys(("score.txt", "score_multiplier.txt"), _SCORED),
}
_READ_BYTES = 2**16
_MESSAGE_LENGTH = 400


class Call(NamedTuple):
    protocol: Protocol
    arguments: tuple[str | Path, ...]
    # The kattis protocol's folder for messages.
    feedback: Path | None = None
    required_messages: tuple[str, ...] = ()


@contextmanager
def protocol_call(
    runner: Runner, protocol: Protocol, case: Case, output: Path | str
) -> Iterator[Call]:
    """Give a checker's or an interactor's arguments. Read its ruling before leaving.

    A testlib checker reads `output`, and a testlib interactor writes it, so there it is a str. A
    kattis checker gets it on stdin, which is the caller's to do.
    """
    if protocol == "testlib":
        yield Call(protocol, (case.input, output, case.answer))
        return
    feedback = runner.new_path()
    feedback.mkdir()
    try:
        files = case.input, case.answer, f"{feedback}{os.sep}"
        yield Call(protocol, (*files, *case.checker_arguments), feedback, case.required_messages)
    finally:
        shutil.rmtree(feedback, ignore_errors=True)


def read_checker_result(
    call: Call,
    helper: Helper,
    execution: Execution,
    limits: Limits,
    stderr_path: Path,
    stdout: Path | None = None,
) -> CheckerResult:
    """Return AC, WA or JE, with the helper's message: its feedback, its stderr, or `stdout`."""
    if failure := helper_failure(execution, limits, stderr_path):
        return CheckerResult(Verdict.JE, f"{helper.name} {failure}")
    files = [call.feedback / name for name in _FEEDBACK_FILES] if call.feedback else []
    words = next(filter(None, map(_head, files)), b"") or execution.stderr_tail.strip()
    message = _one_line(words or (_head(stdout) if stdout else b""))
    if call.required_messages and files[0].is_file():
        whole = files[0].read_bytes().decode(errors="surrogateescape")
        lost = (each for each in call.required_messages if each in whole and each not in message)
        message = " ... ".join((message, *lost))
    status, stderr = execution.exit_status, execution.stderr_tail
    verdict = _VERDICTS[call.protocol].get(status)
    testlib = call.protocol == "testlib"
    said = _verdict_in_words(stderr_path, status) if testlib and stderr else None

    if testlib and (status == _TESTLIB_POINTS or said == "partial"):
        failure = _SCORED
    elif verdict is Verdict.AC and (unfinished := _unfinished(call)):
        failure = unfinished
    elif verdict is Verdict.AC and said == "rejects":
        # In Python, sys.exit(1) in a thread ends only that thread.
        failure = "rejects the output in its message, but accepts it with exit status 0"
    elif testlib and status == _TESTLIB_FAILS:
        failure = "reports a fault of its own or of the case"
    elif verdict is not Verdict.AC and _crashed(call, execution):
        failure, message = f"crashed ({ending(execution)})", _crash_reason(stderr)
    elif verdict is None:
        failure = f"gave no verdict ({ending(execution)}; {_STATUSES[call.protocol]})"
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
    """Explain that a helper wrote to a file. A wrong protocol is the usual cause."""
    return f"{helper.name} {error}; is its protocol really {protocol}? ({_ARGUMENTS[protocol]})"


def _unfinished(call: Call) -> str | None:
    left = os.listdir(call.feedback) if call.feedback else []
    return next((words for name, words in _UNFINISHED.items() if name in left), None)


def _verdict_in_words(stderr: Path, status: int | None) -> str | None:
    """Return what testlib's message says: `accepts`, `rejects`, `partial` or None.

    It reads all of stderr, because a long message pushes its first words out of the tail.
    """
    said, last_line_so_far = None, b""
    for chunk in read_chunks(stderr):
        for words in _VERDICT_WORDS.finditer(last_line_so_far + chunk):
            if not words["score"]:
                said = "accepts" if words["accepts"] else "rejects"
            # After a rejection, a later line is part of its message.
            elif status in _score_statuses(int(words["score"])) and not (
                said == "rejects" and status
            ):
                return "partial"
        last_line_so_far = chunk[chunk.rfind(b"\n") + 1 :]
    return said


def _score_statuses(score: int) -> tuple[int, int]:
    return score % 256, (score + _TESTSYS_BASE) % 256


def _crashed(call: Call, execution: Execution) -> bool:
    """Python, the JVM, Node.js, Go and sanitizers end a crash with status 1 or 2, testlib's WA."""
    rejects = call.protocol == "kattis" and execution.exit_status in _VERDICTS["kattis"]
    return has_stack_trace(execution.stderr_tail) and (not rejects or bool(thread_crash(execution)))


def _head(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(_READ_BYTES).strip()


def _one_line(words: bytes) -> str:
    lines = (line.strip() for line in words.splitlines())
    text = b" | ".join(filter(None, lines)).decode(errors="surrogateescape")
    return truncate(text, _MESSAGE_LENGTH)


def _crash_reason(stderr: bytes) -> str:
    """Python names the error last; the other runtimes name it above the stack."""
    named = re.findall(rb"(?m)^(?:panic: |\S*(?:Error|Exception)\b).*", stderr)
    return last_line(named[-1] if named else stderr)
