"""Render a comparison as JSON. Fields may be added but never changed (docs/reference/json.md)."""

from judge.commands.compare.result import CONFIDENCE, CaseTiming, Comparison, Ratio, Variant
from judge.judging.growth import Growth
from judge.model.problem import Solution
from judge.output.json import document, run_row
from judge.output.view import View

Fields = dict[str, object]


def render(comparison: Comparison, view: View) -> str:
    problem_result = comparison.problem_result
    ranked = [_variant(each, comparison) for each in comparison.variants]
    timed = {each.solution.name for each in comparison.variants}
    unranked = [
        _unranked(each.solution, each.failures[0].verdict if each.failures else None)
        for each in problem_result.solution_results
        if each.solution.name not in timed
    ]
    return document(
        problem_result.status,
        problem=problem_result.problem.name,
        fastest=_name(comparison.fastest),
        confidence=CONFIDENCE,
        rounds=comparison.rounds,
        ending=comparison.ending,
        elapsed_s=_rounded(comparison.elapsed_s),
        solutions=ranked + unranked,
        cases=[_case(each, comparison) for each in comparison.cases],
        failures=[run_row(result) for each in comparison.failing for result in each.failures],
    )


def _variant(variant: Variant, comparison: Comparison) -> Fields:
    return _unranked(variant.solution, "AC") | {
        "median_cpu_s": _rounded(variant.total.median_s),
        "quartiles_cpu_s": list(map(_rounded, variant.total.quartiles_s)),
        "samples_cpu_s": list(map(_rounded, variant.total.cpu_s)),
        **_ratio(variant.ratio),
        "memory_bytes": variant.memory_bytes,
        "headroom": _rounded(comparison.headroom(variant)),
        "source_bytes": variant.source_bytes,
        "start_up_s": _rounded(variant.start_up.median_s) if variant.start_up else None,
        "growth": _growth(variant.growth),
    }


def _unranked(solution: Solution, verdict: str | None) -> Fields:
    """Return the row of a solution that was not ranked, with null for every measurement.

    It has the same fields as a ranked row, so that a script can read all rows in the same way.
    """
    figures = (
        *("median_cpu_s", "quartiles_cpu_s", "samples_cpu_s", "ratio", "ratio_interval"),
        *("memory_bytes", "headroom", "source_bytes", "start_up_s", "growth"),
    )
    return {
        "solution": solution.name,
        "language": solution.program.language.name,
        "verdict": verdict,
        **dict.fromkeys(figures),
    }


def _case(timing: CaseTiming, comparison: Comparison) -> Fields:
    rows = zip(comparison.variants, timing.samples, timing.ratios, strict=True)
    return {
        "case": timing.case.name,
        "input_bytes": timing.input_bytes,
        "fastest": _name(timing.fastest),
        "solutions": [
            {"solution": variant.solution.name, "median_cpu_s": _rounded(sample.median_s)}
            | _ratio(ratio)
            for variant, sample, ratio in rows
        ],
    }


def _ratio(ratio: Ratio | None) -> Fields:
    ratio = ratio or Ratio(value=1.0, interval=(1.0, 1.0))
    return {
        "ratio": _rounded(ratio.value),
        "ratio_interval": ratio.interval and list(map(_rounded, ratio.interval)),
    }


def _growth(growth: Growth | str) -> Fields | None:
    if isinstance(growth, str):
        return None
    return {
        "exponent": round(growth.exponent, 3),
        "standard_error": round(growth.standard_error, 3),
        "from_bytes": growth.from_size,
        "to_bytes": growth.to_size,
    }


def _name(solution: Solution | None) -> str | None:
    return solution.name if solution else None


def _rounded(value: float) -> float:
    return round(value, 6)
