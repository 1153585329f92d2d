"""Decide whether each solution did what was expected of it, and so the exit status."""

from collections.abc import Iterable

from judge.model.problem import Problem, Solution
from judge.model.result import Judgement, Result, Standing
from judge.model.rule import FORMAT_VERDICTS, Rule
from judge.model.verdict import Status, Verdict


def conclude(problem: Problem, results: Iterable[Result], *, interrupted: bool) -> Judgement:
    by_run = {(result.solution.name, result.case.name): result for result in results}
    standings = []
    for solution in problem.solutions:
        keys = ((solution.name, case.name) for case in problem.cases)
        own = tuple(by_run[key] for key in keys if key in by_run)
        standings.append(Standing(solution, own, _as_expected(problem, solution, own)))

    if interrupted:
        status = Status.INTERRUPTED
    elif any(result.verdict is Verdict.JE for result in by_run.values()):
        status = Status.ERROR
    elif any(standing.as_expected is False for standing in standings):
        status = Status.FAILED
    else:
        status = Status.OK
    return Judgement(problem, tuple(standings), status)


def decides(result: Result) -> bool:
    """Tell whether this result settles how its solution did, whatever the other cases give."""
    solution, verdict = result.solution, result.verdict
    if verdict in (Verdict.CE, Verdict.JE):
        return verdict is Verdict.CE
    if not solution.rules:
        return verdict is solution.must_get if solution.must_get else verdict is not Verdict.AC
    if any(rule.forbids(result.case.name, verdict) for rule in solution.rules):
        return True
    nothing_forbidden = all(rule.permitted == FORMAT_VERDICTS for rule in solution.rules)
    demanding = any(rule.required or rule.message for rule in solution.rules)
    return nothing_forbidden and demanding and not _unmet(solution, (result,))


def _as_expected(problem: Problem, solution: Solution, results: tuple[Result, ...]) -> bool | None:
    verdicts = {result.verdict for result in results}
    finished = len(results) == len(problem.cases) and Verdict.JE not in verdicts
    if solution.rules and Verdict.CE not in verdicts:
        return _by_rules(problem, solution, results, finished)
    if solution.must_get is None:
        if verdicts - {Verdict.AC, Verdict.JE}:
            return False
        return True if finished else None
    if solution.must_get in verdicts and not solution.rules:
        return True
    # A case that did not run may be the one that catches it, unless it cannot run at all.
    if Verdict.CE in verdicts or (finished and not problem.cases_left_out):
        return False
    return None


def _by_rules(
    problem: Problem, solution: Solution, results: tuple[Result, ...], finished: bool
) -> bool | None:
    rules = solution.rules
    if any(rule.forbids(each.case.name, each.verdict) for rule in rules for each in results):
        return False
    if unmet := _unmet(solution, results):
        ran = {result.case.name for result in results}
        all_ran = (r.cases <= ran if r.scope else not problem.cases_left_out for r in unmet)
        return False if finished and any(all_ran) else None
    return True if finished or any(map(decides, results)) else None


def _unmet(solution: Solution, results: tuple[Result, ...]) -> list[Rule]:
    def is_met(rule: Rule) -> bool:
        got = (rule.is_met_by(each.case.name, each.verdict) for each in results)
        said = (rule.is_said_in(each.case.name, each.verdict, each.message) for each in results)
        return (not rule.required or any(got)) and (not rule.message or any(said))

    return [rule for rule in solution.rules if not is_met(rule)]
