"""Shrink a confirmed failure, and confirm what comes of that."""

from collections.abc import Callable
from pathlib import Path

from judge.engine.shrinking.inputs import InputSource
from judge.engine.shrinking.search import Budget
from judge.engine.shrinking.shrink import Shrunk, shrink
from judge.execution.runner import Runner
from judge.model.errors import JudgeError
from judge.model.stress import Finding
from judge.model.verdict import Verdict
from judge.workflows.stress.jury import Jury, discard
from judge.workflows.stress.rounds import Caught

# Waiting out the time limit at each step would take minutes, and a hang shows as well in less.
_HURRIED_SHARE, _LEAST_HURRIED_S = 0.05, 0.05
# Of the steps on the way down, those that differ this much in size are kept to fall back on.
_STEP_RATIO = 0.8


class Reducer:
    """`best` has always failed in fresh processes, under the true limits."""

    def __init__(self, jury: Jury, source: InputSource, caught: Caught) -> None:
        self.best = caught
        self.interrupted = False
        self._source = source
        self._steps: list[bytes] = []
        culprit = caught.finding.culprit
        if culprit:
            jury = jury._replace(lineup=jury.lineup._replace(judged=(culprit,)))
        self._fresh_jury = jury._replace(warm=False)
        if culprit and caught.finding.result.verdict is Verdict.TLE:
            limit_s = jury.session.problem.limits.time_s
            hurried_s = min(limit_s, max(_LEAST_HURRIED_S, _HURRIED_SHARE * limit_s))
            jury = jury._replace(hurried=(culprit, hurried_s))
        self._jury = jury

    def run(self, on_size: Callable[[int], None]) -> None:
        """After an interrupt, settle for the smallest input so far."""
        self._on_size = on_size
        session = self._jury.session
        on_size(self.best.input.stat().st_size)
        try:
            (shrunk,) = session.pool.map(self._shrink, [self.best], alone=True)
            if shrunk.out_of_budget:
                session.note("shrinking stopped at its limit; a smaller input may exist")
            elif not (shrunk.by_choices or self._source.validators):
                session.note(
                    "only other seeds were tried for a smaller input; with a `validator` in "
                    "judge.yaml, lines and numbers can be cut from it too"
                )
        except KeyboardInterrupt:
            self.interrupted = True
        (self.best,) = session.pool.map(self._smallest_confirmed, [self._steps], alone=True)

    def _shrink(self, runner: Runner, caught: Caught) -> Shrunk:
        budget = Budget(called_off=lambda: self.interrupted)
        return shrink(runner, self._source, caught.seed, caught.input, self._fails, budget)

    def _fails(self, runner: Runner, given: Path) -> bool:
        finding = self._like_the_first(self._jury, runner, given)
        discard(finding)
        if finding:
            steps = self._steps
            if len(steps) > 1 and len(steps[-1]) > _STEP_RATIO * len(steps[-2]):
                steps.pop()
            steps.append(given.read_bytes())
            self._on_size(len(steps[-1]))
        return finding is not None

    def _smallest_confirmed(self, runner: Runner, steps: list[bytes]) -> Caught:
        for text in reversed(steps):
            given = runner.new_path()
            given.write_bytes(text)
            finding = self._like_the_first(self._fresh_jury, runner, given)
            # A case that is only just too slow would pass on another day.
            if finding and not (self._jury.hurried and finding.result.close_to_limit):
                return Caught(finding, self.best.seed, given)
            discard(finding)
            given.unlink()
        return self.best

    def _like_the_first(self, jury: Jury, runner: Runner, given: Path) -> Finding | None:
        try:
            finding = jury.examine(runner, given, self.best.seed)
        except JudgeError:
            return None
        if finding and finding.is_like(self.best.finding):
            return finding
        discard(finding)
        return None
