"""Search generated inputs for one that each survivor fails."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from judge import log
from judge.commands.mutate.mutant_files import RunnableMutant
from judge.commands.mutate.mutant_runs import Exam, Unjudged, fails
from judge.commands.mutate.search.answers import Disputed, draft_oracle, make_exam
from judge.commands.mutate.search.edge_inputs import edge_inputs
from judge.execution.runner import Runner
from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.testgen.empty_outputs import EmptyOutputs
from judge.testgen.input_source import InputSource
from judge.testgen.shrinking.replay import Trace

DEFAULT_ROUNDS = 200
# Without a number of rounds, the seeds get this much time, and then the edge inputs get this much.
_SEEDS_S, _EDGES_S = 60, 30
# Inputs are made a batch at a time. The first are small, as few may be needed, or each be slow.
_FIRST_BATCH, _LARGEST_BATCH = 4, 32
_MAX_EDGES = 48


class Lead(NamedTuple):
    """The first input that a survivor fails."""

    # The later it was tried, the harder the survivor was to catch.
    turn: int
    seed: int
    exam: Exam
    # Where it is not what the seed makes, but that with its draws moved to an edge.
    edge: Trace | None = None

    @property
    def own_seed(self) -> int | None:
        return None if self.edge else self.seed


class Hunt:
    """What it has found stays readable after an error or an interrupt."""

    def __init__(
        self, session: Session, source: InputSource, survivors: Sequence[RunnableMutant]
    ) -> None:
        self._session, self._source = session, source
        self.at_large = list(survivors)
        self.leads: dict[RunnableMutant, Lead] = {}
        self.errors: dict[RunnableMutant, str] = {}
        self.rounds = 0
        self._oracle = draft_oracle(session, [*dict.fromkeys(each.stage for each in survivors)])
        self._empty_outputs = EmptyOutputs(self._oracle)
        self._deadline = math.inf

    def run(self, seed: int, rounds: int | None, on_progress: Callable[[], None]) -> None:
        """Raises Disputed, or JudgeError, for the lowest seed that has such a fault."""
        pool = self._session.pool
        list(pool.map(self._source.check_seeding, [seed]))
        started = time.monotonic()
        for seeds in _batches(range(seed, seed + (rounds or DEFAULT_ROUNDS))):
            batch = []
            for _, made in sorted(filter(None, pool.map(self._make, seeds))):
                if isinstance(made, Exception):
                    raise made
                batch.append(made)
            self._try_all(batch, on_progress)
            if self._is_late():
                # Some survivors have not seen all of this batch, so it is not counted.
                break
            self.rounds += len(batch)
            if not (self.at_large or self._empty_outputs.is_suspicious):
                return
            # The first batch is always finished, however slow it is.
            self._deadline = math.inf if rounds else started + _SEEDS_S
        self._deadline = math.inf if rounds else time.monotonic() + _EDGES_S
        (edges,) = pool.map(self._make_edges, [seed])
        self._empty_outputs.require_output()
        self._try_all(edges, on_progress)

    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def _make(self, runner: Runner, seed: int) -> tuple[int, Lead | Exception] | None:
        if self._is_late():
            return None
        try:
            given = self._source.generate(runner, seed)
            self._source.require_valid(runner, given, seed)
            exam = make_exam(runner, self._oracle, given, seed, self._empty_outputs)
        except (Disputed, JudgeError) as fault:
            log.ignored(f"seed {seed} failed in the search", fault)
            return seed, fault
        return seed, Lead(seed, seed, exam)

    def _make_edges(self, runner: Runner, seed: int) -> list[Lead]:
        """A fault on one stops nothing, as `judge stress` has no seed to look into it by."""
        source, leads, disputes = self._source, [], []
        usual = source.generate(runner, seed)
        tries = min(self.rounds, _MAX_EDGES)
        edges = edge_inputs(runner, source, seed, usual, tries, self._is_late)
        # The turns of a batch that was not counted may be in use.
        for turn, edge in enumerate(edges, seed + self.rounds + _LARGEST_BATCH):
            if self._is_late():
                break
            given = runner.new_path()
            given.write_bytes(edge.text)
            try:
                if not source.rejection(runner, given):
                    exam = make_exam(runner, self._oracle, given, None, self._empty_outputs)
                    leads.append(Lead(turn, seed, exam, edge))
            except (Disputed, JudgeError) as fault:
                log.ignored("an edge input is left out of the search", fault)
                disputes.append(fault)
        if disputes:
            self._session.note(f"left out of the search: {disputes[0]}")
        return leads

    def _try_all(self, batch: list[Lead], on_progress: Callable[[], None]) -> None:
        for _ in self._session.pool.map(self._try, [(each, batch) for each in self.at_large]):
            on_progress()
        self.at_large = [each for each in self.at_large if each not in self.leads]
        # Only the originals of the remaining survivors need to answer the next inputs.
        if stages := [*dict.fromkeys(each.stage for each in self.at_large)]:
            self._oracle = draft_oracle(self._session, stages)
        useful = {lead.turn for lead in self.leads.values()}
        for lead in batch:
            if lead.turn not in useful:
                lead.exam.case.input.unlink()
                lead.exam.case.answer.unlink()

    def _try(self, runner: Runner, task: tuple[RunnableMutant, list[Lead]]) -> None:
        variant, batch = task
        for lead in batch:
            if self._is_late():
                return
            try:
                if fails(runner, variant, lead.exam):
                    self.leads[variant] = lead
                    return
            except Unjudged as error:
                log.ignored(f"a mutant could not be judged on seed {lead.seed}", error)
                self.errors.setdefault(variant, str(error))


def _batches(seeds: range) -> Iterator[range]:
    size = _FIRST_BATCH
    while seeds:
        yield seeds[:size]
        seeds, size = seeds[size:], min(2 * size, _LARGEST_BATCH)
