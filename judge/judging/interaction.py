"""Run a solution against the interactor, and decide whose word counts.

docs/reference/checkers.md states the rules.
"""

import signal
from pathlib import Path
from typing import NamedTuple

from judge.checkers.grader import Grader, check_output
from judge.checkers.protocols import (
    ACCEPTING_STATUS,
    changed_file_message,
    protocol_call,
    read_checker_result,
)
from judge.execution.endings import has_stack_trace
from judge.execution.runner import ChangedFile, RunError, Runner, RunSpec
from judge.files.chunks import is_blank
from judge.judging.plan import PlannedRun
from judge.judging.verdicts import other_failure, time_limit_failure
from judge.model.checker import Exact, Tokens
from judge.model.execution import Command, Execution, InteractionRecord
from judge.model.problem import Case
from judge.model.quantities import truncate
from judge.model.result import CheckerResult, Detail, Transcript, TranscriptLine
from judge.model.verdict import Verdict

# The interactor's waits for the solution count towards its own limit, so it gets this many of the
# solution's cutoffs on top.
_WAITING_CUTOFFS = 3
# For a terminal, and for the HTML page.
_SHOWN_LINES, _KEPT_LINES = 20, 1000
_SHOWN_CHARACTERS = 200
_NO_CHECKER = (
    "with no `checker` in judge.yaml, the interactor's OUTPUT file must match the answer "
    "(if that file is only a log, make the interactor write the log to stderr)"
)


class Interaction(NamedTuple):
    # The solution's, less what it did after the interactor had rejected it.
    execution: Execution
    # Stands unless the solution has a fault of its own.
    checker_result: CheckerResult
    # Whether it stands even then.
    overrules: bool
    transcript: Detail


def interact(
    runner: Runner, run: PlannedRun, command: Command, grader: Grader, cutoff_s: float
) -> Interaction:
    assert grader.interactor
    helper, settings = grader.interactor
    protocol, limits = settings.protocol, settings.limits
    written = runner.new_path()
    written.touch()
    try:
        with protocol_call(runner, protocol, run.case, str(written)) as call:
            allowed_s = limits.time_s + _WAITING_CUTOFFS * cutoff_s
            limits = limits._replace(time_s=allowed_s)
            own, theirs, exchange = runner.run_interaction(
                RunSpec(command, run.limits, cutoff_s),
                RunSpec(helper.command.followed_by(*call.arguments), limits, allowed_s),
                ACCEPTING_STATUS[protocol],
            )
            checker_result = read_checker_result(
                call, helper, theirs, limits, runner.interactor_stderr_path
            )
        if checker_result.verdict is Verdict.AC and protocol == "testlib":
            checker_result = _check_written(runner, grader, run.case, written) or checker_result
    except ChangedFile as error:
        raise RunError(changed_file_message(helper, protocol, error)) from None
    finally:
        written.unlink(missing_ok=True)

    overrules = checker_result.verdict is Verdict.JE and bool(
        theirs.stopped_for or not exchange.hung_up
    )
    crashed_later = False
    if theirs.exit_status != ACCEPTING_STATUS[protocol] and not overrules:
        failed_unheard = exchange.solution_ended_first and not own.output_bytes
        # Without being told of the solution's end, it can have ruled only on what it was given.
        if not exchange.hung_up and not failed_unheard:
            # The judge kills a rejected solution, perhaps in the middle of its stack trace.
            crashed = own.exit_status != 0 and own.signal != signal.SIGKILL
            crashed_later = crashed or (own.exit_status != 0 and has_stack_trace(own.stderr_tail))
            own = _until_rejected(own, exchange, run)
        elif checker_result.verdict is Verdict.JE and _walked_out(theirs, exchange):
            checker_result = CheckerResult(
                Verdict.WA, "ended while the interactor was still talking to it"
            )
    return Interaction(own, checker_result, overrules, _transcript(exchange, crashed_later))


def _check_written(
    runner: Runner, grader: Grader, case: Case, written: Path
) -> CheckerResult | None:
    """Check the OUTPUT file of a testlib interactor. Return None if there is nothing to check."""
    if not isinstance(grader.checker, Exact):
        return check_output(runner, grader, case, written)
    # With no checker, an interactor that only passes the answers on would accept anything.
    # An empty OUTPUT file means that the interactor decides alone, unless the solution was silent.
    if is_blank(case.answer) or (is_blank(written) and not is_blank(runner.stdout_path)):
        return None
    checker_result = check_output(runner, Grader(Tokens()), case, written)
    if checker_result.verdict is Verdict.AC:
        return None
    return checker_result._replace(message=f"{checker_result.message}; {_NO_CHECKER}")


def _until_rejected(
    execution: Execution, exchange: InteractionRecord, run: PlannedRun
) -> Execution:
    """Ignore a crash, TLE or MLE that comes after the interactor has rejected the solution.

    The closed pipe caused it. A figure that is within its limit stays as it was measured.
    """
    limits = run.limits
    too_slow = time_limit_failure(execution, limits) or execution.time_s > limits.time_s
    if not (too_slow or other_failure(execution, limits, run.solution.program.language)):
        return execution
    usage = exchange.usage_at_last_output
    if too_slow:
        execution = execution._replace(cpu_s=usage.cpu_s, idle_s=usage.idle_s)
    if execution.memory_bytes > limits.memory_bytes:
        execution = execution._replace(memory_bytes=usage.memory_bytes)
    return execution._replace(exit_status=0, signal=None, stopped_for=None, output_bytes=0)


def _walked_out(interactor: Execution, exchange: InteractionRecord) -> bool:
    return exchange.left_unread or interactor.signal == signal.SIGPIPE


def _transcript(exchange: InteractionRecord, crashed_later: bool) -> Detail:
    shown, is_all_shown = _last_lines(exchange, _SHOWN_LINES)
    lines = tuple(
        f"{'  solution' if line.by_solution else 'interactor'}> {line.text}" for line in shown
    )
    kept, is_all_kept = _last_lines(exchange, _KEPT_LINES)
    is_complete = is_all_kept and all(len(line.text) <= _SHOWN_CHARACTERS for line in kept)
    return Detail(
        "the transcript" if is_all_shown else "the end of the transcript",
        lines or ("(nothing was exchanged)",),
        Transcript(kept, is_complete, crashed_later),
    )


def _last_lines(exchange: InteractionRecord, most: int) -> tuple[tuple[TranscriptLine, ...], bool]:
    """Return the last lines of the conversation, and whether they are all of it."""
    lines: list[tuple[bool, bytes]] = []
    is_all = exchange.is_complete
    for age, (by_solution, words) in enumerate(reversed(exchange.turns)):
        if len(lines) >= most:
            is_all = False
            break
        own = words.splitlines()
        # A solution that goes on printing with no reply must not push out the real exchanges.
        if by_solution and age == 0 and len(exchange.turns) > 1 and len(own) > most // 2:
            own, is_all = [*own[: most // 2 - 1], b"... (more lines, with no reply)"], False
        lines += ((by_solution, line) for line in reversed(own))
    last = (
        TranscriptLine(
            by_solution, truncate(line.decode(errors="surrogateescape"), _SHOWN_CHARACTERS)
        )
        for by_solution, line in reversed(lines[:most])
    )
    return tuple(last), is_all and len(lines) <= most
