"""A plain `judge run` starts quickly: it imports no other feature, and starts a launcher early."""

import re
import sys

import pytest
from support import ADD

OTHER_FEATURES = re.compile(
    r"(tabulate|jinja2|watchfiles|hashlib|pickle|xml|statistics|json|email)\b"
    r"|judge\.(judging\.validators|checkers\.protocols|testgen|languages\.building\.builder"
    r"|formats\.kattis|output\.html|commands\.(?!run\b)|commands\.run\.watch)"
)


def test_plain_run_imports_no_other_feature(problem):
    problem.solution(ADD)
    done = problem.judge(command=[sys.executable, "-X", "importtime", "-m", "judge"])
    imported = re.findall(r"^import time:.*\| +(\S+)$", done.stderr, re.M)
    assert done.returncode == 0 and "judge.judging.judge_problem" in imported
    assert [name for name in imported if OTHER_FEATURES.match(name)] == []


@pytest.mark.parametrize("arguments", [("--help",), ("no-such-solution",)])
def test_launcher_that_was_started_early_is_stopped_if_nothing_runs(problem, arguments):
    script = (
        "import contextlib, os\n"
        "from judge.cli.main import main\n"
        "with contextlib.suppress(SystemExit): main()\n"
        "try: os.waitpid(-1, os.WNOHANG)\n"
        "except ChildProcessError: print('no child is left')"
    )
    done = problem.judge("run", *arguments, command=[sys.executable, "-c", script])
    assert done.stdout.endswith("no child is left\n")
