"""Decide whether a mutant fails a case: a quick warm try, which a fresh process must confirm."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from judge.commands.mutate.edits.loop_watch import PROOF
from judge.commands.mutate.mutant_files import RunnableMutant
from judge.execution.runner import Runner
from judge.judging.attempt import attempt
from judge.judging.plan import PlannedRun
from judge.model.checker import Exact
from judge.model.execution import Execution, Limits
from judge.model.problem import Case
from judge.model.quantities import MB
from judge.model.verdict import Verdict

# The first try gets this multiple of what the original used, and the spare on top.
_FACTOR = 2
_SPARE_S, _SPARE_OUTPUT_BYTES = 0.03, MB // 16
_WATCH_SPARE_S = 0.1
# However long the time limit is, a mutant's is the larger of these two at most.
_PATIENCE_S, _PATIENCE_FACTOR = 1, 20

# "unclear" is mostly a mutant that outgrew the first try, which says nothing of the real limits.
Suspicion = Literal["passes", "fails", "loops", "unclear"]
# "cut_short" is a failure by the judge's patience, before the problem's own time limit.
Outcome = Literal["passes", "fails", "cut_short"]


class Exam(NamedTuple):
    """A case, and how each original ran on it, by the solution's name."""

    case: Case
    usage: Mapping[str, Execution]


class Unjudged(Exception):
    """A run got JE, as when the checker crashes on a mutant's output."""


def fails(runner: Runner, variant: RunnableMutant, exam: Exam) -> bool:
    """Raises Unjudged."""
    return confirm(runner, variant, exam, try_quickly(runner, variant, exam)) != "passes"


def try_quickly(
    runner: Runner, variant: RunnableMutant, exam: Exam, *, watch: bool = True
) -> Suspicion:
    """`watch` tries to prove that a mutant which outgrows the tight limits loops for ever."""
    run = variant.stage.plan(variant.command, exam.case)
    run = run._replace(limits=_tightened(run.limits, exam.usage[run.solution.name]))
    if variant.has_looped:
        if _is_endless(runner, variant, run):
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
    return "loops" if watch and _is_endless(runner, variant, run) else "unclear"


def confirm(runner: Runner, variant: RunnableMutant, exam: Exam, suspicion: Suspicion) -> Outcome:
    """Judge a suspect in a fresh process. Raises Unjudged."""
    if suspicion == "passes":
        return "passes"
    run = variant.stage.plan(variant.command, exam.case, fresh=True)
    real, used = run.limits, exam.usage[run.solution.name]
    limits = real._replace(
        time_s=min(real.time_s, max(_PATIENCE_S, _PATIENCE_FACTOR * used.time_s))
    )
    if _must_equal_answer(run):
        limits = limits._replace(output_bytes=_tightened(real, used).output_bytes)
    run = run._replace(limits=limits)
    if suspicion == "loops" and _is_endless(runner, variant, run):
        return "fails"

    attempted = attempt(runner, run)
    result, untimed = attempted.result, attempted.untimed
    if result.verdict is Verdict.JE:
        raise Unjudged(f"on {exam.case.name}: {result.message}")
    # Time counts only where it was stopped: one that is a little late may pass on a quiet machine.
    if untimed:
        return "passes" if untimed.verdict is Verdict.AC else "fails"
    return "cut_short" if result.time_s <= real.time_s else "fails"


def _tightened(real: Limits, used: Execution) -> Limits:
    """The time bounds the memory too. A lower limit on that would shorten the stack."""
    return real._replace(
        time_s=min(real.time_s, _FACTOR * used.time_s + _SPARE_S),
        output_bytes=min(real.output_bytes, _FACTOR * used.output_bytes + _SPARE_OUTPUT_BYTES),
    )


def _must_equal_answer(run: PlannedRun) -> bool:
    """Then an output longer than the original's is wrong, however it would have gone on."""
    grader = run.grader
    return bool(grader and isinstance(grader.checker, Exact) and not grader.interactor)


def _is_endless(runner: Runner, variant: RunnableMutant, run: PlannedRun) -> bool:
    if variant.watched is None:
        return False
    limits = run.limits._replace(time_s=run.limits.time_s + _WATCH_SPARE_S)
    run = run._replace(build=variant.watched, limits=limits)
    execution = attempt(runner, run).result.execution
    proved = bool(execution and execution.stderr_tail.endswith(PROOF))
    variant.has_looped |= proved
    return proved
