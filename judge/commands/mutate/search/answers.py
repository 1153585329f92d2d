"""Get the answer to a generated input, so that mutants can be judged on it."""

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
    """Return an oracle that gets answers quickly, from only the solutions in `folders`.

    It runs them in the same way as their mutants: forked from a running Python if that works, or
    as the combined program of a C or C++ solution.
    """
    by_name = {folder.solution.name: folder for folder in folders}

    def run_as_a_mutant(run: PlannedRun) -> PlannedRun:
        folder = by_name[run.solution.name]
        copy = folder.plan(folder.unchanged_copy, run.case, fresh=not run.forked)
        return run._replace(build=copy.build, limits=copy.limits, forked=copy.forked)

    originals = tuple(folder.solution for folder in folders)
    return Oracle(session, originals, originals, forked=True, adjust=run_as_a_mutant)


def make_baseline(
    runner: Runner,
    oracle: Oracle,
    input_path: Path,
    seed: int | None,
    empty: EmptyOutputs | None = None,
) -> Baseline:
    """Run the oracle's solutions on an input. Return it as a case, with their measurements.

    Raise UntrustedAnswer if one of them fails the input, InputSkipped if the reference solution
    cannot finish it, or JudgeError if a run cannot be judged.
    """

    def answer(forked: bool) -> Baseline | UntrustedAnswer:
        # This function may be called twice for one input. Tell `empty` about it only the first
        # time.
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
            # Only one solution gave this answer. Run it again, to check that its output does not
            # vary.
            results.append(require_judged(vote.judge(vote.majority[0].solution)))
        failure = next((each for each in results if each.verdict is not Verdict.AC), None)
        if failure is None:
            assert vote.answer
            vote.keep(vote.answer)
            executions = {each.solution.name: each.execution for each in results if each.execution}
            return Baseline(vote.case._replace(answer=vote.answer), executions)
        # With a seed, the report suggests `judge stress`. Give none if the solution fails against
        # its own output, because that command would show nothing more.
        return UntrustedAnswer(
            _describe_failure(failure, vote),
            None if _disagrees_with_itself(failure, vote) else seed,
        )


def _case(session: Session, input_path: Path, seed: int | None) -> Case:
    """Make a case for a generated input. Its name, which messages show, is "seed N".

    If no seed gives this input, the name quotes the start of the input instead.
    """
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
