"""The report for scripts. Fields may be added, never changed: see docs/reference/json.md."""

import json
from collections.abc import Iterator, Mapping

from judge.model.result import Judgement, Result, Standing
from judge.model.verdict import Status, Verdict
from judge.output.summary import must_fail_outcome
from judge.output.text import printable
from judge.output.view import View

SCHEMA = 1


def render(judgement: Judgement, view: View) -> Iterator[str]:
    limits = judgement.problem.limits
    without_results = document(
        judgement.status,
        problem=judgement.problem.name,
        limits={
            "time_s": float(limits.time_s),
            "memory_bytes": limits.memory_bytes,
            "output_bytes": limits.output_bytes,
        },
        fast=judgement.fast,
        first_failure=judgement.first_failure,
        solutions=[_solution(judgement, standing) for standing in judgement.standings],
        results=[],
    )
    # A solution at a time, since a class's rows would outweigh the rest of the judge.
    yield without_results.removesuffix("]}\n")
    for index, standing in enumerate(each for each in judgement.standings if each.results):
        yield ", " * bool(index) + ", ".join(map(json.dumps, _rows(standing)))
    yield "]}\n"


def error_document(status: Status, message: str, empty_fields: Mapping[str, object]) -> str:
    """Return the document of a command that an error or an interrupt left without results."""
    return document(status, error=printable(message), **empty_fields)


def document(status: Status, **fields: object) -> str:
    document = {"schema": SCHEMA, "ok": status is Status.OK, "status": int(status), **fields}
    return json.dumps(document) + "\n"


def _solution(judgement: Judgement, standing: Standing) -> dict[str, object]:
    evidence = must_fail_outcome(standing)[1] if standing.has_own_terms else ""
    return {
        "solution": standing.solution.name,
        "expected": standing.solution.expectation.label,
        "as_expected": standing.as_expected,
        "not_run": judgement.not_run(standing),
        "message": printable(evidence),
    }


def _rows(standing: Standing) -> Iterator[dict[str, object]]:
    compiler_quoted = False
    for result in standing.results:
        is_repeat = compiler_quoted and result.verdict is Verdict.CE
        detail = None if is_repeat else result.whole().detail
        compiler_quoted |= result.verdict is Verdict.CE
        yield run_row(result) | {"detail": [*map(printable, detail.lines)] if detail else []}


def run_row(result: Result) -> dict[str, object]:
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
    }
