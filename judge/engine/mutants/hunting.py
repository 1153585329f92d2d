"""Search generated inputs for one that each survivor fails."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from judge.engine.mutants.answering import Disputed, discard_answer, draft_exam
from judge.engine.mutants.staging import Variant
from judge.engine.mutants.trial import Exam, Unjudged, fails
from judge.engine.session import Session
from judge.engine.shrinking.inputs import InputSource
from judge.execution.runner import Runner
from judge.model.errors import JudgeError

DEFAULT_ROUNDS = 200
# Without a number of rounds, no new batch starts after this long.
_DEFAULT_PATIENCE_S = 60
# Inputs are made a batch at a time. The first are small, as few may be needed, or each be slow.
_FIRST_BATCH, _LARGEST_BATCH = 4, 32


class Lead(NamedTuple):
    """The first seed whose input a survivor fails."""

    seed: int
    exam: Exam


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
            if not self.at_large:
                return
            batch = []
            for _, made in sorted(pool.map(self._make, seeds), key=lambda pair: pair[0]):
                if isinstance(made, Exception):
                    raise made
                batch.append(made)
            for _ in pool.map(self._try, [(variant, batch) for variant in self.at_large]):
                on_progress()
            self.at_large = [each for each in self.at_large if each not in self.leads]
            self.rounds += len(batch)
            useful = {lead.seed for lead in self.leads.values()}
            for lead in batch:
                if lead.seed not in useful:
                    lead.exam.case.input.unlink()
                    discard_answer(lead.exam)

    def _make(self, runner: Runner, seed: int) -> tuple[int, Lead | Exception]:
        stages = list(dict.fromkeys(variant.stage for variant in self.at_large))
        try:
            given = self._source.generate(runner, seed)
            self._source.require_valid(runner, given, seed)
            exam = draft_exam(runner, self._session, stages, given, seed)
        except (Disputed, JudgeError) as fault:
            return seed, fault
        return seed, Lead(seed, exam)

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
