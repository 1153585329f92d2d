"""A spec in judge.yaml is the generator and the validator of add, check, run and mutate."""

import json

import pytest
from support import ADD


@pytest.fixture
def problem(problem):
    problem.configure("time_limit: 20s", "spec: input.spec")
    problem.write("input.spec", "A 0..99, B 0..99\n")
    problem.solution(ADD)
    problem.case("1", "1 2\n", "3\n")
    return problem


def findings(problem):
    report = json.loads(problem.judge("check", "--format", "json").stdout)
    return [(each["kind"], each["file"], each["message"]) for each in report["findings"]]


@pytest.mark.slow
def test_add_generates_from_the_spec_and_refuses_what_it_rejects(problem):
    assert "validated by input.spec" in problem.judge("add", "new", "--seed", "7").stdout
    a, b = map(int, (problem.path / "cases/new.in").read_text().split())
    assert (problem.path / "cases/new.out").read_text() == f"{a + b}\n"
    problem.write("big.txt", "1 100\n")
    done = problem.judge("add", "big", "--input", "big.txt")
    assert (done.returncode, "line 1: B must be a whole number" in done.stderr) == (2, True)
    assert not (problem.path / "cases/big.in").exists()


@pytest.mark.slow
def test_check_reports_an_invalid_case_and_a_broken_spec(problem):
    assert findings(problem) == []
    problem.case("2", "1 100\n", "101\n")
    assert [each[:2] for each in findings(problem)] == [("invalid_input", "cases/2.in")]
    problem.write("input.spec", "A 0..99 B 0..99\n")
    ((kind, file, message),) = findings(problem)
    assert (kind, file, "input.spec:1:9:" in message) == ("broken_program", "input.spec", True)


@pytest.mark.slow
def test_check_reports_a_spec_whose_inputs_the_validator_never_accepts(problem):
    problem.configure("time_limit: 20s", "spec: input.spec", "validator: valid.py")
    problem.write("input.spec", "A 0..1e9, B 0..1e9\n")
    problem.write("valid.py", "assert input() == '77 123456'")
    assert any("200 invalid inputs in a row" in each[2] for each in findings(problem))


def test_a_failure_on_a_case_that_the_spec_rejects_is_a_judge_error(problem):
    problem.case("1", "1 100\n", "0\n")
    assert problem.result()["verdict"] == "JE"


@pytest.mark.slow
def test_mutate_finds_a_missing_case_with_the_spec(problem):
    problem.solution("a, b = map(int, input().split())\nprint(a + b if a < 99 else 0)")
    done = problem.judge("mutate", "--save", "--rounds", "60", "--format", "json")
    saved = json.loads(done.stdout)["saved"]
    inputs = [(problem.path / f"cases/{name}.in").read_text() for name in saved]
    assert any(text.startswith("99 ") for text in inputs)
