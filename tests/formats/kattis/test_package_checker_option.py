"""The option `--checker` in a Kattis package."""

import pytest
from packages import Package


@pytest.mark.slow
def test_the_option_replaces_the_validator_flags(tmp_path):
    package = Package(tmp_path, "validator_flags: float_tolerance 0.1", cases=())
    package.case("secret/a", "1.01\n", "1.00\n")
    assert package.verdicts() == {"accepted/echo.py": "AC"}
    assert package.verdicts("--checker", "float=1e-6") == {"accepted/echo.py": "WA"}
    problem = package.load(checker="tokens")
    assert "replaces the package's validator flags: `float_tolerance 0.1`" in package.notes[-1]
    assert not problem.make_case("new", tmp_path, tmp_path).checker_arguments
    assert not any(case.checker_arguments for case in problem.time_limit_rule.cases)
