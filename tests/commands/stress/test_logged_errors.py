"""Errors that shrinking ignores are shown with JUDGE_LOG=debug."""

import re

import pytest
from stressing import Stressed

# This checker reports its own failure, which is a JE, on every input except the generated one.
CHECKER = """\
import sys
a, b = map(int, open(sys.argv[1]).read().split())
if (a, b) != (2, 2):
    print("too small for me", file=sys.stderr)
    sys.exit(3)
sys.exit(int(open(sys.argv[2]).read()) != a + b)
"""


@pytest.mark.slow
def test_judge_error_during_shrinking_is_logged(tmp_path):
    problem = Stressed(tmp_path)
    problem.settings(
        "reference: solutions/right.py",
        "checker: {program: check.py, protocol: testlib}",
        "validator: validate.py",
    )
    problem.generator("print(2, 2 + (seed > 1))")
    problem.write("check.py", CHECKER)
    problem.write("validate.py", "import sys; sys.exit(len(sys.stdin.read().split()) != 2)")
    problem.solution("print(-1)", "wrong")
    problem.limit_shrinking(tries=12)
    problem.environment["JUDGE_LOG"] = "debug"
    assert problem.failure()["input"] == "2 2\n"
    assert re.search(r"^judge: debug: \S+ shrinking: .*too small for me", problem.last.stderr, re.M)
