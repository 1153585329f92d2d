"""Say how a submission of a Kattis package stood up to its rules. The names are raw."""

from collections import Counter

from judge.model.quantities import count, some
from judge.model.result import Result, Standing
from judge.model.rule import Rule
from judge.model.verdict import Verdict


def rules_outcome(standing: Standing) -> tuple[str, str]:
    """Return a word for how it did, and the evidence."""
    rules, results = standing.solution.rules, standing.results
    for rule in rules:
        if broken := [each for each in results if rule.forbids(each.case.name, each.verdict)]:
            only = f"only {_either(rule.permitted)} is permitted{_where(rule)}"
            return "NOT AS EXPECTED", f"{_first_of(broken)}, but {only}"
    gets = _tally(standing.failures)
    if missing := next(filter(None, (_missing(rule, results) for rule in rules)), None):
        word = "NOT CAUGHT" if standing.as_expected is False else "unknown"
        judged = "" if standing.as_expected is False else " that was judged"
        return word, f"no case{judged} gives {missing}" + (f"; it gets {gets}" if gets else "")
    if standing.as_expected is not True:
        return "NOT AS EXPECTED" if standing.as_expected is False else "unknown", gets or "not done"
    met = [
        result
        for result in standing.failures
        if any(rule.is_met_by(result.case.name, result.verdict) for rule in rules)
    ]
    if not met:
        return "permitted", gets or "AC on every case"
    others = _tally([each for each in standing.failures if each.verdict is not met[0].verdict])
    return "caught", _first_of(met) + (f"; also {others}" if others else "")


def _missing(rule: Rule, results: tuple[Result, ...]) -> str | None:
    if rule.required and not any(rule.is_met_by(each.case.name, each.verdict) for each in results):
        return _either(rule.required) + _where(rule)
    said = (rule.is_said_in(each.case.name, each.verdict, each.message) for each in results)
    if rule.message and not any(said):
        return f'the message "{rule.message}"{_where(rule)}'
    return None


def _first_of(results: list[Result]) -> str:
    verdict = results[0].verdict
    names = [result.case.name for result in results if result.verdict is verdict]
    return f"{verdict} on {some(names, 1)}"


def _tally(results: list[Result]) -> str:
    tally = Counter(result.verdict for result in results)
    return ", ".join(f"{verdict} on {count(number, 'case')}" for verdict, number in tally.items())


def _either(verdicts: tuple[Verdict, ...]) -> str:
    return " or ".join(verdicts)


def _where(rule: Rule) -> str:
    return f" in {rule.scope}" if rule.scope else ""
