"""Repeat a crash with a diagnosis build, which has sanitizers, to find the line that caused it."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeGuard

from judge.execution.runner import Runner
from judge.judging.attempt import attempt
from judge.judging.diagnosis.extra_room import with_more_memory, with_more_time
from judge.judging.diagnosis.sanitizer_reports import could_not_start, find_cause
from judge.judging.diagnosis.stack_traces import read_stderr
from judge.judging.plan import PlannedRun
from judge.judging.session import Session
from judge.judging.verdicts import filled_its_stack
from judge.languages.user_files import UserFiles
from judge.languages.variants import diagnosis_variant, failure_reason
from judge.model.execution import Limits
from judge.model.problem import Solution
from judge.model.program import Build, BuildFailure
from judge.model.result import Diagnosis, Result
from judge.model.verdict import Verdict

_MAX_SOLUTIONS = 5
# At most this many crashes of each solution are repeated.
_MAX_RERUNS = 20
# After the reruns have taken this long, only the first crash of each solution is still repeated.
_BUDGET_S = 5


def are_few_solutions(solutions: Iterable[Solution]) -> bool:
    """Return whether there are so few compiled solutions that each may be built once more."""
    programs = {each.name: each.program for each in solutions}.values()
    return sum(diagnosis_variant(each) is not None for each in programs) <= _MAX_SOLUTIONS


def diagnose(
    session: Session,
    results: Sequence[Result],
    show_progress: Callable[[str], None] = lambda text: None,
) -> list[Result]:
    """Return the results in the same order, with a diagnosis for each crash whose line was found.

    Any result may be passed. Its verdict, time and memory never change. The input of its case must
    still exist, because the run may be repeated. `show_progress` is called with the text for the
    status line. Only the thread that opened the session may call this.
    """
    ranks = _crashes_to_repeat(results, session.problem.limits)
    solutions = {results[index].solution.name: results[index].solution for index in ranks}
    variants = (diagnosis_variant(session.as_built(each)) for each in solutions.values())
    programs = list(filter(None, variants))
    diagnosed = list(results)
    if not programs:
        return diagnosed
    show_progress("finding the line of the crash: building")
    builds = dict(
        zip((each.name for each in programs), session.build_programs(programs), strict=True)
    )
    deadline = time.monotonic() + _BUDGET_S

    def examine(runner: Runner, index: int) -> tuple[int, Result]:
        result = results[index]
        if ranks[index] and time.monotonic() > deadline:
            return index, result
        return index, _examined(runner, session, result, builds[result.solution.name])

    indexes = sorted(
        (i for i in ranks if results[i].solution.name in builds), key=ranks.__getitem__
    )
    show_progress("finding the line of the crash: running")
    for index, result in session.pool.map(examine, indexes):
        diagnosed[index] = result
    return diagnosed


def _crashes_to_repeat(results: Sequence[Result], limits: Limits) -> dict[int, int]:
    """Return the indexes of the results to repeat.

    The value of each is the number of earlier crashes of the same solution.
    """
    crash_counts: Counter[str] = Counter()
    ranks = {}
    for index, result in enumerate(results):
        if result.verdict is Verdict.RTE or _may_be_stack_overflow(result, limits):
            rank = crash_counts[result.solution.name]
            crash_counts[result.solution.name] += 1
            if rank < _MAX_RERUNS and not (result.diagnosis or result.was_examined):
                ranks[index] = rank
    return ranks


def _may_be_stack_overflow(result: Result, limits: Limits) -> bool:
    """Return whether an MLE looks like endless recursion, which fills the memory with the stack."""
    execution = result.execution
    if result.verdict is not Verdict.MLE or not execution:
        return False
    crashed = execution.signal is not None and not execution.stopped_for
    return crashed or filled_its_stack(execution, limits)


def _examined(runner: Runner, session: Session, result: Result, build: Build) -> Result:
    """Repeat one run. Return its result with a diagnosis, or with a remark on why there is none."""
    result = result._replace(was_examined=True)
    if isinstance(build, BuildFailure):
        remark = "no line was found, because the build with sanitizers failed"
        return result.with_remark(f"{remark}: {failure_reason(build)}")
    run = session.plan_build(result.solution, result.case, build)
    # Only an interactor is needed, because the output is not judged again.
    run = with_more_time(run if session.problem.interactor else run._replace(grader=None))
    found = _repeat(runner, with_more_memory(run))
    if result.verdict is Verdict.MLE:
        return result._replace(diagnosis=found) if _is_stack_overflow(found) else result
    if _is_stack_overflow(found):
        # Deep recursion may overflow only because of the sanitizers, before the real crash.
        deeper = _repeat(runner, with_more_memory(run, large_stack=True))
        found = deeper if isinstance(deeper, Diagnosis) else found
    if isinstance(found, Diagnosis):
        return result._replace(diagnosis=found)
    return result.with_remark(found) if found else result


def _repeat(runner: Runner, run: PlannedRun) -> Diagnosis | str:
    """Carry out the run of a diagnosis build. Return the diagnosis, or why there is none."""
    attempted = attempt(runner, run)
    result = attempted.untimed or attempted.result
    if not result.execution:
        return "no line was found, because the run could not be repeated"
    stderr = read_stderr(runner.stderr_path)
    finding = find_cause(stderr, UserFiles(run.solution.program, runner.workspace))
    if diagnosis := (finding and finding.diagnosis) or result.diagnosis:
        return diagnosis
    if finding:
        return f"the sanitizers found this, but not its line: {finding.message}"
    if could_not_start(stderr):
        return "no line was found, because the sanitizers cannot start here (see `ulimit -v`)"
    if limit := result.execution.stopped_for:
        return f"no line was found, because the second run exceeded its {limit} limit"
    if result.verdict is not Verdict.RTE:
        return "it did not crash when it was run again to find the line; try --debug"
    ended_itself = result.execution.exit_status and not stderr
    return "a solution must end with exit status 0" if ended_itself else ""


def _is_stack_overflow(found: Diagnosis | str) -> TypeGuard[Diagnosis]:
    return isinstance(found, Diagnosis) and found.is_stack_overflow
