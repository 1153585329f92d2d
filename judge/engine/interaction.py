"""Run a solution against the interactor, and decide whose word counts. See docs/interactive.md."""

import signal
from itertools import groupby
from typing import NamedTuple

from judge.engine.checking import check_output
from judge.engine.faults import other_fault, time_fault
from judge.engine.plan import PlannedRun, Referee
from judge.engine.protocols import (
    ACCEPTING_STATUS,
    changed_file_message,
    protocol_call,
    read_ruling,
)
from judge.execution.runner import ChangedFile, RunError, Runner, Side
from judge.model.checker import Exact
from judge.model.execution import Command, Exchange, Execution
from judge.model.quantities import clipped
from judge.model.result import Detail, Ruling
from judge.model.verdict import Verdict

# The interactor's waits for the solution count towards its own limit, so it gets this many of the
# solution's cutoffs on top.
_WAITING_CUTOFFS = 3
_SHOWN_LINES = 20
_SHOWN_CHARACTERS = 200


class Interaction(NamedTuple):
    # The solution's, less what it did after the interactor had rejected it.
    execution: Execution
    # Stands unless the solution has a fault of its own.
    ruling: Ruling
    # Whether it stands even then.
    overrules: bool
    transcript: Detail


def interact(
    runner: Runner, run: PlannedRun, command: Command, referee: Referee, cutoff_s: float
) -> Interaction:
    assert referee.interactor
    helper, (_, protocol, limits) = referee.interactor
    written = runner.new_path()
    written.touch()
    try:
        with protocol_call(runner, protocol, run.case, str(written)) as call:
            allowed_s = limits.time_s + _WAITING_CUTOFFS * cutoff_s
            limits = limits._replace(time_s=allowed_s)
            own, theirs, exchange = runner.converse(
                Side(command, run.limits, cutoff_s),
                Side(helper.command.followed_by(*call.arguments), limits, allowed_s),
                ACCEPTING_STATUS[protocol],
            )
            ruling = read_ruling(call, helper, theirs, limits, runner.interactor_stderr_path)
        checked = not isinstance(referee.checker, Exact)
        if ruling.verdict is Verdict.AC and protocol == "testlib" and checked:
            ruling = check_output(runner, referee, run.case, written)
    except ChangedFile as error:
        raise RunError(changed_file_message(helper, protocol, error)) from None
    finally:
        written.unlink(missing_ok=True)

    overrules = ruling.verdict is Verdict.JE and bool(theirs.stopped_for or not exchange.hung_up)
    if theirs.exit_status != ACCEPTING_STATUS[protocol] and not overrules:
        failed_unheard = exchange.solution_ended_first and not own.output_bytes
        # Without being told of the solution's end, it can have ruled only on what it was given.
        if not exchange.hung_up and not failed_unheard:
            own = _until_rejected(own, exchange, run)
        elif ruling.verdict is Verdict.JE and _walked_out(theirs, exchange):
            ruling = Ruling(Verdict.WA, "ended while the interactor was still talking to it")
    return Interaction(own, ruling, overrules, _transcript(exchange))


def _until_rejected(execution: Execution, exchange: Exchange, run: PlannedRun) -> Execution:
    """A crash, a loop or a hoard after its last word is the solution's answer to being cut off."""
    language = run.solution.program.language
    if not (time_fault(execution, run.limits) or other_fault(execution, run.limits, language)):
        return execution
    cpu_s, idle_s, memory_bytes = exchange.at_last_word
    return execution._replace(
        exit_status=0,
        signal=None,
        stopped_for=None,
        cpu_s=cpu_s,
        idle_s=idle_s,
        memory_bytes=memory_bytes,
        output_bytes=0,
    )


def _walked_out(interactor: Execution, exchange: Exchange) -> bool:
    return exchange.left_unread or interactor.signal == signal.SIGPIPE


def _transcript(exchange: Exchange) -> Detail:
    lines = []
    for by_solution, chunks in groupby(exchange.transcript, key=lambda chunk: chunk[0]):
        speaker = "  solution" if by_solution else "interactor"
        for line in b"".join(words for _, words in chunks).splitlines():
            text = line.decode(errors="surrogateescape")
            lines.append(f"{speaker}> {clipped(text, _SHOWN_CHARACTERS)}")
    whole = len(lines) <= _SHOWN_LINES and exchange.chunk_count == len(exchange.transcript)
    title = "the transcript" if whole else "the end of the transcript"
    return Detail(title, tuple(lines[-_SHOWN_LINES:]) or ("(neither said anything)",))
