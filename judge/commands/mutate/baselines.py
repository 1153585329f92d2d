"""Run a solution's unchanged copy on the cases, to check it and to set the mutants' limits."""

import threading
from collections.abc import Sequence

from judge.commands.mutate.mutant_set import CannotMutate, MutantSet
from judge.execution.confirm import run_and_confirm
from judge.judging.attempt import attempt
from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.model.execution import Execution, Limits
from judge.model.result import Result
from judge.model.verdict import Verdict

# While the overhead of a combined program is measured, it gets these multiples of the limits.
_MEASURING_TIME_FACTOR, _MEASURING_MEMORY_FACTOR = 10, 4
# This is added to two times before they are compared, because a ratio of tiny times is only noise.
_NOISE_S = 0.05
# The compiler optimizes the combined program for the original code. So the code of a mutant is
# slower there than in a build of its own, and that alone must not make the mutant fail.
_MUTANT_SLOWDOWN = 2
# The search for killing inputs can raise the limits from several threads at once.
_RAISING = threading.Lock()


def measure_unchanged_copy(
    session: Session, mutant_set: MutantSet, originals: Sequence[Result]
) -> dict[str, Execution]:
    """Run the set's unchanged copy like a mutant, and return its measurements by case name.

    `originals` has the results of the solution itself. If the copy has an overhead, the set's
    limits are raised by that much. Raise CannotMutate or JudgeError if the copy fails a case.
    """

    def run_copy(forked: bool) -> list[Result]:
        # If the copy passes only in fresh processes, its mutants are run that way too.
        mutant_set.forked = forked
        runs = [mutant_set.plan(mutant_set.unchanged_copy, case) for case in session.problem.cases]
        return [each.untimed or each.result for each in session.pool.map(attempt, runs)]

    mutant_set.limits = measuring_limits(mutant_set)
    _, results = run_and_confirm(run_copy, _failures, forked=mutant_set.forked)
    if _failures(results) and mutant_set.drop_risky_mutants():
        results = run_copy(mutant_set.forked)
    if failures := _failures(results):
        first = min(failures, key=lambda result: result.case.name)
        if mutant_set.has_overhead:
            raise CannotMutate(
                f"it passes {first.case.name}, but gets {first.verdict} ({first.message}) when it "
                "is built together with its mutants; the usual cause is undefined behaviour, which "
                "`judge run --debug` can find"
            )
        raise JudgeError(
            f"{mutant_set.solution.name} passes {first.case.name}, but an unchanged copy of it "
            f"gets {first.verdict} ({first.message}); make its output depend only on "
            "the input, or name other solutions to mutate"
        )
    mutant_set.limits = mutant_set.problem_limits
    raise_limits(mutant_set, _executions(originals), _executions(results))
    return {result.case.name: result.execution for result in results if result.execution}


def measuring_limits(mutant_set: MutantSet) -> Limits:
    """Return the limits for the unchanged copy while its overhead is measured."""
    limits = mutant_set.problem_limits
    if not mutant_set.has_overhead:
        return limits
    return _at_least(
        mutant_set.limits,
        _MEASURING_TIME_FACTOR * limits.time_s,
        _MEASURING_MEMORY_FACTOR * limits.memory_bytes,
    )


def expected_limits(mutant_set: MutantSet) -> Limits:
    """Return the limits that the unchanged copy stays within if the mutants' limits are enough."""
    limits = mutant_set.limits
    if not mutant_set.has_overhead:
        return limits
    return limits._replace(time_s=limits.time_s / _MUTANT_SLOWDOWN)


def raise_limits(
    mutant_set: MutantSet, original: Sequence[Execution], copy: Sequence[Execution]
) -> None:
    """Raise the mutants' limits by the overhead of the unchanged copy, if it has one.

    `original` and `copy` are runs of the solution and of its unchanged copy on the same inputs.
    """
    if not mutant_set.has_overhead:
        return
    (original_s, original_bytes), (copy_s, copy_bytes) = _most_used(original), _most_used(copy)
    slowdown = max(1, (copy_s + _NOISE_S) / (original_s + _NOISE_S))
    limits = mutant_set.problem_limits
    with _RAISING:
        mutant_set.limits = _at_least(
            mutant_set.limits,
            _MUTANT_SLOWDOWN * max(slowdown * limits.time_s, copy_s),
            limits.memory_bytes + copy_bytes - original_bytes,
        )


def _failures(results: list[Result]) -> list[Result]:
    return [result for result in results if result.verdict is not Verdict.AC]


def _executions(results: Sequence[Result]) -> list[Execution]:
    return [result.execution for result in results if result.execution]


def _most_used(executions: Sequence[Execution]) -> tuple[float, int]:
    """Return the longest time and the most memory of these runs."""
    return (
        max((each.time_s for each in executions), default=0),
        max((each.memory_bytes for each in executions), default=0),
    )


def _at_least(limits: Limits, time_s: float, memory_bytes: int) -> Limits:
    return limits._replace(
        time_s=max(limits.time_s, time_s), memory_bytes=max(limits.memory_bytes, memory_bytes)
    )
