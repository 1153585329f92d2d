"""Carry out planned runs on all the pool's runners, and settle the close ones alone."""

from collections.abc import Iterator, Sequence

from judge.engine.attempt import Attempt, PlannedRun, attempt
from judge.execution.pool import Pool
from judge.execution.runner import Runner
from judge.model.quantities import duration
from judge.model.result import Result
from judge.model.verdict import Verdict


def judge_runs(pool: Pool, runs: Sequence[PlannedRun]) -> Iterator[Result]:
    """Yield one final result for each run, in no fixed order."""
    unsettled = []
    for first in pool.map(attempt, runs):
        if not first.result.close_to_limit:
            yield first.result
        elif pool.size > 1 and len(runs) > 1:
            unsettled.append(first)
        else:
            yield _remarked(first.result, "close to the time limit")
    yield from pool.map(_settle, unsettled, alone=True)


def _settle(runner: Runner, first: Attempt) -> Result:
    result = attempt(runner, first.run).result
    # A second try may clear a TLE, but must never hide that the first one was wrong.
    if result.verdict is Verdict.AC and first.untimed and first.untimed.verdict is not Verdict.AC:
        return _remarked(first.untimed, "close to the time limit; it passed when run again alone")
    beside_others = duration(first.result.time_s)
    return _remarked(
        result, f"close to the time limit, so run again alone ({beside_others} beside other runs)"
    )


def _remarked(result: Result, remark: str) -> Result:
    message = f"{result.message}; {remark}" if result.message else remark
    return result._replace(message=message, close_to_limit=True)
