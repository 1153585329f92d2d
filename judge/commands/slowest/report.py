"""The text report and the status line of `judge slowest`."""

from collections.abc import Iterator

from judge.commands.slowest.result import GrowthTable, SlowestOutcome, was_stopped
from judge.commands.slowest.shapes.sizes import Size
from judge.commands.slowest.slowest import SlowestProgress
from judge.model.quantities import count, duration, exact_duration, file_size, size
from judge.model.result import Result
from judge.model.verdict import ExitStatus, Verdict
from judge.output.failure import explain
from judge.output.progress import bar
from judge.output.tabulating import plain_table
from judge.output.view import BOLD, GREEN, RED, YELLOW, View

_LABEL_WIDTH = 10
# Noise can make a run take up to this many times as long, plus this many seconds.
_CLEARLY_SLOWER, _NOISE_S = 1.25, 0.004
# With fewer inputs than this, the search has hardly tried any shapes.
_MANY_INPUTS = 10


def progress(state: SlowestProgress) -> str:
    """Return the text of the status line."""
    text = f"{bar(state.share)} {count(state.tried, 'input')}"
    if best := state.best:
        worst = best.result.verdict if best.failed else duration(best.time_s)
        text += f", {worst} on {best.candidate.shape}"
    return text


def render(outcome: SlowestOutcome, view: View) -> str:
    """Return the text report. `view.rerun` gives the command that repeats the run, or ""."""
    result = outcome.slowest.result
    title = f"{outcome.problem.name}: {result.solution.name} on inputs from {outcome.source_name}"
    if result.verdict is Verdict.CE:
        summary = view.labelled("FAILED", RED, f": {result.solution.name} does not build")
        return f"{explain(result, view)}\n\n{summary}\n"
    blocks = [view.wrap(title), _slowest_input(outcome, view)]
    if outcome.growth:
        blocks.append(_growth(outcome.growth, view))
    if result.verdict is not Verdict.AC:
        blocks.append(explain(result, view))
    blocks += (view.wrap(remark, later="") for remark in _remarks(outcome))
    return "\n\n".join((*blocks, _summary(outcome, view))) + "\n"


def _slowest_input(outcome: SlowestOutcome, view: View) -> str:
    slowest, result = outcome.slowest, outcome.slowest.result
    time = f"{_time(result)} (the limit is {exact_duration(outcome.problem.limits.time_s)})"
    if outcome.random:
        time += f"; on random input, {_time(outcome.random)}"
    sizes = ", ".join(map(_size, slowest.sizes))
    rows = {
        "shape": slowest.shape,
        "size": "; ".join(filter(None, (sizes, file_size(slowest.input_bytes)))),
        "time": time,
        "memory": size(result.memory_bytes),
    }
    is_slowest = result.verdict in (Verdict.AC, Verdict.TLE)
    lines = [view.paint("Slowest input:" if is_slowest else "Failing input:", BOLD)]
    for label, text in rows.items():
        indent = f"  {label}".ljust(_LABEL_WIDTH)
        lines.append(view.keeping_paths().wrap(text, indent, " " * _LABEL_WIDTH))
    return "\n".join(lines)


def _time(result: Result) -> str:
    text = "over " * was_stopped(result) + duration(result.time_s)
    is_plain = result.verdict in (Verdict.AC, Verdict.TLE)
    return text if is_plain else f"{result.verdict} after {text}"


def _size(each: Size) -> str:
    if each.times == 1 or each.total == each.largest * each.times:
        return f"{each.name} = {each.largest:,}"
    return f"{each.name} up to {each.largest:,} ({each.total:,} in all)"


def _growth(growth: GrowthTable, view: View) -> str:
    name, fit, last = growth.size_name, growth.fit, growth.points[-1]
    others = f" (with {' and '.join(growth.other_names)} in proportion)" * bool(growth.other_names)
    rows = [
        [f"{each.size:,}", "over " * each.stopped + duration(each.time_s)] for each in growth.points
    ]
    table = plain_table([name, "time"], rows)
    lines = [view.labelled("Growth", BOLD, f" with {name}{others}:")]
    lines += (f"  {line}" for line in table.split("\n"))
    text = "No power of the size fits these times; they may be too short to tell."
    if fit:
        text = f"The time grows like {name}^{fit.exponent:.1f}."
        expected_s = fit.fixed_s + fit.scale_s * last.size**fit.exponent
        if last.stopped and expected_s > 1.5 * last.time_s:
            rounded = f"{float(f'{expected_s:.2g}'):,g}s"
            text += f" At that rate, {name} = {last.size:,} would take about {rounded}."
    return "\n".join((*lines, view.wrap(text, "  ")))


def _remarks(outcome: SlowestOutcome) -> Iterator[str]:
    """Yield what the user must know to judge how far the result can be trusted."""
    name, result = outcome.source_name, outcome.slowest.result
    if outcome.inputs_from == "generator":
        yield (
            "The sizes are the generator's own, so a larger legal input may be slower. With a spec "
            "(`--spec FILE`), the search uses the largest sizes and many more shapes."
        )
    random = outcome.random
    is_like_random = random and result.time_s < _CLEARLY_SLOWER * random.time_s + _NOISE_S
    if is_like_random and result.verdict is Verdict.AC and outcome.tried > _MANY_INPUTS:
        yield "No shape was clearly slower than random input."
    for each in outcome.slowest.sizes:
        if each.cap:
            yield (
                f"{name} does not limit the sum of {each.name}, so the search kept it within "
                f"{each.cap:,}. To set the real limit, add `sum {each.name} <= ...` there."
            )
    if rejections := outcome.rejections:
        yield (
            f"A validator rejected {count(len(rejections), 'input')} from {name}, and only legal "
            f"inputs count. The first reason was {rejections[0]}"
        )
    if result.verdict not in (Verdict.AC, Verdict.TLE):
        if not outcome.problem.validators:
            yield f"If this input is not legal, add the missing rule to {name}."
        if outcome.passed_s is not None:
            yield f"The slowest run that did not fail took {duration(outcome.passed_s)}."


def _summary(outcome: SlowestOutcome, view: View) -> str:
    slowest, result = outcome.slowest, outcome.slowest.result
    tried = f"{count(outcome.tried, 'input')} tried in {duration(outcome.elapsed_s)}"
    if result.verdict is Verdict.AC:
        message = f"the slowest run took {duration(result.time_s)}"
        message += ", which is close to the limit" * result.close_to_limit
        tried += "; outputs are not checked" * (outcome.problem.interactor is None)
    else:
        message = f"{result.solution.name} gets {result.verdict}"
    message += f" ({tried})" + "; it was not timed again alone" * (not slowest.confirmed)
    if outcome.output:
        message += f"; the input is in {outcome.output}"
    if outcome.saved:
        message += f"; saved as {' and '.join(outcome.saved)}"
    if not (outcome.output or outcome.saved):
        message += "; `--output FILE` keeps the input"
    label, colour = {
        ExitStatus.OK: ("OK", GREEN),
        ExitStatus.INTERRUPTED: ("INTERRUPTED", YELLOW),
        ExitStatus.ERROR: ("ERROR", RED),
    }.get(outcome.status, ("FAILED", RED))
    return view.labelled(label, colour, f": {message}")
