"""Carry out planned runs in parallel. Repeat a run alone if its time is close to the limit."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from judge.execution.capabilities import load_per_core, usable_cores
from judge.execution.pool import Pool
from judge.execution.runner import Runner
from judge.judging.attempt import attempt
from judge.judging.plan import Attempt, PlannedRun
from judge.model.quantities import duration
from judge.model.result import Result
from judge.model.verdict import Verdict

_CLOSE_REMARK = "close to the time limit"
# The machine counts as busy if a run's wall time is more than this many times its judged time,
# which leaves out the time spent waiting for a core.
_BUSY_WALL_RATIO = 1.25
# It also counts as busy above this load. The judge's own runs cause a load of up to 1 per core.
_BUSY_LOAD_PER_CORE = 1.5


def judge_runs(
    pool: Pool,
    runs: Iterable[PlannedRun],
    *,
    is_needed: Callable[[PlannedRun], bool] = lambda run: True,
    on_attempt: Callable[[Runner, Result, bool], None] = lambda runner, result, is_final: None,
) -> Iterator[Result]:
    """Yield one final result for each run, in no fixed order.

    Both callbacks are called on the runners' threads. `is_needed` is called just before a run
    starts, and the run is skipped if it returns False. `on_attempt` is called as soon as there is a
    result. Its last argument is False if the run will be repeated alone.
    """
    later_runs = iter(runs)
    first_runs = list(islice(later_runs, pool.size))
    overloaded = len(first_runs) > usable_cores()

    def try_first(runner: Runner, run: PlannedRun) -> Result | Attempt | None:
        if not is_needed(run):
            return None
        first = attempt(runner, run)
        close = first.result.close_to_limit
        if (close and len(first_runs) > 1) or (overloaded and _is_tle_from_idling(first)):
            on_attempt(runner, first.result, False)
            return first
        result = (
            _with_busy_remark(first.result.with_remark(_CLOSE_REMARK)) if close else first.result
        )
        on_attempt(runner, result, True)
        return result

    def try_alone(runner: Runner, first: Attempt) -> Result | None:
        if not is_needed(first.run):
            return None
        result = _repeat_alone(runner, first)
        on_attempt(runner, result, True)
        return result

    to_repeat = []
    for outcome in pool.map(try_first, chain(first_runs, later_runs), ahead=pool.far_ahead):
        if isinstance(outcome, Attempt):
            to_repeat.append(outcome)
        elif outcome:
            yield outcome
    yield from filter(None, pool.map(try_alone, to_repeat, alone=True))


def _is_tle_from_idling(first: Attempt) -> bool:
    """Return whether the run got TLE although its CPU time was within the limit.

    The rest of its time was idle time, which may not be the solution's doing. With more runs than
    cores, runs block each other on kernel locks, and that looks like sleeping.
    """
    result = first.result
    in_cpu_limit = result.execution and result.execution.cpu_s <= first.run.limits.time_s
    return result.verdict is Verdict.TLE and bool(in_cpu_limit)


def _repeat_alone(runner: Runner, first: Attempt) -> Result:
    """Repeat a run while nothing else is running, and return its final result."""
    result = attempt(runner, first.run).result
    remark = f"run again alone ({duration(first.result.time_s)} beside other runs)"
    # The second attempt may remove a TLE, but it must never hide another failure of the first.
    if result.verdict is Verdict.AC and first.untimed and first.untimed.verdict is not Verdict.AC:
        result, remark = first.untimed, "run again alone; it passed only the second time"
    if first.result.close_to_limit or result.close_to_limit:
        close = result._replace(close_to_limit=True)
        return _with_busy_remark(close.with_remark(f"{_CLOSE_REMARK}, so {remark}"))
    return result.with_remark(remark)


def _with_busy_remark(result: Result) -> Result:
    """Add a remark to a TLE that was measured on a busy machine, where programs slow each other."""
    execution = result.execution
    if result.verdict is not Verdict.TLE or execution is None:
        return result
    waited_for_a_core = execution.wall_s > _BUSY_WALL_RATIO * execution.time_s
    if not (waited_for_a_core or load_per_core() > _BUSY_LOAD_PER_CORE):
        return result
    return result.with_remark("the machine was busy, so it may pass when the machine is quiet")
