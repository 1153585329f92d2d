"""Replace the inputs that the search found with a few small ones that the same mutants fail."""

from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import NamedTuple

from judge import log
from judge.commands.mutate.mutant_runs import Baseline, QuickResult, Unjudged, fails, try_quickly
from judge.commands.mutate.mutant_set import RunnableMutant
from judge.commands.mutate.search.answers import (
    InputSkipped,
    QuickOracle,
    UntrustedAnswer,
    make_baseline,
)
from judge.commands.mutate.search.killing_inputs import CandidateInput
from judge.execution.runner import Runner
from judge.files.chunks import digest
from judge.model.errors import JudgeError
from judge.testgen.input_source import InputSource
from judge.testgen.oracle import Oracle
from judge.testgen.shrinking.budget import Budget
from judge.testgen.shrinking.shrink import shrink

_BUDGET = Budget(tries=600, seconds=20)
# Shrinking stops sooner once the input is short, because most tries would gain very little.
_SHORT_BYTES, _TRIES_IF_SHORT = 128, 150
# While an input is shrunk, at most this many mutants must keep failing it. A higher number gives
# fewer inputs, but larger ones.
_MAX_SHRINK_TARGETS = 4


class ConfirmedInput(NamedTuple):
    """An input that every accepted solution passes, with the mutants that fail it.

    This was checked in new processes, and not only in the quicker forked runs.
    """

    seed: int | None
    baseline: Baseline
    killed: list[RunnableMutant]


class InputMinimizer:
    """Shrinks the inputs that mutants fail, checks them again, and drops those not needed.

    Its results can still be read after an error or an interrupt.
    """

    def __init__(self, oracle: Oracle, source: InputSource) -> None:
        self._oracle, self._session, self._source = oracle, oracle.session, source
        self.confirmed_inputs: list[ConfirmedInput] = []
        # Why each input was skipped, indexed by its digest, so that no slow input is run twice.
        self.skipped_inputs: dict[bytes, str] = {}
        # The same reasons, for each mutant that seems to fail a skipped input.
        self.skipped_mutants: dict[RunnableMutant, str] = {}

    def run(
        self,
        first_kills: Mapping[RunnableMutant, CandidateInput],
        on_progress: Callable[[int], None],
    ) -> None:
        """Fill `confirmed_inputs` with small inputs that the mutants fail.

        `first_kills` maps each mutant to the first input that it failed. Its mutants must be in
        source order. Raise UntrustedAnswer or JudgeError if an input gets no reliable answer.
        """
        # Start with the mutants that the search took longest to catch. An input that one of them
        # fails often catches the easier mutants too.
        waiting = sorted(first_kills, key=lambda mutant: -first_kills[mutant].position)
        while waiting:
            on_progress(len(first_kills) - len(waiting))
            target, killed = waiting[0], []
            try:
                killed = self._add_input(first_kills[target], [*waiting, *self.skipped_mutants])
            except InputSkipped as reason:
                self.skipped_mutants[target] = str(reason)
            for each in killed:
                self.skipped_mutants.pop(each, None)
            # `target` is removed even if it did not fail again. That happens if it fails only in a
            # forked run, or only sometimes. Such a mutant gets no input.
            waiting = [each for each in waiting[1:] if each not in killed]
        self._drop_redundant()

    def _add_input(
        self, candidate: CandidateInput, mutants: list[RunnableMutant]
    ) -> list[RunnableMutant]:
        """Shrink an input that `mutants[0]` fails, and add it to `confirmed_inputs`.

        Return all of `mutants` that fail the added input.
        """
        pool, target = self._session.pool, mutants[0]
        same_solution = [
            each
            for each in mutants
            if each.mutant_set is target.mutant_set and each not in self.skipped_mutants
        ]
        failing = self._killed_by(candidate.baseline, same_solution, _may_fail)
        targets = _pick_evenly(failing, _MAX_SHRINK_TARGETS) or [target]
        try:
            baseline = pool.call(self._shrink_and_confirm, candidate, targets)
        except InputSkipped:
            if targets == [target]:
                raise
            # The shrunk input was too large for the reference solution. It may get smaller if only
            # one mutant has to keep failing it.
            baseline = pool.call(self._shrink_and_confirm, candidate, [target])
        killed = self._killed_by(baseline, mutants)
        if target not in killed:
            baseline = pool.call(self._confirm_unshrunk, candidate)
            killed = self._killed_by(baseline, mutants)
        if killed:
            self.confirmed_inputs.append(ConfirmedInput(candidate.reported_seed, baseline, killed))
        return killed

    def _shrink_and_confirm(
        self, runner: Runner, candidate: CandidateInput, targets: list[RunnableMutant]
    ) -> Baseline:
        """Shrink an input while all the given mutants still fail it, and confirm its answer."""
        oracle = QuickOracle(self._session, [targets[0].mutant_set])
        # These mutants exceed the tight limits of a quick run. Running them with more time on every
        # smaller input would take too long, so exceeding the tight limits counts as failing.
        slow = {
            each
            for each in targets
            if _try_with_retry(runner, each, candidate.baseline) == "unclear"
        }
        size, tries = candidate.baseline.case.input.stat().st_size, count(1)
        budget = _BUDGET._replace(
            should_stop=lambda: next(tries) > _TRIES_IF_SHORT and size <= _SHORT_BYTES
        )

        def all_fail(runner: Runner, input_path: Path) -> bool:
            nonlocal size
            try:
                baseline = oracle.make_baseline(runner, input_path, candidate.reported_seed)
            except (UntrustedAnswer, InputSkipped, JudgeError) as error:
                log.ignored("shrinking: a smaller input has no trusted answer", error)
                return False
            try:
                for mutant in targets:
                    if mutant in slow:
                        failed = _may_fail(runner, mutant, baseline)
                    else:
                        failed = _try_with_retry(runner, mutant, baseline) in ("fails", "loops")
                    if not failed:
                        # Try this mutant first next time, because it is the most likely to pass.
                        targets.insert(0, targets.pop(targets.index(mutant)))
                        return False
                size = input_path.stat().st_size
                # If the time for shrinking ran out, the runs were stopped, so their failures mean
                # nothing.
                return not runner.closed
            finally:
                baseline.case.answer.unlink()

        seed_input = (
            self._source.generate(runner, candidate.seed)
            if candidate.edge
            else candidate.baseline.case.input
        )
        shrunk = shrink(
            runner, self._source, candidate.seed, seed_input, all_fail, budget, candidate.edge
        )
        small = runner.new_file(shrunk.text)
        with log.ignoring("the shrunk input has no trusted answer", UntrustedAnswer):
            return self._confirm(runner, small, candidate.reported_seed)
        return self._confirm_unshrunk(runner, candidate)

    def _confirm_unshrunk(self, runner: Runner, candidate: CandidateInput) -> Baseline:
        """Confirm the answer of an input without shrinking the input."""
        return self._confirm(runner, candidate.baseline.case.input, candidate.reported_seed)

    def _confirm(self, runner: Runner, input_path: Path, seed: int | None) -> Baseline:
        """Get the final answer to an input, from `self._oracle` and not from the quick oracle.

        Raise InputSkipped if the reference solution cannot finish the input.
        """
        key = digest(input_path)
        if key not in self.skipped_inputs:
            try:
                return make_baseline(runner, self._oracle, input_path, seed)
            except InputSkipped as reason:
                self.skipped_inputs[key] = str(reason)
        raise InputSkipped(self.skipped_inputs[key])

    def _killed_by(
        self,
        baseline: Baseline,
        mutants: list[RunnableMutant],
        test: Callable[[Runner, RunnableMutant, Baseline], bool] = fails,
    ) -> list[RunnableMutant]:
        """Return those of `mutants` that fail the case, according to `test`."""

        def if_failing(runner: Runner, mutant: RunnableMutant) -> RunnableMutant | None:
            try:
                return mutant if test(runner, mutant, baseline) else None
            except Unjudged as error:
                log.ignored("a mutant could not be judged on a killing input", error)
                return None

        return list(filter(None, self._session.pool.map_in_order(if_failing, mutants)))

    def _drop_redundant(self) -> None:
        """Drop an input if each mutant that fails it also fails one of the later inputs.

        Earlier inputs need not be tried, because these mutants have already passed them.
        """
        for confirmed in self.confirmed_inputs[::-1]:
            later = self.confirmed_inputs[self.confirmed_inputs.index(confirmed) + 1 :]
            moves: list[tuple[ConfirmedInput, list[RunnableMutant]]] = []
            # Start with the mutant that this input was made for. It is the most likely to pass all
            # later inputs, and then the other mutants need not be run.
            for rest in (confirmed.killed[:1], confirmed.killed[1:]):
                for other in later:
                    moves.append((other, also_killed := self._killed_by(other.baseline, rest)))
                    rest = [each for each in rest if each not in also_killed]
                if rest:
                    break
            else:
                self.confirmed_inputs.remove(confirmed)
                for other, also_killed in moves:
                    other.killed.extend(also_killed)


def _may_fail(runner: Runner, mutant: RunnableMutant, baseline: Baseline) -> bool:
    """Return whether the mutant fails a quick run, or exceeds the tight limits of that run."""
    return try_quickly(runner, mutant, baseline, watch=False) != "passes"


def _try_with_retry(runner: Runner, mutant: RunnableMutant, baseline: Baseline) -> QuickResult:
    """Call `try_quickly`, and call it once more if the result is "unclear".

    On a busy machine, a run can exceed the tight time limit by chance.
    """
    quick_result = try_quickly(runner, mutant, baseline)
    return try_quickly(runner, mutant, baseline) if quick_result == "unclear" else quick_result


def _pick_evenly(items: list[RunnableMutant], max_count: int) -> list[RunnableMutant]:
    """Pick at most `max_count` evenly spaced mutants, starting with the first.

    They are spread out because mutants that are close in the source tend to fail together.
    """
    return items[:: -(-len(items) // max_count)] if items else []
