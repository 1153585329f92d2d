"""Search generated inputs for one that each survivor fails."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from judge.engine.mutants.answering import Disputed, discard_answer, draft_exam
from judge.engine.mutants.edges import edge_inputs
from judge.engine.mutants.staging import Stage, Variant
from judge.engine.mutants.trial import Exam, Unjudged, fails
from judge.engine.session import Session
from judge.engine.shrinking.inputs import InputSource
from judge.engine.shrinking.replay import Trace
from judge.execution.runner import Runner
from judge.model.errors import JudgeError

DEFAULT_ROUNDS = 200
# Without a number of rounds, no new batch starts after this long.
_DEFAULT_PATIENCE_S = 60
# Inputs are made a batch at a time. The first are small, as few may be needed, or each be slow.
_FIRST_BATCH, _LARGEST_BATCH = 4, 32
_MOST_EDGES = 48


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

    def __init__(self, session: Session, source: InputSource, survivors: Sequence[Variant]) -> None:
        self._session, self._source = session, source
        self.at_large = list(survivors)
        self.leads: dict[Variant, Lead] = {}
        self.errors: dict[Variant, str] = {}
        self.rounds = 0

    def run(self, seed: int, rounds: int | None, on_progress: Callable[[], None]) -> None:
        """Raises Disputed, or JudgeError, for the lowest seed that has such a fault."""
        pool = self._session.pool
        list(pool.map(self._source.check_seeding, [seed]))
        for seeds in _batches(seed, rounds):
            batch = []
            for _, made in sorted(pool.map(self._make, seeds), key=lambda pair: pair[0]):
                if isinstance(made, Exception):
                    raise made
                batch.append(made)
            self._try_all(batch, on_progress)
            self.rounds += len(batch)
            if not self.at_large:
                return
        (edges,) = pool.map(self._make_edges, [seed])
        self._try_all(edges, on_progress)

    def _make(self, runner: Runner, seed: int) -> tuple[int, Lead | Exception]:
        try:
            given = self._source.generate(runner, seed)
            self._source.require_valid(runner, given, seed)
            exam = draft_exam(runner, self._session, self._stages(), given, seed)
        except (Disputed, JudgeError) as fault:
            return seed, fault
        return seed, Lead(seed, seed, exam)

    def _make_edges(self, runner: Runner, seed: int) -> list[Lead]:
        """A fault on one stops nothing, as `judge stress` has no seed to look into it by."""
        source, leads, disputes = self._source, [], []
        usual = source.generate(runner, seed)
        edges = edge_inputs(runner, source, seed, usual, min(self.rounds, _MOST_EDGES))
        for turn, edge in enumerate(edges, seed + self.rounds):
            given = runner.new_path()
            given.write_bytes(edge.text)
            try:
                if not source.rejection(runner, given):
                    exam = draft_exam(runner, self._session, self._stages(), given, None)
                    leads.append(Lead(turn, seed, exam, edge))
            except (Disputed, JudgeError) as fault:
                disputes.append(fault)
        if disputes:
            self._session.note(f"left out of the search: {disputes[0]}")
        return leads

    def _stages(self) -> list[Stage]:
        return list(dict.fromkeys(variant.stage for variant in self.at_large))

    def _try_all(self, batch: list[Lead], on_progress: Callable[[], None]) -> None:
        for _ in self._session.pool.map(self._try, [(each, batch) for each in self.at_large]):
            on_progress()
        self.at_large = [each for each in self.at_large if each not in self.leads]
        useful = {lead.turn for lead in self.leads.values()}
        for lead in batch:
            if lead.turn not in useful:
                lead.exam.case.input.unlink()
                discard_answer(lead.exam)

    def _try(self, runner: Runner, task: tuple[Variant, list[Lead]]) -> None:
        variant, batch = task
        for lead in batch:
            try:
                if fails(runner, variant, lead.exam):
                    self.leads[variant] = lead
                    return
            except Unjudged as error:
                self.errors.setdefault(variant, str(error))


def _batches(first: int, rounds: int | None) -> Iterator[range]:
    deadline = time.monotonic() + _DEFAULT_PATIENCE_S
    end, size = first + (rounds or DEFAULT_ROUNDS), _FIRST_BATCH
    while first < end and (rounds or time.monotonic() < deadline):
        yield range(first, min(first + size, end))
        first, size = first + size, min(2 * size, _LARGEST_BATCH)
