"""Run one solution on one case, once."""

from typing import NamedTuple

from judge.engine.faults import other_fault, thread_fault, time_fault
from judge.execution.runner import RunError, Runner, StartError
from judge.model.execution import Execution, Limits
from judge.model.problem import Case, Solution
from judge.model.result import Result
from judge.model.verdict import Verdict
from judge.problem.checking.exact import check_exact

# Shared caches and cores slow a run by tens of percent. One that ends between these shares of the
# limit is close; one that reaches the second is stopped.
CLOSE_FROM = 0.8
CUTOFF = 1.5


class PlannedRun(NamedTuple):
    solution: Solution
    case: Case
    limits: Limits


class Attempt(NamedTuple):
    run: PlannedRun
    result: Result
    # What it would have got with time to spare; None where it was stopped before that showed.
    untimed: Result | None


def attempt(runner: Runner, run: PlannedRun) -> Attempt:
    cutoff_s = CUTOFF * run.limits.time_s
    try:
        execution = runner.execute(run.solution.command, run.case.input, run.limits, cutoff_s)
        untimed = _untimed(runner, run, execution)
    except StartError as error:
        return _judge_error(run, _cannot_start(run.solution, error))
    except (RunError, OSError) as error:
        return _judge_error(run, str(error))

    if fault := time_fault(execution, run.limits):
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
    fault = other_fault(execution, run.limits, run.solution.language)
    # The judge's own kill is no RTE.
    if execution.stopped_for == "time" and not (fault and fault[0] in (Verdict.MLE, Verdict.OLE)):
        return None
    if fault:
        return Result(run.solution, run.case, *fault, execution)
    if wrong := check_exact(run.case, runner.stdout_path):
        if fault := thread_fault(execution):
            return Result(run.solution, run.case, *fault, execution)
        message, difference = wrong
        return Result(run.solution, run.case, Verdict.WA, message, execution, difference)
    return Result(run.solution, run.case, Verdict.AC, "", execution)


def _cannot_start(solution: Solution, error: StartError) -> str:
    program = solution.command.arguments[0]
    return (
        f"cannot start `{program}` ({error}); install {program.rpartition('/')[2]}, "
        f"or change `languages: {solution.language.name}: run` in judge.yaml"
    )


def _judge_error(run: PlannedRun, message: str) -> Attempt:
    result = Result(run.solution, run.case, Verdict.JE, message)
    return Attempt(run, result, result)
