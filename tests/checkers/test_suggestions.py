"""The `--checker` that the message of a WA suggests."""

import pytest

from judge.checkers.names import parse_checker
from judge.checkers.suggest import checker_advice

MANY = "0.5\n" * 100_000


@pytest.mark.parametrize(
    ("answer", "output", "name"),
    [
        ("1 2\n", "1  2 \r\n\n", "tokens"),
        ("YES\nNO\n", "Yes no", "tokens-nocase"),
        ("0.5", "0.500000", "float=1e-9"),
        ("3", "3.0", "float=1e-9"),
        ("0.0", "-0.0", "float=1e-9"),
        ("1E-7 0.3333333", "1e-7 0.333333", "float=1e-6"),
        ("Case 1: 0.333333333", "Case 1: 0.333333", "float=1e-6"),
        ("0.123456", "0.123457", "float=1e-6"),
        ("1234567.000000", "1.23457e+06", "float=1e-5"),
        ("123456.700000", "123457", "float=1e-5"),
        ("12.000040", "12", "float=1e-5"),
        ("3.14159265", "3.1416", "float=1e-5"),
        ("0.5 0.333333333", "0.50 0.333", "float=1e-3"),
        ("0.666667", "0.66", "float=1e-2"),
        ("3.14159", "3.1", None),
        ("3.14", "3.15", None),
        ("1000000.5", "1000900.5", None),
        ("1000.5", "1000", None),
        ("1000000007", "1000000008", None),
        ("1000000007", "1e+09", None),
        ("1000000007.0", "1000000008.0", None),
        ("123456789012345678", "123456789012345679.0", None),
        ("0011", "11", None),
        ("0.5", "nan", None),
        ("YES 0.5", "yes 0.50", "float-nocase=1e-9"),
        ("0.333333333 NO", "0.333 no", "float-nocase=1e-3"),
        ("YES 3.14", "yes 3.15", None),
        ("YES 1000000007", "yes 1000000008", None),
        ("YES\nNO\n", "yes\nyes\n", None),
        ("É", "é", None),
        ("1 2", "1", None),
        ("0.5", "0.50 1", None),
        ("1", "", None),
        pytest.param(f"0.5 {MANY} 1000000007", f"0.50 {MANY} 1000000008", None, id="late integer"),
        pytest.param(f"0.5 {MANY} 0.1234", f"0.50 {MANY} 0.123", "float=1e-3", id="late error"),
    ],
)
def test_the_strictest_checker_that_accepts_is_named(tmp_path, answer, output, name):
    (tmp_path / "answer").write_text(answer)
    (tmp_path / "output").write_text(output)
    advice = checker_advice(tmp_path / "answer", tmp_path / "output")
    assert (advice and advice.partition("use ")[2]) == (name and f"`--checker {name}`")


@pytest.mark.parametrize(
    ("current", "output"), [("float=1e-6", "yes 0.333333333"), ("tokens-nocase", "YES 0.333333")]
)
def test_the_suggestion_keeps_what_the_current_checker_allows(tmp_path, current, output):
    (tmp_path / "answer").write_text("YES 0.333333333")
    (tmp_path / "output").write_text(output)
    advice = checker_advice(tmp_path / "answer", tmp_path / "output", parse_checker(current))
    assert advice.endswith("`--checker float-nocase=1e-6`")


@pytest.mark.slow
def test_letter_case_and_rounding_together(problem):
    problem.case("1", "1\n", "YES 0.333333333\n")
    assert problem.result("print('yes 0.333333')")["message"].endswith(
        "allows any letter case and an error of 1e-6, use `--checker float-nocase=1e-6`"
    )
    assert problem.result(None, "--checker", "float-nocase=1e-6")["verdict"] == "AC"
    problem.configure("checker: float-nocase=1e-6")
    assert problem.result()["verdict"] == "AC"
    assert problem.result("print('yes 0.3334')")["verdict"] == "WA"


@pytest.mark.slow
def test_the_verdict_stays_and_the_named_checker_accepts(problem):
    problem.case("1", "1\n", "YES\n")
    problem.solution("print('yes')")
    problem.solution("print('yes')", "wrong_answer/on_purpose")
    messages = {row["solution"]: row["message"] for row in problem.report()["results"]}
    assert messages["solutions/main.py"].endswith(
        "if the statement allows any letter case, use `--checker tokens-nocase`"
    )
    assert "--checker" not in messages["solutions/wrong_answer/on_purpose.py"]
    assert problem.result(None, "main")["verdict"] == "WA"
    assert problem.result(None, "main", "--checker", "tokens-nocase")["verdict"] == "AC"
