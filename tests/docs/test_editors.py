"""Use the editor settings in docs/editors.md on the judge's real reports."""

import json
import os
import re
import shlex

import pytest
from support import JUDGE, ROOT, needs

PAGE = (ROOT / "docs/editors.md").read_text(encoding="utf-8")
LONG_NAME = "a very long name, " * 5 + "really.cpp"
# Each source, with the compiler that it needs and the lines that an editor must offer.
SOURCES = {
    LONG_NAME: ("g++", [2, 3], "int main() {\n  int x = y;\n  return z;\n}"),
    "template.cpp": (
        "g++",
        [4],
        "#include <algorithm>\nstruct P {} a[2];\nint main() {\n  std::sort(a, a + 2);\n}",
    ),
    "my crash.cpp": ("g++", [3], "int main() {\n  int *volatile p = 0;\n  return *p;\n}"),
    "exception.py": ("sh", [3], "import sys\nprint('a.py:9: no', file=sys.stderr)\n1 // 0"),
    "syntax.py": ("sh", [2], "x = 1\nif x"),
    "wrong.py": ("sh", [], "print('wrong.py:1: no')"),
    "types.rs": ("rustc", [2], 'fn main() {\n    let x: i32 = "";\n}'),
    "types.go": ("go", [3], "package main\nfunc main() {\n  missing()\n}"),
    "Types.java": ("javac", [2], 'class Types {\n  int x = "";\n}'),
}
every_source = pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=needs(each[0]), id=name[-14:]) for name, each in SOURCES.items()],
)
pytestmark = pytest.mark.slow


def code_block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.S)[1]


@pytest.fixture
def source(problem, name):
    """The path of the source. Its case has text that looks like the position of an error."""
    problem.case("1", "1.in:7: no\n", "1.out:8:2: no\n")
    problem.write("../bin/judge", f'#!/bin/sh\nexec {shlex.join(JUDGE)} "$@"\n').chmod(0o755)
    problem.environment["PATH"] = f"{problem.path.parent}/bin:{os.environ['PATH']}"
    return problem.write(f"solutions/{name}", SOURCES[name][2] + "\n")


@every_source
def test_the_problem_matcher_of_vs_code(problem, name, source):
    (task,) = json.loads(code_block("json"))["tasks"]
    pattern = task["problemMatcher"]["pattern"]
    report = problem.judge(name, command=[task["command"]], cwd=source.parent).stdout
    matches = filter(None, (re.match(pattern["regexp"], line) for line in report.splitlines()))
    found = [
        (source.parent / each[pattern["file"]], int(each[pattern["line"]])) for each in matches
    ]
    assert found == [(source, line) for line in SOURCES[name][1]], report


@needs("vim")
@every_source
def test_make_in_vim(problem, name, source):
    problem.write("../vimrc", "filetype plugin on\n" + code_block("vim"))
    entries = "map(filter(getqflist(), 'v:val.valid'), '[bufname(v:val.bufnr), v:val.lnum]')"
    save = f"call writefile([json_encode([expand('%'), line('.'), {entries}])], '../vim.json')"
    path = f"solutions/{name}"
    vim = ["vim", "-N", "-n", "-i", "NONE", "-u", "../vimrc", "-es"]
    problem.judge("+1", "+silent make", f"+{save}", "+qall!", path, command=vim)
    file, line, found = json.loads((problem.path.parent / "vim.json").read_text())
    lines = SOURCES[name][1]
    assert found == [[path, each] for each in lines]
    assert (file, line) == (path, lines[0] if lines else 1)
