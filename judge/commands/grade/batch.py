"""Judge a batch of programs on one problem, and turn each one's results into a grade."""

import gc
import os
import shutil
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from judge import log
from judge.commands.grade.result import Grade
from judge.commands.grade.submission import Code
from judge.execution.capabilities import usable_cores
from judge.execution.pool import Pool
from judge.execution.sandbox_check import check_sandbox
from judge.files.normalize import is_normalized
from judge.files.temporary import new_temporary_folder
from judge.judging.invalid_inputs import Validations
from judge.judging.judge_problem import judge_problem
from judge.judging.plan import Keep
from judge.judging.session import EarlierWork, Session, open_session
from judge.model.errors import JudgeError
from judge.model.problem import Problem, Solution
from judge.model.program import Language, Program
from judge.model.quantities import truncate
from judge.model.result import ProblemResult, Result, SolutionResult
from judge.model.scoring import rounded
from judge.model.verdict import ExitStatus, Verdict
from judge.output.scores import plain_score
from judge.output.text import printable

# A problem without points gives this score for passing every case.
_FULL_SCORE = 100
_MAX_MESSAGE_LENGTH = 500


class Batch(NamedTuple):
    """Programs to judge on one problem. This is the unit of work, here and on a cluster."""

    # It has no solutions, and its time limit is final.
    problem: Problem
    # This changes whenever the problem or one of its files does.
    fingerprint: str
    languages: tuple[Language, ...]
    codes: tuple[Code, ...]
    # How many programs run at once. None means one for each core.
    jobs: int | None


class BatchResult(NamedTuple):
    # In the order of the batch's programs.
    grades: list[Grade]
    notes: list[str]
    # How long the batch took, and how many programs ran at once. These set the next batch's size.
    wall_s: float = 0
    jobs: int = 1


class _KnownCases(EarlierWork):
    """What earlier batches in this process have found out about a problem's cases."""

    def __init__(self) -> None:
        self.validations: Validations = {}
        self._is_normalized = cache(is_normalized)

    def is_normalized(self, path: Path) -> bool:
        return self._is_normalized(path)


@cache
def _known_cases(fingerprint: str) -> _KnownCases:
    return _KnownCases()


@cache
def require_sandbox() -> None:
    """Raise JudgeError if this machine has no sandbox."""
    try:
        with Pool(1) as pool:
            check_sandbox(pool)
    except JudgeError as error:
        error.add_note("if you trust every submission, add --no-sandbox")
        raise


def judge_batch(batch: Batch) -> BatchResult:
    """Return a grade for each program. An error gives JE to the programs that it affects."""
    started, jobs = time.monotonic(), batch.jobs or usable_cores()
    notes: list[str] = []
    known = _known_cases(batch.fingerprint)
    try:
        with open_session(batch.problem, jobs, notes.append, known) as session:
            named = {str(index): code for index, code in enumerate(batch.codes)}
            with as_solutions(named, batch.problem, batch.languages) as solutions:
                grades = _judge(session, solutions, known.validations)
    except Exception as error:
        grades = [error_grade(error)] * len(batch.codes)
    # A session leaves reference cycles, and cli/main.py makes the garbage collector run rarely.
    gc.collect()
    return BatchResult(grades, notes, time.monotonic() - started, jobs)


def _judge(
    session: Session, solutions: Sequence[Solution], validations: Validations
) -> list[Grade]:
    try:
        problem_result = judge_solutions(session, solutions, validations=validations)
    except Exception as error:
        if len(solutions) == 1:
            return [error_grade(error)]
        # The session keeps the builds and the results, so this repeats no work.
        log.ignored("judging the programs of a batch one by one", error)
        return [_judge(session, [each], validations)[0] for each in solutions]
    return [grade_of(each) for each in problem_result.solution_results]


def judge_solutions(
    session: Session,
    solutions: Sequence[Solution],
    on_result: Callable[[Result], None] = lambda result: None,
    *,
    keep: Keep = "none",
    validations: Validations | None = None,
) -> ProblemResult:
    """Judge the solutions on every case. An interrupt is raised, because a grade needs them all."""
    session.select(solutions)
    problem_result = judge_problem(session, on_result, keep=keep, validations=validations)
    if problem_result.status is ExitStatus.INTERRUPTED:
        raise KeyboardInterrupt
    return problem_result


@contextmanager
def as_solutions(
    codes: Mapping[str, Code], problem: Problem, languages: tuple[Language, ...]
) -> Iterator[list[Solution]]:
    """Write each program to a temporary folder of its own, and give the solutions in that order.

    The name of a solution starts with its key in `codes`, which must have no `/` in it.
    """
    folder = new_temporary_folder()
    try:
        solutions = []
        for index, (name, code) in enumerate(codes.items()):
            program = _write_program(name, code, folder / str(index), problem)
            refusal = problem.format.refusal(program)
            pypy = None if refusal else problem.format.pypy_for(program, languages)
            solutions.append(Solution(program, load_failure=refusal, pypy=pypy))
        if problem.graders:
            from judge.languages.graders import with_user_names

            solutions = list(with_user_names(problem._replace(solutions=(*solutions,))).solutions)
        yield solutions
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _write_program(name: str, code: Code, folder: Path, problem: Problem) -> Program:
    for path, content in code.files:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    sources = tuple(folder / path for path in code.sources)
    # A grader imports a script under a fixed name, which only a program of one file can be given.
    if len(code.files) == 1 or (problem.graders and not code.language.build):
        return Program(f"{name}/{code.sources[0]}", sources[0], code.language, sources[:1])
    return Program(name, folder, code.language, sources)


def error_grade(error: Exception) -> Grade:
    """Return the JE for an error. Not even a bug in the judge may stop the other submissions."""
    message = str(error)
    if not isinstance(error, JudgeError | OSError):
        log.ignored("grading a submission", error)
        message = f"this is a bug in judge; please report it: {error!r}"
    return Grade(Verdict.JE, message=_one_line(message))


def grade_of(solution_result: SolutionResult) -> Grade:
    """Return the grade of a solution that has a result for every case."""
    results, failures = solution_result.results, solution_result.failures
    passed = len(results) - len(failures)
    errors = solution_result.with_verdict(Verdict.JE)
    score: float | None = None if errors else rounded(_FULL_SCORE * passed / len(results))
    max_score: float = _FULL_SCORE
    if solution_result.score:
        score, max_score = solution_result.score.total.score, solution_result.score.total.max_score
    ran = [each.execution for each in results if each.execution]
    # A JE comes first, because the program has then not been judged on every case.
    first = next(iter(errors or failures), None)
    return Grade(
        first.verdict if first else Verdict.AC,
        passed,
        len(results),
        plain_score(score),
        plain_score(max_score),
        round(max(each.time_s for each in ran), 6) if ran else None,
        max(each.memory_bytes for each in ran) if ran else None,
        _message(solution_result, errors or failures),
    )


def _message(solution_result: SolutionResult, failures: Sequence[Result]) -> str:
    """Describe the first failure in one line."""
    if not failures:
        return ""
    first, solution = failures[0], solution_result.solution
    message = first.message
    if diagnosis := first.diagnosis:
        file = diagnosis.file.removeprefix(solution.name.partition("/")[0] + "/")
        message = f"{file}:{diagnosis.line}: {diagnosis.message}"
    message = message.replace(f"{solution.program.folder}{os.sep}", "")
    has_run = first.execution is not None and first.verdict is not Verdict.CE
    return _one_line(f"case {first.case.name}: {message}" if has_run else message)


def _one_line(message: str) -> str:
    return printable(truncate(" ".join(message.split("\n")).strip(), _MAX_MESSAGE_LENGTH))
