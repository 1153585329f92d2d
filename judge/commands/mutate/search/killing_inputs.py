"""For each mutant that passes every case, search for a generated input that it fails.

Such an input is said to "kill" the mutant.
"""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from judge import log
from judge.commands.mutate.mutant_runs import Baseline, Unjudged, fails
from judge.commands.mutate.mutant_set import RunnableMutant
from judge.commands.mutate.search.answers import InputSkipped, QuickOracle, UntrustedAnswer
from judge.commands.mutate.search.edge_inputs import edge_inputs
from judge.execution.runner import Runner
from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.testgen.empty_outputs import EmptyOutputs
from judge.testgen.input_source import InputSource
from judge.testgen.shrinking.replay import Trace

DEFAULT_ROUNDS = 200
# Without --rounds, these are the time budgets for the seeds and then for the edge inputs.
_SEEDS_S, _EDGES_S = 60, 30
# Inputs are generated in batches. The first batches are small, because a few inputs may be enough,
# and each input may be slow.
_FIRST_BATCH, _MAX_BATCH = 4, 32
_MAX_EDGES = 48


class CandidateInput(NamedTuple):
    """A generated input with its answer. It is tried on the mutants that have not failed yet."""

    # Its position in the search. If a mutant first fails on a late input, its bug is hard to find.
    position: int
    seed: int
    baseline: Baseline
    # Set for an edge input, which is made by changing the random choices of `seed`.
    edge: Trace | None = None

    @property
    def reported_seed(self) -> int | None:
        """The seed to show to the user, or None if the seed alone does not give this input."""
        return None if self.edge else self.seed


class InputSearch:
    """Searches for generated inputs that the mutants fail.

    Its results can still be read after an error or an interrupt.
    """

    def __init__(
        self, session: Session, source: InputSource, survivors: Sequence[RunnableMutant]
    ) -> None:
        self._session, self._source = session, source
        self.surviving = list(survivors)
        # The first input that killed each mutant.
        self.first_kills: dict[RunnableMutant, CandidateInput] = {}
        self.errors: dict[RunnableMutant, str] = {}
        self.rounds = 0
        # The inputs of seeds that only a combined program fails. They are not in `rounds`.
        self._skipped: list[InputSkipped] = []
        self._oracle = QuickOracle(session, [*dict.fromkeys(each.mutant_set for each in survivors)])
        self._empty_outputs = EmptyOutputs(self._oracle.oracle)
        self._deadline = math.inf

    def run(self, seed: int, rounds: int | None, on_progress: Callable[[], None]) -> None:
        """Try generated inputs on the mutants, until each has failed one or the search is over.

        The inputs of `seed`, `seed + 1` and so on come first, and then inputs with extreme values
        (see `edge_inputs.py`). If several seeds cause an UntrustedAnswer or a JudgeError, raise the
        error of the lowest seed.
        """
        pool = self._session.pool
        pool.call(self._source.check_seeding, seed)
        started = time.monotonic()
        for seeds in _batches(range(seed, seed + (rounds or DEFAULT_ROUNDS))):
            batch = []
            for made in filter(None, pool.map_in_order(self._make_candidate, seeds)):
                if isinstance(made, InputSkipped):
                    if not self._skipped:
                        self._session.note(f"left out of the search: {made}")
                    self._skipped.append(made)
                elif isinstance(made, Exception):
                    raise made
                else:
                    batch.append(made)
            self._try_batch(batch, on_progress)
            if self._is_late():
                # The time ran out before every mutant was run on the whole batch, so do not count
                # it.
                break
            self.rounds += len(batch)
            if not (self.surviving or self._empty_outputs.is_suspicious):
                return
            # The deadline is first set here, so that the first batch always finishes, even if it is
            # slow.
            self._deadline = math.inf if rounds else started + _SEEDS_S
        if not self.rounds:
            raise JudgeError(
                "every generated input was left out of the search; try more --rounds, smaller "
                "inputs or a higher --time-limit"
            )
        self._deadline = math.inf if rounds else time.monotonic() + _EDGES_S
        edges = pool.call(self._make_edges, seed)
        self._empty_outputs.require_output()
        self._try_batch(edges, on_progress)

    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def _make_candidate(self, runner: Runner, seed: int) -> CandidateInput | Exception | None:
        """Generate one input and get its answer. Return None if the time is used up.

        An error is returned and not raised. Seeds run in parallel, and this lets `run` raise the
        error of the lowest seed.
        """
        if self._is_late():
            return None
        try:
            input_path = self._source.generate(runner, seed)
            self._source.require_valid(runner, input_path, seed)
            baseline = self._oracle.make_baseline(runner, input_path, seed, self._empty_outputs)
        except (UntrustedAnswer, InputSkipped, JudgeError) as error:
            log.ignored(f"seed {seed} failed in the search", error)
            return error
        return CandidateInput(seed, seed, baseline)

    def _make_edges(self, runner: Runner, seed: int) -> list[CandidateInput]:
        """Make valid inputs with extreme values (see `edge_inputs.py`), and get their answers.

        An input that causes an error is left out and does not stop the search, because it has no
        seed that the user could investigate with `judge stress`.
        """
        source, candidates, errors = self._source, [], []
        seed_input = source.generate(runner, seed)
        tries = min(self.rounds, _MAX_EDGES)
        edges = edge_inputs(runner, source, seed, seed_input, tries, self._is_late)
        # Positions must be unique. Leave a gap, because the last batch of seeds is missing from
        # `self.rounds` if the time ran out during it.
        first_position = seed + self.rounds + len(self._skipped) + _MAX_BATCH
        for position, edge in enumerate(edges, first_position):
            if self._is_late():
                break
            input_path = runner.new_file(edge.text)
            try:
                if not source.rejection(runner, input_path):
                    baseline = self._oracle.make_baseline(
                        runner, input_path, None, self._empty_outputs
                    )
                    candidates.append(CandidateInput(position, seed, baseline, edge))
            except (UntrustedAnswer, InputSkipped, JudgeError) as error:
                log.ignored("an edge input is left out of the search", error)
                errors.append(error)
        if errors:
            self._session.note(f"left out of the search: {errors[0]}")
        return candidates

    def _try_batch(self, batch: list[CandidateInput], on_progress: Callable[[], None]) -> None:
        """Try a batch of inputs on the remaining mutants. Delete inputs that no mutant fails."""
        for _ in self._session.pool.map(partial(self._try_on_mutant, batch), self.surviving):
            on_progress()
        self.surviving = [each for each in self.surviving if each not in self.first_kills]
        # From now on, get the answers only from the solutions that still have a mutant to test.
        if mutant_sets := [*dict.fromkeys(each.mutant_set for each in self.surviving)]:
            self._oracle = QuickOracle(self._session, mutant_sets)
        useful = {candidate.position for candidate in self.first_kills.values()}
        for candidate in batch:
            if candidate.position not in useful:
                candidate.baseline.case.input.unlink()
                candidate.baseline.case.answer.unlink()

    def _try_on_mutant(
        self, batch: list[CandidateInput], runner: Runner, mutant: RunnableMutant
    ) -> None:
        """Try the inputs of a batch on one mutant, until it fails one of them."""
        for candidate in batch:
            if self._is_late():
                return
            try:
                if fails(runner, mutant, candidate.baseline):
                    self.first_kills[mutant] = candidate
                    return
            except Unjudged as error:
                log.ignored(f"a mutant could not be judged on seed {candidate.seed}", error)
                self.errors.setdefault(mutant, str(error))


def _batches(seeds: range) -> Iterator[range]:
    size = _FIRST_BATCH
    while seeds:
        yield seeds[:size]
        seeds, size = seeds[size:], min(2 * size, _MAX_BATCH)
