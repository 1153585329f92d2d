"""Format the numbers and sentences that the terminal, Markdown and HTML reports share.

The names in them are not escaped. Each format must escape them.
"""

import math

from judge.commands.compare.result import CONFIDENCE, Comparison, Ratio, Sample, Variant
from judge.judging.growth import Growth
from judge.model.quantities import count, duration, exact_duration, file_size, short_list
from judge.model.verdict import ExitStatus, Verdict
from judge.output.view import short_names

TIMES = "\N{MULTIPLICATION SIGN}"
# With fewer rounds than this, the interval for a single case is wide.
_FEW_ROUNDS = 6
# If an interval reaches above this ratio, there may be a difference that matters to the user.
_WIDE_INTERVAL = 1.2
_NOTABLE_IDLE_SHARE = 0.2
_NOTABLE_IDLE_S = 0.05
_MAX_FAILING_LINES = 5


def fine_duration(seconds: float) -> str:
    """Format a time with three significant digits, such as `1.23ms`.

    `duration` shows fewer digits for short times, so it could hide a small difference.
    """
    if seconds >= 0.09995:
        return duration(seconds)
    return f"{seconds * 1000:.{1 if seconds >= 0.009995 else 2}f}ms"


def spread_text(sample: Sample) -> str:
    """Format how much the times vary, such as `±1.5%`.

    This is half the distance from the lower to the upper quartile, divided by the median.
    """
    low, high = sample.quartiles_s
    return f"±{(high - low) / 2 / sample.median_s:.1%}" if len(sample.cpu_s) > 1 else "-"


def ratio_text(ratio: Ratio | None) -> str:
    if ratio is None:
        return "best"
    return f"{_factor_text(ratio.value)}{TIMES} ({_interval_text(ratio)})"


def growth_text(growth: Growth | str) -> str:
    if isinstance(growth, str):
        return f"no exponent: {growth}"
    return (
        f"size^{growth.exponent:.2f} (±{growth.standard_error:.2f}), from "
        f"{count(growth.case_count, 'case')} of {file_size(growth.from_size)} to "
        f"{file_size(growth.to_size)}"
    )


def rounds_text(comparison: Comparison) -> str:
    """Say how many rounds were timed, and why the timing stopped."""
    ending = {
        "clear": "more rounds would not change the result"
        if len(comparison.variants) > 1
        else "that is enough for one variant",
        "budget": f"the budget is {exact_duration(comparison.budget_s)}",
        "interrupted": "the timing was interrupted",
        "untimed": "no variant is left",
    }[comparison.ending]
    rounds = count(comparison.rounds, "timed round")
    return f"{rounds} in {comparison.elapsed_s:.1f}s; {ending}."


def conclusion(comparison: Comparison) -> str:
    """Say which variant is fastest, or why no variant can be called fastest."""
    variants = comparison.variants
    names = short_names(comparison.problem_result)
    interrupted = "INTERRUPTED. " * (comparison.problem_result.status is ExitStatus.INTERRUPTED)
    if not variants:
        return f"{interrupted}Nothing was timed."
    best = names[variants[0].solution.name]
    if len(variants) == 1:
        return f"{interrupted}Only {best} was timed, so there is nothing to compare it with."
    if (timed := len(comparison.cases)) < (cases := len(comparison.problem_result.problem.cases)):
        return f"{interrupted}Only {timed:,} of {cases:,} cases were timed, so there is no winner."
    if comparison.fastest:
        second = variants[1]
        assert second.ratio
        return (
            f"{interrupted}Fastest: {best}. {names[second.solution.name]} takes "
            f"{_factor_text(second.ratio.value)}{TIMES} as long ({CONFIDENCE:.0%} interval "
            f"{_interval_text(second.ratio)})."
        )
    tied = [names[each.solution.name] for each in variants if not _is_slower(each)]
    sentence = f"No measurable difference between {_join_names(tied)}"
    if comparison.rounds < _FEW_ROUNDS and _may_hide_difference(comparison):
        sentence += f" in only {count(comparison.rounds, 'round')}"
    if slower := [names[each.solution.name] for each in variants if _is_slower(each)]:
        sentence += f"; {_join_names(slower)} {'is' if len(slower) == 1 else 'are'} slower"
    return f"{interrupted}{sentence}."


def failure_lines(comparison: Comparison) -> list[str]:
    """Return lines that name the failing variants. If there are many, group them by verdict."""
    names = short_names(comparison.problem_result)
    first_failures = {names[each.solution.name]: each.failures[0] for each in comparison.failing}
    lines = []
    if len(first_failures) > _MAX_FAILING_LINES:
        for verdict in Verdict:
            if with_verdict := [
                name for name, first in first_failures.items() if first.verdict is verdict
            ]:
                lines.append(f"Not ranked because of {verdict}: {_join_names(with_verdict)}")
        return lines
    for name, first in first_failures.items():
        state = "could not be judged" if first.verdict is Verdict.JE else "is failing"
        where = f" on {first.case.name}" if first.execution else ""
        lines.append(f"{name} {state}, so it is not ranked: {first.verdict}{where}")
    return lines


def remarks(comparison: Comparison) -> list[str]:
    """Return warnings about anything that could make the numbers misleading."""
    names = short_names(comparison.problem_result)
    lines = [
        f"{names[each.solution.name]} must get {each.solution.expectation.label}, "
        "but passes every case."
        for each in comparison.problem_result.solution_results
        if each.as_expected is False and not each.failures
    ]
    for variant in comparison.variants:
        notable_s = max(_NOTABLE_IDLE_S, _NOTABLE_IDLE_SHARE * variant.total.median_s)
        if variant.idle_s > notable_s:
            lines.append(
                f"{names[variant.solution.name]} also sleeps or waits for "
                f"{fine_duration(variant.idle_s)}, which counts against the limit but is not CPU "
                "time."
            )
    interrupted = comparison.problem_result.status is ExitStatus.INTERRUPTED
    if not interrupted and _may_hide_difference(comparison):
        lines.append(f"There may still be a real difference. To find out, {_advice(comparison)}.")
    return lines


def _advice(comparison: Comparison) -> str:
    """Say how to get more rounds for the variants that are too close to rank."""
    rounds = max(2 * _FEW_ROUNDS, 3 * comparison.rounds)
    budget_s = 10 * math.ceil(comparison.elapsed_s / comparison.rounds * rounds / 10)
    ways = ["leave out the slower variants"] * any(map(_is_slower, comparison.variants))
    ways += ["choose fewer cases with --case"] * (len(comparison.cases) > 1)
    return ", or ".join([*ways, f"try --budget {min(budget_s, 3600)}s"])


def _may_hide_difference(comparison: Comparison) -> bool:
    """Return whether a variant that seems as fast as the best could really be much slower.

    That is so if its confidence interval is wide, or if it has no interval yet.
    """
    ratios = [each.ratio for each in comparison.variants if each.ratio and not each.ratio.is_slower]
    return any(each.interval is None or each.interval[1] > _WIDE_INTERVAL for each in ratios)


def _is_slower(variant: Variant) -> bool:
    return variant.ratio is not None and variant.ratio.is_slower


def _interval_text(ratio: Ratio) -> str:
    return " to ".join(map(_factor_text, ratio.interval)) if ratio.interval else "too few rounds"


def _factor_text(value: float) -> str:
    return f"{value:.{2 if value < 9.995 else 1 if value < 99.95 else 0}f}"


def _join_names(names: list[str]) -> str:
    if len(names) == 1 or len(names) > 5:
        return short_list(names, 5)
    return f"{', '.join(names[:-1])} and {names[-1]}"
