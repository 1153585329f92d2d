"""The words that every format shares. They hold raw names: escape them before showing."""

import math

from judge.commands.compare.result import CONFIDENCE, Comparison, Growth, Ratio, Sample, Variant
from judge.model.quantities import count, duration, exact_duration, some
from judge.model.verdict import ExitStatus, Verdict
from judge.output.view import short_names

TIMES = "\N{MULTIPLICATION SIGN}"
# With fewer rounds of a single case, an interval is wide.
_FEW_ROUNDS = 6
# An interval wider than this leaves room for a difference that people care about.
_WIDE = 1.2
_NOTABLE_IDLE_SHARE = 0.2
_NOTABLE_IDLE_S = 0.05
_MAX_FAILING_LINES = 5


def fine_duration(seconds: float) -> str:
    """Give three digits, where `duration` would round a difference away."""
    if seconds >= 0.09995:
        return duration(seconds)
    return f"{seconds * 1000:.{1 if seconds >= 0.009995 else 2}f}ms"


def byte_count(number: int) -> str:
    if number < 1024:
        return f"{number}B"
    return f"{number / 2**10:.1f}KB" if number < 2**20 else f"{number / 2**20:.1f}MB"


def spread_text(sample: Sample) -> str:
    low, high = sample.quartiles_s
    return f"±{(high - low) / 2 / sample.median_s:.1%}" if len(sample.cpu_s) > 1 else "-"


def ratio_text(ratio: Ratio | None) -> str:
    if ratio is None:
        return "best"
    return f"{_factor(ratio.value)}{TIMES} ({_range(ratio)})"


def growth_text(growth: Growth | str) -> str:
    if isinstance(growth, str):
        return f"no exponent: {growth}"
    return (
        f"size^{growth.exponent:.2f} (±{growth.standard_error:.2f}), from "
        f"{count(growth.case_count, 'case')} of {byte_count(growth.from_bytes)} to "
        f"{byte_count(growth.to_bytes)}"
    )


def method(comparison: Comparison) -> str:
    ending = {
        "clear": "more rounds would not change the result"
        if len(comparison.variants) > 1
        else "that is enough",
        "budget": f"the budget is {exact_duration(comparison.budget_s)}",
        "interrupted": "then interrupted",
        "untimed": "no variant is left",
    }[comparison.ending]
    rounds = count(comparison.rounds, "timed round")
    return f"{rounds} in {comparison.elapsed_s:.1f}s; {ending}."


def conclusion(comparison: Comparison) -> str:
    variants = comparison.variants
    names = short_names(comparison.problem_result)
    interrupted = "INTERRUPTED. " * (comparison.problem_result.status is ExitStatus.INTERRUPTED)
    if not variants:
        return f"{interrupted}Nothing was timed."
    best = names[variants[0].solution.name]
    if len(variants) == 1:
        return f"{interrupted}Only {best} was timed, so there is nothing to compare it with."
    if (timed := len(comparison.cases)) < (cases := len(comparison.problem_result.problem.cases)):
        return f"{interrupted}Only {timed:,} of {cases:,} cases were timed, so none is named."
    if comparison.fastest:
        second = variants[1]
        assert second.ratio
        return (
            f"{interrupted}Fastest: {best}. {names[second.solution.name]} takes "
            f"{_factor(second.ratio.value)}{TIMES} as long ({CONFIDENCE:.0%} interval "
            f"{_range(second.ratio)})."
        )
    level = [names[each.solution.name] for each in variants if not _is_slower(each)]
    sentence = f"No measurable difference between {_listed(level)}"
    if comparison.rounds < _FEW_ROUNDS and _is_open(comparison):
        sentence += f" in only {count(comparison.rounds, 'round')}"
    if slower := [names[each.solution.name] for each in variants if _is_slower(each)]:
        sentence += f"; {_listed(slower)} {'is' if len(slower) == 1 else 'are'} slower"
    return f"{interrupted}{sentence}."


def failing(comparison: Comparison) -> list[str]:
    names = short_names(comparison.problem_result)
    firsts = {names[each.solution.name]: each.failures[0] for each in comparison.failing}
    lines = []
    if len(firsts) > _MAX_FAILING_LINES:
        for verdict in Verdict:
            if alike := [name for name, first in firsts.items() if first.verdict is verdict]:
                lines.append(f"Not ranked, for {verdict}: {_listed(alike)}")
        return lines
    for name, first in firsts.items():
        state = "could not be judged" if first.verdict is Verdict.JE else "is failing"
        where = f" on {first.case.name}" if first.execution else ""
        lines.append(f"{name} {state}, so is not ranked: {first.verdict}{where}")
    return lines


def remarks(comparison: Comparison) -> list[str]:
    """Say what would mislead a reader who took the figures as they stand."""
    names = short_names(comparison.problem_result)
    lines = [
        f"{names[each.solution.name]} must get {each.solution.expectation.label}, "
        "but passes every case."
        for each in comparison.problem_result.solution_results
        if each.as_expected is False and not each.failures
    ]
    for variant in comparison.variants:
        least_s = max(_NOTABLE_IDLE_S, _NOTABLE_IDLE_SHARE * variant.total.median_s)
        if variant.idle_s > least_s:
            lines.append(
                f"{names[variant.solution.name]} also sleeps or waits for "
                f"{fine_duration(variant.idle_s)}, which counts against the limit but is not CPU "
                "time."
            )
    if comparison.problem_result.status is not ExitStatus.INTERRUPTED and _is_open(comparison):
        lines.append(f"These rounds leave room for a real difference; {_advice(comparison)}.")
    return lines


def _advice(comparison: Comparison) -> str:
    """Say how the variants that are level could get more rounds."""
    rounds = max(2 * _FEW_ROUNDS, 3 * comparison.rounds)
    budget_s = 10 * math.ceil(comparison.elapsed_s / comparison.rounds * rounds / 10)
    ways = ["name only the level variants"] * any(map(_is_slower, comparison.variants))
    ways += ["narrow the cases with --case"] * (len(comparison.cases) > 1)
    return ", or ".join([*ways, f"try --budget {min(budget_s, 3600)}s"])


def _is_open(comparison: Comparison) -> bool:
    ratios = [each.ratio for each in comparison.variants if each.ratio and not each.ratio.is_slower]
    return any(each.interval is None or each.interval[1] > _WIDE for each in ratios)


def _is_slower(variant: Variant) -> bool:
    return variant.ratio is not None and variant.ratio.is_slower


def _range(ratio: Ratio) -> str:
    return " to ".join(map(_factor, ratio.interval)) if ratio.interval else "too few rounds"


def _factor(value: float) -> str:
    return f"{value:.{2 if value < 9.995 else 1 if value < 99.95 else 0}f}"


def _listed(names: list[str]) -> str:
    if len(names) == 1 or len(names) > 5:
        return some(names, 5)
    return f"{', '.join(names[:-1])} and {names[-1]}"
