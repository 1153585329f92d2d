"""Make a failing input smaller, and then confirm that the smaller input really fails.

To be quick, shrinking uses forked runs, and a shorter time limit for a TLE. So an input may seem to
fail when it does not. For that reason, several of the smaller inputs are kept on the way. They are
called "steps". At the end, the steps are run in new processes under the real limits, and the
smallest one that still fails is reported.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event

from judge import log
from judge.commands.stress.failures import FailureFinder, remove_answer
from judge.commands.stress.result import InputFailure
from judge.commands.stress.rounds import FailingInput
from judge.execution.runner import Runner
from judge.judging.plan import CUTOFF
from judge.model.errors import JudgeError
from judge.model.quantities import MB, count, exact_duration
from judge.model.verdict import Verdict
from judge.testgen.input_source import InputSource
from judge.testgen.shrinking.budget import Budget, Deadline, OutOfBudget, enforce
from judge.testgen.shrinking.search import LARGE_BYTES
from judge.testgen.shrinking.shrink import Shrunk, shrink

# While a TLE is shrunk, the solution gets only this share of the time limit. Waiting for the whole
# limit on each try would take minutes, and a shorter time is enough to see an endless loop.
_SHORT_LIMIT_SHARE, _MIN_SHORT_LIMIT_S = 0.05, 0.05
# Even reading a large input takes time. So the short time limit grows with the input's size, and
# equals the real limit at this size.
_FULL_LIMIT_BYTES = 4 * MB
# Use the real time limit for a try that makes a large input more than this many times smaller. If
# the short limit gave a false TLE there, the only input left to report would be the large one.
_BIG_CUT_RATIO = 3
# Keep only steps that differ enough in size. When a new step is found, it replaces the last one,
# unless the last one is at most this share of the size of the step before it.
_STEP_RATIO = 0.8
# If only large inputs get TLE, the solution is slow and not in an endless loop. An input that just
# exceeds the short limit is then already too small to get TLE under the real limit, and more
# shrinking is useless. So stop after this many tries that did not add a step.
_MAX_TRIES_FOR_LARGE_TLE = 40
# The time that is kept for confirming the shrunk input: enough for this many runs, but at least the
# first share of the budget and at most the second.
_CONFIRMING_RUNS, _MIN_CONFIRMING_SHARE, _MAX_CONFIRMING_SHARE = 6, 0.1, 0.75
# After an interrupt, wait this long for the smallest input so far to be confirmed.
_GRACE_S = 1.0
_ADD_A_VALIDATOR = (
    "with a `spec` or a `validator` in judge.yaml, the judge can also delete parts of the input"
)


class FailureShrinker:
    """Shrinks a failing input and confirms the result, both within one time budget.

    At any moment, `best` is an input that has failed in fresh processes, under the real limits.
    """

    def __init__(
        self, finder: FailureFinder, source: InputSource, found: FailingInput, *, will_save: bool
    ) -> None:
        self.best = self._original = found
        # The spec that was guessed from the generator's outputs, if `best` was made with it.
        self.guessed_spec: str | None = None
        # Shrinking can lower the numbers in the generator's arguments, or guess a spec. Both may
        # give an invalid input. So allow them only if a validator checks the input, or if the input
        # will not be saved.
        self._allow_unchecked = bool(source.validators) or not will_save
        self._source = source
        self._steps: list[bytes] = []
        self._stop, self._finished = Event(), Event()
        self._budget = Budget(stop=self._stop)
        self._ends_at = time.monotonic() + self._budget.seconds
        # How long the test of the latest step took. Confirming that step will take about as long.
        self._step_s = 0.0
        self._tries_since_step = 0
        failed_solution = found.failure.failed_solution
        if failed_solution:
            finder = finder._replace(selected=finder.selected._replace(tested=(failed_solution,)))
        self._finder = finder
        is_tle = found.failure.result.verdict is Verdict.TLE
        self._slow_solution = failed_solution if is_tle else None

    @property
    def interrupted(self) -> bool:
        return self._stop.is_set()

    def run(self, on_size: Callable[[int], None]) -> None:
        """Print the failing seed, and then shrink the input. `on_size` gets each new size.

        After an interrupt, the caller must close the session at once.
        """
        self._on_size = on_size
        session = self._finder.session
        try:
            session.note(self._start_message())
            on_size(self._original.input.stat().st_size)
            for note in session.pool.call(self._shrink_and_confirm, self._original, alone=True):
                session.note(note)
        except KeyboardInterrupt:
            self._stop.set()
            # If confirming takes longer than this, closing the session kills it.
            self._finished.wait(_GRACE_S)

    def _start_message(self) -> str:
        failure, size = self._original.failure, self._original.input.stat().st_size
        what = "the solutions disagree"
        if failure.failed_solution:
            what = f"{failure.failed_solution.name} gets {failure.result.verdict}"
        return (
            f"{what} on seed {self._original.seed}; shrinking its {count(size, 'byte')} of input "
            f"for up to {exact_duration(self._budget.seconds)}"
        )

    def _shrink_and_confirm(self, runner: Runner, found: FailingInput) -> list[str]:
        """Shrink the input, confirm the result, and return the notes for the user."""
        budget = self._budget._replace(
            seconds=self._seconds_left() - self._confirming_s(),
            should_stop=self._should_stop,
        )
        try:
            shrunk = shrink(
                runner,
                self._source,
                found.seed,
                found.input,
                self._still_fails,
                budget,
                allow_unchecked=self._allow_unchecked,
            )
            self.guessed_spec = shrunk.guessed_spec
            confirming = Budget(seconds=self._seconds_left())
            with suppress(OutOfBudget), enforce(confirming, runner) as deadline:
                self._confirm_smallest(deadline)
                return self._notes(shrunk)
            return self._notes(shrunk._replace(out_of_budget=True))
        finally:
            self._finished.set()

    def _should_stop(self) -> bool:
        """Return whether to stop trying smaller inputs. This is called before each try."""
        self._tries_since_step += 1
        large_tle = self._slow_solution and self._steps and len(self._steps[-1]) > LARGE_BYTES
        if large_tle and self._tries_since_step > _MAX_TRIES_FOR_LARGE_TLE:
            return True
        # There must be time for one more try and one confirmation, plus a margin.
        return self._seconds_left() < 3 * self._step_s

    def _seconds_left(self) -> float:
        return self._ends_at - time.monotonic()

    def _confirming_s(self) -> float:
        """Return how many seconds to keep at the end, to check that the shrunk input fails."""
        total_s, run_s = self._budget.seconds, self._original.failure.result.time_s
        if self._slow_solution:
            run_s = CUTOFF * self._finder.session.problem.limits.time_s
        wanted_s = max(_CONFIRMING_RUNS * run_s, _MIN_CONFIRMING_SHARE * total_s)
        return min(wanted_s, _MAX_CONFIRMING_SHARE * total_s)

    def _notes(self, shrunk: Shrunk) -> list[str]:
        notes = []
        if shrunk.out_of_budget:
            notes.append("shrinking stopped at its limit; a smaller input may exist")
        if self._source.validators or self._source.spec_inputs or shrunk.guessed_spec:
            return notes
        if shrunk.lowered_arguments and self.best is not self._original:
            notes.append(
                "the generator made this input with smaller sizes than you gave it after `--`; "
                "check that the input is valid, or name a `validator` in judge.yaml"
            )
        elif not (shrunk.by_choices or shrunk.out_of_budget):
            cause = "" if self._allow_unchecked else "because of --save, "
            notes.append(f"{cause}shrinking could only try other seeds; {_ADD_A_VALIDATOR}")
        elif len(shrunk.text) > LARGE_BYTES and shrunk.by_choices:
            notes.append(f"the input is still large; {_ADD_A_VALIDATOR}")
        return notes

    def _still_fails(self, runner: Runner, input_file: Path) -> bool:
        """Return whether a smaller input fails like the original. If so, add it to `_steps`."""
        started = time.monotonic()
        failure = self._same_failure(self._with_short_limit(input_file), runner, input_file)
        remove_answer(failure)
        if failure:
            self._step_s = time.monotonic() - started
            steps = self._steps
            if len(steps) > 1 and len(steps[-1]) > _STEP_RATIO * len(steps[-2]):
                steps.pop()
            else:
                self._tries_since_step = 0
            steps.append(input_file.read_bytes())
            if not self.interrupted:
                self._on_size(len(steps[-1]))
        return failure is not None

    def _with_short_limit(self, input_file: Path) -> FailureFinder:
        """Return the FailureFinder with which to test this smaller input.

        If the failure is a TLE, the slow solution usually gets a shorter time limit, to save time.
        """
        if not self._slow_solution:
            return self._finder
        limit_s = self._finder.session.problem.limits.time_s
        size = input_file.stat().st_size
        before = len(self._steps[-1]) if self._steps else self._original.input.stat().st_size
        if before > max(LARGE_BYTES, _BIG_CUT_RATIO * size):
            return self._finder
        share = max(_SHORT_LIMIT_SHARE, size / _FULL_LIMIT_BYTES)
        short_s = min(limit_s, max(_MIN_SHORT_LIMIT_S, share * limit_s))
        return self._finder._replace(short_limit=(self._slow_solution, short_s))

    def _confirm_smallest(self, deadline: Deadline) -> None:
        """Find the smallest input in `_steps` that fails under the real limits, and make it `best`.

        The last one nearly always fails, so it is tried first. If it passes, use a binary search.
        """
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
        """Make `text` the best input if it fails in fresh processes, under the real limits."""
        input_file = runner.new_file(text)
        failure = self._same_failure(self._finder._replace(forked=False), runner, input_file)
        if failure:
            self.best = FailingInput(failure, self._original.seed, input_file)
        else:
            input_file.unlink()
        return failure is not None

    def _same_failure(
        self, finder: FailureFinder, runner: Runner, input_file: Path
    ) -> InputFailure | None:
        """Return the failure on an input, if it is the same kind of failure as the original one."""
        try:
            failure = finder.test_input(runner, input_file, self._original.seed)
        except JudgeError as error:
            log.ignored("shrinking: a smaller input could not be judged", error)
            return None
        # A case that is only slightly too slow might pass on the next run.
        borderline = failure and self._slow_solution and failure.result.close_to_limit
        if failure and failure.is_same_kind(self._original.failure) and not borderline:
            return failure
        remove_answer(failure)
        return None
