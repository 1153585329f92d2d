"""Build small Kattis packages. Each input is one word, which tells a submission what to do."""

import json
import textwrap

from support import Folder

from judge.formats.load import Selection, load_problem

FINAL = "problem_format_version: 2025-09"
ECHO = "print(input())\n"


def acting(**actions):
    """Return a submission that echoes its input, but runs the given code for the given words."""
    return f"word = input()\nexec({actions!r}.get(word, 'print(word)'))\n"


WRONG, CRASH = "print('no')", "raise SystemExit(3)"


class Package(Folder):
    """A package that starts with one case and one accepted submission, which echoes its input."""

    def __init__(self, tmp_path, *lines, cases=("secret/a",)):
        super().__init__(tmp_path / "package")
        self.write("problem.yaml", "\n".join(lines) + "\n")
        for name in cases:
            self.case(name)
        self.submit("accepted/echo.py", ECHO)

    def case(self, name, input_text=None, answer=None):
        word = name.rpartition("/")[2] + "\n"
        self.write(f"data/{name}.in", input_text or word)
        self.write(f"data/{name}.ans", answer or word)

    def submit(self, name, source):
        self.write(f"submissions/{name}", textwrap.dedent(source))

    def load(self, **selection):
        self.notes = []
        return load_problem(Selection(self.path, **selection), self.notes.append)

    def contents(self):
        return {path: path.is_file() and path.read_bytes() for path in self.path.rglob("*")}

    def verdicts(self, *arguments):
        """Return each submission's verdicts, by its path from submissions/."""
        self.last = self.report("--time-limit", "20s", *arguments)
        verdicts = {}
        for row in self.last["results"]:
            name = row["solution"].removeprefix("submissions/")
            verdicts[name] = f"{verdicts.get(name, '')} {row['verdict']}".strip()
        return verdicts

    def findings(self):
        """Return the message of each finding of `judge check`, by its kind and file."""
        report = json.loads(self.judge("check", "--format", "json").stdout)
        return {(each["kind"], each["file"]): each["message"] for each in report["findings"]}
