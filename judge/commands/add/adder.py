"""Add a case: validate its input, settle its answer by agreement, and save both."""

from collections.abc import Callable
from pathlib import Path

from judge.commands.add.input_index import InputIndex
from judge.commands.add.inputs import Text, cleaned, repaired, require_valid
from judge.commands.add.result import Addition, Agreement, SavedFile
from judge.execution.helper_programs import NO_INPUT
from judge.execution.runner import Runner
from judge.files.chunks import read_chunks
from judge.files.folders import unreadable_because
from judge.files.new_text import lost_line_breaks, receive, require_storable
from judge.formats.case_store import case_files, case_labels, case_to_be, save_answer, save_case
from judge.judging.scheduler import judge_runs
from judge.judging.session import Session
from judge.judging.time_limit import TRIAL_LIMIT_S
from judge.judging.validators import prepare_validators
from judge.model.errors import JudgeError
from judge.model.problem import Problem
from judge.model.quantities import exact_duration
from judge.model.verdict import ExitStatus
from judge.testgen.empty_outputs import EmptyOutputs
from judge.testgen.oracle import Oracle, Vote, choose_voters, describe_unfinished, must_pass

_HEAD_LINES, _HEAD_BYTES = 12, 4096


class EmptyAnswer(JudgeError):
    """Every output is empty, and nothing shows that an answer of this problem may be."""


def for_adding(
    problem: Problem, note: Callable[[str], None], *, answer_given: bool, named: bool
) -> Problem:
    """Leave out the solutions that must fail, so that they are not even built.

    Unless the solutions were `named`, the reference is asked wherever it lies.
    """
    reference = None if named or problem.interactor else problem.reference
    problem = problem._replace(solutions=must_pass(problem.solutions), reference=reference)
    if not (problem.solutions or reference or answer_given):
        raise JudgeError("no solution that must pass can give the answer; add one, or --answer")
    if problem.timing:
        # A limit derived from the cases so far does not bind a new one, which would raise it.
        note(f"the package sets no time limit, so each run has {exact_duration(TRIAL_LIMIT_S)}")
        limits = problem.limits._replace(time_s=TRIAL_LIMIT_S)
        problem = problem._replace(limits=limits, timing=None)
    return problem


class Adder:
    def __init__(self, session: Session) -> None:
        self._session = session
        problem = session.problem
        self._oracle = Oracle(session, choose_voters(problem, problem.solutions), problem.solutions)
        session.build(self._oracle.voters)
        self._empty_outputs = EmptyOutputs(self._oracle)
        self._inputs = InputIndex((case.input_label, case.input) for case in problem.cases)

    def build_helpers(self) -> None:
        """Build the validators and `tidy` now, so that a later edit does not change a long run."""
        prepare_validators(self._session)
        if tidy := self._session.problem.tidy:
            self._session.helper(tidy)

    def add(self, name: str, given: Text, answer: Text | None, *, force: bool) -> Addition:
        """`given` is already repaired or generated."""
        problem = self._session.problem
        addition, settled = self._settle(name, given, answer and cleaned(self._session, answer))
        status = addition.agreement.status
        if not (status is ExitStatus.OK or (status is ExitStatus.FAILED and force and answer)):
            return addition
        old = case_files(problem, name)
        replaced = {str(path.relative_to(problem.root)) for path in old}
        labels = save_case(problem, name, given.path, settled, replace=force)
        addition = self._saved(addition, labels, given.path, settled)
        twins = tuple(label for label in addition.twins if label not in replaced)
        return addition._replace(replaced=bool(old), twins=twins)

    def answer(self, name: str, dropped: Path) -> Addition:
        """Answer an input that lies among the cases, and repair it where it lies."""
        session = self._session
        label = str(dropped.relative_to(session.problem.root))
        if reason := unreadable_because(dropped):
            raise JudgeError(f"{label}: {reason}")
        require_storable(dropped.stat().st_size, label)
        copy = session.pool.workspace / "dropped"
        given = repaired(session, Text(receive(read_chunks(dropped), copy, label), label))
        addition, settled = self._settle(name, given, None)
        if addition.agreement.status is ExitStatus.OK:
            labels = save_answer(session.problem, name, dropped, copy, given.path, settled)
            addition = self._saved(addition, labels, given.path, settled)
        # Or the temporary folder would come to hold every case.
        for path in filter(None, (given.path, settled)):
            path.unlink()
        return addition

    def _settle(self, name: str, given: Text, answer: Text | None) -> tuple[Addition, Path | None]:
        session, oracle, problem = self._session, self._oracle, self._session.problem
        case = case_to_be(problem, name, given.path)
        require_valid(session, case, given)
        case = case._replace(
            answer=answer.path if answer else NO_INPUT,
            answer_label=answer.label if answer else case_labels(problem, name)[1],
        )
        # There is one input at a time, so the voters run side by side.
        runs = [oracle.plan(voter, case) for voter in oracle.voters]
        results = sorted(
            judge_runs(session.pool, runs), key=lambda each: oracle.voters.index(each.solution)
        )

        def decide(runner: Runner) -> tuple[Agreement, Text | None]:
            with Vote(oracle, runner, case, results) as vote:
                agreement, settled = self._decide(runner, vote, given, answer)
                vote.keep(settled.path if settled else None)
                return agreement, settled

        agreement, settled = session.pool.call(decide)
        return Addition(
            name,
            agreement,
            answer_given=answer is not None,
            interactive=problem.interactor is not None,
            validators=tuple(validator.name for validator in problem.validators),
            input_repairs=given.repairs,
            answer_repairs=settled.repairs if settled else (),
        ), settled.path if settled else None

    def _decide(
        self, runner: Runner, vote: Vote, given: Text, answer: Text | None
    ) -> tuple[Agreement, Text | None]:
        """Return how the voters did, and the answer: the user's, or their own if they all pass."""
        if vote.unfinished and not vote.results:
            return Agreement(tuple(vote.unfinished)), answer
        for result in vote.unfinished:
            self._session.note(f"{describe_unfinished(result)}, so it has no vote")
        if answer:
            return self._check_given(vote, answer, given)
        self._empty_outputs.record(runner, vote)
        agreement = Agreement(tuple(vote.verdicts()), vote.source)
        if agreement.failures or vote.answer is None:
            return agreement, None
        if self._empty_outputs.is_suspicious:
            raise EmptyAnswer(
                f"{given.label}: the answer of every solution is empty, and no case has an empty "
                "answer; check the input, and that the solutions print to stdout. If the answer "
                f"really is empty, give `--answer {NO_INPUT}`, or make {vote.case.answer_label} an "
                "empty file"
            )
        return agreement, Text(vote.answer, vote.case.answer_label)

    def _check_given(self, vote: Vote, answer: Text, given: Text) -> tuple[Agreement, Text]:
        """Judge the voters against the user's answer, and restore line breaks that it has lost."""
        agreement = Agreement(tuple(vote.check(each, answer.path) for each in vote.results))
        if self._session.problem.raw_cases or (agreement.passes and not given.lost_line_breaks):
            return agreement, answer
        own = Agreement(tuple(vote.verdicts()))
        if own.failures or vote.answer is None:
            return agreement, answer
        if not lost_line_breaks(answer.path, vote.answer, spaces_too=given.lost_line_breaks):
            return agreement, answer
        repairs = (*answer.repairs, "restored lost line breaks, as the solutions print them")
        return own, Text(vote.answer, answer.label, repairs)

    def _saved(
        self, addition: Addition, labels: tuple[str, str], given: Path, answer: Path | None
    ) -> Addition:
        twins = self._inputs.find(given)
        self._inputs.add(labels[0], self._session.problem.root / labels[0])
        saved = _describe(labels[0], given), _describe(labels[1], answer or NO_INPUT)
        return addition._replace(saved=saved, twins=twins)


def _describe(label: str, path: Path) -> SavedFile:
    byte_count = path.stat().st_size
    start = next(read_chunks(path, 0, _HEAD_BYTES), b"").decode(errors="surrogateescape")
    lines = start.removesuffix("\n").split("\n") if start else []
    is_all = len(lines) <= _HEAD_LINES and byte_count <= _HEAD_BYTES
    return SavedFile(label, byte_count, tuple(lines[:_HEAD_LINES]), is_all)
