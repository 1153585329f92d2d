"""Carry out planned runs on all the pool's runners, and settle the close ones alone."""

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

_CLOSE = "close to the time limit"
# Enough to keep the runners busy while the caller deals with a result.
_AHEAD_FOR_EACH_RUNNER = 64
_BUSY_WALL_RATIO = 1.25
# The judge's own runs make a load of up to 1 for each core.
_BUSY_LOAD_PER_CORE = 1.5


def judge_runs(
    pool: Pool,
    runs: Iterable[PlannedRun],
    *,
    wanted: Callable[[PlannedRun], bool] = lambda run: True,
    seen: Callable[[Runner, Result, bool], None] = lambda runner, result, final: None,
) -> Iterator[Result]:
    """Yield one final result for each run, in no fixed order.

    The runners' threads ask whether a run is still `wanted` as its turn comes, and tell `seen`
    each result at once, with whether it is final.
    """
    later = iter(runs)
    at_once = list(islice(later, pool.size))
    overloaded = len(at_once) > usable_cores()

    def try_first(runner: Runner, run: PlannedRun) -> Result | Attempt | None:
        if not wanted(run):
            return None
        first = attempt(runner, run)
        close = first.result.close_to_limit
        if (close and len(at_once) > 1) or (overloaded and _late_by_idling(first)):
            seen(runner, first.result, False)
            return first
        result = _with_load(first.result.with_remark(_CLOSE)) if close else first.result
        seen(runner, result, True)
        return result

    def try_alone(runner: Runner, first: Attempt) -> Result | None:
        if not wanted(first.run):
            return None
        result = _settle(runner, first)
        seen(runner, result, True)
        return result

    unsettled = []
    ahead = _AHEAD_FOR_EACH_RUNNER * pool.size
    for outcome in pool.map(try_first, chain(at_once, later), ahead=ahead):
        if isinstance(outcome, Attempt):
            unsettled.append(outcome)
        elif outcome:
            yield outcome
    yield from filter(None, pool.map(try_alone, unsettled, alone=True))


def _late_by_idling(first: Attempt) -> bool:
    """With more runs than cores, they block each other on kernel locks, which looks like sleep."""
    result = first.result
    in_cpu_limit = result.execution and result.execution.cpu_s <= first.run.limits.time_s
    return result.verdict is Verdict.TLE and bool(in_cpu_limit)


def _settle(runner: Runner, first: Attempt) -> Result:
    result = attempt(runner, first.run).result
    remark = f"run again alone ({duration(first.result.time_s)} beside other runs)"
    # A second try may clear a TLE, but must never hide that the first one was wrong.
    if result.verdict is Verdict.AC and first.untimed and first.untimed.verdict is not Verdict.AC:
        result, remark = first.untimed, "run again alone, when it passed"
    if first.result.close_to_limit or result.close_to_limit:
        close = result._replace(close_to_limit=True)
        return _with_load(close.with_remark(f"{_CLOSE}, so {remark}"))
    return result.with_remark(remark)


def _with_load(result: Result) -> Result:
    """Say so if a close TLE was timed on a busy machine, where programs slow each other."""
    execution = result.execution
    if result.verdict is not Verdict.TLE or execution is None:
        return result
    waited_for_a_core = execution.wall_s > _BUSY_WALL_RATIO * execution.time_s
    if not (waited_for_a_core or load_per_core() > _BUSY_LOAD_PER_CORE):
        return result
    return result.with_remark("the machine was busy, so it may pass when the machine is quiet")
