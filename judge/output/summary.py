"""The sentences that all output formats share. Names in them are not escaped yet."""

from collections import Counter
from collections.abc import Sequence

from judge.files.shown_paths import with_shown_paths
from judge.model.expectation import Rule
from judge.model.problem import Problem
from judge.model.quantities import count, duration, exact_duration, exact_size, points, short_list
from judge.model.result import ProblemResult, Result, SolutionResult
from judge.model.verdict import ExitStatus, Verdict
from judge.output.grid import REUSED_MARK
from judge.output.text import printable
from judge.output.view import View

FAST_REMARK = "--fast: the times leave out Python's start-up"
DEBUG_REMARK = "--debug: the times and memory are those of debug builds, which need more of both"


def heading(problem: Problem) -> str:
    """Return the report's first line: the problem, its solution and case counts, and its limits."""
    cases = case_count(problem)
    if problem.cases_origin:
        cases += f" from {problem.cases_origin}"
    solutions = count(len(problem.solutions), "solution")
    return f"{problem.name}: {solutions}, {cases} ({run_settings(problem)})"


def case_count(problem: Problem) -> str:
    """Return the number of cases for a heading: "5 cases", or "2 of 5 cases" for a selection."""
    cases = count(len(problem.cases) + problem.cases_left_out, "case")
    return f"{len(problem.cases):,} of {cases}" if problem.cases_left_out else cases


def wrapped_heading(problem: Problem, view: View) -> str:
    """Return the heading for a terminal. Only the place of the cases is a path to convert."""
    shown = problem._replace(cases_origin=with_shown_paths(problem.cases_origin, view.root))
    name = f"{problem.name}: " if view.whole_names else ""
    return view.keeping_paths().wrap(heading(shown).removeprefix(name), first=printable(name))


def run_settings(problem: Problem) -> str:
    """Return the limits and any file names for a heading, such as "2s, 256MB, a.in and a.out"."""
    limits = f"{exact_duration(problem.limits.time_s)}, {exact_size(problem.limits.memory_bytes)}"
    if not problem.file_io.uses_files:
        return limits
    return f"{limits}, {' and '.join(problem.file_io.names)}"


def must_fail_title(solution_results: list[SolutionResult]) -> str:
    if all(each.solution.expectation.label == "partial" for each in solution_results):
        return "Must get some of the points"
    all_must = all(each.solution.expectation.must_fail for each in solution_results)
    return "Must fail" if all_must else "Must fail, or have other rules"


def must_fail_outcome(solution_result: SolutionResult) -> tuple[str, str]:
    """Return whether a solution got its expected verdicts, as a word and a reason.

    An example for a must-fail solution is ("caught", "WA on big").
    """
    deciding = solution_result.deciding_results
    if rule := solution_result.broken_rule:
        only = f"only {' or '.join(rule.permitted)} is permitted{_scope(rule)}"
        return "NOT AS EXPECTED", f"{_first_verdict(deciding)}, but {only}"
    if rule := solution_result.unmet_rule:
        return _unmet_outcome(solution_result, rule)
    if solution_result.solution.expectation.score_rules:
        return _score_outcome(solution_result)
    if deciding:
        others = [
            each for each in solution_result.failures if each.verdict is not deciding[0].verdict
        ]
        also = f"; also {_count_verdicts(others)}" if others else ""
        return "caught", _first_verdict(deciding) + also
    failures = _count_verdicts(solution_result.failures)
    if solution_result.as_expected:
        return "permitted", failures or "AC on every case"
    return (
        "unknown" if solution_result.as_expected is None else "NOT AS EXPECTED",
        failures or "not all cases were judged",
    )


def _score_outcome(solution_result: SolutionResult) -> tuple[str, str]:
    """Return the word and the reason for a solution that must get a certain score."""
    score, broken = solution_result.score, solution_result.broken_score_rule
    rule = broken or solution_result.solution.expectation.score_rules[0]
    got = score and (score.groups[rule.group] if rule.group else score.total)
    if got and got.score is None and solution_result.as_expected is False:
        return "NOT AS EXPECTED", f"gets {got.verdict or 'CE'}, but must get {rule}"
    if not got or got.score is None or solution_result.as_expected is None:
        return "unknown", f"must get {rule}, but not all cases were judged"
    gets = f"gets {points(got.score)}" + (f" in {rule.group}" if rule.group else "")
    if solution_result.as_expected:
        failures = _count_verdicts(solution_result.failures)
        return "as expected", gets + (f"; {failures}" if failures else "")
    because = f" ({got.verdict})" if got.verdict is not Verdict.AC and not got.score else ""
    return "NOT AS EXPECTED", f"{gets}{because}, but must get {rule._replace(group='')}"


def _unmet_outcome(solution_result: SolutionResult, rule: Rule) -> tuple[str, str]:
    """Return the word and the reason for a solution that did not get a verdict that it must get.

    An example is ("NOT CAUGHT", "no case gives WA; add one that does"). The rule may require a
    message instead of a verdict.
    """
    missing = (" or ".join(rule.required) or f'the message "{rule.message}"') + _scope(rule)
    instead = (
        f"; it gets {_count_verdicts(solution_result.failures)}" if solution_result.failures else ""
    )
    if solution_result.as_expected is False:
        return "NOT CAUGHT", f"no case gives {missing}{instead or '; add one that does'}"
    return "unknown", f"no case that was judged gives {missing}{instead}"


def _first_verdict(results: Sequence[Result]) -> str:
    """Describe the first result's verdict and the cases that got it, such as `WA on big`."""
    verdict = results[0].verdict
    names = [result.case.name for result in results if result.verdict is verdict]
    return f"{verdict} on {short_list(names, 1)}"


def _count_verdicts(results: Sequence[Result]) -> str:
    counts = Counter(result.verdict for result in results)
    return ", ".join(f"{verdict} on {count(number, 'case')}" for verdict, number in counts.items())


def _scope(rule: Rule) -> str:
    return f" in {rule.scope}" if rule.scope else ""


def remarks(problem_result: ProblemResult, names: dict[str, str]) -> list[str]:
    """Return lines that say how these results differ from those of a normal run.

    `names` has the solutions' short names.
    """
    lines = []
    close = [
        f"{names[result.solution.name]} on {result.case.name} ({duration(result.time_s)})"
        for result in problem_result.results
        if result.close_to_limit
    ]
    if close:
        lines.append(f"! close to the time limit, so timed alone: {short_list(close)}")
    if problem_result.fast:
        lines.append(FAST_REMARK)
    if problem_result.problem.debug:
        lines.append(DEBUG_REMARK)
    varying = (each for each in problem_result.results if each.varies)
    if runs := [f"{each.solution.name} on {each.case.name}" for each in varying]:
        order = "WA when forked or on PyPy, then AC in a fresh CPython process"
        lines.append(f"Output varies: {order}: {short_list(runs)}")
    not_run = sum(map(problem_result.not_run, problem_result.solution_results))
    option = "--quick" if problem_result.quick else "--first-failure" * problem_result.first_failure
    if not_run and option and problem_result.status is not ExitStatus.INTERRUPTED:
        lines.append(f"{option} left out {count(not_run, 'run')}")
    if problem_result.changed_only:
        lines.append(reuse_remark(problem_result, names))
    return lines


def reuse_remark(problem_result: ProblemResult, names: dict[str, str]) -> str:
    """Say how many results --changed reused, and which solutions it had to run."""
    results = problem_result.results
    ran = [names[each.solution.name] for each in results if not each.reused]
    if len(ran) == len(results):
        return "--changed found no earlier result to reuse, so it ran everything"
    reused = f"{len(results) - len(ran):,} of {count(len(results), 'result')}"
    rest = f"ran {short_list(list(dict.fromkeys(ran)))}" if ran else "nothing has changed"
    return f"{REUSED_MARK} reused from an earlier --changed: {reused}; {rest}"


def conclusion(problem_result: ProblemResult) -> str:
    """Return the report's last line, such as `OK: 2 of 2 solutions passed`."""
    problem, results = problem_result.problem, problem_result.results
    if problem_result.status is ExitStatus.INTERRUPTED:
        return f"INTERRUPTED after {len(results):,} of {count(problem.run_count, 'run')}"
    if problem_result.status is ExitStatus.ERROR:
        errors = sum(result.verdict is Verdict.JE for result in results)
        return (
            f"ERROR: {count(errors, 'run')} could not be judged; {_count_outcomes(problem_result)}"
        )
    line = f"{problem_result.status.name}: {_count_outcomes(problem_result)}"
    if problem.unjudged_tests:
        line += f"; {count(problem.unjudged_tests, 'other test')} not judged (see the warning)"
    return line


def _count_outcomes(problem_result: ProblemResult) -> str:
    """Count the solutions that did as expected, as in "1 of 2 must-fail solutions caught"."""
    parts = []
    must_pass = [
        each for each in problem_result.solution_results if each.solution.expectation.must_pass
    ]
    must_fail = [
        each for each in problem_result.solution_results if each.solution.expectation.must_fail
    ]
    may_fail = [
        each for each in problem_result.solution_results if each.solution.expectation.may_fail
    ]
    partial = [each for each in may_fail if each.solution.expectation.score_rules]
    may_fail = [each for each in may_fail if not each.solution.expectation.score_rules]
    for group, noun, outcome in (
        (must_pass, "solution", "passed"),
        (must_fail, "must-fail solution", "caught"),
        (partial, "partial solution", "scored as expected"),
        (may_fail, "other solution", "as permitted"),
    ):
        if group:
            good = sum(each.as_expected is True for each in group)
            parts.append(f"{good:,} of {count(len(group), noun)} {outcome}")
    if unknown := sum(each.as_expected is None for each in problem_result.solution_results):
        why = "" if problem_result.status is ExitStatus.ERROR else " without the other cases"
        parts.append(f"{unknown:,} unknown{why}")
    return ", ".join(parts)
