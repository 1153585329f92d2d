"""Turn the oracle's vote on one input into what `judge stress` reports."""

from pathlib import Path
from typing import NamedTuple

from judge.commands.stress.result import InputFailure
from judge.commands.stress.selection import Lineup
from judge.execution.helper_programs import NO_INPUT
from judge.execution.runner import Runner
from judge.judging.plan import PlannedRun
from judge.judging.session import Session
from judge.model.problem import Solution
from judge.model.verdict import Verdict
from judge.testgen.oracle import Oracle, Vote, require_judged


class Jury(NamedTuple):
    session: Session
    lineup: Lineup
    forked: bool = True
    # A solution to hold to a time limit of its own.
    hurried: tuple[Solution, float] | None = None

    @property
    def oracle(self) -> Oracle:
        return Oracle(self.session, self.lineup.panel, self.lineup.judged, self.forked, self._hurry)

    def vote(self, runner: Runner, given: Path, seed: int) -> Vote:
        case = self.session.problem.bare_case(f"seed {seed}", given, NO_INPUT)
        return Vote(self.oracle, runner, case)

    def examine(self, runner: Runner, given: Path, seed: int) -> InputFailure | None:
        """Return the first failure. Its answer is the only file left behind: `discard` it."""
        with self.vote(runner, given, seed) as vote:
            finding = self.find_failure(vote)
            vote.keep(finding.answer if finding else None)
            return finding

    def find_failure(self, vote: Vote) -> InputFailure | None:
        if vote.is_skipped:
            return None
        tested = {each.name for each in self.lineup.judged}
        witnesses = tuple(each.solution for each in vote.majority)
        # A voter that is not being tested may fail, while two others are left to decide.
        enough_left = len(vote.results) - len(vote.failures) >= 2
        for result in map(require_judged, vote.failures):
            if result.solution.name in tested or not enough_left:
                return InputFailure(result, vote.answer, witnesses)
        failed = {each.solution.name for each in vote.failures}
        for result in vote.verdicts():
            if result.verdict is Verdict.AC or result.solution.name in failed:
                continue
            if not vote.answer:
                camps = tuple(tuple(each.solution for each in group) for group in vote.groups)
                return InputFailure(require_judged(result), camps=camps)
            if result.solution.name in tested:
                return InputFailure(require_judged(result), vote.answer, witnesses)
        return None

    def _hurry(self, run: PlannedRun) -> PlannedRun:
        if self.hurried and self.hurried[0] == run.solution:
            return run._replace(limits=run.limits._replace(time_s=self.hurried[1]))
        return run


def discard(finding: InputFailure | None) -> None:
    if finding and finding.answer:
        finding.answer.unlink()
