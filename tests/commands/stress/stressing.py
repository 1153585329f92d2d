"""An A + B problem with a generator, and helpers that run `judge stress` on it."""

import json
import shutil
import sys
import textwrap
from pathlib import Path

from support import ADD, JUDGE, Folder

PROBLEMS = Path(__file__).with_name("problems")
PAIR = "print(random.randint(0, 99), random.randint(0, 99))"
READ = "a, b = map(int, input().split())\n"
# With PAIR, seed 2 is the first to give a small `a`.
WRONG_FOR_SMALL_A = READ + "print(a + b + (3 <= a < 10))"
_WITH_OTHER_LIMITS = """\
import functools, sys
from judge.cli.main import main
from judge.commands.stress import shrink
shrink.Budget = functools.partial(shrink.Budget, **{budget})
shrink._GRACE_S = {grace_s} or shrink._GRACE_S
sys.exit(main())
"""


class Stressed(Folder):
    """A problem folder that has a generator and a reference solution."""

    command = JUDGE

    def __init__(self, tmp_path):
        super().__init__(tmp_path / "problem")
        self.settings("reference: solutions/right.py")
        self.solution(ADD, "right")
        self.generator(PAIR)

    def settings(self, *lines):
        self.configure("time_limit: 20s", "generator: generate.py", *lines)

    def generator(self, body):
        prelude = "import random, sys\nseed = int(sys.argv[1])\nrandom.seed(seed)\n"
        self.write("generate.py", prelude + textwrap.dedent(body) + "\n")

    def copy(self, name):
        """Replace the problem with a copy of one in problems/."""
        shutil.rmtree(self.path)
        shutil.copytree(PROBLEMS / name, self.path)

    def limit_shrinking(self, grace_s=None, **budget):
        """Make later runs use other limits for shrinking. The command has no options for these."""
        script = _WITH_OTHER_LIMITS.format(budget=budget, grace_s=grace_s)
        self.command = [sys.executable, "-c", script]

    def stress(self, *arguments):
        self.last = self.judge(
            "stress", "--format", "json", "-j", "1", *arguments, command=self.command
        )
        report = json.loads(self.last.stdout)
        assert (report["status"], report["ok"]) == (self.last.returncode, not self.last.returncode)
        assert not list(self.temporary.iterdir())
        return report

    def failure(self, *arguments):
        report = self.stress(*arguments)
        assert report["status"] == 1, report
        return report["failure"]

    def error(self, *arguments):
        report = self.stress(*arguments)
        assert (report["status"], report["failure"]) == (2, None)
        return report["error"]
