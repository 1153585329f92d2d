"""A failure on an input that the validator rejects gets JE, and does not count for the solution."""

import pytest
from support import ADD


@pytest.fixture
def log(problem):
    """Set up a validator that requires two numbers. Return the file in which it logs its inputs."""
    path = problem.write("../log", "")
    problem.configure("validator: valid.py", "time_limit: 20s")
    problem.write(
        "valid.py",
        f"line = input(); print(line, file=open('{path}', 'a'), flush=True)\n"
        "if len(line.split()) != 2: exit('line 1: two numbers are wanted')",
    )
    problem.case("2", "1 2 4\n", "3\n")
    problem.case("3", "2 2\n", "4\n")
    return path


@pytest.mark.slow
def test_invalid_case_is_reported_once_and_fails_no_solution(problem, log):
    problem.solution(ADD, "good")
    problem.solution("print(5 if input() == '1 2' else 4)", "bad")
    problem.solution(ADD, "wrong_answer/right")
    report = problem.report()
    assert " ".join(row["verdict"] for row in report["results"]) == "WA JE AC AC JE AC AC JE AC"
    assert [each["as_expected"] for each in report["solutions"]] == [False, None, None]
    assert report["status"] == 2
    # The invalid input is logged twice, because a rejection is confirmed in a fresh process.
    assert sorted(log.read_text().splitlines()) == ["1 2", "1 2 4", "1 2 4"]
    table = problem.judge().stdout
    assert "cases/2.in is not a valid input, according to valid.py: line 1: two" in table
    assert table.count("not a valid input") == 1 and "(and 2 more runs)" in table


def test_invalid_case_does_not_count_as_the_first_failure(problem, log):
    problem.case("4", "5 5\n", "10\n")
    problem.solution("print(3 if input() == '1 2' else 0)")
    report = problem.report("--first-failure", "-j", "1")
    assert [row["verdict"] for row in report["results"]] == ["AC", "JE", "WA"]


def test_validator_is_not_run_if_all_cases_pass(problem, log):
    problem.solution("print(sum(map(int, input().split()[:2])))")
    assert problem.report()["ok"] and log.read_text() == ""


def test_broken_validator_changes_no_verdict(problem, log):
    problem.write("valid.py", "import nothing_of_this_name")
    problem.solution(ADD)
    done = problem.judge()
    assert done.returncode == 1 and "WA solutions/main.py on 2" in done.stdout
    assert done.stderr.count("cannot tell whether the cases that failed are valid") == 1
