"""Get the answer to a generated input, so that mutants can be judged on it."""

from collections.abc import Callable, Sequence
from pathlib import Path

from judge import log
from judge.commands.mutate.baselines import expected_limits, measuring_limits, raise_limits
from judge.commands.mutate.mutant_runs import Baseline
from judge.commands.mutate.mutant_set import MutantSet
from judge.execution.confirm import run_and_confirm
from judge.execution.helper_programs import NO_INPUT
from judge.execution.runner import Runner
from judge.files.chunks import read_chunks
from judge.judging.plan import PlannedRun
from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.model.execution import Limits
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
    """An input cannot be used: the reference cannot finish it, or a combined program fails it."""


class QuickOracle:
    """Gets answers quickly, from only the solutions of `mutant_sets`.

    It runs them in the same way as their mutants: forked from a running Python if that works, or
    as the combined program of a C or C++ solution.
    """

    def __init__(self, session: Session, mutant_sets: Sequence[MutantSet]) -> None:
        self._sets = {each.solution.name: each for each in mutant_sets}
        originals = tuple(each.solution for each in mutant_sets)
        self._real_builds = Oracle(session, originals, originals)
        self.oracle = self._with_limits(expected_limits)

    def make_baseline(
        self, runner: Runner, input_path: Path, seed: int | None, empty: EmptyOutputs | None = None
    ) -> Baseline:
        """Run the unchanged copies on an input. Return it as a case, with their measurements.

        Raise UntrustedAnswer if a solution itself fails the input, InputSkipped if only its
        combined program does, or JudgeError if a run cannot be judged.
        """
        try:
            return make_baseline(runner, self.oracle, input_path, seed, empty)
        except (UntrustedAnswer, JudgeError) as error:
            if not any(each.has_overhead for each in self._sets.values()):
                raise
            log.ignored("a combined program fails an input, so the real build is run", error)
        real = make_baseline(runner, self._real_builds, input_path, seed)
        real.case.answer.unlink()
        # The overhead was measured on the cases, and it can be much greater on a larger input.
        try:
            copy = make_baseline(runner, self._with_limits(measuring_limits), input_path, seed)
        except (UntrustedAnswer, JudgeError) as error:
            log.ignored("a combined program fails an input even with higher limits", error)
            raise InputSkipped(
                f"{real.case.name}, which passes in the normal build, but fails in the build that "
                "contains the mutants; that build is much slower, or the solution has undefined "
                "behaviour"
            ) from None
        for name, mutant_set in self._sets.items():
            raise_limits(mutant_set, [real.executions[name]], [copy.executions[name]])
        return copy

    def _with_limits(self, limits_of: Callable[[MutantSet], Limits]) -> Oracle:
        """Return an oracle that runs the unchanged copies under these limits."""

        def run_as_a_mutant(run: PlannedRun) -> PlannedRun:
            mutant_set = self._sets[run.solution.name]
            copy = mutant_set.plan(mutant_set.unchanged_copy, run.case, fresh=not run.forked)
            return run._replace(build=copy.build, limits=limits_of(mutant_set), forked=copy.forked)

        return self._real_builds._replace(forked=True, adjust=run_as_a_mutant)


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
