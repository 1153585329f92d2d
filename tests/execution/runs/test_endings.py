"""Crashes, exit statuses, and programs that never start."""

import os

import pytest
from support import ADD


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import os; os.kill(os.getpid(), 9)", "killed by SIGKILL"),
        ("import os; os.kill(0, 15)", "killed by SIGTERM"),
        ("import ctypes; ctypes.string_at(0)", "killed by SIGSEGV"),
        ("print(3); raise SystemExit(7)", "exit status 7"),
        ("print(3); raise SystemExit(127)", "exit status 127"),
        ("print(3); 1 / 0", "exit status 1: ZeroDivisionError"),
        ("def down(): down()\ndown()", "RecursionError"),
        ("eval('1 +')", "SyntaxError"),
        ("raise SystemExit('SyntaxError: in the input')", "in the input"),
    ],
)
def test_crash_is_rte_with_its_cause(problem, source, expected):
    result = problem.result(source)
    assert result["verdict"] == "RTE"
    assert expected in result["message"]


@pytest.mark.parametrize("source", [b"print(3", b"if 1:\nprint(3)\n", b"print('\xff')\n"])
def test_source_that_does_not_parse_is_ce_on_every_case(problem, source):
    problem.case("2", "", "")
    problem.write("solutions/main.py", source)
    report = problem.report()
    assert [row["verdict"] for row in report["results"]] == ["CE", "CE"]
    assert report["status"] == 1


def test_missing_interpreter_is_je_and_names_it(problem):
    problem.configure("languages:", "  python:", "    run: no-such-pypy {source}")
    problem.solution(ADD)
    report = problem.report()
    assert (report["status"], report["results"][0]["verdict"]) == (2, "JE")
    assert "install no-such-pypy" in report["results"][0]["message"]


def test_limit_that_stopped_the_run_comes_before_a_crash(problem):
    problem.configure("time_limit: 20s", "memory_limit: 32MB", "output_limit: 1KB")
    problem.solution("held = b'x' * (40 << 20); print('x' * 2000); 1 / 0", "a")
    problem.solution("print('x' * 2000); 1 / 0", "b")
    assert [row["verdict"] for row in problem.report()["results"]] == ["MLE", "OLE"]


@pytest.mark.parametrize(
    ("name", "source"), [("PYTHONOPTIMIZE", "assert 0"), ("PYTHONINTMAXSTRDIGITS", "str(10**4500)")]
)
def test_callers_python_settings_change_no_verdict(problem, name, source):
    problem.environment[name] = "5000"
    assert problem.result(f"{source}; print(3)")["verdict"] == "RTE"


@pytest.mark.only("fresh", "fast")
def test_module_edited_within_a_second_is_read_again(problem):
    problem.environment.pop("PYTHONDONTWRITEBYTECODE", None)
    problem.solution("import helper")
    for number, verdict in ((3, "AC"), (4, "WA")):
        os.utime(problem.solution(f"print({number})", "helper"), (1e9, 1e9))
        assert problem.result(None, "main")["verdict"] == verdict


def test_edited_solution_is_judged_again(problem):
    assert problem.result("print(3)")["verdict"] == "AC"
    assert problem.result("print(4)")["verdict"] == "WA"
