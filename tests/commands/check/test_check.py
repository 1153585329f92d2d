"""Test what `judge check` finds in a problem's files, inputs and solutions."""

import json

import pytest
from support import ADD


def findings(problem, *arguments):
    done = problem.judge("check", "--format", "json", *arguments)
    report = json.loads(done.stdout)
    assert (report["status"], report["ok"]) == (done.returncode, done.returncode == 0)
    return done.returncode, {(each["kind"], each["file"]) for each in report["findings"]}


@pytest.mark.slow
def test_starter_problem_has_no_findings(problem):
    problem.judge("init", "new")
    done = problem.judge("check", "--strict", "-C", "new")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.endswith("OK: no fault found\n")


def test_one_check_finds_every_mistake(problem):
    problem.configure("time_limit: 20s", "validator: valid.py", "generator: make.py")
    problem.write("valid.py", "assert '-' not in input()")
    problem.write("make.py", "print(1, 2)")
    problem.solution(ADD, "a")
    problem.solution(ADD, "b")
    # Only the invalid case would catch it.
    problem.solution("print(abs(sum(map(int, input().split()))))", "wrong_answer/unsigned")
    problem.case("negative", "-3 1\n", "-2\n")
    problem.case("twin", "1 2\r\n", "3\n")
    problem.case("wrong-twin", "1 2\n", "4\n")
    problem.write("cases/alone.in", "-1 1\n")
    problem.write("cases/lost.out", "")
    problem.write("cases/2.in.txt", "")
    assert findings(problem) == (
        2,
        {
            ("no_answer", "cases/alone.in"),
            ("no_input", "cases/lost.out"),
            ("stray_file", "cases/2.in.txt"),
            ("duplicate", "cases/twin.in"),
            ("conflict", "cases/wrong-twin.in"),
            ("duplicate", "solutions/b.py"),
            ("invalid_input", "cases/negative.in"),
            ("invalid_input", "cases/alone.in"),
            ("broken_program", "make.py"),
            ("failing", "solutions/a.py"),
            ("failing", "solutions/b.py"),
        },
    )


@pytest.mark.slow
def test_solution_that_only_an_invalid_case_catches_is_not_caught(problem):
    problem.configure("time_limit: 20s", "validator: valid.py")
    problem.write("valid.py", "assert '-' not in input()")
    problem.solution(ADD)
    problem.solution("print(3)", "wrong_answer/three")
    assert findings(problem) == (1, {("not_caught", "solutions/wrong_answer/three.py")})
    problem.case("negative", "-3 1\n", "-2\n")
    report = " ".join(problem.judge("check").stdout.split())
    assert "three.py is not caught" in report
    assert (
        "cases/negative.in is invalid: valid.py: AssertionError (at its line 1, `assert" in report
    )


@pytest.mark.slow
def test_slow_solution_is_a_warning_unless_strict(problem):
    problem.configure("time_limit: 2s")
    problem.solution("import time; time.sleep(1.02); print(3)")
    warnings = {("slow", "solutions/main.py"), ("no_validator", "judge.yaml")}
    assert findings(problem) == (0, warnings)
    problem.solution(ADD)
    assert findings(problem, "--strict") == (1, {("no_validator", "judge.yaml")})


@pytest.mark.parametrize(
    ("generator", "message"),
    [
        ("import os; print(os.urandom(8).hex(), 1)", "ignores its seed: seed 1 gave two different"),
        ("print(-1, 1)", "printed an invalid input, according to valid.py"),
    ],
)
def test_broken_generator_is_named(problem, generator, message):
    problem.configure("validator: valid.py", "generator: make.py")
    problem.write("valid.py", "assert '-' not in input()")
    problem.write("make.py", generator)
    problem.solution(ADD)
    done = problem.judge("check")
    assert done.returncode == 2 and f"make.py {message}" in " ".join(done.stdout.split())
    assert "seed 1" in " ".join(done.stdout.split())


def test_problem_with_nothing_in_it_says_what_to_add(problem):
    problem.write("new/judge.yaml", "")
    expected = {
        ("no_cases", "cases"),
        ("no_solutions", "solutions"),
        ("no_validator", "judge.yaml"),
    }
    assert findings(problem, "-C", "new") == (2, expected)


def test_bad_configuration_is_one_json_object(problem):
    problem.configure("time_limt: 1s")
    done = problem.judge("check", "--format", "json")
    assert done.returncode == 2 and "judge.yaml:1" in json.loads(done.stdout)["error"]
