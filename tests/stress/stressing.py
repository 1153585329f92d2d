"""A + B with a generator, and ways to stress it."""

import json
import shutil
import textwrap
from pathlib import Path

from support import ADD, Folder

PROBLEMS = Path(__file__).with_name("problems")
PAIR = "print(random.randint(0, 99), random.randint(0, 99))"
READ = "a, b = map(int, input().split())\n"
# With PAIR, seed 2 is the first to give a small `a`.
WRONG_FOR_SMALL_A = READ + "print(a + b + (3 <= a < 10))"


class Stressed(Folder):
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
        shutil.rmtree(self.path)
        shutil.copytree(PROBLEMS / name, self.path)

    def stress(self, *arguments):
        self.last = self.judge("stress", "--format", "json", "-j", "1", *arguments)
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
