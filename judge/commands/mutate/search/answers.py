"""Turn a generated input into a case for the mutants, with the oracle's answer."""

from collections.abc import Sequence
from pathlib import Path

from judge.commands.mutate.mutant_files import MutantFolder
from judge.commands.mutate.mutant_runs import Baseline
from judge.execution.confirm import run_and_confirm
from judge.execution.helper_programs import NO_INPUT
from judge.execution.runner import Runner
from judge.files.chunks import read_chunks
from judge.judging.plan import PlannedRun
from judge.judging.session import Session
from judge.model.problem import Case
from judge.model.result import Result
from judge.model.verdict import Verdict
from judge.testgen.empty_outputs import EmptyOutputs
from judge.testgen.oracle import Oracle, Vote, describe_unfinished, require_judged

_MAX_QUOTED_CHARACTERS = 200


class UntrustedAnswer(Exception):
    """An accepted solution fails a valid input, so no answer to that input can be trusted."""

    def __init__(self, message: str, seed: int | None) -> None:
        super().__init__(message)
        self.seed = seed


class InputSkipped(Exception):
    """The reference could not finish an input, so the input cannot become a case."""


def quick_oracle(session: Session, folders: Sequence[MutantFolder]) -> Oracle:
    """Return a quick oracle for the search: only these folders' solutions vote, in forked runs."""
    by_name = {folder.solution.name: folder for folder in folders}

    def run_as_a_mutant(run: PlannedRun) -> PlannedRun:
        folder = by_name[run.solution.name]
        return run._replace(build=folder.unchanged_copy, forked=run.forked and folder.forked)

    originals = tuple(folder.solution for folder in folders)
    return Oracle(session, originals, originals, forked=True, adjust=run_as_a_mutant)


def make_baseline(
    runner: Runner,
    oracle: Oracle,
    input_path: Path,
    seed: int | None,
    empty: EmptyOutputs | None = None,
) -> Baseline:
    """Get the answer to an input and measure the solutions on it. Every voter must pass it.

    Raise UntrustedAnswer, InputSkipped or JudgeError if the input cannot become a case.
    """

    def answer(forked: bool) -> Baseline | UntrustedAnswer:
        # An input is recorded only once, on the first try.
        record = empty if forked == oracle.forked else None
        return _answer(runner, oracle._replace(forked=forked), input_path, seed, record)

    _, final = run_and_confirm(
        answer, lambda each: isinstance(each, UntrustedAnswer), forked=oracle.forked
    )
    if isinstance(final, UntrustedAnswer):
        raise final
    return final


def _answer(
    runner: Runner, oracle: Oracle, input_path: Path, seed: int | None, empty: EmptyOutputs | None
) -> Baseline | UntrustedAnswer:
    with Vote(oracle, runner, _case(oracle.session, input_path, seed)) as vote:
        if vote.is_skipped:
            raise InputSkipped(describe_unfinished(vote.unfinished[0]))
        if empty:
            empty.record(runner, vote)
        results = [*map(require_judged, vote.verdicts())]
        if len(vote.majority) == 1 and not oracle.forked:
            # With no second voter, only a second run can show that the output varies.
            results.append(require_judged(vote.judge(vote.majority[0].solution)))
        failure = next((each for each in results if each.verdict is not Verdict.AC), None)
        if failure is None:
            assert vote.answer
            vote.keep(vote.answer)
            executions = {each.solution.name: each.execution for each in results if each.execution}
            return Baseline(vote.case._replace(answer=vote.answer), executions)
        # `judge stress` cannot show more about a solution that only disagrees with itself.
        return UntrustedAnswer(
            _describe_failure(failure, vote),
            None if _disagrees_with_itself(failure, vote) else seed,
        )


def _case(session: Session, input_path: Path, seed: int | None) -> Case:
    """Make a case named after its seed. An edge input has no seed, so its name quotes the input."""
    name = f"seed {seed}"
    if seed is None:
        text = next(read_chunks(input_path), b"").decode(errors="replace")
        name = f"the edge input {text[:_MAX_QUOTED_CHARACTERS]!r}"
        name += "..." * (len(text) > _MAX_QUOTED_CHARACTERS)
    return session.problem.make_case(name, input_path, NO_INPUT)


def _disagrees_with_itself(failure: Result, vote: Vote) -> bool:
    """Return whether a solution gets WA although the answer was made from its own output."""
    return failure.verdict is Verdict.WA and vote.source == failure.solution


def _describe_failure(failure: Result, vote: Vote) -> str:
    name, verdict, case = failure.solution.name, failure.verdict, vote.case.name
    if _disagrees_with_itself(failure, vote):
        return (
            f"{name} would get WA on {case} if its own output were saved as the answer: "
            f"{failure.message}"
        )
    against = f" against {vote.source.name}" if verdict is Verdict.WA and vote.source else ""
    return f"{name} gets {verdict}{against} on {case}: {failure.message}"
