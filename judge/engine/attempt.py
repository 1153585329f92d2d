"""Run one solution on one case, once."""

from typing import NamedTuple

from judge.engine.checking import check_output
from judge.engine.faults import other_fault, thread_fault, time_fault, with_crash_cause
from judge.engine.plan import PlannedRun
from judge.execution.runner import RunError, Runner, StartError
from judge.model.execution import Command, Execution
from judge.model.program import BuildFailure
from judge.model.result import Detail, Result, Ruling
from judge.model.verdict import Verdict

# Shared caches and cores slow a run by tens of percent. One that ends between these shares of the
# limit is close; one that reaches the second is stopped.
CLOSE_FROM = 0.8
CUTOFF = 1.5
_COMPILER_LINES = 30
_KEPT_VERDICTS = {"none": (), "wrong": (Verdict.WA,), "all": (Verdict.WA, Verdict.AC)}


class Attempt(NamedTuple):
    run: PlannedRun
    result: Result
    # What it would have got with time to spare; None where it was stopped before that showed.
    untimed: Result | None


def attempt(runner: Runner, run: PlannedRun) -> Attempt:
    if isinstance(run.build, BuildFailure):
        return _not_built(run, run.build)
    cutoff_s = CUTOFF * run.limits.time_s
    try:
        execution = runner.execute(run.build, run.case.input, run.limits, cutoff_s, warm=run.warm)
        execution = with_crash_cause(execution, run.solution.program.language, runner.stderr_path)
        untimed = _untimed(runner, run, execution)
    except StartError as error:
        return _judge_error(run, _cannot_start(run, run.build, error))
    except (RunError, OSError) as error:
        return _judge_error(run, str(error))

    fault = time_fault(execution, run.limits)
    if fault and not (untimed and untimed.verdict is Verdict.JE):
        result = Result(run.solution, run.case, *fault, execution)
    else:
        assert untimed
        result = untimed
    if execution.disk_was_full and result.verdict not in (Verdict.AC, Verdict.OLE):
        return _judge_error(run, "the temporary folder's disk is full; free space or set TMPDIR")
    if CLOSE_FROM * run.limits.time_s <= execution.time_s < cutoff_s:
        result = result._replace(close_to_limit=True)
    return Attempt(run, result, untimed)


def _untimed(runner: Runner, run: PlannedRun, execution: Execution) -> Result | None:
    fault = other_fault(execution, run.limits, run.solution.program.language)
    # The judge's own kill is no RTE.
    if execution.stopped_for == "time" and not (fault and fault[0] in (Verdict.MLE, Verdict.OLE)):
        return None
    if fault:
        return Result(run.solution, run.case, *fault, execution)
    ruling = Ruling(Verdict.AC)
    if run.referee:
        ruling = check_output(runner, run.referee, run.case, runner.stdout_path)
    verdict, message, difference = ruling
    if verdict is Verdict.WA and (fault := thread_fault(execution)):
        return Result(run.solution, run.case, *fault, execution)
    output = runner.keep_stdout() if verdict in _KEPT_VERDICTS[run.keep] else None
    return Result(run.solution, run.case, verdict, message, execution, difference, output=output)


def _cannot_start(run: PlannedRun, command: Command, error: StartError) -> str:
    program = command.arguments[0]
    return (
        f"cannot start `{program}` ({error}); install {program.rpartition('/')[2]}, "
        f"or change `languages: {run.solution.program.language.name}: run` in judge.yaml"
    )


def _not_built(run: PlannedRun, failure: BuildFailure) -> Attempt:
    lines = failure.compiler_output.decode(errors="surrogateescape").splitlines()
    detail = Detail("the compiler says", tuple(lines[:_COMPILER_LINES])) if lines else None
    result = Result(run.solution, run.case, failure.verdict, failure.message, detail=detail)
    return Attempt(run, result, result)


def _judge_error(run: PlannedRun, message: str) -> Attempt:
    result = Result(run.solution, run.case, Verdict.JE, message)
    return Attempt(run, result, result)
