"""`judge add` and `judge check` in a package."""

import json

import pytest
from packages import CRASH, ECHO, FINAL, WRONG, Package, acting

pytestmark = pytest.mark.slow


def test_add_writes_the_case_and_nothing_else(tmp_path):
    package = Package(tmp_path)
    package.submit("wrong_answer/no.py", WRONG)
    package.write("input_validators/word.py", "raise SystemExit(42 * input().isalpha())")
    input_file = package.write("../given", "b\r\n")
    before = package.contents()
    refused = package.judge("add", "a b", "--input", input_file)
    assert refused.returncode == 2 and "only letters, digits" in refused.stderr
    refused = package.judge("add", "b", "--input", package.write("../number", "1\n"))
    assert refused.returncode == 2 and "is invalid: input_validators/word.py" in refused.stderr
    done = package.judge("add", "b", "--input", input_file)
    assert "sets no time limit" in done.stderr and "to derive" not in done.stderr
    new = {package.path / f"data/secret/b.{end}": b"b\n" for end in ("in", "ans")}
    assert package.contents() == before | new


def test_answer_is_made_with_the_cases_own_arguments_and_files(tmp_path):
    package = Package(tmp_path, FINAL)
    package.submit("accepted/echo.py", "import sys; print(sys.argv[1], open('more').read())")
    package.write("data/secret/b.yaml", "args: [one]")
    package.write("data/secret/b.files/more", "two")
    refused = package.judge("add", "b", "--input", "data/secret/a.in")
    assert refused.returncode == 2 and "b.yaml would belong to that case" in refused.stderr
    package.write("data/secret/b.in", "b\n")
    assert package.judge("add", "--missing").returncode == 0
    assert (package.path / "data/secret/b.ans").read_text() == "one two\n"


def test_check_applies_the_submission_rules_and_writes_nothing(tmp_path):
    package = Package(tmp_path, FINAL, cases=("secret/a", "secret/b"))
    package.submit("wrong_answer/crashes_too.py", acting(a=WRONG, b=CRASH))
    package.submit("wrong_answer/right.py", ECHO + "# Not a copy.")
    package.submit("accepted/unknown.cobol", "")
    before = package.contents()
    done = package.judge("check", "--format", "json", "--time-limit", "20s")
    findings = json.loads(done.stdout)["findings"]
    errors = {each["kind"]: each["message"] for each in findings if each["severity"] == "error"}
    assert errors.keys() == {"not_judged", "failing", "not_caught"}
    assert "RTE on secret/b, but only AC or WA is permitted" in errors["failing"]
    assert errors["not_caught"] == "is not caught: no case gives WA; add one that does"
    assert (done.returncode, package.contents()) == (2, before)
