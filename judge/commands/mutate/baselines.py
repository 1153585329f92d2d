"""Run a solution's unchanged copy on the cases, to check it and to set the mutants' limits."""

from collections.abc import Sequence

from judge.commands.mutate.mutant_files import CannotMutate, MutantFolder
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


def measure_unchanged_copy(
    session: Session, folder: MutantFolder, originals: Sequence[Result]
) -> dict[str, Execution]:
    """Run the folder's unchanged copy like a mutant, and return its measurements by case name.

    `originals` has the results of the solution itself. If the copy has an overhead, the folder's
    limits are raised by that much. Raise CannotMutate or JudgeError if the copy fails a case.
    """

    def run_copy(forked: bool) -> list[Result]:
        # If the copy passes only in fresh processes, its mutants are run that way too.
        folder.forked = forked
        runs = [folder.plan(folder.unchanged_copy, case) for case in session.problem.cases]
        return [each.untimed or each.result for each in session.pool.map(attempt, runs)]

    limits = folder.problem_limits
    if folder.has_overhead:
        folder.limits = limits._replace(
            time_s=_MEASURING_TIME_FACTOR * limits.time_s,
            memory_bytes=_MEASURING_MEMORY_FACTOR * limits.memory_bytes,
        )
    _, results = run_and_confirm(run_copy, _failures, forked=folder.forked)
    if failures := _failures(results):
        first = min(failures, key=lambda result: result.case.name)
        if folder.has_overhead:
            raise CannotMutate(
                f"it passes {first.case.name}, but gets {first.verdict} ({first.message}) when it "
                "is built together with its mutants; the usual cause is undefined behaviour, which "
                "`judge run --debug` can find"
            )
        raise JudgeError(
            f"{folder.solution.name} passes {first.case.name}, but an unchanged copy of it "
            f"gets {first.verdict} ({first.message}); make its output depend only on "
            "the input, or name other solutions to mutate"
        )
    if folder.has_overhead:
        folder.limits = _with_overhead(limits, _most_used(originals), _most_used(results))
    return {result.case.name: result.execution for result in results if result.execution}


def _failures(results: list[Result]) -> list[Result]:
    return [result for result in results if result.verdict is not Verdict.AC]


def _most_used(results: Sequence[Result]) -> tuple[float, int]:
    """Return the longest time and the most memory of these runs."""
    executions = [result.execution for result in results if result.execution]
    return (
        max((each.time_s for each in executions), default=0),
        max((each.memory_bytes for each in executions), default=0),
    )


def _with_overhead(limits: Limits, original: tuple[float, int], copy: tuple[float, int]) -> Limits:
    """Return the limits for mutants, from the time and memory of the solution and of its copy."""
    slowdown = max(1, (copy[0] + _NOISE_S) / (original[0] + _NOISE_S))
    return limits._replace(
        time_s=_MUTANT_SLOWDOWN * slowdown * limits.time_s,
        memory_bytes=limits.memory_bytes + max(0, copy[1] - original[1]),
    )
