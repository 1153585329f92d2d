"""Render a comparison as an HTML page with plots."""

from pathlib import Path

from judge.commands.compare.report import wording
from judge.commands.compare.report.sections import sections
from judge.commands.compare.result import CONFIDENCE, Comparison, Ratio
from judge.judging.growth import Growth
from judge.model.evidence import Evidence
from judge.model.verdict import ExitStatus
from judge.output.html import plots
from judge.output.html.document import render_page, results_values
from judge.output.view import View, short_names

# If the "By case" table would have more cells than this, it shows only a few cases.
_MAX_CELLS = 3000
_CURVE_STEPS = 24


def render(comparison: Comparison, evidence: Evidence, view: View) -> str:
    problem_result, variants = comparison.problem_result, comparison.variants
    short = short_names(problem_result)
    names = [short[each.solution.name] for each in variants]
    every_case = view.verbose or len(comparison.cases) * (len(variants) + 2) <= _MAX_CELLS
    shared = results_values(problem_result, evidence, view)
    if variants and problem_result.status is not ExitStatus.INTERRUPTED:
        # Colour the conclusion by whether there is a winner. Failing variants are listed
        # separately.
        shared["status"] = "ok" if comparison.fastest else "level"
    totals = [(name, each.total.cpu_s) for name, each in zip(names, variants, strict=True)]
    series = [_growth_series(comparison, *each) for each in enumerate(names[: plots.MAX_SERIES])]
    return render_page(
        Path(__file__).parent,
        "compare",
        **shared,
        conclusion=wording.conclusion(comparison),
        remarks=wording.failure_lines(comparison) + wording.remarks(comparison),
        sections=list(sections(comparison, every_case)),
        confidence=f"{CONFIDENCE:.0%}",
        ratios=_ratio_plot(comparison, names),
        strips=plots.strips(totals),
        scatter=plots.scatter(series),
        plottable=len(variants),
    )


def _ratio_plot(comparison: Comparison, names: list[str]) -> plots.Strips | None:
    """Return the plot of each variant's ratio and interval, or None for a single variant."""
    if len(names) < 2:
        return None
    spans = []
    for variant in comparison.variants:
        ratio = variant.ratio or Ratio(value=1.0, interval=None)
        low, high = ratio.interval or (ratio.value, ratio.value)
        spans.append((low, ratio.value, high))
    axis = plots.ratio_axis(value for span in spans for value in span)
    rows = [
        plots.Strip(name, wording.ratio_text(variant.ratio), [*map(axis.position, span)], [])
        for name, variant, span in zip(names, comparison.variants, spans, strict=True)
    ]
    return plots.Strips(axis, rows, sampled=False)


def _growth_series(comparison: Comparison, rank: int, name: str) -> plots.Series:
    """Return one variant's times by input size, with its fitted curve if it has one."""
    points = [(each.input_bytes, each.samples[rank].median_s) for each in comparison.cases]
    series = plots.Series(name, points, cases=[each.case.name for each in comparison.cases])
    growth = comparison.variants[rank].growth
    if not isinstance(growth, Growth):
        return series
    smallest = max(1, growth.from_size)
    steps = range(_CURVE_STEPS + 1)
    sizes = (smallest * (growth.to_size / smallest) ** (step / _CURVE_STEPS) for step in steps)
    curve = [(size, growth.fixed_s + growth.scale_s * size**growth.exponent) for size in sizes]
    return series._replace(curve=curve, remark=f"size^{growth.exponent:.2f}")
