"""The sentences that every format shares. They hold raw names: escape them before showing."""

from collections import Counter

from judge.model.quantities import count, duration, exact_duration, exact_size, some
from judge.model.result import Judgement, Standing
from judge.model.verdict import Status, Verdict
from judge.reports.rules import rules_outcome

FAST = "--fast: the times leave out Python's start-up"


def heading(judgement: Judgement) -> str:
    problem = judgement.problem
    cases = count(len(problem.cases) + problem.cases_left_out, "case")
    if problem.cases_left_out:
        cases = f"{len(problem.cases):,} of {cases}"
    limits = f"{exact_duration(problem.limits.time_s)}, {exact_size(problem.limits.memory_bytes)}"
    return f"{problem.name}: {count(len(problem.solutions), 'solution')}, {cases} ({limits})"


def must_fail_title(standings: list[Standing]) -> str:
    all_must = all(each.solution.must_get not in (None, Verdict.AC) for each in standings)
    return "Must fail" if all_must else "Must fail, or held to other rules"


def must_fail_outcome(standing: Standing) -> tuple[str, str]:
    """Return a word for how a must-fail solution did, and the evidence."""
    if standing.solution.rules:
        return rules_outcome(standing)
    wanted = standing.solution.must_get
    tally = Counter(result.verdict for result in standing.failures if result.verdict is not wanted)
    others = ", ".join(f"{verdict} on {count(number, 'case')}" for verdict, number in tally.items())
    if caught := standing.with_verdict(wanted):
        cases = some([result.case.name for result in caught], 1)
        return "caught", f"{wanted} on {cases}" + (f"; also {others}" if others else "")
    instead = f"; it gets {others}" if others else ""
    if standing.as_expected is None:
        return "unknown", f"no {wanted} on the cases that were judged{instead}"
    return "NOT CAUGHT", f"no case gives {wanted}{instead or '; add one that does'}"


def close_calls(judgement: Judgement, names: dict[str, str]) -> str | None:
    close = [result for result in judgement.results if result.close_to_limit]
    runs = [
        f"{names[result.solution.name]} on {result.case.name} ({duration(result.time_s)})"
        for result in close
    ]
    return f"! close to the time limit, so timed alone: {some(runs)}" if close else None


def remarks(judgement: Judgement) -> list[str]:
    """Say what sets these results apart from those of a plain run."""
    lines = []
    if judgement.fast:
        lines.append(FAST)
    varying = (each for each in judgement.results if each.varies)
    if runs := [f"{each.solution.name} on {each.case.name}" for each in varying]:
        order = "WA when forked or on PyPy, then AC in a fresh CPython process"
        lines.append(f"Output varies: {order}: {some(runs)}")
    not_run = sum(map(judgement.not_run, judgement.standings))
    if not_run and judgement.first_failure and judgement.status is not Status.INTERRUPTED:
        lines.append(f"--first-failure left out {count(not_run, 'run')}")
    return lines


def conclusion(judgement: Judgement) -> str:
    problem, results = judgement.problem, judgement.results
    if judgement.status is Status.INTERRUPTED:
        return f"INTERRUPTED after {len(results):,} of {count(problem.run_count, 'run')}"
    if judgement.status is Status.ERROR:
        errors = sum(result.verdict is Verdict.JE for result in results)
        return f"ERROR: {count(errors, 'run')} could not be judged; {_tally(judgement)}"
    return f"{'OK' if judgement.status is Status.OK else 'FAILED'}: {_tally(judgement)}"


def _tally(judgement: Judgement) -> str:
    parts = []
    must_pass = [each for each in judgement.standings if each.solution.must_get is None]
    others = [each for each in judgement.standings if each.solution.must_get]
    for group, noun, outcome in (
        (must_pass, "solution", "passed"),
        (
            [each for each in others if each.solution.must_get is not Verdict.AC],
            "must-fail solution",
            "caught",
        ),
        (
            [each for each in others if each.solution.must_get is Verdict.AC],
            "other solution",
            "as permitted",
        ),
    ):
        if group:
            good = sum(each.as_expected is True for each in group)
            parts.append(f"{good:,} of {count(len(group), noun)} {outcome}")
    if unknown := sum(each.as_expected is None for each in judgement.standings):
        why = "" if judgement.status is Status.ERROR else " without the other cases"
        parts.append(f"{unknown:,} unknown{why}")
    return ", ".join(parts)
