"""Reduce the inputs that a hunt found to a few small ones that kill the same mutants."""

from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import NamedTuple

from judge import log
from judge.commands.mutate.mutant_files import RunnableMutant
from judge.commands.mutate.mutant_runs import Exam, Suspicion, Unjudged, fails, try_quickly
from judge.commands.mutate.search.answers import Disputed, Skipped, draft_oracle, make_exam
from judge.commands.mutate.search.killing_inputs import Lead
from judge.execution.runner import Runner
from judge.files.chunks import digest
from judge.model.errors import JudgeError
from judge.testgen.input_source import InputSource
from judge.testgen.oracle import Oracle
from judge.testgen.shrinking.budget import Budget
from judge.testgen.shrinking.shrink import shrink

_BUDGET = Budget(tries=600, seconds=20)
# Most tries go into polishing an input that is short already, so that ends sooner.
_SHORT_BYTES, _TRIES_IF_SHORT = 128, 150
# An input is shrunk for this many mutants at once. More give fewer inputs, but larger ones.
_MAX_GUARDS = 4


class Trap(NamedTuple):
    """An input that every accepted solution passes, and the mutants that fail it, all fresh."""

    seed: int | None
    exam: Exam
    victims: list[RunnableMutant]


class Cover:
    """What it has found stays readable after an error or an interrupt."""

    def __init__(self, oracle: Oracle, source: InputSource) -> None:
        self._oracle, self._session, self._source = oracle, oracle.session, source
        self.traps: list[Trap] = []
        # Why each input was skipped, by its digest, so that none is waited for twice.
        self.skipped_inputs: dict[bytes, str] = {}
        # The same reasons, by the mutant that the input would have killed.
        self.skipped_mutants: dict[RunnableMutant, str] = {}

    def run(self, leads: Mapping[RunnableMutant, Lead], on_progress: Callable[[int], None]) -> None:
        """`leads` are in the order of the source. Raises Disputed or JudgeError."""
        # An input for a mutant that was hard to catch often catches the easy ones too.
        waiting = sorted(leads, key=lambda variant: -leads[variant].turn)
        while waiting:
            on_progress(len(leads) - len(waiting))
            target, victims = waiting[0], []
            try:
                victims = self._add_trap(leads[target], [*waiting, *self.skipped_mutants])
            except Skipped as reason:
                self.skipped_mutants[target] = str(reason)
            for each in victims:
                self.skipped_mutants.pop(each, None)
            # One that fails only warm, or only now and then, stays a survivor with no input.
            waiting = [each for each in waiting[1:] if each not in victims]
        self._drop_needless()

    def _add_trap(self, lead: Lead, suspects: list[RunnableMutant]) -> list[RunnableMutant]:
        """Make a small input for the first suspect, and return all the suspects that it kills."""
        pool, target = self._session.pool, suspects[0]
        peers = [
            each
            for each in suspects
            if each.stage is target.stage and each not in self.skipped_mutants
        ]
        guards = _spread(self._victims(lead.exam, peers, _is_suspect), _MAX_GUARDS) or [target]
        try:
            (exam,) = pool.map(self._shrunk, [(lead, guards)])
        except Skipped:
            if guards == [target]:
                raise
            # An input for one mutant may be small enough for the reference.
            (exam,) = pool.map(self._shrunk, [(lead, [target])])
        victims = self._victims(exam, suspects)
        if target not in victims:
            (exam,) = pool.map(self._as_found, [lead])
            victims = self._victims(exam, suspects)
        if victims:
            self.traps.append(Trap(lead.own_seed, exam, victims))
        return victims

    def _shrunk(self, runner: Runner, task: tuple[Lead, list[RunnableMutant]]) -> Exam:
        lead, guards = task
        draft = draft_oracle(self._session, [guards[0].stage])
        # Waiting for these at every step would take long, so they need only outgrow a first try.
        slow = {each for each in guards if _try_steadily(runner, each, lead.exam) == "unclear"}
        size, tries = lead.exam.case.input.stat().st_size, count(1)
        budget = _BUDGET._replace(
            called_off=lambda: next(tries) > _TRIES_IF_SHORT and size <= _SHORT_BYTES
        )

        def all_fail(runner: Runner, given: Path) -> bool:
            nonlocal size
            try:
                exam = make_exam(runner, draft, given, lead.own_seed)
            except (Disputed, JudgeError) as error:
                log.ignored("shrinking: a smaller input has no trusted answer", error)
                return False
            try:
                for guard in guards:
                    if guard in slow:
                        failed = _is_suspect(runner, guard, exam)
                    else:
                        failed = _try_steadily(runner, guard, exam) in ("fails", "loops")
                    if not failed:
                        # It is the likeliest to pass the next one too.
                        guards.insert(0, guards.pop(guards.index(guard)))
                        return False
                size = given.stat().st_size
                # A run that the deadline cut off shows nothing.
                return not runner.closed
            finally:
                exam.case.answer.unlink()

        small = runner.new_path()
        usual = self._source.generate(runner, lead.seed) if lead.edge else lead.exam.case.input
        shrunk = shrink(runner, self._source, lead.seed, usual, all_fail, budget, lead.edge)
        small.write_bytes(shrunk.text)
        with log.ignoring("the shrunk input has no trusted answer", Disputed):
            return self._confirmed(runner, small, lead.own_seed)
        return self._as_found(runner, lead)

    def _as_found(self, runner: Runner, lead: Lead) -> Exam:
        return self._confirmed(runner, lead.exam.case.input, lead.own_seed)

    def _confirmed(self, runner: Runner, given: Path, seed: int | None) -> Exam:
        key = digest(given)
        if key not in self.skipped_inputs:
            try:
                return make_exam(runner, self._oracle, given, seed)
            except Skipped as reason:
                self.skipped_inputs[key] = str(reason)
        raise Skipped(self.skipped_inputs[key])

    def _victims(
        self,
        exam: Exam,
        suspects: list[RunnableMutant],
        test: Callable[[Runner, RunnableMutant, Exam], bool] = fails,
    ) -> list[RunnableMutant]:
        def if_failing(runner: Runner, variant: RunnableMutant) -> RunnableMutant | None:
            try:
                return variant if test(runner, variant, exam) else None
            except Unjudged as error:
                log.ignored("a mutant could not be judged on a killing input", error)
                return None

        failing = set(self._session.pool.map(if_failing, suspects))
        return [each for each in suspects if each in failing]

    def _drop_needless(self) -> None:
        """Drop each trap whose victims all fail later ones. They have passed the earlier ones."""
        for trap in self.traps[::-1]:
            later = self.traps[self.traps.index(trap) + 1 :]
            moves: list[tuple[Trap, list[RunnableMutant]]] = []
            # The first victim is the likeliest to have no other trap, so it goes ahead alone.
            for rest in (trap.victims[:1], trap.victims[1:]):
                for other in later:
                    moves.append((other, caught := self._victims(other.exam, rest)))
                    rest = [each for each in rest if each not in caught]
                if rest:
                    break
            else:
                self.traps.remove(trap)
                for other, caught in moves:
                    other.victims.extend(caught)


def _is_suspect(runner: Runner, variant: RunnableMutant, exam: Exam) -> bool:
    return try_quickly(runner, variant, exam, watch=False) != "passes"


def _try_steadily(runner: Runner, variant: RunnableMutant, exam: Exam) -> Suspicion:
    """One hiccup of the machine must not change what an input is shrunk to."""
    suspicion = try_quickly(runner, variant, exam)
    return try_quickly(runner, variant, exam) if suspicion == "unclear" else suspicion


def _spread(items: list[RunnableMutant], most: int) -> list[RunnableMutant]:
    """Pick evenly from the first on, as neighbours in the source tend to fail together."""
    return items[:: -(-len(items) // most)] if items else []
