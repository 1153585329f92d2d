"""The report for scripts. Fields may be added, never changed: see docs/interface.md."""

import json

from judge.model.result import Judgement, Result, Standing
from judge.model.verdict import Status
from judge.reports.text import printable
from judge.reports.view import View

SCHEMA = 1


def render(judgement: Judgement, view: View) -> str:
    limits = judgement.problem.limits
    return document(
        judgement.status,
        problem=judgement.problem.name,
        limits={
            "time_s": limits.time_s,
            "memory_bytes": limits.memory_bytes,
            "output_bytes": limits.output_bytes,
        },
        solutions=[_solution(standing) for standing in judgement.standings],
        results=[run_row(result) for result in judgement.results],
    )


def render_error(status: Status, message: str) -> str:
    return document(status, error=printable(message), solutions=[], results=[])


def document(status: Status, **fields: object) -> str:
    document = {"schema": SCHEMA, "ok": status is Status.OK, "status": int(status), **fields}
    return json.dumps(document) + "\n"


def _solution(standing: Standing) -> dict[str, object]:
    return {
        "solution": standing.solution.name,
        "expected": standing.solution.must_get or "AC",
        "as_expected": standing.as_expected,
    }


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
