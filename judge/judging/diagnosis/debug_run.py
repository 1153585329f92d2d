"""Judge a run of a debug build, for `--debug`.

The debug build's output is judged, and any error that its checks find is an RTE. But the checks
cost time and memory. So if the debug build exceeds a limit, the normal build is run too, and that
run decides whether the verdict is TLE or MLE. The normal build is also run if the debug build
passes, because a bug such as a variable that was never set may show only there. And it is run if
code under `#ifdef LOCAL` may be the cause of a failure.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from judge import log
from judge.execution.launcher.protocol import STDERR_TAIL_BYTES
from judge.execution.runner import Runner
from judge.judging.diagnosis.extra_room import with_more_memory, with_more_time
from judge.judging.diagnosis.sanitizer_reports import could_not_start, find_cause
from judge.judging.diagnosis.stack_traces import read_stderr
from judge.judging.plan import Attempt, PlannedRun
from judge.languages.user_files import UserFiles
from judge.model.execution import Command, Limits
from judge.model.quantities import duration, size
from judge.model.result import Result
from judge.model.verdict import Verdict

_RUST_STACK_OVERFLOW, _RUST_BACKTRACE = "has overflowed its stack", "\nstack backtrace:\n"
_FOUND_AN_ERROR = "the debug build found an error"
_TOO_SLOW, _OVERFLOWED, _NO_MEMORY = "was too slow", "overflowed its stack", "ran out of memory"
_LOCAL_IS_DEFINED = "the likely cause is that --debug defines LOCAL"


class _DebugRun(NamedTuple):
    """One run of the debug build."""

    # Its result if time is ignored, unless it was stopped for time.
    result: Result
    # Why the run says nothing about the solution, such as "ran out of memory". Otherwise empty.
    obstacle: str = ""


def attempt_debug(
    runner: Runner, run: PlannedRun, run_once: Callable[[PlannedRun], Attempt]
) -> Attempt:
    """Run the debug build, and the normal build if that is needed. Return the attempt that counts.

    `run_once` carries out a single run on `runner`.
    """
    assert run.normal_build
    # The first run has the real time limit, so that an endless loop is not waited for much longer.
    # But a user who watches the output sees only the first run, so that one gets all the time. It
    # has the real stack too, because a larger one would hide an overflow from a huge local array.
    first = with_more_memory(with_more_time(run) if run.live else run)
    debug = _examined(runner, run_once(first))
    is_within_limits = not (debug.obstacle or _exceeds(debug.result, run.limits))
    is_decided = run.live or debug.result.verdict is not Verdict.AC
    if is_within_limits and is_decided and not _may_be_caused_by_local(run, debug.result):
        return Attempt(run, debug.result, debug.result)

    normal = run_once(run._replace(build=run.normal_build, live=None))._replace(run=run)
    if is_within_limits and is_decided:
        _delete_output(normal.result)
        result = _with_local_advice(run, debug.result, normal.result)
        return Attempt(run, result, result)
    both_overflowed = debug.obstacle == _OVERFLOWED and normal.result.verdict is Verdict.RTE
    if both_overflowed or normal.result.verdict in (Verdict.TLE, Verdict.MLE, Verdict.JE):
        return _from_normal_build(normal, debug.result, "this verdict is from the normal build")
    if debug.obstacle in (_TOO_SLOW, _OVERFLOWED) and not run.live:
        second = with_more_memory(with_more_time(run), large_stack=True)
        debug = _examined(runner, run_once(second))
    if debug.obstacle:
        remark = f"the debug build {debug.obstacle}, so this verdict is from the normal build"
        return _from_normal_build(normal, debug.result, remark)
    if debug.result.verdict is Verdict.AC and normal.result.verdict is not Verdict.AC:
        return _from_normal_build(normal, debug.result, "only the normal build fails")
    _delete_output(normal.result)
    result = _with_local_advice(run, debug.result, normal.result)
    if is_within_limits:
        return Attempt(run, result, result)
    used = f"{duration(normal.result.time_s)} and {size(normal.result.memory_bytes)}"
    result = result.with_remark(f"the normal build is within the limits, with {used}")
    return Attempt(run, result, result)


def _examined(runner: Runner, attempted: Attempt) -> _DebugRun:
    """Read what the checks have found in the debug run that `runner` has just finished."""
    result = attempted.untimed or attempted.result
    result = result._replace(close_to_limit=False, was_examined=True)
    if result.verdict is Verdict.TLE:
        return _DebugRun(result, _TOO_SLOW)
    if result.verdict is Verdict.MLE:
        return _DebugRun(result, _NO_MEMORY)
    if result.verdict is not Verdict.RTE:
        return _DebugRun(result)

    stderr = read_stderr(runner.stderr_path)
    finding = find_cause(stderr, UserFiles(result.solution.program, runner.workspace))
    if finding and finding.diagnosis:
        result = result._replace(message=_FOUND_AN_ERROR, diagnosis=finding.diagnosis)
        result = _without_report(result, stderr[: finding.start])
    elif finding:
        result = result._replace(message=f"{_FOUND_AN_ERROR}: {finding.message}")
    elif result.diagnosis and _RUST_BACKTRACE in stderr:
        result = _without_report(result, stderr.partition(_RUST_BACKTRACE)[0])
    elif could_not_start(stderr):
        return _DebugRun(result, "cannot start here (see `ulimit -v`)")

    if finding and finding.is_out_of_memory:
        return _DebugRun(result, _NO_MEMORY)
    cause = finding or result.diagnosis
    if _RUST_STACK_OVERFLOW in stderr or (cause and cause.is_stack_overflow):
        return _DebugRun(result, _OVERFLOWED)
    return _DebugRun(result)


def _without_report(result: Result, own_stderr: str) -> Result:
    """Remove the long report from the result's stderr, where it hides what the program printed."""
    assert result.execution
    tail = own_stderr.encode(errors="surrogateescape")[-STDERR_TAIL_BYTES:]
    return result._replace(execution=result.execution._replace(stderr_tail=tail))


def _may_be_caused_by_local(run: PlannedRun, debug: Result) -> bool:
    """Return whether the source uses LOCAL, and its run got WA or seems to use the wrong files."""
    # The output file of a live run is shown after the run, so another run must not replace it.
    if run.live and isinstance(run.build, Command) and run.build.file_io.output:
        return False
    if debug.verdict is not Verdict.WA and not debug.file_hint:
        return False
    program = run.solution.program
    with log.ignoring(f"cannot read {program.name}", OSError):
        return any(re.search(rb"\bLOCAL\b", each.read_bytes()) for each in program.sources)
    return False


def _with_local_advice(run: PlannedRun, debug: Result, normal: Result) -> Result:
    """Return the debug build's result. If LOCAL seems to cause its failure, the message says so.

    That advice replaces any advice about --file-io, which the normal build does not need.
    """
    if normal.file_hint or not _may_be_caused_by_local(run, debug):
        return debug
    if not debug.file_hint:
        remark = f"the normal build passes, so {_LOCAL_IS_DEFINED}"
        return debug.with_remark(remark) if normal.verdict is Verdict.AC else debug
    # A hint starts with what the judge saw, such as "it tried to read input.txt".
    hint = f"{debug.file_hint.partition('; ')[0]}; {_LOCAL_IS_DEFINED}"
    message = debug.message.replace(f"; {debug.file_hint}", "")
    return debug._replace(message=message, file_hint=hint).with_file_hint()


def _exceeds(result: Result, limits: Limits) -> bool:
    return result.time_s > limits.time_s or result.memory_bytes > limits.memory_bytes


def _from_normal_build(normal: Attempt, debug: Result, remark: str) -> Attempt:
    """Return the normal build's attempt. If it failed, add what the debug build has found."""
    _delete_output(debug)
    result = normal.result.with_remark(remark)
    if result.verdict in (Verdict.TLE, Verdict.MLE, Verdict.RTE) and debug.diagnosis:
        result = result._replace(diagnosis=debug.diagnosis)
    return normal._replace(result=result)


def _delete_output(result: Result) -> None:
    """Delete the kept output of a run that does not count. A stress test makes thousands."""
    if result.output:
        result.output.unlink(missing_ok=True)
