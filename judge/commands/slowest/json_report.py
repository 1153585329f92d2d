"""The JSON report of `judge slowest`.

Fields may be added, but never changed. See docs/reference/json.md.
"""

from judge.commands.slowest.result import GrowthTable, SlowestOutcome, SlowestRun
from judge.output.json import diagnosis_fields, document
from judge.output.text import printable


def render(outcome: SlowestOutcome) -> str:
    return document(
        outcome.status,
        **({"error": printable(str(outcome.error))} if outcome.error else {}),
        problem=outcome.problem.name,
        solution=outcome.slowest.result.solution.name,
        time_limit_s=float(outcome.problem.limits.time_s),
        inputs_from=outcome.inputs_from,
        tried=outcome.tried,
        rejected=len(outcome.rejections),
        elapsed_s=round(outcome.elapsed_s, 6),
        slowest=_slowest(outcome.slowest),
        random_time_s=round(outcome.random.time_s, 6) if outcome.random else None,
        growth=_growth(outcome.growth) if outcome.growth else None,
        output=outcome.output,
        saved=outcome.saved_name,
    )


def _slowest(run: SlowestRun) -> dict[str, object]:
    return {
        "time_s": round(run.result.time_s, 6),
        "verdict": run.result.verdict,
        "shape": printable(run.shape),
        "stopped": run.stopped,
        "confirmed": run.confirmed,
        "memory_bytes": run.result.memory_bytes,
        "message": printable(run.result.message),
        "diagnosis": diagnosis_fields(run.result),
        "input_bytes": run.input_bytes,
        "sizes": {each.name: each.largest for each in run.sizes},
        "seed": run.seed,
    }


def _growth(growth: GrowthTable) -> dict[str, object]:
    return {
        "of": growth.size_name,
        "exponent": round(growth.fit.exponent, 3) if growth.fit else None,
        "standard_error": round(growth.fit.standard_error, 3) if growth.fit else None,
        "points": [
            {"size": each.size, "time_s": round(each.time_s, 6), "stopped": each.stopped}
            for each in growth.points
        ],
    }
