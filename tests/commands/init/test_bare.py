"""`judge init --bare`."""

import os

import pytest
from support import ADD, Folder, needs

JAVA = "public class Solver { public static void main(String[] a) { System.out.println(3); } }"


@pytest.fixture
def contest(tmp_path):
    folder = Folder(tmp_path / "contest")
    folder.environment["XDG_CONFIG_HOME"] = str(tmp_path)
    return folder


def use_template(contest, name, source):
    contest.write("../judge/config.yaml", f"template: {name}\n")
    contest.write(f"../judge/{name}", source)


def test_each_problem_has_settings_a_solution_and_no_cases(contest):
    done = contest.judge("init", "--bare", "A", "round/B")
    assert done.returncode == 0
    for name in ("A", "round/B"):
        folder = contest.path / name
        settings = (folder / "judge.yaml").read_text()
        assert settings == "time_limit: 2s\nmemory_limit: 256MB\nchecker: tokens\n"
        assert os.listdir(folder / "cases") == []
        assert "int main()" in (folder / f"solutions/{folder.name}.cpp").read_text()
        assert f"  {name}/solutions/{folder.name}.cpp\n" in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("template", "source", "folder", "solution"),
    [
        ("template.py", ADD, "A", "A.py"),
        ("template.py", f"import queue; queue.Queue; {ADD}", "queue", "main.py"),
        ("template.py", ADD, "-a b", "main.py"),
        ("template.py", ADD, ".", "contest.py"),
        pytest.param("template.java", JAVA, "A", "Solver.java", marks=needs("javac")),
    ],
)
def test_the_template_becomes_a_solution_that_runs(contest, template, source, folder, solution):
    use_template(contest, template, source)
    assert contest.judge("init", "--bare", "--", folder).returncode == 0
    assert (contest.path / folder / "solutions" / solution).read_text() == source
    contest.write(f"{folder}/cases/1.in", "1 2\n")
    contest.write(f"{folder}/cases/1.out", " 3\n")
    assert contest.report("-C", f"./{folder}", "--time-limit", "20s")["ok"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--bare A old", "old already has solutions/old.cpp"),
        ("A --bare file/B", "file is not a folder"),
        ("--bare A link", "link is not a folder"),
        ("--bare A ./A/", "A is given twice"),
        # This mistake is found only after the first two problems have been written.
        ("--bare new/A . new/A/judge.yaml", "cannot create new/A/judge.yaml"),
        ("A B", "add --bare"),
    ],
)
def test_one_bad_name_means_that_nothing_is_written(contest, arguments, message):
    solution = contest.write("old/solutions/old.cpp", "my solution")
    contest.write("file", "")
    (contest.path / "link").symlink_to("missing")
    before = sorted(contest.path.rglob("*"))
    done = contest.judge("init", *arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert sorted(contest.path.rglob("*")) == before
    assert solution.read_text() == "my solution"


@pytest.mark.slow
def test_a_template_in_no_language_is_refused(contest):
    use_template(contest, "template.txt", "")
    done = contest.judge("init", "--bare", "A")
    assert (done.returncode, os.listdir(contest.path)) == (2, [])
    assert "template.txt: no language has the extension" in done.stderr
