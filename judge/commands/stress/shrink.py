"""Shrink a confirmed failure, and confirm what comes of that."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event

from judge import log
from judge.commands.stress.failures import Jury, discard
from judge.commands.stress.result import InputFailure
from judge.commands.stress.rounds import Caught
from judge.execution.runner import Runner
from judge.judging.attempt import CUTOFF
from judge.model.errors import JudgeError
from judge.model.quantities import MB, count, exact_duration
from judge.model.verdict import Verdict
from judge.testgen.input_source import InputSource
from judge.testgen.shrinking.budget import Budget, Deadline, OutOfBudget, enforce
from judge.testgen.shrinking.search import LARGE_BYTES
from judge.testgen.shrinking.shrink import Shrunk, shrink

# Waiting out the time limit at each step would take minutes, and a hang shows as well in less.
_HURRIED_SHARE, _LEAST_HURRIED_S = 0.05, 0.05
# Just reading a large input takes time, so the share grows to the whole limit at this size.
_UNHURRIED_BYTES = 4 * MB
# A cut of a large input by this factor is not hurried, as it leaves no steps to fall back on.
_LEAP_RATIO = 3
# Of the steps on the way down, those that differ this much in size are kept to fall back on.
_STEP_RATIO = 0.8
# A TLE that stays large is one of slow growth, and the hurried limit has already taken it below
# what can be confirmed. So it is given up after this many tries without a step to keep.
_PATIENCE_WITH_LARGE_TLE = 40
# The end of the budget is kept for confirming: enough for a few runs, within these shares of it.
_CONFIRMING_RUNS, _LEAST_CONFIRMING_SHARE, _MAX_CONFIRMING_SHARE = 6, 0.1, 0.75
# After an interrupt, the smallest input so far has this long to be confirmed.
_GRACE_S = 1.0
_ADD_A_VALIDATOR = "with a `validator` in judge.yaml, lines and numbers can be cut from it too"


class Reducer:
    """Shrinks and confirms within one budget.

    `best` has always failed in fresh processes, under the true limits.
    """

    def __init__(self, jury: Jury, source: InputSource, caught: Caught, *, will_save: bool) -> None:
        self.best = self._first = caught
        # Smaller sizes may make an invalid input, which must not be saved unchecked.
        self._lower_arguments = bool(source.validators) or not will_save
        self._source = source
        self._steps: list[bytes] = []
        self._stop, self._finished = Event(), Event()
        self._budget = Budget(stop=self._stop)
        self._ends = time.monotonic() + self._budget.seconds
        # How long it took to see the latest step fail. Confirming it will take about as long.
        self._step_s = 0.0
        self._tries_since_cut = 0
        culprit = caught.finding.culprit
        if culprit:
            jury = jury._replace(lineup=jury.lineup._replace(judged=(culprit,)))
        self._jury = jury
        self._too_slow = culprit if caught.finding.result.verdict is Verdict.TLE else None

    @property
    def interrupted(self) -> bool:
        return self._stop.is_set()

    def run(self, on_size: Callable[[int], None]) -> None:
        """Name the failing seed, then shrink. After an interrupt, close the session at once."""
        self._on_size = on_size
        session = self._jury.session
        try:
            session.note(self._announcement())
            on_size(self._first.input.stat().st_size)
            (notes,) = session.pool.map(self._reduce, [self._first], alone=True)
            for note in notes:
                session.note(note)
        except KeyboardInterrupt:
            self._stop.set()
            # Closing the session kills a confirmation that takes longer.
            self._finished.wait(_GRACE_S)

    def _announcement(self) -> str:
        finding, size = self._first.finding, self._first.input.stat().st_size
        what = "the solutions disagree"
        if finding.culprit:
            what = f"{finding.culprit.name} gets {finding.result.verdict}"
        return (
            f"{what} on seed {self._first.seed}; shrinking its {count(size, 'byte')} of input "
            f"for up to {exact_duration(self._budget.seconds)}"
        )

    def _reduce(self, runner: Runner, caught: Caught) -> list[str]:
        """Shrink, confirm, and return the notes for the user."""
        budget = self._budget._replace(
            seconds=self._seconds_left() - self._confirming_s(),
            called_off=self._time_to_confirm,
        )
        try:
            shrunk = shrink(
                runner,
                self._source,
                caught.seed,
                caught.input,
                self._fails,
                budget,
                lower_arguments=self._lower_arguments,
            )
            confirming = Budget(seconds=self._seconds_left())
            with suppress(OutOfBudget), enforce(confirming, runner) as deadline:
                self._confirm_smallest(deadline)
                return self._notes(shrunk)
            return self._notes(shrunk._replace(out_of_budget=True))
        finally:
            self._finished.set()

    def _time_to_confirm(self) -> bool:
        """Say, before each try, whether to stop shrinking."""
        self._tries_since_cut += 1
        large_tle = self._too_slow and self._steps and len(self._steps[-1]) > LARGE_BYTES
        if large_tle and self._tries_since_cut > _PATIENCE_WITH_LARGE_TLE:
            return True
        # One more try and one confirmation must fit, with room to spare.
        return self._seconds_left() < 3 * self._step_s

    def _seconds_left(self) -> float:
        return self._ends - time.monotonic()

    def _confirming_s(self) -> float:
        """Return how much of the budget is kept for confirming."""
        total_s, run_s = self._budget.seconds, self._first.finding.result.time_s
        if self._too_slow:
            run_s = CUTOFF * self._jury.session.problem.limits.time_s
        wanted_s = max(_CONFIRMING_RUNS * run_s, _LEAST_CONFIRMING_SHARE * total_s)
        return min(wanted_s, _MAX_CONFIRMING_SHARE * total_s)

    def _notes(self, shrunk: Shrunk) -> list[str]:
        notes = []
        if shrunk.out_of_budget:
            notes.append("shrinking stopped at its limit; a smaller input may exist")
        if self._source.validators:
            return notes
        if shrunk.lowered_arguments and self.best is not self._first:
            notes.append(
                "the generator made this input with smaller sizes than you gave it after `--`; "
                "check that the input is valid, or name a `validator` in judge.yaml"
            )
        elif not (shrunk.by_choices or shrunk.out_of_budget):
            notes.append(f"only other seeds were tried for a smaller input; {_ADD_A_VALIDATOR}")
        elif len(shrunk.text) > LARGE_BYTES and shrunk.by_choices:
            notes.append(f"the input is still large; {_ADD_A_VALIDATOR}")
        return notes

    def _fails(self, runner: Runner, given: Path) -> bool:
        started = time.monotonic()
        finding = self._like_the_first(self._with_short_limit(given), runner, given)
        discard(finding)
        if finding:
            self._step_s = time.monotonic() - started
            steps = self._steps
            if len(steps) > 1 and len(steps[-1]) > _STEP_RATIO * len(steps[-2]):
                steps.pop()
            else:
                self._tries_since_cut = 0
            steps.append(given.read_bytes())
            if not self.interrupted:
                self._on_size(len(steps[-1]))
        return finding is not None

    def _with_short_limit(self, given: Path) -> Jury:
        """Return the jury for a step on the way down, which does not wait long for a TLE."""
        if not self._too_slow:
            return self._jury
        limit_s = self._jury.session.problem.limits.time_s
        size = given.stat().st_size
        before = len(self._steps[-1]) if self._steps else self._first.input.stat().st_size
        if before > max(LARGE_BYTES, _LEAP_RATIO * size):
            return self._jury
        share = max(_HURRIED_SHARE, size / _UNHURRIED_BYTES)
        hurried_s = min(limit_s, max(_LEAST_HURRIED_S, share * limit_s))
        return self._jury._replace(hurried=(self._too_slow, hurried_s))

    def _confirm_smallest(self, deadline: Deadline) -> None:
        """Try the last step, which nearly always holds, and otherwise bisect the steps."""
        untried = self._steps
        index = len(untried) - 1
        while untried:
            if self._confirm(deadline.runner, untried[index]):
                untried = untried[index + 1 :]
            else:
                deadline.check()
                untried = untried[:index]
            index = len(untried) // 2

    def _confirm(self, runner: Runner, text: bytes) -> bool:
        """Take `text` as the best if it fails in fresh processes, under the true limits."""
        given = runner.new_path()
        given.write_bytes(text)
        finding = self._like_the_first(self._jury._replace(forked=False), runner, given)
        if finding:
            self.best = Caught(finding, self._first.seed, given)
        else:
            given.unlink()
        return finding is not None

    def _like_the_first(self, jury: Jury, runner: Runner, given: Path) -> InputFailure | None:
        try:
            finding = jury.examine(runner, given, self._first.seed)
        except JudgeError as error:
            log.ignored("shrinking: a smaller input could not be judged", error)
            return None
        # A case that is only just too slow would pass on another day.
        doubtful = finding and self._too_slow and finding.result.close_to_limit
        if finding and finding.is_like(self._first.finding) and not doubtful:
            return finding
        discard(finding)
        return None
