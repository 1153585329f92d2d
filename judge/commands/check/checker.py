"""Find a checker that would let wrong outputs pass, by giving it some."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from judge.checkers.grader import check_output
from judge.checkers.protocols import ACCEPTING_STATUS
from judge.checkers.tolerance import large_tolerances
from judge.commands.check.result import CheckSection, Finding, Kind
from judge.execution.runner import Runner
from judge.files.chunks import read_chunks
from judge.judging.session import Session
from judge.model.checker import ProtocolProgram
from judge.model.problem import Case
from judge.model.quantities import some
from judge.model.verdict import Verdict

_MAX_CASES = 8
_GARBAGE = b"q?z#"
_NUMBER = re.compile(rb"(?<!\S)[-+]?[0-9][0-9.eE+-]*(?!\S)")


class _WrongOutput(NamedTuple):
    description: str
    # Makes it from the start of an answer. None where it could be right for that answer.
    make: Callable[[bytes], bytes | None]


_WRONG_OUTPUTS = (
    _WrongOutput("an empty output", lambda answer: b"" if answer.strip() else None),
    _WrongOutput(
        "a garbled output",
        lambda answer: re.sub(rb"\S+", _GARBAGE, answer) if answer.strip() else _GARBAGE + b"\n",
    ),
    # A test such as `abs(a - b) > eps` is false for NaN.
    _WrongOutput(
        "`nan` for every number",
        lambda answer: _NUMBER.sub(b"nan", answer) if _NUMBER.search(answer) else None,
    ),
    _WrongOutput("bytes that are not text", lambda _: b"\xff\xfe\x00\x80\n"),
)


class _Outcome(NamedTuple):
    wrong: _WrongOutput
    accepted: list[str]
    rejected: list[str]
    crash: str | None = None


def check_checker(session: Session, valid_cases: Sequence[Case]) -> Iterator[CheckSection]:
    problem, checker = session.problem, session.problem.checker
    if tolerances := large_tolerances(problem):
        findings = (
            Finding(_kind(is_certain=each.is_relative), each.file, each.message)
            for each in tolerances
        )
        yield CheckSection("checker", "", tuple(findings))
    # After an interactor, the checker reads what that wrote, and may well trust it.
    if isinstance(checker, ProtocolProgram) and valid_cases and not problem.interactor:
        cases = _small_cases(valid_cases)
        outcomes = session.pool.map(
            lambda runner, wrong: _try(runner, session, wrong, cases), _WRONG_OUTPUTS
        )
        in_order = sorted(outcomes, key=lambda outcome: _WRONG_OUTPUTS.index(outcome.wrong))
        all_well = f"{checker.program.name} rejects empty and garbled outputs"
        yield CheckSection("checker", all_well, tuple(_findings(checker, in_order)))


def _small_cases(cases: Sequence[Case]) -> list[Case]:
    """Return a few cases that are quick to check, with as many different answers as there are."""
    by_answer: dict[bytes, Case] = {}
    repeats = []
    for case in sorted(cases, key=lambda case: case.input.stat().st_size):
        if by_answer.setdefault(_start_of_answer(case), case) is not case:
            repeats.append(case)
        if len(by_answer) == _MAX_CASES:
            break
    return [*by_answer.values(), *repeats][:_MAX_CASES]


def _start_of_answer(case: Case) -> bytes:
    return next(read_chunks(case.answer), b"")


def _try(runner: Runner, session: Session, wrong: _WrongOutput, cases: Sequence[Case]) -> _Outcome:
    outcome = _Outcome(wrong, [], [])
    for case in cases:
        if (content := wrong.make(_start_of_answer(case))) is None:
            continue
        output = runner.new_path()
        output.write_bytes(content)
        checker_result = check_output(runner, session.grader, case, output)
        if checker_result.verdict is Verdict.JE:
            # One is enough, and a checker that hangs would do so on every case.
            return outcome._replace(crash=f"on case {case.name}, {checker_result.message}")
        (outcome.accepted if checker_result.verdict is Verdict.AC else outcome.rejected).append(
            case.name
        )
    return outcome


def _findings(checker: ProtocolProgram, outcomes: Sequence[_Outcome]) -> Iterator[Finding]:
    """Give one finding for all outputs with the same result, since they share a cause."""
    name, status = checker.program.name, ACCEPTING_STATUS[checker.protocol]
    always = [each for each in outcomes if each.accepted and not each.rejected]
    if always:
        message = (
            f"accepts {_list(always)} on every case that was tried ({some(always[0].accepted)}); "
            f"in the {checker.protocol} protocol, exit with {status} only for a right output"
        )
        yield Finding(_kind(is_certain=True), name, message)
    # Some problems have cases on which little or nothing is a right output.
    if sometimes := [each for each in outcomes if each.accepted and each.rejected]:
        message = (
            f"accepts {_list(sometimes)} on some cases ({some(sometimes[0].accepted)}); "
            "fix it, unless that is a right output there"
        )
        yield Finding(_kind(is_certain=False), name, message)
    if crashes := [each for each in outcomes if each.crash]:
        message = (
            f"fails on {_list(crashes)}, so a solution gets JE where it should get WA; "
            f"{crashes[0].crash}"
        )
        yield Finding("checker_crash", name, message)


def _kind(*, is_certain: bool) -> Kind:
    return "accepts_wrong" if is_certain else "may_accept_wrong"


def _list(outcomes: Sequence[_Outcome]) -> str:
    *others, last = (outcome.wrong.description for outcome in outcomes)
    return f"{', '.join(others)} and {last}" if others else last
