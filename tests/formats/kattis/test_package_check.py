"""`judge check` on packages."""

import pytest
from packages import FINAL, WRONG, Package, acting

LIMIT = "limits: {time_limit: 20}"
STRICT = (
    "import re, sys\nsys.exit(42 if re.fullmatch(rb'\\w+\\n', sys.stdin.buffer.read()) else 43)"
)


@pytest.mark.slow
def test_validator_sees_the_real_bytes(tmp_path):
    package = Package(tmp_path, LIMIT)
    package.write("input_validators/v.py", STRICT)
    package.case("secret/crlf", "crlf\r\n")
    package.case("secret/cut", "cut")
    package.write("data/secret/new.in", "new".encode("utf-8-sig"))
    package.submit("wrong_answer/no.py", acting(crlf=WRONG))
    found = package.findings()
    invalid = [("invalid_input", f"data/secret/{name}.in") for name in ("crlf", "cut", "new")]
    assert list(found) == [("no_answer", "data/secret/new.in"), *invalid]
    assert "LF after every line" in found[invalid[0]]

    # The submission read the normalized input, so the invalid file did not cause its failure.
    assert package.verdicts("no", "--case", "crlf") == {"wrong_answer/no.py": "WA"}


@pytest.mark.slow
def test_each_broken_validator_is_named_and_the_others_still_run(tmp_path):
    package = Package(tmp_path, LIMIT, cases=("secret/a", "secret/b-"))
    package.write("input_validators/v/main.py", "raise SystemExit(42)")
    package.write("input_validators/v2.py", "def (:")
    package.write("input_validators/v3.py", "import missing")
    package.write("input_validators/w.py", STRICT)
    assert list(package.findings()) == [
        ("invalid_input", "data/secret/b-.in"),
        ("broken_program", "input_validators/v2.py"),
        ("broken_program", "input_validators/v3.py"),
    ]


@pytest.mark.slow
def test_sample_may_be_repeated_once_under_secret(tmp_path):
    package = Package(tmp_path, LIMIT, cases=("sample/a", "secret/a"))
    package.write("input_validators/v.py", STRICT)
    assert package.findings() == {}
    package.case("secret/more/a")
    assert "of data/secret/a.in" in package.findings()["duplicate", "data/secret/more/a.in"]


@pytest.mark.slow
def test_large_tolerances_in_flags(tmp_path):
    package = Package(tmp_path, FINAL, LIMIT, cases=("secret/a", "secret/b", "secret/c"))
    package.write("input_validators/v.py", STRICT)
    package.write("data/secret/b.yaml", "output_validator_args: [float_tolerance, 1e9]")
    package.write("data/secret/c.yaml", "output_validator_args: [float_absolute_tolerance, 2]")
    assert "write 1e-9" in " ".join(package.judge().stderr.split())
    assert list(package.findings()) == [
        ("accepts_wrong", "data/secret/b.in"),
        ("may_accept_wrong", "data/secret/c.in"),
    ]


def test_output_validator_that_accepts_anything(tmp_path):
    package = Package(tmp_path, FINAL, LIMIT)
    package.write("output_validator/v.py", "raise SystemExit(42)")
    assert "exit with 42 only" in package.findings()["accepts_wrong", "output_validator/v.py"]


def test_permitted_failure_is_not_shown_for_a_submission_that_is_not_caught(tmp_path):
    package = Package(tmp_path, FINAL, LIMIT, cases=("secret/a", "secret/b"))
    package.submit("wrong_answer/no.py", acting(b=WRONG))
    package.write(
        "submissions/submissions.yaml", "wrong_answer/no.py: {secret/a: {required: [WA]}}"
    )
    printed = package.judge("check").stdout
    assert "is not caught" in printed and "rerun:" not in printed
