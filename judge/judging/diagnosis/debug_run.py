"""Judge a run of a debug build, for `--debug`.

The debug build's output is judged, and any error that its checks find is an RTE. But the checks
cost time and memory. So if the debug build exceeds a limit, the normal build is run too, and that
run decides whether the verdict is TLE or MLE.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from judge.execution.runner import Runner
from judge.judging.diagnosis.extra_room import with_more_memory, with_more_time
from judge.judging.diagnosis.sanitizer_reports import could_not_start, find_cause
from judge.judging.diagnosis.stack_traces import STACK_OVERFLOW, read_stderr
from judge.judging.diagnosis.user_files import UserFiles
from judge.judging.plan import Attempt, PlannedRun
from judge.model.execution import Limits
from judge.model.quantities import duration, size
from judge.model.result import Result
from judge.model.verdict import Verdict

_STACK_FACTOR = 2
_STDERR_TAIL_BYTES = 4096
# Rust says this, with no stack trace.
_STACK_OVERFLOW_TEXT = rb"has overflowed its stack"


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
    # But a user who watches the output sees only the first run, so that one gets all the time.
    debug = _run_debug_build(runner, with_more_time(run) if run.live else run, run_once)
    if not (debug.obstacle or _exceeds(debug.result, run.limits)):
        return Attempt(run, debug.result, debug.result)

    normal = run_once(run._replace(build=run.normal_build, live=None))._replace(run=run)
    if normal.result.verdict in (Verdict.TLE, Verdict.MLE, Verdict.JE):
        return _from_normal_build(normal, debug.result, "this verdict is from the normal build")
    if debug.result.verdict is Verdict.TLE and not run.live:
        debug = _run_debug_build(runner, with_more_time(run), run_once)
    if debug.obstacle:
        remark = f"the debug build {debug.obstacle}, so this verdict is from the normal build"
        return _from_normal_build(normal, debug.result, remark)
    if debug.result.verdict is Verdict.AC and normal.result.verdict is not Verdict.AC:
        return _from_normal_build(normal, debug.result, "only the normal build fails")
    _delete_output(normal.result)
    used = f"{duration(normal.result.time_s)} and {size(normal.result.memory_bytes)}"
    result = debug.result.with_remark(f"the normal build is within the limits, with {used}")
    return Attempt(run, result, result)


def _run_debug_build(
    runner: Runner, run: PlannedRun, run_once: Callable[[PlannedRun], Attempt]
) -> _DebugRun:
    """Run the debug build with extra memory, and read what its checks have found."""
    attempted = run_once(with_more_memory(run, _STACK_FACTOR))
    result = attempted.untimed or attempted.result
    result = result._replace(close_to_limit=False, was_examined=True)
    if result.verdict is Verdict.TLE:
        return _DebugRun(result, "was too slow")
    if result.verdict is Verdict.MLE:
        return _DebugRun(result, "ran out of memory")
    execution = result.execution
    if result.verdict is not Verdict.RTE or not execution:
        return _DebugRun(result)

    stderr = read_stderr(runner.stderr_path)
    if finding := find_cause(stderr, UserFiles(run.solution.program, runner.workspace)):
        message = f"the debug build found an error: {finding.message}"
        result = result._replace(message=message, diagnosis=finding.diagnosis)
        if finding.diagnosis:
            # The diagnosis replaces the long report, which would hide what the program printed.
            own = stderr[: finding.start].encode(errors="surrogateescape")[-_STDERR_TAIL_BYTES:]
            result = result._replace(execution=execution._replace(stderr_tail=own))
        if finding.is_out_of_memory:
            return _DebugRun(result, "ran out of memory")
    elif could_not_start(stderr):
        return _DebugRun(result, "cannot start here (see `ulimit -v`)")
    cause = finding or result.diagnosis
    overflowed = re.search(_STACK_OVERFLOW_TEXT, execution.stderr_tail) or (
        cause and cause.message.startswith(STACK_OVERFLOW)
    )
    return _DebugRun(result, "overflowed its stack" if overflowed else "")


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
