"""Run the solutions on one input, and compare their outputs to find a solution that fails."""

from pathlib import Path
from typing import NamedTuple

from judge.commands.stress.result import InputFailure
from judge.commands.stress.selection import SelectedSolutions
from judge.execution.helper_programs import NO_INPUT
from judge.execution.runner import Runner
from judge.judging.plan import PlannedRun
from judge.judging.session import Session
from judge.model.problem import Solution
from judge.model.result import Result
from judge.model.verdict import Verdict
from judge.testgen.oracle import Oracle, Vote, describe_unfinished, require_judged


class FailureFinder(NamedTuple):
    """Runs the selected solutions on an input, and looks for a failure."""

    session: Session
    selected: SelectedSolutions
    forked: bool = True
    # A solution, and a shorter time limit in seconds that only this solution gets.
    short_limit: tuple[Solution, float] | None = None
    # This is set if the inputs come from a spec. The solutions that only give the answer then get
    # this time limit, and the tested solutions run even on an input that has no answer.
    voter_limit_s: float | None = None
    # Whether the inputs come from a guess that no validator checks.
    doubts_inputs: bool = False

    @property
    def oracle(self) -> Oracle:
        voters, tested = self.selected.voters, self.selected.tested
        return Oracle(self.session, voters, tested, self.forked, self._apply_limits)

    def vote(self, runner: Runner, input_file: Path, seed: int) -> Vote:
        """Run the solutions that decide the answer (the voters) on an input.

        The seed is only used to name the input in messages.
        """
        case = self.session.problem.make_case(f"seed {seed}", input_file, NO_INPUT)
        return Vote(self.oracle, runner, case)

    def test_input(self, runner: Runner, input_file: Path, seed: int) -> InputFailure | None:
        """Run the solutions on an input, and return the first failure, if there is one.

        All their output files are deleted, except the one that `failure.answer` names. The caller
        must delete that one with `remove_answer`.
        """
        with self.vote(runner, input_file, seed) as vote:
            failure = self.find_failure(runner, vote)
            vote.keep(failure.answer if failure else None)
            return failure

    def skip_reason(self, vote: Vote) -> str | None:
        """Return why there is no answer to compare with, or None if the input is not skipped."""
        if vote.is_skipped:
            result = vote.unfinished[0]
            if self.voter_limit_s:
                return f"{result.solution.name} gets {result.verdict} on {result.case.name}"
            return describe_unfinished(result)
        if crash := self._reference_crash(vote):
            return f"{crash.solution.name} crashes on {crash.case.name} ({crash.message})"
        return None

    def _reference_crash(self, vote: Vote) -> Result | None:
        """Return a crash of the reference solution that only means that the input is skipped.

        On an input from a spec, a brute force may crash because the input is too large for it, or
        breaks a rule that the spec leaves out. If the reference is being tested, a crash counts as
        its failure, unless the spec is only a guess.
        """
        for result in vote.results if self.voter_limit_s else ():
            solution, oracle = result.solution, self.oracle
            if result.verdict in (Verdict.RTE, Verdict.OLE) and oracle.is_reference(solution):
                return result if self.doubts_inputs or oracle.may_be_slow(solution) else None
        return None

    def find_failure(self, runner: Runner, vote: Vote) -> InputFailure | None:
        """Return the first failure of a solution on the input of `vote`, or None if there is none.

        Raise JudgeError if a run got JE.
        """
        if vote.is_skipped:
            failure = self._failure_without_answer(runner, vote) if self.voter_limit_s else None
            # If both are too slow, a guess has probably gone past the statement's limits.
            is_crash = failure and failure.result.verdict is Verdict.RTE
            return failure if is_crash or not self.doubts_inputs else None
        if self._reference_crash(vote):
            failure = None if self.doubts_inputs else self._failure_without_answer(runner, vote)
            if failure and failure.result.verdict is Verdict.RTE:
                return failure._replace(reference_crashed=True)
            return failure
        tested_names = {each.name for each in self.selected.tested}
        majority = tuple(each.solution for each in vote.majority)
        # Some solutions run only to help decide the answer. Ignore a failure of such a solution if
        # at least two others gave an output.
        enough_left = len(vote.results) - len(vote.failures) >= 2
        for result in map(require_judged, vote.failures):
            if result.solution.name in tested_names or not enough_left:
                return InputFailure(result, vote.answer, majority)
        failed = {each.solution.name for each in vote.failures}
        for result in vote.verdicts():
            if result.verdict is Verdict.AC or result.solution.name in failed:
                continue
            if not vote.answer:
                groups = tuple(tuple(each.solution for each in group) for group in vote.groups)
                return InputFailure(require_judged(result), groups=groups)
            if result.solution.name in tested_names:
                return InputFailure(require_judged(result), vote.answer, majority)
        return None

    def _failure_without_answer(self, runner: Runner, skipped: Vote) -> InputFailure | None:
        """Run the tested solutions on a skipped input, and return a crash or a broken limit."""
        oracle = self.oracle
        tested = tuple(each for each in oracle.tested if not oracle.is_reference(each))
        with Vote(oracle._replace(voters=tested), runner, skipped.case) as vote:
            failed = (each for each in vote.results if each.verdict is not Verdict.AC)
            return next((InputFailure(require_judged(each)) for each in failed), None)

    def _apply_limits(self, run: PlannedRun) -> PlannedRun:
        if self.voter_limit_s and self.oracle.may_be_slow(run.solution):
            return run._replace(limits=run.limits._replace(time_s=self.voter_limit_s))
        if self.short_limit and self.short_limit[0] == run.solution:
            return run._replace(limits=run.limits._replace(time_s=self.short_limit[1]))
        return run


def remove_answer(failure: InputFailure | None) -> None:
    """Remove the temporary file that holds a failure's answer."""
    if failure and failure.answer:
        failure.answer.unlink()
