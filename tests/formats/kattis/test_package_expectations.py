"""Which verdicts each submission may and must get."""

import pytest
from packages import ECHO, FINAL, Package

from judge.judging.expectations import evaluate_results, is_decisive
from judge.model.result import Result
from judge.model.verdict import Verdict
from judge.output.summary import must_fail_outcome

CASES = ("secret/easy/1", "secret/hard/1")
RULES = """\
time_limit_exceeded:
  permitted: &any_but_crash [AC, WA, TLE]
wrong_answer/{x,y}.py:
  secret/easy: {permitted: [AC]}
partial/*:
  permitted: *any_but_crash
  secret/h*/1: {use_for_time_limit: upper}
"""


def solution_result(package, folder, verdicts, **selection):
    package.submit(f"{folder}/x.py", ECHO)
    problem = package.load(solutions=(f"submissions/{folder}/x.py",), **selection)
    (solution,) = problem.solutions
    pairs = zip(problem.cases, verdicts.split(), strict=False)
    results = [Result(solution, case, Verdict(verdict), "") for case, verdict in pairs]
    return evaluate_results(problem, results, interrupted=False).solution_results[0]


@pytest.mark.parametrize(
    ("folder", "verdicts", "in_legacy", "in_2025"),
    [
        ("accepted", "AC AC", True, True),
        ("accepted", "AC OLE", False, False),
        ("wrong_answer", "WA AC", True, True),
        ("wrong_answer", "AC AC", False, False),
        ("wrong_answer", "WA TLE", False, False),
        ("wrong_answer", "WA MLE", False, False),
        ("wrong_answer", "WA JE", None, None),
        ("time_limit_exceeded", "WA TLE", True, False),
        ("time_limit_exceeded", "RTE TLE", False, False),
        ("run_time_error", "AC MLE", True, True),
        ("run_time_error", "WA RTE", True, False),
        ("run_time_error", "CE CE", False, False),
    ],
)
def test_each_version_has_its_own_rules(tmp_path, folder, verdicts, in_legacy, in_2025):
    package = Package(tmp_path, cases=CASES)
    assert solution_result(package, folder, verdicts).as_expected is in_legacy
    package.write("problem.yaml", FINAL)
    assert solution_result(package, folder, verdicts).as_expected is in_2025


@pytest.mark.parametrize(
    ("folder", "verdicts", "as_expected", "evidence"),
    [
        ("rejected", "AC RTE", True, "RTE on secret/hard/1"),
        ("rejected", "AC AC", False, "no case gives WA or TLE or RTE"),
        ("brute_force", "TLE WA", False, "WA on secret/hard/1, but only AC or TLE or RTE is"),
        ("time_limit_exceeded", "WA TLE", True, "TLE on secret/hard/1; also WA on 1 case"),
        ("time_limit_exceeded", "WA AC", False, "no case gives TLE"),
        ("wrong_answer", "WA AC", False, "only AC is permitted in secret/easy"),
        ("wrong_answer", "AC WA", True, "WA on secret/hard/1"),
        ("partial", "TLE WA", False, "no case gives TLE in secret/h*/1"),
        ("partial", "WA TLE", True, "TLE on secret/hard/1"),
        ("other", "WA AC", True, "WA on 1 case"),
        ("other", "CE CE", False, "CE on secret/easy/1"),
    ],
)
def test_submissions_yaml(tmp_path, folder, verdicts, as_expected, evidence):
    package = Package(tmp_path, FINAL, cases=CASES)
    package.write("submissions/submissions.yaml", RULES)
    found = solution_result(package, folder, verdicts)
    assert found.as_expected is as_expected
    assert evidence in must_fail_outcome(found)[1]


def test_only_some_cases_ran(tmp_path):
    package = Package(tmp_path, FINAL, cases=CASES)
    assert (
        solution_result(package, "wrong_answer", "AC", case_patterns=CASES[:1]).as_expected is None
    )
    # A later case may still crash.
    first = solution_result(package, "wrong_answer", "WA")
    assert (first.as_expected, is_decisive(first.results[0])) == (None, False)
    first = solution_result(package, "rejected", "WA")
    assert (first.as_expected, is_decisive(first.results[0])) == (True, True)


def test_which_submissions_bound_the_time_limit(tmp_path):
    package = Package(tmp_path)
    for folder in ("wrong_answer", "run_time_error", "time_limit_exceeded", "brute_force"):
        package.submit(f"{folder}/x.py", ECHO)

    def folders():
        time_limit_rule = package.load(solutions=("echo",)).time_limit_rule
        return [each.name.split("/")[1] for each in time_limit_rule.solutions]

    assert folders() == ["accepted"]
    package.write("problem.yaml", FINAL)
    assert folders() == ["accepted", "run_time_error", "wrong_answer"]
    rules = "wrong_answer: {use_for_time_limit: false}\nbrute_force/*: {use_for_time_limit: lower}"
    package.write("submissions/submissions.yaml", rules)
    assert folders() == ["accepted", "brute_force", "run_time_error"]
