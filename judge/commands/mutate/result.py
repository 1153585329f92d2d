"""Small faulty variants of a solution, and what became of them."""

from typing import Literal, NamedTuple

from judge.model.problem import Problem, Solution
from judge.model.result import Result
from judge.model.verdict import ExitStatus, Verdict

Kind = Literal["operator", "comparison", "constant", "sign", "name", "statement"]
State = Literal["distinguished", "possibly_equivalent", "unsearched", "unjudged"]


class Mutant(NamedTuple):
    solution: Solution
    # The path from the problem folder. It is the solution's name, unless that is a folder.
    file: str
    kind: Kind
    # Where the change starts, from 1, in characters.
    line: int
    column: int
    # The file read `lead + old + trail` there, in whole lines, and now has `new` for `old`.
    lead: str
    old: str
    new: str
    trail: str


class Witness(NamedTuple):
    """A valid input that the accepted solutions pass and some survivors fail."""

    # From 1.
    number: int
    # Of the generated input that it was shrunk from; None for one at the edge of its ranges.
    seed: int | None
    input: bytes
    # The solutions that passed it.
    confirmed_by: tuple[str, ...]
    # The name of the case that it was saved as.
    case: str | None = None


class Survivor(NamedTuple):
    """A mutant that no case kills."""

    mutant: Mutant
    witness: Witness | None = None
    # Why a run of it could not be judged.
    error: str | None = None
    # Where an input that seems to kill it was skipped: which solution could not finish that.
    skipped_because: str | None = None


class Tally(NamedTuple):
    solution: Solution
    mutants: int
    killed: int


class Halt(NamedTuple):
    """Why the survivors were not searched to the end."""

    status: ExitStatus
    reason: str
    # Where the reason is that an accepted solution fails a generated input: its seed.
    seed: int | None = None


class MutateProgress(NamedTuple):
    phase: Literal["originals", "making", "judging", "searching", "shrinking"]
    done: int
    total: int = 0
    # Mutants that nothing has killed so far.
    alive: int = 0


class Mutation(NamedTuple):
    """What mutation testing found."""

    problem: Problem
    seed: int
    # Solutions that were not mutated, each with the reason.
    left_out: tuple[tuple[Solution, str], ...] = ()
    # The originals' own failures. With any, no mutant is made.
    failures: tuple[Result, ...] = ()
    # They count only the mutants that were judged, which matters after an interrupt.
    tallies: tuple[Tally, ...] = ()
    survivors: tuple[Survivor, ...] = ()
    # Counted as killed: far slower than their original, they were stopped before the time limit.
    cut_short: tuple[Mutant, ...] = ()
    # How many generated inputs were tried.
    rounds: int = 0
    # How many inputs could not become cases, because the reference could not finish them.
    skipped: int = 0
    halt: Halt | None = None

    @property
    def mutants(self) -> int:
        return sum(tally.mutants for tally in self.tallies)

    @property
    def killed(self) -> int:
        return sum(tally.killed for tally in self.tallies)

    @property
    def witnesses(self) -> list[Witness]:
        return sorted({each.witness for each in self.survivors if each.witness})

    @property
    def saved(self) -> list[str]:
        return [witness.case for witness in self.witnesses if witness.case]

    def state_of(self, survivor: Survivor) -> State:
        if survivor.witness:
            return "distinguished"
        if survivor.error:
            return "unjudged"
        return "unsearched" if self.halt or survivor.skipped_because else "possibly_equivalent"

    def in_state(self, state: State) -> list[Survivor]:
        return [each for each in self.survivors if self.state_of(each) == state]

    @property
    def status(self) -> ExitStatus:
        statuses = [self.halt.status if self.halt else ExitStatus.OK]
        is_unsaved = any(witness.case is None for witness in self.witnesses)
        if self.failures or is_unsaved or any(each.skipped_because for each in self.survivors):
            statuses.append(ExitStatus.FAILED)
        if self.in_state("unjudged") or any(each.verdict is Verdict.JE for each in self.failures):
            statuses.append(ExitStatus.ERROR)
        return max(statuses)
