"""Get a trusted answer for a new input, by a vote of the solutions.

`add`, `stress` and `mutate` all use this. docs/internals/trusted-answers.md states the rules.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from judge.checkers.grader import check_output
from judge.execution.runner import Runner
from judge.files.normalize import clean_file
from judge.judging.attempt import attempt
from judge.judging.plan import PlannedRun
from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.model.problem import Case, Problem, Solution
from judge.model.program import BuildFailure
from judge.model.result import CheckerResult, Result
from judge.model.verdict import Verdict

# A voter that need not keep to the time limit, such as a brute force, gets this much more time.
_SLOW_FACTOR, _LONGEST_SLOW_S = 10, 40


def must_pass(solutions: Iterable[Solution]) -> tuple[Solution, ...]:
    return tuple(each for each in solutions if each.expectation.must_pass)


def choose_voters(problem: Problem, solutions: Iterable[Solution]) -> tuple[Solution, ...]:
    """Return those of `solutions` that must pass, and the reference wherever it lies."""
    voters = (*must_pass(solutions), *filter(None, [problem.reference]))
    return tuple({each.name: each for each in voters}.values())


def build_voters(
    session: Session, voters: Sequence[Solution], required: Sequence[Solution]
) -> tuple[Solution, ...]:
    """Build the voters, and leave out any that fails to build but need not be asked.

    The reference and the `required` solutions must be asked.
    """
    required = (*required, *choose_voters(session.problem, ()))
    session.build((*voters, *required))
    usable = []
    for voter in voters:
        if voter in required or not isinstance(session.build_of(voter), BuildFailure):
            usable.append(voter)
        else:
            session.note(f"{voter.name} does not build, so it has no vote; `judge run` says why")
    return tuple(usable)


class Oracle(NamedTuple):
    """The solutions that answer new inputs, and how they are run."""

    session: Session
    voters: tuple[Solution, ...]
    # These must give the answer within the problem's limits. They need not be voters.
    tested: tuple[Solution, ...]
    forked: bool = False
    # Lets a command change a run, such as to use another copy of the program.
    adjust: Callable[[PlannedRun], PlannedRun] = lambda run: run

    def is_reference(self, solution: Solution) -> bool:
        reference = self.session.problem.reference
        return reference is not None and reference.name == solution.name

    def may_be_slow(self, solution: Solution) -> bool:
        """Tell whether a solution runs only to give the answer, so that TLE is no failure."""
        own = next((each for each in self.tested if each.name == solution.name), None)
        if own is None or self.session.problem.interactor:
            return own is None
        # A brute-force reference is still only the reference when the user names it.
        return not own.expectation.must_pass and self.is_reference(own)

    def plan(self, solution: Solution, case: Case, *, checked: bool = False) -> PlannedRun:
        """Plan a run whose output is kept, or else is `checked` against the case's answer."""
        session = self.session
        plan = session.plan if checked or session.problem.interactor else session.plan_answer
        run = plan(solution, case, forked=self.forked)._replace(confirm=False)
        if self.may_be_slow(solution):
            usual_s = run.limits.time_s
            time_s = max(usual_s, min(_SLOW_FACTOR * usual_s, _LONGEST_SLOW_S))
            run = run._replace(limits=run.limits._replace(time_s=time_s))
        return self.adjust(run)


class Vote:
    """The voters' outputs on one input, and the answer that follows from them.

    Leaving its `with` block removes its temporary files, except for those given to `keep`.
    """

    def __init__(
        self, oracle: Oracle, runner: Runner, case: Case, results: Sequence[Result] | None = None
    ) -> None:
        """Run the voters one after another, unless the caller brings their `results`."""
        self._oracle, self._runner = oracle, runner
        self._problem = oracle.session.problem
        self._has_checker_program = oracle.session.grader.checker_program is not None
        self._files: set[Path] = set()
        self._normalized: dict[Path, Path] = {}
        self._checker_results: dict[tuple[Path, Path], CheckerResult] = {}
        if self._problem.interactor:
            # The interactor decides alone, so the answer is an empty file.
            case = case._replace(answer=runner.new_path())
            case.answer.touch()
            self._files.add(case.answer)
        self.case = case
        if results is None:
            results = [self._run(oracle.plan(voter, case)) for voter in oracle.voters]
        self._files.update(each.output for each in results if each.output)
        # Running out of time or memory is no failure for these. They just have no vote.
        late = (each for each in results if each.verdict in (Verdict.TLE, Verdict.MLE))
        self.unfinished = [each for each in late if oracle.may_be_slow(each.solution)]
        self.results = [each for each in results if each not in self.unfinished]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for path in self._files:
            path.unlink(missing_ok=True)

    def keep(self, path: Path | None) -> None:
        self._files -= {path}

    @property
    def is_skipped(self) -> bool:
        """Whether a search must skip this input, because the reference could not finish it."""
        if not self.unfinished or self._problem.interactor:
            return False
        lacks_reference = any(self._oracle.is_reference(each.solution) for each in self.unfinished)
        return lacks_reference or len(self.results) < 2

    @cached_property
    def failures(self) -> list[Result]:
        """The voters that fail whatever the answer is: by a crash, say, or no last newline."""
        checked = map(self._check_alone, self.results)
        return [each for each in checked if each.verdict is not Verdict.AC]

    @cached_property
    def groups(self) -> list[list[Result]]:
        """The other voters, grouped by equal outputs. The first group's is the expected output.

        That is the reference's group, or else the largest, unless a checker program finds another
        group's output better.
        """
        failed = {each.solution.name for each in self.failures}
        votes = [each for each in self.results if each.output and each.solution.name not in failed]
        is_reference = self._oracle.is_reference
        groups: list[list[Result]] = []
        for vote in sorted(votes, key=lambda each: not is_reference(each.solution)):
            if group := next((each for each in groups if self._agree(vote, each[0])), None):
                group.append(vote)
            else:
                groups.append([vote])
        groups.sort(key=lambda group: (not is_reference(group[0].solution), -len(group)))
        if not self._has_checker_program:
            return groups
        unbeaten = (
            group
            for group in groups
            if not any(self._beats(other[0], group[0]) for other in groups if other is not group)
        )
        best = next(unbeaten, None)
        return sorted(groups, key=lambda group: group is not best)

    @cached_property
    def majority(self) -> list[Result]:
        """The voters that pass against the expected output, if that can be trusted."""
        votes = [vote for group in self.groups for vote in group]
        passed = [each for each in votes if self._compare(each, votes[0]).verdict is Verdict.AC]
        if passed and self._oracle.is_reference(votes[0].solution):
            return passed
        return passed if 2 * len(passed) > len(votes) else []

    @property
    def source(self) -> Solution | None:
        """The voter whose output is expected. If all outputs fail, it is the first with one."""
        votes = self.groups[0] if self.groups else self.results
        return next((each.solution for each in votes if each.output), None)

    @property
    def answer(self) -> Path | None:
        """The trusted answer, as a case file would hold it, or None if there is none."""
        if self._problem.interactor:
            return self.case.answer
        return self._normalize(self.groups[0][0]) if self.majority else None

    def verdicts(self) -> Iterator[Result]:
        """Judge the voters against the expected output, and then run the other tested solutions."""
        failures = {each.solution.name: each for each in self.failures}
        for result in self.results:
            if self.groups and result.output:
                yield self._compare(result, self.groups[0][0])
            else:
                yield failures.get(result.solution.name, result)
        voters = {each.name for each in self._oracle.voters}
        for solution in self._oracle.tested if self.answer else ():
            if solution.name not in voters:
                yield self.judge(solution)

    def judge(self, solution: Solution) -> Result:
        """Run a solution against the trusted answer."""
        assert self.answer
        case = self.case._replace(answer=self.answer)
        return self._run(self._oracle.plan(solution, case, checked=True))

    def check(self, result: Result, answer: Path) -> Result:
        """Judge a voter's output, if it has one, against any answer."""
        output = result.output
        if output is None or (output == answer and not self._has_checker_program):
            return result
        if (output, answer) not in self._checker_results:
            case, oracle = self.case._replace(answer=answer), self._oracle
            self._checker_results[output, answer] = check_output(
                self._runner, oracle.session.grader, case, output, forked=oracle.forked
            )
        checked = self._checker_results[output, answer]
        return result._replace(
            verdict=checked.verdict, message=checked.message, difference=checked.difference
        )

    def _check_alone(self, result: Result) -> Result:
        """Judge an output as a later run would be judged, if that output became the answer."""
        if not result.output:
            return result
        try:
            own = self._compare(result, result)
        except JudgeError as error:
            return result._replace(verdict=Verdict.WA, message=str(error))
        # A checker may blame the answer, which is this same output. The other votes will show.
        return result if own.verdict is Verdict.JE and len(self.results) > 1 else own

    def _compare(self, result: Result, expected: Result) -> Result:
        return self.check(result, self._normalize(expected))

    def _agree(self, one: Result, other: Result) -> bool:
        """Tell whether two outputs are equally good. A checker program may accept a better one."""
        pairs = ((one, other), (other, one)) if self._has_checker_program else ((one, other),)
        return all(self._compare(*pair).verdict is Verdict.AC for pair in pairs)

    def _beats(self, one: Result, other: Result) -> bool:
        """Tell whether a checker program finds one output better than the other."""
        is_accepted = self._compare(one, other).verdict is not Verdict.WA
        return is_accepted and self._compare(other, one).verdict is Verdict.WA

    def _normalize(self, result: Result) -> Path:
        """Return an output as later runs would read it from a case file."""
        output = result.output
        assert output
        if output not in self._normalized:
            copy = self._runner.new_path()
            if not self._problem.raw_cases and clean_file(output, copy, "the output"):
                self._files.add(copy)
                self._normalized[output] = copy
        return self._normalized.setdefault(output, output)

    def _run(self, run: PlannedRun) -> Result:
        outcome = attempt(self._runner, run)
        # A run that ends a little late gets TLE, but its output has been kept.
        if outcome.untimed and outcome.untimed.output:
            self._files.add(outcome.untimed.output)
        return outcome.result


def require_judged(result: Result) -> Result:
    """Return a result, or raise JudgeError if it is a JE, which says nothing of the solution."""
    if result.verdict is Verdict.JE:
        raise JudgeError(
            f"on {result.case.name}, {result.solution.name} could not be judged: {result.message}"
        )
    return result


def describe_unfinished(result: Result) -> str:
    how = " even with extra time" if result.verdict is Verdict.TLE else ""
    return f"{result.solution.name} gets {result.verdict} on {result.case.name}{how}"
