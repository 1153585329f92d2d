"""Decide whether a mutant fails a case: quickly where that is certain, else by the real limits."""

from collections.abc import Mapping
from typing import NamedTuple

from judge.engine.attempt import attempt
from judge.engine.mutants.staging import Variant
from judge.engine.plan import PlannedRun
from judge.execution.runner import Runner
from judge.model.checker import Exact
from judge.model.execution import Execution, Limits
from judge.model.problem import Case
from judge.model.quantities import MB
from judge.model.verdict import Verdict
from judge.problem.mutating.loop_watch import PROOF

# The first try gets this multiple of what the original used, and the spare on top.
_FACTOR = 2
_SPARE_S, _SPARE_OUTPUT_BYTES = 0.03, MB // 16
_WATCH_SPARE_S = 0.1


class Exam(NamedTuple):
    """A case, and how each original ran on it, by the solution's name."""

    case: Case
    usage: Mapping[str, Execution]


class Unjudged(Exception):
    """A run got JE, as when the checker crashes on a mutant's output."""


def fails(runner: Runner, variant: Variant, exam: Exam, *, fresh: bool = False) -> bool:
    verdict = fails_quickly(runner, variant, exam, fresh=fresh)
    return fails_in_full(runner, variant, exam) if verdict is None else verdict


def fails_quickly(
    runner: Runner, variant: Variant, exam: Exam, *, fresh: bool = False
) -> bool | None:
    """Return None where it outgrew the tight limits, which says nothing about the real ones."""
    run = variant.stage.plan(variant.command, exam.case, fresh=fresh)
    tight = _tightened(run.limits, exam.usage[run.solution.name])
    _, result, untimed = attempt(runner, run._replace(limits=tight))
    if result.verdict is Verdict.JE:
        return None
    if result.verdict is Verdict.OLE and _must_equal_answer(run):
        return True
    if untimed and untimed.verdict is not Verdict.OLE:
        return untimed.verdict is not Verdict.AC
    return True if _is_endless(runner, variant, run._replace(limits=tight)) else None


def fails_in_full(runner: Runner, variant: Variant, exam: Exam) -> bool:
    """Judge it as `judge run` would. Raises Unjudged."""
    _, result, untimed = attempt(runner, variant.stage.plan(variant.command, exam.case, fresh=True))
    if result.verdict is Verdict.JE:
        raise Unjudged(f"on {exam.case.name}: {result.message}")
    # A run that is only a little late might pass on a quieter machine.
    if result.verdict is Verdict.TLE and result.close_to_limit and untimed:
        result = untimed
    return result.verdict is not Verdict.AC


def _tightened(real: Limits, used: Execution) -> Limits:
    """The time bounds the memory too. A lower limit on that would shorten the stack."""
    return real._replace(
        time_s=min(real.time_s, _FACTOR * used.time_s + _SPARE_S),
        output_bytes=min(real.output_bytes, _FACTOR * used.output_bytes + _SPARE_OUTPUT_BYTES),
    )


def _must_equal_answer(run: PlannedRun) -> bool:
    """Then an output longer than the original's is wrong, however it would have gone on."""
    referee = run.referee
    return bool(referee and isinstance(referee.checker, Exact) and not referee.interactor)


def _is_endless(runner: Runner, variant: Variant, run: PlannedRun) -> bool:
    if variant.watched is None:
        return False
    limits = run.limits._replace(time_s=run.limits.time_s + _WATCH_SPARE_S)
    execution = attempt(runner, run._replace(build=variant.watched, limits=limits)).result.execution
    return bool(execution and execution.stderr_tail.endswith(PROOF))
