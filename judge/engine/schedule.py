"""Carry out planned runs on all the pool's runners, and settle the close ones alone."""

from collections.abc import Iterator, Sequence

from judge.engine.attempt import Attempt, attempt
from judge.engine.plan import PlannedRun
from judge.execution.facilities import usable_cores
from judge.execution.pool import Pool
from judge.execution.runner import Runner
from judge.model.quantities import duration
from judge.model.result import Result
from judge.model.verdict import Verdict

_CLOSE = "close to the time limit"


def judge_runs(pool: Pool, runs: Sequence[PlannedRun]) -> Iterator[Result]:
    """Yield one final result for each run, in no fixed order."""
    beside_others = pool.size > 1 and len(runs) > 1
    overloaded = min(pool.size, len(runs)) > usable_cores()
    unsettled = []
    for first in pool.map(attempt, runs):
        close = first.result.close_to_limit
        if (close and beside_others) or (overloaded and _late_by_idling(first)):
            unsettled.append(first)
        else:
            yield _remarked(first.result, _CLOSE) if close else first.result
    yield from pool.map(_settle, unsettled, alone=True)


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
        return _remarked(result._replace(close_to_limit=True), f"{_CLOSE}, so {remark}")
    return _remarked(result, remark)


def _remarked(result: Result, remark: str) -> Result:
    return result._replace(message=f"{result.message}; {remark}" if result.message else remark)
