"""Add a case: validate its input, settle its answer by agreement, and save both."""

from collections.abc import Callable
from pathlib import Path

from judge.engine.agreement import Poll
from judge.engine.helpers import NO_INPUT
from judge.engine.session import Session
from judge.engine.timing import TRIAL_LIMIT_S
from judge.model.addition import Addition, Agreement, SavedFile
from judge.model.errors import JudgeError
from judge.model.problem import Problem
from judge.model.quantities import exact_duration
from judge.model.verdict import Status, Verdict
from judge.problem.brought_text import lost_line_breaks, receive, require_storable
from judge.problem.case_store import case_files, case_labels, case_to_be, save_answer, save_case
from judge.problem.chunks import read_chunks, same_bytes
from judge.problem.folders import unreadable_because
from judge.workflows.add_input import Text, cleaned, repaired, require_valid

_HEAD_LINES, _HEAD_BYTES = 12, 4096


def for_adding(
    problem: Problem, note: Callable[[str], None], *, answer_given: bool, named: bool
) -> Problem:
    """Leave out the solutions that must fail, so that they are not even built.

    Unless the solutions were `named`, the reference is asked wherever it lies.
    """
    voters = tuple(solution for solution in problem.solutions if solution.must_get is None)
    reference = None if named or problem.interactor else problem.reference
    if reference and all(reference.name != voter.name for voter in voters):
        # It is often a brute force, of which nobody asks that it keep to the limits.
        voters += (reference._replace(must_get=Verdict.TLE),)
    if not (voters or answer_given):
        raise JudgeError("no solution that must pass can give the answer; add one, or --answer")
    if problem.package and problem.package.timing:
        # A limit derived from the cases so far does not bind a new one, which would raise it.
        note(f"the package sets no time limit, so each run has {exact_duration(TRIAL_LIMIT_S)}")
        problem = problem._replace(
            limits=problem.limits._replace(time_s=TRIAL_LIMIT_S),
            package=problem.package._replace(timing=None),
        )
    return problem._replace(solutions=voters)


class Adder:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._inputs = {case.input_label: case.input for case in session.problem.cases}

    def add(self, name: str, given: Text, answer: Text | None, *, force: bool) -> Addition:
        """`given` is already repaired or generated."""
        problem = self._session.problem
        addition, settled = self._settle(name, given, answer and cleaned(self._session, answer))
        status = addition.agreement.status
        if not (status is Status.OK or (status is Status.FAILED and force and answer)):
            return addition
        old = case_files(problem, name)
        for path in old:
            self._inputs.pop(str(path.relative_to(problem.root)), None)
        labels = save_case(problem, name, given.path, settled, replace=force)
        return self._saved(addition._replace(replaced=bool(old)), labels, given.path, settled)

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
        if addition.agreement.status is Status.OK:
            labels = save_answer(session.problem, name, dropped, copy, given.path, settled)
            addition = self._saved(addition, labels, given.path, settled)
        # Or the temporary folder would come to hold every case, once for each solution.
        for path in (given.path, *(result.output for result in addition.agreement.results)):
            if path:
                path.unlink()
        return addition

    def _settle(self, name: str, given: Text, answer: Text | None) -> tuple[Addition, Path | None]:
        problem = self._session.problem
        case = case_to_be(problem, name, given.path)
        require_valid(self._session, case, given)
        label = answer.label if answer else case_labels(problem, name)[1]
        poll = Poll(self._session, case._replace(answer_label=label))
        settled = None
        if answer:
            agreement, answer = self._hold(poll, answer, given)
            settled = answer.path
        elif problem.interactor:
            agreement = poll.against(NO_INPUT)
        else:
            agreement, settled = poll.own_answer()
        return Addition(
            name,
            agreement,
            answer_given=answer is not None,
            interactive=problem.interactor is not None,
            validators=tuple(validator.name for validator in problem.validators),
            input_repairs=given.repairs,
            answer_repairs=answer.repairs if answer else (),
        ), settled

    def _hold(self, poll: Poll, answer: Text, given: Text) -> tuple[Agreement, Text]:
        problem = self._session.problem
        agreement = poll.against(answer.path)
        if not agreement.results or problem.interactor or problem.raw_cases:
            return agreement, answer
        if agreement.passes and not given.lost_line_breaks:
            return agreement, answer
        own, agreed = poll.own_answer()
        if own.failures or agreed is None:
            return agreement, answer
        if not lost_line_breaks(answer.path, agreed, spaces_too=given.lost_line_breaks):
            return agreement, answer
        repairs = (*answer.repairs, "restored lost line breaks, as the solutions print them")
        return own._replace(source=None), Text(agreed, answer.label, repairs)

    def _saved(
        self, addition: Addition, labels: tuple[str, str], given: Path, answer: Path | None
    ) -> Addition:
        twins = tuple(label for label, path in self._inputs.items() if _is_twin(path, given))
        self._inputs[labels[0]] = self._session.problem.root / labels[0]
        saved = _describe(labels[0], given), _describe(labels[1], answer or NO_INPUT)
        return addition._replace(saved=saved, twins=twins)


def _is_twin(path: Path, given: Path) -> bool:
    try:
        return same_bytes(path, given)
    except FileNotFoundError:
        # Another `judge add` is replacing that case.
        return False


def _describe(label: str, path: Path) -> SavedFile:
    byte_count = path.stat().st_size
    start = next(read_chunks(path, 0, _HEAD_BYTES), b"").decode(errors="surrogateescape")
    lines = start.removesuffix("\n").split("\n") if start else []
    is_all = len(lines) <= _HEAD_LINES and byte_count <= _HEAD_BYTES
    return SavedFile(label, byte_count, tuple(lines[:_HEAD_LINES]), is_all)
