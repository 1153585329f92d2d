"""A plain `judge run` does not import the modules of other features, so that it starts quickly."""

import re
import sys

from support import ADD

OTHER_FEATURES = re.compile(
    r"(jinja2|watchfiles|hashlib|pickle|xml|statistics|json|email)\b"
    r"|judge\.(judging\.validators|checkers\.protocols|testgen|languages\.building\.builder"
    r"|formats\.kattis|output\.html|commands\.(?!run\b)|commands\.run\.watch)"
)


def test_plain_run_imports_no_other_feature(problem, tmp_path):
    # tabulate imports wcwidth if it can. judge does not depend on wcwidth, but a test tool does,
    # so this makes the imports the same as in a user's installation.
    (tmp_path / "without").mkdir()
    (tmp_path / "without/wcwidth.py").write_text("raise ImportError")
    problem.environment["PYTHONPATH"] = str(tmp_path / "without")
    problem.solution(ADD)
    done = problem.judge(command=[sys.executable, "-X", "importtime", "-m", "judge"])
    imported = re.findall(r"^import time:.*\| +(\S+)$", done.stderr, re.M)
    assert done.returncode == 0 and "judge.judging.judge_problem" in imported
    assert [name for name in imported if OTHER_FEATURES.match(name)] == []
