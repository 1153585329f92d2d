"""Hold the solutions against the reference, or against each other, on one input."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from judge.engine.attempt import attempt
from judge.engine.checking import check_output
from judge.engine.helpers import NO_INPUT
from judge.engine.plan import PlannedRun
from judge.engine.session import Session
from judge.execution.runner import Runner
from judge.model.errors import JudgeError
from judge.model.problem import Case, Solution
from judge.model.result import Result, Ruling
from judge.model.stress import Finding
from judge.model.verdict import Verdict
from judge.problem.saved_text import clean_file
from judge.workflows.stress.lineup import Lineup


class Jury(NamedTuple):
    session: Session
    lineup: Lineup
    warm: bool = True
    # A solution to hold to a time limit of its own.
    hurried: tuple[Solution, float] | None = None

    def examine(self, runner: Runner, given: Path, seed: int) -> Finding | None:
        """Return the first thing amiss. Its answer is the only file left behind: `discard` it."""
        case = self.session.problem.bare_case(f"seed {seed}", given, NO_INPUT)
        hearing = _Hearing(self, runner, case)
        finding = None
        try:
            finding = hearing.conclude()
        finally:
            for path in hearing.files:
                if not (finding and path == finding.answer):
                    path.unlink(missing_ok=True)
        return finding


def discard(finding: Finding | None) -> None:
    if finding and finding.answer:
        finding.answer.unlink()


class _Hearing:
    def __init__(self, jury: Jury, runner: Runner, case: Case) -> None:
        self._jury = jury
        self._session = jury.session
        self._judged, self._panel = jury.lineup
        self._runner = runner
        self._case = case
        self._rulings: dict[tuple[Path, Path], Ruling] = {}
        # For each output, what later runs would read if it were saved as an answer.
        self._answers: dict[Path | None, Path] = {}
        self.files: list[Path] = []

    def conclude(self) -> Finding | None:
        if self._session.problem.interactor:
            return self._interact()
        votes = [self._vote(solution) for solution in self._panel]
        answered = [vote for vote in votes if vote.verdict is Verdict.AC]
        camps = self._camps(answered)
        majority = camps[0] if camps and 2 * len(camps[0]) > len(answered) else []
        answer = self._answers[majority[0].output] if majority else None
        witnesses = tuple(vote.solution for vote in majority)

        # A voter that was not asked about may fail, while enough others are left to decide.
        quorate = len(answered) >= min(2, len(votes))
        for vote in votes:
            if vote.verdict is not Verdict.AC and (vote.solution in self._judged or not quorate):
                return Finding(vote, answer, witnesses)
        if not majority:
            solutions = tuple(tuple(vote.solution for vote in camp) for camp in camps)
            return Finding(self._dispute(camps[0][0], camps[1][0]), camps=solutions)
        assert answer
        own_votes = {vote.solution.name: vote for vote in votes}
        for solution in self._judged:
            if solution.name not in own_votes:
                result = self._run(self._session.plan(solution, self._case._replace(answer=answer)))
            elif solution not in witnesses:
                result = _believed(self._held_against(own_votes[solution.name], majority[0]))
            else:
                continue
            if result.verdict is not Verdict.AC:
                return Finding(result, answer, witnesses)
        return None

    def _interact(self) -> Finding | None:
        """The interactor decides alone, so a case needs no answer but an empty file."""
        empty = self._runner.new_path()
        empty.touch()
        self.files.append(empty)
        for solution in {each.name: each for each in (*self._panel, *self._judged)}.values():
            result = self._run(self._session.plan(solution, self._case._replace(answer=empty)))
            if result.verdict is not Verdict.AC:
                return Finding(result, empty)
        return None

    def _vote(self, solution: Solution) -> Result:
        result = self._run(self._session.plan_answer(solution, self._case))
        if not result.output:
            return result
        self.files.append(result.output)
        answer = self._answers[result.output] = self._as_answer(result.output, solution)
        if answer == result.output and not self._session.referee.checker_program:
            return result
        # A checker may find an output wrong without a second opinion.
        own = self._held_against(result, result)
        # Or it blames the answer, which is that same output; the other votes will show.
        return result if own.verdict is Verdict.JE and len(self._panel) > 1 else _believed(own)

    def _as_answer(self, output: Path, author: Solution) -> Path:
        if not self._session.problem.raw_cases:
            self.files.append(copy := self._runner.new_path())
            # Rubbish may start like UTF-16 text. It is then compared as it is.
            with suppress(JudgeError):
                if clean_file(output, copy, author.name):
                    return copy
        return output

    def _camps(self, votes: Sequence[Result]) -> list[list[Result]]:
        """Group the votes that agree, the largest group first."""
        camps: list[list[Result]] = []
        for vote in votes:
            if camp := next((camp for camp in camps if self._agree(vote, camp[0])), None):
                camp.append(vote)
            else:
                camps.append([vote])
        return sorted(camps, key=lambda camp: -len(camp))

    def _agree(self, one: Result, other: Result) -> bool:
        """A checker program may take any output that is no worse than the answer."""
        both_ways = self._session.referee.checker_program
        pairs = ((one, other), (other, one)) if both_ways else ((one, other),)
        return all(self._held_against(*pair).verdict is Verdict.AC for pair in pairs)

    def _dispute(self, first: Result, second: Result) -> Result:
        result = self._held_against(second, first)
        if result.verdict is not Verdict.WA:
            reverse = self._held_against(first, second)
            result = reverse if reverse.verdict is not Verdict.AC else result
        return _believed(result)

    def _held_against(self, vote: Result, trusted: Result) -> Result:
        assert vote.output
        answer = self._answers[trusted.output]
        case, key = self._case._replace(answer=answer), (vote.output, answer)
        if key not in self._rulings:
            self._rulings[key] = check_output(
                self._runner, self._session.referee, case, vote.output, warm=self._jury.warm
            )
        verdict, message, difference = self._rulings[key]
        return vote._replace(verdict=verdict, message=message, difference=difference)

    def _run(self, run: PlannedRun) -> Result:
        hurried = self._jury.hurried
        if hurried and hurried[0] == run.solution:
            run = run._replace(limits=run.limits._replace(time_s=hurried[1]))
        run = run._replace(warm=self._jury.warm, confirm=False)
        return _believed(attempt(self._runner, run).result)


def _believed(result: Result) -> Result:
    if result.verdict is Verdict.JE:
        raise JudgeError(
            f"on {result.case.name}, {result.solution.name} could not be judged: {result.message}"
        )
    return result
