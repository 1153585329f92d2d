"""The JSON report. Fields may be added, but never changed: see docs/reference/json.md."""

import json
from collections.abc import Iterator, Mapping

from judge.model.result import ProblemResult, Result, SolutionResult
from judge.model.verdict import ExitStatus, Verdict
from judge.output.scores import score_fields
from judge.output.summary import must_fail_outcome
from judge.output.text import printable
from judge.output.view import View

SCHEMA = 1


def render(problem_result: ProblemResult, view: View) -> Iterator[str]:
    """Yield the JSON document of `judge run` in pieces."""
    limits = problem_result.problem.limits
    without_results = document(
        problem_result.status,
        problem=problem_result.problem.name,
        limits={
            "time_s": float(limits.time_s),
            "memory_bytes": limits.memory_bytes,
            "output_bytes": limits.output_bytes,
        },
        fast=problem_result.fast,
        debug=problem_result.problem.debug,
        first_failure=problem_result.first_failure,
        quick=problem_result.quick,
        solutions=[
            _solution(problem_result, solution_result)
            for solution_result in problem_result.solution_results
        ],
        skipped=[
            {"path": each.path, "reason": printable(each.reason)}
            for each in problem_result.problem.skipped
        ],
        results=[],
    )
    # Write one solution at a time. With many solutions, all the rows together would take more
    # memory than the rest of the judge.
    yield without_results.removesuffix("]}\n")
    for index, solution_result in enumerate(
        each for each in problem_result.solution_results if each.results
    ):
        yield ", " * bool(index) + ", ".join(map(json.dumps, _rows(solution_result)))
    yield "]}\n"


def error_document(status: ExitStatus, message: str, empty_fields: Mapping[str, object]) -> str:
    """Return the document for a command that has no results because of an error or an interrupt."""
    return document(status, error=printable(message), **empty_fields)


def document(status: ExitStatus, **fields: object) -> str:
    """Return a JSON document with `fields`, after the fields that every command has."""
    document = {"schema": SCHEMA, "ok": status is ExitStatus.OK, "status": int(status), **fields}
    return json.dumps(document) + "\n"


def _solution(problem_result: ProblemResult, solution_result: SolutionResult) -> dict[str, object]:
    reason = (
        must_fail_outcome(solution_result)[1] if solution_result.has_special_expectation else ""
    )
    return {
        "solution": solution_result.solution.name,
        "expected": solution_result.solution.expectation.label,
        "as_expected": solution_result.as_expected,
        "not_run": problem_result.not_run(solution_result),
        "message": printable(reason),
        **score_fields(solution_result, problem_result.problem.scoring),
    }


def _rows(solution_result: SolutionResult) -> Iterator[dict[str, object]]:
    """Yield a row for each of the solution's runs.

    Only the first CE has the compiler's output. An accepted run never has a transcript, even if one
    was kept for -v or the HTML page.
    """
    compiler_output_shown = False
    for result in solution_result.results:
        is_repeat = compiler_output_shown and result.verdict is Verdict.CE
        detail = None if is_repeat or result.verdict is Verdict.AC else result.with_details().detail
        compiler_output_shown |= result.verdict is Verdict.CE
        yield run_row(result) | {
            "detail": [*map(printable, detail.lines)] if detail else [],
            "points": result.points,
            "reused": result.reused,
        }


def run_row(result: Result) -> dict[str, object]:
    """Return the JSON fields that describe one run."""
    execution = result.execution
    return {
        "solution": result.solution.name,
        "case": result.case.name,
        "verdict": result.verdict,
        "time_s": round(result.time_s, 6),
        "cpu_s": round(execution.cpu_s, 6) if execution else 0.0,
        "wall_s": round(execution.wall_s, 6) if execution else 0.0,
        "memory_bytes": result.memory_bytes,
        "close_to_limit": result.close_to_limit,
        "message": printable(result.message),
        "diagnosis": diagnosis_fields(result),
    }


def diagnosis_fields(result: Result) -> dict[str, object] | None:
    """Return the value of the JSON field `diagnosis`."""
    if not (diagnosis := result.diagnosis):
        return None
    return {"file": diagnosis.file, "line": diagnosis.line, "message": printable(diagnosis.message)}
