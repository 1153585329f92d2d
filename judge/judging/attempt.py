"""Run one solution on one case, once."""

from judge import log
from judge.checkers.grader import check_output
from judge.execution.confirm import run_and_confirm
from judge.execution.endings import overflowed_its_stack, thread_crash, with_crash_cause
from judge.execution.runner import RunError, Runner, StartError
from judge.judging.plan import Attempt, PlannedRun
from judge.judging.verdicts import other_failure, thread_memory_failure, time_limit_failure
from judge.languages.building.commands import MAX_RUNTIME_STACK_BYTES
from judge.model.execution import DISK_FULL, Command, Execution
from judge.model.program import BuildFailure
from judge.model.quantities import MB
from judge.model.result import CheckerResult, Detail, Result
from judge.model.verdict import Verdict

# Shared caches and cores slow a run by tens of percent. One that ends between these shares of the
# limit is close; one that reaches the second is stopped.
CLOSE_FROM = 0.8
CUTOFF = 1.5
# A forked program may read this much smaller than a fresh one, whose start-up touches more pages.
_START_UP_BYTES = 8 * MB
# The JVM needs 1s to 2s to fill a stack of 256MB and to unwind it.
_OVERFLOW_S = 4
_COMPILER_LINES = 30
_KEPT_VERDICTS = {"none": (), "wrong": (Verdict.WA,), "all": (Verdict.WA, Verdict.AC)}

# How the program ended, its result with time to spare where that showed, and more evidence.
_Judged = tuple[Execution, Result | None, Detail | None]


def attempt(runner: Runner, run: PlannedRun) -> Attempt:
    first, final = run_and_confirm(
        lambda forked: _attempt_once(runner, run._replace(forked=forked)),
        lambda first: run.confirm and _needs_confirming(first.result, run),
        forked=run.forked,
    )
    if final.result.verdict is Verdict.AC and first.result.verdict is Verdict.WA:
        remark = "passed in a fresh process after a WA in a forked one: its output varies"
        return final._replace(result=final.result._replace(message=remark, varies=True))
    return final


def _needs_confirming(result: Result, run: PlannedRun) -> bool:
    if not (result.execution and result.execution.forked):
        # A warm run starts on CPython, also where it turns out that it cannot be forked.
        return run.pypy is not None and result.verdict is not Verdict.AC
    near_memory_limit = result.memory_bytes + _START_UP_BYTES > run.limits.memory_bytes
    return result.verdict is not Verdict.AC or result.close_to_limit or near_memory_limit


def _attempt_once(runner: Runner, run: PlannedRun) -> Attempt:
    if run.forked or not run.pypy or run.pypy.instead_of != run.build:
        made = _attempt_build(runner, run)
    else:
        from judge.judging.pypy import attempt_with_pypy

        made = attempt_with_pypy(run, run.pypy.build, lambda each: _attempt_build(runner, each))
    # Many callers never report a JE: they try again, or go on with another input.
    if made.result.verdict is Verdict.JE:
        log.debug(f"JE for {run.solution.name} on {run.case.name}: {made.result.message}")
    return made


def _attempt_build(runner: Runner, run: PlannedRun) -> Attempt:
    if isinstance(run.build, BuildFailure):
        return _not_built(run, run.build)
    cutoff_s = CUTOFF * run.limits.time_s
    judged = _interact if run.grader and run.grader.interactor else _execute
    try:
        execution, untimed, detail = judged(runner, run, run.build, cutoff_s)
    except StartError as error:
        return _judge_error(run, _cannot_start(run, run.build, error))
    except (RunError, OSError) as error:
        return _judge_error(run, str(error))

    fault = time_limit_failure(execution, run.limits)
    if fault and not (untimed and untimed.verdict is Verdict.JE):
        result = Result(run.solution, run.case, *fault, execution, detail=detail)
    else:
        assert untimed
        result = untimed
    if execution.disk_was_full and result.verdict not in (Verdict.AC, Verdict.OLE):
        return _judge_error(run, DISK_FULL)
    if CLOSE_FROM * run.limits.time_s <= execution.time_s < cutoff_s:
        result = result._replace(close_to_limit=True)
    return Attempt(run, result, untimed)


def _execute(runner: Runner, run: PlannedRun, command: Command, cutoff_s: float) -> _Judged:
    execution = runner.execute(command, run.case.input, run.limits, cutoff_s, forked=run.forked)
    if _may_be_overflowing(run, execution, cutoff_s):
        longer = runner.execute(command, run.case.input, run.limits, _OVERFLOW_S)
        execution = longer if overflowed_its_stack(longer) else execution
    execution = with_crash_cause(execution, run.solution.program.language, runner.stderr_path)
    if failure := _failure(run, execution):
        return execution, failure, None
    if execution.stopped_for == "time":
        return execution, None, None
    checker_result = CheckerResult(Verdict.AC)
    if run.grader:
        checker_result = check_output(
            runner, run.grader, run.case, runner.stdout_path, forked=run.forked
        )
    verdict, message = checker_result.verdict, checker_result.message
    if verdict is Verdict.WA and (fault := thread_memory_failure(execution)):
        return execution, Result(run.solution, run.case, *fault, execution), None
    if verdict is Verdict.WA:
        message = _after_thread_crash(runner, execution, message)
    output = runner.keep_stdout() if verdict in _KEPT_VERDICTS[run.keep] else None
    result = Result(
        run.solution,
        run.case,
        verdict,
        message,
        execution,
        checker_result.difference,
        output=output,
    )
    return execution, result, None


def _may_be_overflowing(run: PlannedRun, execution: Execution, cutoff_s: float) -> bool:
    """Tell whether a run was stopped for time while it may have been unwinding a full stack."""
    if execution.stopped_for != "time" or cutoff_s >= _OVERFLOW_S:
        return False
    has_capped_stack = any(
        "{runtime_stack_kb}" in word for word in run.solution.program.language.run
    )
    return has_capped_stack and execution.memory_bytes >= MAX_RUNTIME_STACK_BYTES


def _interact(runner: Runner, run: PlannedRun, command: Command, cutoff_s: float) -> _Judged:
    from judge.judging.interaction import interact

    assert run.grader
    interaction = interact(runner, run, command, run.grader, cutoff_s)
    checker_result, transcript = interaction.checker_result, interaction.transcript
    language = run.solution.program.language
    execution = with_crash_cause(interaction.execution, language, runner.stderr_path)
    result = None if interaction.overrules else _failure(run, execution)
    if not result and (interaction.overrules or execution.stopped_for != "time"):
        verdict, message = checker_result.verdict, checker_result.message
        if verdict is Verdict.WA:
            message = _after_thread_crash(runner, execution, message)
        result = Result(
            run.solution, run.case, verdict, message, execution, checker_result.difference
        )
    if result and result.verdict is not Verdict.AC:
        result = result._replace(detail=transcript)
    return execution, result, transcript


def _after_thread_crash(runner: Runner, execution: Execution, message: str) -> str:
    """Put the error of a thread that crashed first, since it is the likely cause of a WA."""
    error = thread_crash(execution, runner.stderr_path)
    return f"a thread crashed with {error}; {message}" if error else message


def _failure(run: PlannedRun, execution: Execution) -> Result | None:
    """Return how the program failed, other than by time or by its output."""
    fault = other_failure(execution, run.limits, run.solution.program.language)
    # The judge's own kill is no RTE.
    if not fault or (execution.stopped_for == "time" and fault[0] in (Verdict.RTE, Verdict.CE)):
        return None
    return Result(run.solution, run.case, *fault, execution)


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
