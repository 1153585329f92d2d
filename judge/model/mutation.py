"""Small faulty variants of a solution, and what became of them."""

from typing import Literal, NamedTuple

from judge.model.problem import Problem, Solution
from judge.model.verdict import Status, Verdict

Kind = Literal["operator", "comparison", "constant", "sign", "name", "statement"]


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

    # Of the generated input that it was shrunk from.
    seed: int
    input: bytes
    # The name of the case that it was saved as.
    case: str | None = None


class Survivor(NamedTuple):
    """A mutant that passes every case."""

    mutant: Mutant
    witness: Witness | None = None
    # What it gets on the witness.
    verdict: Verdict | None = None


class Tally(NamedTuple):
    solution: Solution
    mutants: int
    killed: int


class Mutation(NamedTuple):
    """What mutation testing found. After an interrupt, some mutants are in no count."""

    problem: Problem
    tallies: tuple[Tally, ...]
    survivors: tuple[Survivor, ...]
    # Solutions that were not mutated, each with the reason.
    left_out: tuple[tuple[Solution, str], ...]
    seed: int
    # How many inputs the survivors without a witness have passed; None if no search ended.
    rounds: int | None
    interrupted: bool = False

    @property
    def mutants(self) -> int:
        return sum(tally.mutants for tally in self.tallies)

    @property
    def killed(self) -> int:
        return sum(tally.killed for tally in self.tallies)

    @property
    def witnesses(self) -> list[Witness]:
        return list(dict.fromkeys(each.witness for each in self.survivors if each.witness))

    @property
    def saved(self) -> list[str]:
        return [witness.case for witness in self.witnesses if witness.case]

    @property
    def status(self) -> Status:
        if self.interrupted:
            return Status.INTERRUPTED
        unsearched = self.survivors and self.rounds is None
        unsaved = any(witness.case is None for witness in self.witnesses)
        return Status.FAILED if unsearched or unsaved else Status.OK
