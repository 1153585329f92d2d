"""Turn a generated input into a case for the mutants, with the oracle's answer."""

from collections.abc import Sequence
from pathlib import Path

from judge.commands.mutate.mutant_files import Stage
from judge.commands.mutate.mutant_runs import Exam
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

_QUOTED = 200


class Disputed(Exception):
    """An accepted solution fails a valid input, so no answer to that input can be trusted."""

    def __init__(self, message: str, seed: int | None) -> None:
        super().__init__(message)
        self.seed = seed


class Skipped(Exception):
    """The reference could not finish an input, so the input cannot become a case."""


def draft_oracle(session: Session, stages: Sequence[Stage]) -> Oracle:
    """Return an oracle that is good enough to search with: only these originals, forked."""
    by_name = {stage.solution.name: stage for stage in stages}

    def run_as_a_mutant(run: PlannedRun) -> PlannedRun:
        stage = by_name[run.solution.name]
        return run._replace(build=stage.control, forked=run.forked and stage.forked)

    originals = tuple(stage.solution for stage in stages)
    return Oracle(session, originals, originals, forked=True, adjust=run_as_a_mutant)


def make_exam(
    runner: Runner, oracle: Oracle, given: Path, seed: int | None, empty: EmptyOutputs | None = None
) -> Exam:
    """Answer an input that every voter passes. Raises Disputed, Skipped or JudgeError."""

    def answer(forked: bool) -> Exam | Disputed:
        # An input is recorded only once, on the first try.
        record = empty if forked == oracle.forked else None
        return _answer(runner, oracle._replace(forked=forked), given, seed, record)

    _, final = run_and_confirm(
        answer, lambda each: isinstance(each, Disputed), forked=oracle.forked
    )
    if isinstance(final, Disputed):
        raise final
    return final


def _answer(
    runner: Runner, oracle: Oracle, given: Path, seed: int | None, empty: EmptyOutputs | None
) -> Exam | Disputed:
    with Vote(oracle, runner, _case(oracle.session, given, seed)) as vote:
        if vote.is_skipped:
            raise Skipped(describe_unfinished(vote.unfinished[0]))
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
            usage = {each.solution.name: each.execution for each in results if each.execution}
            return Exam(vote.case._replace(answer=vote.answer), usage)
        # `judge stress` cannot show more about a solution that only disagrees with itself.
        return Disputed(_describe(failure, vote), None if _is_own(failure, vote) else seed)


def _case(session: Session, given: Path, seed: int | None) -> Case:
    """Name an input by its seed. An edge input has none, so its name quotes it."""
    name = f"seed {seed}"
    if seed is None:
        text = next(read_chunks(given), b"").decode(errors="replace")
        name = f"the edge input {text[:_QUOTED]!r}" + "..." * (len(text) > _QUOTED)
    return session.problem.bare_case(name, given, NO_INPUT)


def _is_own(failure: Result, vote: Vote) -> bool:
    """Tell whether a solution gets WA against the answer that its own output would become."""
    return failure.verdict is Verdict.WA and vote.source == failure.solution


def _describe(failure: Result, vote: Vote) -> str:
    name, verdict, case = failure.solution.name, failure.verdict, vote.case.name
    if _is_own(failure, vote):
        return (
            f"{name} would get WA on {case} if its own output were saved as the answer: "
            f"{failure.message}"
        )
    against = f" against {vote.source.name}" if verdict is Verdict.WA and vote.source else ""
    return f"{name} gets {verdict}{against} on {case}: {failure.message}"
