"""A command is one folder and one entry in the command table."""

import ast
import re
import shutil
import sys
from pathlib import Path

import pytest
from support import ADD, ROOT

FOLDERS = {
    path.parent.name.replace("try_once", "try"): path.parent.name
    for path in ROOT.glob("judge/commands/*/main.py")
}
COMMANDS = sorted(FOLDERS)
IMPORT_EVERY_MODULE = """
import importlib, pkgutil, judge
for module in pkgutil.walk_packages(judge.__path__, "judge."):
    if module.name != "judge.__main__":
        importlib.import_module(module.name)
print(judge.__file__)
"""


@pytest.fixture
def source(problem, tmp_path):
    """A copy of the judge's source, which `problem.judge` runs in place of the real one."""
    problem.environment["PYTHONPATH"] = str(tmp_path / "source")
    return Path(shutil.copytree(ROOT / "judge", tmp_path / "source/judge"))


def remove_table_entry(main, name):
    tree = ast.parse(main.read_text())
    (table,) = (node.value for node in tree.body if ast.unparse(node).startswith("_COMMANDS ="))
    index = [key.value for key in table.keys].index(name)
    del table.keys[index], table.values[index]
    main.write_text(ast.unparse(tree))


@pytest.mark.slow
@pytest.mark.parametrize("deleted", COMMANDS)
def test_deleting_a_command_breaks_no_other(problem, source, deleted):
    shutil.rmtree(source / "commands" / FOLDERS[deleted])
    remove_table_entry(source / "cli/main.py", deleted)
    imported = problem.judge(command=[sys.executable, "-c", IMPORT_EVERY_MODULE])
    assert imported.stdout == f"{source / '__init__.py'}\n"
    assert "no command is called" in problem.judge(deleted).stderr

    problem.configure("time_limit: 20s", "generator: generate.py")
    problem.write("generate.py", "import sys; print(sys.argv[1], 2)")
    problem.solution(ADD, "a")
    problem.solution(ADD, "b")
    arguments = {
        "run": "--html run.html",
        "try": "a --input cases/1.in",
        "init": "../new",
        "add": "new --seed 5",
        "check": "",
        "compare": "--budget 100ms --html compare.html",
        "stress": "--rounds 2",
        "slowest": "a --budget 100ms",
        "mutate": "a --rounds 2",
    }
    for command in COMMANDS:
        if command != deleted:
            done = problem.judge(command, *arguments.get(command, "--help").split())
            assert done.returncode == 0, done.stdout + done.stderr


def test_the_new_command_in_contributing_md_works(problem, source):
    page = (ROOT / "CONTRIBUTING.md").read_text().partition("## Add a command")[2]
    module, entry = re.findall(r"```python\n(.*?)```", page, re.S)[:2]
    (source / "commands/count").mkdir()
    (source / "commands/count/__init__.py").touch()
    (source / "commands/count/main.py").write_text(module)
    main = source / "cli/main.py"
    main.write_text(main.read_text().replace("_COMMANDS = {\n", f"_COMMANDS = {{\n{entry}"))
    problem.solution(ADD)
    assert "count the cases" in problem.judge("--help").stdout
    assert problem.judge("count").stdout == "1 case\n"
    assert problem.judge("count", "-C", "missing").returncode == 2
