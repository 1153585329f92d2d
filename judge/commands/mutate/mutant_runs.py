"""Decide whether a mutant fails a case.

The first run is a "quick run": it has tight limits, and a Python mutant is forked from a running
Python to skip the start-up. If the mutant does not pass it, a run in a new process confirms the
failure.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from judge.commands.mutate.edits.loop_watch import ENDLESS_LOOP_MESSAGE
from judge.commands.mutate.mutant_set import RunnableMutant
from judge.execution.runner import Runner
from judge.judging.attempt import attempt
from judge.judging.plan import PlannedRun
from judge.model.checker import Exact
from judge.model.execution import Execution, Limits
from judge.model.problem import Case
from judge.model.quantities import MB
from judge.model.verdict import Verdict

# The quick run gets this multiple of the original's time and output, plus the extra amounts.
_QUICK_FACTOR = 2
_EXTRA_S, _EXTRA_OUTPUT_BYTES = 0.03, MB // 16
# The checks for an endless loop slow a run down, so such a run gets this many extra seconds.
_WATCH_EXTRA_S = 0.1
# The confirming run gets this many seconds, or this multiple of the original's time if that is
# more. It never gets more than the time limit in `MutantSet.limits`.
_CONFIRM_S, _CONFIRM_FACTOR = 1, 20

# "unclear" usually means that the mutant exceeded the tight limits of the quick run. It may still
# pass under the real limits.
QuickResult = Literal["passes", "fails", "loops", "unclear"]
# "cut_short" means that the mutant was too slow, and was stopped before the problem's time limit.
ConfirmedResult = Literal["passes", "fails", "cut_short"]


class Baseline(NamedTuple):
    """A case, with the measurements of the unchanged solutions on it, by solution name.

    The limits for a solution's mutants are computed from these measurements.
    """

    case: Case
    executions: Mapping[str, Execution]


class Unjudged(Exception):
    """A run got JE, for example because the checker crashed on a mutant's output."""


def fails(runner: Runner, mutant: RunnableMutant, baseline: Baseline) -> bool:
    """Return whether the mutant fails the case. Raise Unjudged if the run gets JE."""
    return confirm(runner, mutant, baseline, try_quickly(runner, mutant, baseline)) != "passes"


def try_quickly(
    runner: Runner, mutant: RunnableMutant, baseline: Baseline, *, watch: bool = True
) -> QuickResult:
    """Run the mutant with little more time and output than the original solution needed.

    A failure here is not final: pass the result to `confirm`. If `watch` is true and the mutant
    exceeds these limits, run it again with checks that detect an endless loop.
    """
    run = mutant.mutant_set.plan(mutant.command, baseline.case)
    run = run._replace(limits=_quick_limits(run.limits, baseline.executions[run.solution.name]))
    if mutant.has_looped:
        if _is_endless(runner, mutant, run):
            return "loops"
        watch = False
    attempted = attempt(runner, run)
    result, untimed = attempted.result, attempted.untimed
    if result.verdict is Verdict.JE:
        return "unclear"
    if result.verdict is Verdict.OLE and _must_equal_answer(run):
        return "fails"
    if untimed and untimed.verdict is not Verdict.OLE:
        return "passes" if untimed.verdict is Verdict.AC else "fails"
    return "loops" if watch and _is_endless(runner, mutant, run) else "unclear"


def confirm(
    runner: Runner, mutant: RunnableMutant, baseline: Baseline, quick_result: QuickResult
) -> ConfirmedResult:
    """Return whether the mutant really fails the case, given the result of `try_quickly`.

    A pass is trusted. Any other result is checked with a run in a new process, with more time.
    Raise Unjudged if that run gets JE.
    """
    if quick_result == "passes":
        return "passes"
    run = mutant.mutant_set.plan(mutant.command, baseline.case, fresh=True)
    real, used = run.limits, baseline.executions[run.solution.name]
    limits = real._replace(time_s=min(real.time_s, max(_CONFIRM_S, _CONFIRM_FACTOR * used.time_s)))
    if _must_equal_answer(run):
        limits = limits._replace(output_bytes=_quick_limits(real, used).output_bytes)
    run = run._replace(limits=limits)
    if quick_result == "loops" and _is_endless(runner, mutant, run):
        return "fails"

    attempted = attempt(runner, run)
    result, untimed = attempted.result, attempted.untimed
    if result.verdict is Verdict.JE:
        raise Unjudged(f"on {baseline.case.name}: {result.message}")
    # If the run finished, ignore its time and judge only its output. A run that is slightly too
    # slow here may pass on an idle machine.
    if untimed:
        return "passes" if untimed.verdict is Verdict.AC else "fails"
    return "cut_short" if result.time_s <= mutant.mutant_set.problem_limits.time_s else "fails"


def _quick_limits(real: Limits, used: Execution) -> Limits:
    """Return the limits of a quick run, from the time and output that the original used.

    The memory limit stays the same, because a lower one would also make the stack smaller. A short
    run cannot use much memory anyway.
    """
    return real._replace(
        time_s=min(real.time_s, _QUICK_FACTOR * used.time_s + _EXTRA_S),
        output_bytes=min(
            real.output_bytes, _QUICK_FACTOR * used.output_bytes + _EXTRA_OUTPUT_BYTES
        ),
    )


def _must_equal_answer(run: PlannedRun) -> bool:
    """Return whether the output must be exactly the answer.

    If so, an output that is longer than the original's is wrong, so the run can be stopped early.
    """
    grader = run.grader
    return bool(grader and isinstance(grader.checker, Exact) and not grader.interactor)


def _is_endless(runner: Runner, mutant: RunnableMutant, run: PlannedRun) -> bool:
    """Run the mutant with added checks in its loops. Return whether they found an endless loop."""
    if (watched := mutant.watched()) is None:
        return False
    limits = run.limits._replace(time_s=run.limits.time_s + _WATCH_EXTRA_S)
    run = run._replace(build=mutant.mutant_set.plan(watched, run.case).build, limits=limits)
    execution = attempt(runner, run).result.execution
    proved = bool(execution and execution.stderr_tail.endswith(ENDLESS_LOOP_MESSAGE))
    mutant.has_looped |= proved
    return proved
