"""The values that describe mutants, and the result of `judge mutate`."""

from typing import Literal, NamedTuple

from judge.model.problem import Problem, Solution
from judge.model.result import Result
from judge.model.verdict import ExitStatus, Verdict

Kind = Literal["operator", "comparison", "constant", "sign", "name", "statement", "overflow"]
# What is known about a mutant that fails none of the cases:
# - "distinguished": the search found an input that it fails.
# - "possibly_equivalent": the search found no such input, so the change may be harmless.
# - "unsearched": the search did not finish, or had to skip an input that the mutant seems to fail.
# - "unjudged": one of its runs got JE.
State = Literal["distinguished", "possibly_equivalent", "unsearched", "unjudged"]


class Edit(NamedTuple):
    """A replacement of the characters from `start` up to `end` with the text `new`."""

    start: int
    end: int
    new: str
    kind: Kind


class Mutant(NamedTuple):
    """A description of one small change to a solution."""

    solution: Solution
    # The path from the problem folder. It equals the solution's name, unless the solution is a
    # folder.
    file: str
    kind: Kind
    # Where the change starts. Both count from 1, and the column counts characters.
    line: int
    column: int
    # The original lines are `prefix + old + suffix`. The mutant has `new` in place of `old`.
    prefix: str
    old: str
    new: str
    suffix: str


def describe(solution: Solution, file: str, text: str, edit: Edit) -> Mutant:
    """Return the description of an edit to `text`, as the reports show it."""
    before, after = text[: edit.start], text[edit.end :]
    prefix, suffix = before.rpartition("\n")[2], after.partition("\n")[0]
    line, old = before.count("\n") + 1, text[edit.start : edit.end]
    return Mutant(
        solution=solution,
        file=file,
        kind=edit.kind,
        line=line,
        column=len(prefix) + 1,
        prefix=prefix,
        old=old,
        new=edit.new,
        suffix=suffix,
    )


class KillingInput(NamedTuple):
    """A valid input that the accepted solutions pass, but that some mutants fail ("kills" them).

    These mutants pass every existing case, so the input is worth adding as a case.
    """

    # Its number in the report, starting from 1.
    number: int
    # The seed of the generated input that it was shrunk from. None if no seed gives that input,
    # because it was made by `search/edge_inputs.py`.
    seed: int | None
    input: bytes
    # The solutions that passed it.
    confirmed_by: tuple[str, ...]
    # The name of the case that it was saved as.
    case: str | None = None


class Survivor(NamedTuple):
    """A mutant that was not caught: it fails none of the problem's cases."""

    mutant: Mutant
    killing_input: KillingInput | None = None
    # The reason, if one of its runs could not be judged.
    error: str | None = None
    # Set if the mutant seems to fail an input that has no answer, because a solution could not
    # finish that input. The message names the solution.
    skipped_because: str | None = None


class KillCount(NamedTuple):
    """The number of mutants of one solution, and how many of them were killed (failed a case)."""

    solution: Solution
    mutants: int
    killed: int
    # For C and C++: how many more mutants did not compile, and how many builds all this took.
    dropped: int = 0
    builds: int = 0


class EarlyStop(NamedTuple):
    """The reason why the search for inputs that mutants fail did not start or did not finish."""

    status: ExitStatus
    reason: str
    # If an accepted solution failed a generated input, this is the seed of that input.
    seed: int | None = None


class MutateProgress(NamedTuple):
    """The numbers that the status line shows."""

    phase: Literal["originals", "making", "building", "judging", "searching", "shrinking"]
    done: int
    total: int = 0
    # The number of mutants that have not failed any case or input so far.
    alive: int = 0


class MutationResult(NamedTuple):
    """The result of `judge mutate`."""

    problem: Problem
    seed: int
    # Solutions that were not mutated, each with the reason.
    left_out: tuple[tuple[Solution, str], ...] = ()
    # Failed runs of the original solutions. If there are any, no mutant is made.
    failures: tuple[Result, ...] = ()
    # These count only the mutants that were judged. After an interrupt, that is not all of them.
    kill_counts: tuple[KillCount, ...] = ()
    survivors: tuple[Survivor, ...] = ()
    # Mutants that were stopped before the time limit, because they were far slower than the
    # original solution. They count as killed.
    cut_short: tuple[Mutant, ...] = ()
    # How many generated inputs were tried.
    rounds: int = 0
    # How many inputs could not become cases, because the reference could not finish them.
    skipped: int = 0
    early_stop: EarlyStop | None = None

    @property
    def mutants(self) -> int:
        return sum(kill_count.mutants for kill_count in self.kill_counts)

    @property
    def killed(self) -> int:
        return sum(kill_count.killed for kill_count in self.kill_counts)

    @property
    def killing_inputs(self) -> list[KillingInput]:
        return sorted({each.killing_input for each in self.survivors if each.killing_input})

    @property
    def saved(self) -> list[str]:
        """The names of the cases that were saved."""
        return [killing_input.case for killing_input in self.killing_inputs if killing_input.case]

    def state_of(self, survivor: Survivor) -> State:
        if survivor.killing_input:
            return "distinguished"
        if survivor.error:
            return "unjudged"
        return (
            "unsearched" if self.early_stop or survivor.skipped_because else "possibly_equivalent"
        )

    def in_state(self, state: State) -> list[Survivor]:
        return [each for each in self.survivors if self.state_of(each) == state]

    @property
    def status(self) -> ExitStatus:
        statuses = [self.early_stop.status if self.early_stop else ExitStatus.OK]
        is_unsaved = any(killing_input.case is None for killing_input in self.killing_inputs)
        if self.failures or is_unsaved or any(each.skipped_because for each in self.survivors):
            statuses.append(ExitStatus.FAILED)
        if self.in_state("unjudged") or any(each.verdict is Verdict.JE for each in self.failures):
            statuses.append(ExitStatus.ERROR)
        return max(statuses)
