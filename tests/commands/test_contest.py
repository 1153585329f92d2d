"""`judge run` and `judge check` in a folder of problems."""

import json
import os
import re
import shlex
import shutil
import signal
from xml.etree import ElementTree

import pytest
from support import ADD, Folder, finish, skip_without_sandbox, wait_until
from terminal_output import terminal_output

from judge.formats.load import find_contest

POLYGON_XML = """\
<problem short-name="sum"><judging><testset name="tests">
<time-limit>20000</time-limit><memory-limit>268435456</memory-limit><test-count>1</test-count>
<input-path-pattern>tests/%02d</input-path-pattern>
<answer-path-pattern>tests/%02d.a</answer-path-pattern>
<tests><test method="manual"/></tests></testset></judging>
<assets><solutions><solution tag="main"><source path="solutions/main.py" type="python.3"/>
</solution></solutions></assets></problem>
"""
WRONG = "print(4)"


class Contest(Folder):
    def native(self, name, source=ADD, settings=""):
        self.write(f"{name}/judge.yaml", f"time_limit: 20s\n{settings}\n")
        self.write(f"{name}/solutions/main.py", source)
        self.write(f"{name}/cases/1.in", "1 2\n")
        self.write(f"{name}/cases/1.out", "3\n")

    def kattis(self, name):
        self.write(f"{name}/problem.yaml", "name: Echo\n")
        self.write(f"{name}/judge.yaml", "time_limit: 20s\n")
        self.write(f"{name}/submissions/accepted/main.py", ADD)
        self.write(f"{name}/data/secret/1.in", "1 2\n")
        self.write(f"{name}/data/secret/1.ans", "3\n")

    def polygon(self, name, source=ADD):
        self.write(f"{name}/problem.xml", POLYGON_XML)
        self.write(f"{name}/judge.yaml", "checker: tokens\n")
        self.write(f"{name}/solutions/main.py", source)
        self.write(f"{name}/tests/01", "1 2\n")
        self.write(f"{name}/tests/01.a", "3\n")

    def loose(self, name, *sources):
        for source in sources:
            self.write(f"{name}/{source}", ADD)
        self.write(f"{name}/test/sample-1.in", "1 2\n")
        self.write(f"{name}/test/sample-1.out", "3\n")

    def zip(self, name, *, keep=False):
        shutil.make_archive(str(self.path / name), "zip", self.path / name)
        if not keep:
            shutil.rmtree(self.path / name)

    def found(self):
        return find_contest(self.path, with_loose_files=True)


@pytest.fixture
def contest(tmp_path):
    return Contest(tmp_path / "round")


@pytest.fixture
def three(contest):
    """A contest with a broken problem, a failing one and a good one."""
    contest.native("A", settings="zzz: 1")
    contest.native("B", WRONG)
    contest.native("C")
    return contest


def statuses(report):
    return [(each["folder"], each["status"]) for each in report["problems"]]


def summary_of(text):
    return [line.split() for line in text.partition("=== Summary ===\n")[2].splitlines()]


@pytest.mark.slow
@pytest.mark.parametrize("command", ["run", "check"])
def test_every_format_is_judged_in_natural_order(contest, command):
    contest.native("p10")
    contest.kattis("p2")
    contest.polygon("P3")
    contest.polygon("p4")
    contest.zip("p4")
    done = contest.judge(command, "-C", "round", "--format", "json", cwd=contest.path.parent)
    report = json.loads(done.stdout)
    assert list(report) == ["schema", "ok", "status", "problems"]
    assert statuses(report) == [("p2", 0), ("P3", 0), ("p4.zip", 0), ("p10", 0)]
    assert (done.returncode, report["ok"], done.stdout.count("\n")) == (0, True, 1)
    alone = json.loads(contest.judge(command, "-C", "p2", "--format", "json").stdout)
    assert list(report["problems"][0]) == ["folder", *alone]
    assert os.listdir(contest.temporary) == []


def test_broken_problem_does_not_stop_the_others(three):
    report = three.report()
    assert (report["status"], statuses(report)) == (2, [("A", 2), ("B", 1), ("C", 0)])
    assert report["problems"][0] == {"folder": "A", **three.report("-C", "A")}
    shutil.rmtree(three.path / "A")
    assert three.report()["status"] == 1


@pytest.mark.slow
def test_table_ends_with_one_summary_and_has_paths_from_here(three):
    three.write("C/solutions/notes.txt", "")
    done = three.judge("-C", "round", cwd=three.path.parent)
    rows = summary_of(done.stdout)
    assert [row[:3] for row in rows[2:5]] == [
        ["A", "ERROR", "-"],
        ["B", "FAILED", "0/1"],
        ["C", "OK", "1/1"],
    ]
    assert "\nA: round/A/judge.yaml:2: unknown key" in done.stdout
    assert "\nB: round/B/solutions/main.py: WA on 1\n" in done.stdout
    assert done.stdout.endswith("\nERROR: 1 of 3 problems OK, 1 failed, 1 with an error\n")
    assert "judge: error: round/A/judge.yaml:2: " in done.stderr
    assert "judge: note: round/C: not judged" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["native", "zip", "loose", "dash"])
def test_rerun_command_works_from_the_contest_folder(contest, kind):
    if kind == "zip":
        contest.polygon("a b", WRONG)
        contest.zip("a b")
    elif kind == "loose":
        contest.loose("A")
        contest.write("A/a.py", WRONG)
    else:
        contest.native("-x" if kind == "dash" else "A", WRONG)
    command = re.search(r"rerun: (.*)", contest.judge("--time-limit", "19s").stdout)[1]
    again = contest.judge(command=shlex.split(command))
    assert again.returncode == 1 and "(19s, " in again.stdout and "Summary" not in again.stdout


@pytest.mark.slow
def test_check_counts_the_findings_of_each_problem(three):
    done = three.judge("check")
    assert summary_of(done.stdout)[2:5] == [
        ["A", "ERROR", "-", "-"],
        ["B", "FAILED", "1", "1"],
        ["C", "OK", "0", "1"],
    ]
    strict = json.loads(three.judge("check", "--strict", "--format", "json").stdout)
    assert statuses(strict) == [("A", 2), ("B", 1), ("C", 1)]


def test_junit_is_one_document(three):
    three.polygon("D")
    three.zip("D")
    root = ElementTree.fromstring(three.judge("--format", "junit").stdout)
    assert [root.get(key) for key in ("name", "tests", "failures", "errors")] == ["round", *"411"]
    assert [suite.get("name") for suite in root][:2] == ["A/judge", "B/solutions/main.py"]
    packages = [test.get("classname").rpartition(".")[0] for test in root.iter("testcase")]
    assert packages == ["A", "B", "C", "sum (D.zip)"]


def test_markdown_has_a_heading_for_each_problem(three):
    text = three.judge("--format", "markdown").stdout
    headings = re.findall(r"(?m)^# (.*)", text)
    assert headings == ["A (1 of 3)", "B (2 of 3)", "C (3 of 3)", "Summary"]
    assert re.search(r"(?m)^\| B +\| FAILED +\| 0/1 ", text) and "**ERROR:** judge.yaml:2" in text


@pytest.mark.slow
def test_html_page_links_to_a_page_for_each_problem(three):
    three.native("<b> #1")
    assert three.judge("-C", "round", "--html", "r.html", cwd=three.path.parent).returncode == 2
    page = (three.path / "r.html").read_text()
    links = re.findall(r'<a href="(.*?)"', page)
    assert links == ["r-%3Cb%3E%20%231.html", "r-A.html", "r-B.html", "r-C.html"]
    assert "&lt;b&gt; #1" in page and "2 of 4 problems OK" in page
    assert "unknown key" in (three.path / "r-A.html").read_text()
    assert "FAILED: 0 of 1 solution passed" in (three.path / "r-B.html").read_text()


@pytest.mark.slow
def test_options_apply_to_each_problem(contest):
    contest.native("A")
    contest.native("B")
    contest.write("B/cases/2.in", "2 2\n")
    contest.write("B/cases/2.out", "4\n")
    for is_reused in (False, True):
        problems = contest.report("--changed", "--time-limit", "30s", "--case", "1")["problems"]
        assert [each["limits"]["time_s"] for each in problems] == [30, 30]
        assert [row["reused"] for each in problems for row in each["results"]] == [is_reused] * 2
    assert statuses(contest.report("--case", "2")) == [("A", 2), ("B", 0)]


@pytest.mark.slow
def test_sandbox_applies_to_each_problem(contest):
    skip_without_sandbox()
    for name, other in ("AB", "BA"):
        answer = str(contest.path / other / "cases/1.out")
        contest.native(name, f"import os; print(3 + os.path.exists({answer!r}))")
    assert statuses(contest.report()) == [("A", 1), ("B", 1)]
    assert statuses(contest.report("--sandbox")) == [("A", 0), ("B", 0)]


@pytest.mark.slow
@pytest.mark.parametrize("command", ["run", "check"])
@pytest.mark.parametrize("output", ["table", "json"])
def test_interrupt_gives_the_summary_so_far(contest, command, output):
    started = contest.path.parent / "started"
    contest.native("A")
    contest.native("B", f"import time; open({str(started)!r}, 'w'); time.sleep(60)")
    contest.native("C")
    process = contest.start(command, "--format", output, "--time-limit", "60s")
    try:
        wait_until(started.exists)
    finally:
        process.send_signal(signal.SIGINT)
        done = finish(process)
    assert done.returncode == 130
    if output == "json":
        report = json.loads(done.stdout)
        assert (report["status"], statuses(report)) == (130, [("A", 0), ("B", 130), ("C", 130)])
        assert report["problems"][2]["error"] == "interrupted"
    else:
        assert [row[1] for row in summary_of(done.stdout)[2:5]] == ["OK", "INTERRUPTED", "not"]
        assert done.stdout.endswith("INTERRUPTED: 1 of 3 problems OK, 2 not finished\n")


@pytest.mark.parametrize(
    ("part", "advice"),
    [
        ("cases/1.in", "no `solutions/`"),
        ("solutions/a.py", "no `cases/`"),
        ("judge.yml", "rename it to judge.yaml"),
        ("problem.yaml", "no `data/`"),
        ("data/secret/1.in", "no problem.yaml"),
        ("problem.xml", "Polygon"),
    ],
)
def test_folder_that_looks_like_a_problem_is_an_error(contest, part, advice):
    contest.write(f"B/{part}", "")
    assert contest.found() is None
    contest.native("A")
    assert advice in contest.found().problems[1].error


def test_zips_and_links_that_cannot_be_judged_are_errors(contest):
    contest.kattis("A")
    contest.zip("A", keep=True)
    contest.kattis("B")
    contest.zip("B")
    contest.write("C.zip", "PK")
    (contest.path / "D").symlink_to("gone")
    contest.write("pictures/a.png", "")
    contest.zip("pictures")
    found = contest.found()
    assert [(each.name, bool(each.error)) for each in found.problems] == [
        ("A", False),
        ("B.zip", True),
        ("C.zip", True),
        ("D", True),
    ]
    assert found.unpacked_zips == ["A.zip"]


@pytest.mark.skipif(os.getuid() == 0, reason="root can read every folder")
def test_folder_that_cannot_be_read_is_an_error(contest):
    contest.native("A")
    contest.native("B")
    (contest.path / "B").chmod(0)
    try:
        assert "cannot be read" in contest.found().problems[1].error
    finally:
        (contest.path / "B").chmod(0o700)


def test_folders_of_loose_files_are_problems_if_the_solution_is_clear(contest):
    contest.loose("a", "anything.py")
    contest.loose("b", "B.py", "gen.py")
    contest.loose("c", "fast.py", "slow.py")
    contest.loose("tests", "check.py")
    contest.write("d/gen.py", "")
    for name in ("1.in", "1.out"):
        contest.write(f"d/cases/{name}", "")
    found = [(each.name, each.source, bool(each.error)) for each in contest.found().problems]
    assert found == [
        ("a", "anything.py", False),
        ("b", "B.py", False),
        ("c", "", True),
        ("d", "", True),
    ]


def test_what_is_not_judged_is_named_in_a_note(contest):
    contest.native("A")
    contest.native(".old", WRONG)
    contest.native("day2/A", WRONG)
    contest.write("docs/rules.md", "")
    contest.loose(".", "X.py")
    done = contest.judge()
    assert done.returncode == 0 and done.stdout.endswith("OK: 1 of 1 problem OK\n")
    for text in ("docs/", "run -C day2", "not judged: X.py"):
        assert text in done.stderr


def test_problem_above_and_named_file_win_over_a_contest(problem):
    problem.solution(ADD)
    inner = Contest(problem.path / "examples")
    inner.native("A", WRONG)
    assert inner.report()["problem"] == "problem"
    assert statuses(problem.report("-C", "examples")) == [("A", 1)]
    outer = Contest(problem.path.parent / "round")
    outer.native("A", WRONG)
    outer.loose(".", "X.py")
    assert outer.report("X.py", "--time-limit", "20s")["problem"] == "X"


@pytest.mark.parametrize(
    "arguments", [("run", "--watch"), ("run", "--cases-from", "t"), ("check", "--spec", "s")]
)
def test_option_for_one_problem_is_refused_with_the_fix(three, arguments):
    done = three.judge(*arguments, "--format", "json")
    assert (done.returncode, json.loads(done.stdout)["problems"]) == (2, [])
    assert " ".join((arguments[0], "-C A", *arguments[1:])) in done.stderr


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (("stress",), "-C A"),
        (("compare",), "-C A"),
        (("generate",), "-C A"),
        (("run", "B"), "-C B"),
    ],
)
def test_other_commands_say_how_to_choose_a_problem(three, arguments, advice):
    done = three.judge(*arguments)
    assert done.returncode == 2
    assert "holds 3 problems (A, B, C)" in done.stderr and f"`{advice}`" in done.stderr


@pytest.mark.slow
def test_summary_shortens_names_only_on_a_terminal(contest):
    folder, name = "a-long-folder-" * 6, "A long title " * 7 + "end"
    contest.native(folder, settings=f"name: {name}")
    piped = contest.judge().stdout
    assert f"\n{folder}  {name}  OK " in piped and f"\n{name}: " in piped
    lines = terminal_output(contest).partition("Summary")[2].splitlines()
    assert "…" in lines[3] and max(map(len, lines)) <= 80
