"""`judge grade` on a .jsonl file."""

import json
import os
import random
import shutil
import time

import pytest
from grading import (
    FIELDS,
    WRONG,
    csv_rows,
    graded,
    json_rows,
    line,
    logged,
    logging_to,
    verdicts,
    without_measurements,
)
from support import ADD, MB, finish, needs, wait_until

from judge.commands.grade import lines
from judge.commands.grade.submission import UnusableSubmissionError
from judge.languages.table import BUILT_IN

COMMAND = ("grade", "all.jsonl", "--no-sandbox", "--output", "rows.jsonl")


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


def rows_after(problem, *options):
    problem.last = problem.judge(*COMMAND, *options)
    return json_rows(problem.path / "rows.jsonl")


def add_problem(problem, name, answer):
    problem.write(f"{name}/judge.yaml", "time_limit: 20s\n")
    problem.write(f"{name}/cases/1.in", "1 2\n")
    problem.write(f"{name}/cases/1.out", answer)


def test_rows_follow_the_lines_and_identical_sources_are_judged_once(problem, log):
    add_problem(problem, "other", "0\n")
    right, wrong = logging_to(log, "right"), logging_to(log, "wrong", WRONG)
    submissions = [line("a", right), line(2, right, problem="other"), line("a", wrong)]
    submissions += [line("é", wrong, "py", problem="./other/"), line("e", right, "Python 3")]
    problem.write("all.jsonl", "".join(submissions))
    rows = rows_after(problem)
    assert [list(row) for row in rows] == [FIELDS] * 5
    assert [(row["id"], row["verdict"]) for row in rows] == [
        *(("a", "AC"), (2, "WA"), ("a", "WA"), ("é", "AC"), ("e", "AC"))
    ]
    assert sorted(logged(log)) == ["right", "right", "wrong", "wrong"]
    assert problem.last.returncode == 1 and "Judged 4 programs." in problem.last.stdout


BAD_LINES = {
    b"{oops": ("line", "the line is not JSON (Expecting property name"),
    b"[1]": ("line", "is not a JSON object"),
    b"[" * 100_000: ("line", "too deeply nested"),
    b'{"id": "\xff"}': ("line", "is not UTF-8"),
    b'{"source": "1"}': ("line", "`id` is missing"),
    b'{"id": [1]}': ("line", "`id` must be a string or a whole number"),
    b'{"id": "x", "language": "py"}': ("x", "`source` is missing"),
    line("x", None): ("x", "`source` must be a string"),
    line("x", "\ud800"): ("x", "half of a Unicode character"),
    line("x", language="cobol"): ("x", "no language is called `cobol`"),
    line("x", problem="nowhere\0"): ("x", "problem nowhere\\x00: no such folder"),
    line("x", problem="cases"): ("x", "problem cases: no problem in"),
    line("x", problem="judge.yaml"): ("x", "problem judge.yaml: no such folder"),
    line("x", problem="broken"): ("x", "problem broken: judge.yaml:1"),
}


def test_a_bad_line_gets_a_row_that_says_why(problem):
    problem.write("broken/judge.yaml", "time_limit: soon\n")
    bad = [each if isinstance(each, bytes) else each.encode().strip() for each in BAD_LINES]
    problem.write("all.jsonl", b"\n".join([*bad, b" ", line("good").encode().strip()]))
    *rows, good = rows_after(problem)
    for number, (row, (name, reason)) in enumerate(zip(rows, BAD_LINES.values(), strict=True), 1):
        assert (row["id"], row["verdict"]) == (f"line {number}" if name == "line" else name, "JE")
        assert row["message"].startswith(f"all.jsonl:{number}: ") and reason in row["message"]
    assert good["verdict"] == "AC" and problem.last.returncode == 2


@pytest.mark.slow
def test_a_line_or_a_source_over_its_limit_gets_a_row(problem):
    problem.write("all.jsonl", line("a", "#" * 33 * MB) + line("b", "#" * 17 * MB) + line("c"))
    messages = [row["message"] for row in rows_after(problem)]
    assert "is over 32MB" in messages[0] and "limit of 16MB" in messages[1] and not messages[2]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.slow
def test_a_file_from_windows(problem, encoding):
    text = (line("a") + "\n" + line("b").replace('"b"', '"é"')).replace("\n", "\r\n")
    problem.write("all.jsonl", text.encode(encoding))
    assert verdicts(graded(problem, "all.jsonl")) == {"a": "AC", "é": "AC"}


@pytest.mark.parametrize(
    ("names", "language"),
    [
        (["C++", "c++17", "cpp20", "cc", ".cpp"], "cpp"),
        (["C", "c11"], "c"),
        (["py", "py3", "python3", "Python 3.11"], "python"),
        (["pypy3"], "pypy"),
        (["js", "node"], "javascript"),
        (["golang"], "go"),
        (["java 17"], "java"),
    ],
)
def test_names_of_languages(names, language):
    assert {lines._language_called(name, BUILT_IN).name for name in names} == {language}


@pytest.mark.parametrize("name", ["python2", "python 2.7", "py2", "pypy2", "c#", ""])
def test_another_language_is_not_taken_for_a_known_one(name):
    with pytest.raises(UnusableSubmissionError):
        lines._language_called(name, BUILT_IN)


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.csv"])
@pytest.mark.slow
def test_a_file_that_was_cut_anywhere_is_completed_without_judging(problem, log, name):
    problem.write("all.jsonl", "".join(line(n, logging_to(log, n)) for n in range(3)))
    problem.judge(*COMMAND[:-1], name)
    whole = (problem.path / name).read_bytes()
    for content in (whole[:2], whole[:40], whole[:-9], whole + whole[-30:]):
        problem.write(name, content)
        assert problem.judge(*COMMAND[:-1], name).returncode == 0
        assert (problem.path / name).read_bytes() == whole
    assert len(logged(log)) == 3


@pytest.mark.slow
def test_after_a_kill_at_any_moment_no_row_is_lost_or_doubled(problem, log):
    add_problem(problem, "other", "0\n")
    names = range(150)
    submissions = (line(n, logging_to(log, n), problem=[".", "other"][n % 2]) for n in names)
    problem.write("all.jsonl", "".join(submissions))
    output, rng, written = problem.path / "rows.jsonl", random.Random(1), b""
    for goal in (0, 1, 10, 30, 60):
        process = problem.start(*COMMAND)
        wait_until(lambda g=goal: output.exists() and output.read_bytes().count(b"\n") >= g)
        time.sleep(rng.random() / 5)
        process.kill()
        finish(process)
        assert output.read_bytes().startswith(written)
        written = output.read_bytes()
    finished = {str(json.loads(each)["id"]) for each in written.split(b"\n")[:-1]}
    log.unlink()
    rows = rows_after(problem)
    assert [(row["id"], row["verdict"]) for row in rows] == [
        (n, ["AC", "WA"][n % 2]) for n in names
    ]
    # A run of the killed judge may have written to the new log. Its program had no row.
    assert len(finished) >= 60 and not finished & set(logged(log))


CHECKER = "import sys, rule\nsys.exit(open(sys.argv[2]).read() != rule.ANSWER)"


@pytest.mark.parametrize(
    ("name", "content", "verdict"),
    [
        ("other/rule.py", "ANSWER = '0\\n'", "WA"),
        ("other/cases/1.in", "2 2\n", "WA"),
        ("other/cases/1.hint", "", "AC"),
        ("other/judge.yaml", "time_limit: 19s", "AC"),
    ],
)
@pytest.mark.slow
def test_only_the_rows_of_a_changed_problem_are_judged_again(problem, log, name, content, verdict):
    add_problem(problem, "other", "3\n")
    checker = "checker: {program: check.py, protocol: testlib}"
    problem.write("other/judge.yaml", f"time_limit: 20s\n{checker}\n")
    problem.write("other/check.py", CHECKER)
    problem.write("other/rule.py", "ANSWER = '3\\n'")
    submissions = line("a", logging_to(log, "a"), problem="other") + line("b", logging_to(log, "b"))
    problem.write("all.jsonl", submissions)
    assert [row["verdict"] for row in rows_after(problem)] == ["AC", "AC"]
    problem.write(name, content)
    problem.write("notes.txt", "This is no part of the problem.")
    problem.environment["PYTHONWARNINGS"] = "ignore"
    assert [row["verdict"] for row in rows_after(problem)] == [verdict, "AC"]
    assert logged(log) == ["a", "b", "a"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("read", "name"),
    [
        ("importlib.import_module('ru' + 'le').X", "rule.py"),
        ("int(open(os.path.dirname(__file__) + f'/keys/{1}.txt').read()[4:])", "keys/1.txt"),
    ],
)
def test_a_file_whose_name_the_checker_builds_is_noticed(problem, read, name):
    problem.configure("time_limit: 20s", "checker: {program: check.py, protocol: testlib}")
    problem.write("check.py", f"import importlib, os, sys\nsys.exit({read})")
    problem.write("all.jsonl", line("a"))
    for status, verdict in enumerate(["AC", "WA"]):
        problem.write(name, f"X = {status}")
        assert rows_after(problem)[0]["verdict"] == verdict


@pytest.mark.slow
@needs("g++")
def test_a_change_to_a_header_of_the_checker_is_noticed(problem, log):
    problem.configure("time_limit: 20s", "checker: {program: check.cpp, protocol: testlib}")
    problem.write("check.cpp", '#include "lib/rule.h"\nint main() { return STATUS; }')
    problem.write("all.jsonl", line("a", logging_to(log, "a")))
    problem.write("lib/rule.h", "#define STATUS 0\n")
    assert [rows_after(problem)[0]["verdict"] for _ in range(2)] == ["AC", "AC"]
    problem.write("lib/rule.h", "#define STATUS 1\n")
    assert rows_after(problem)[0]["verdict"] == "WA" and logged(log) == ["a", "a"]


@pytest.mark.slow
def test_changed_lines_and_removed_rows(problem, log):
    a, b, c = (line(name, logging_to(log, name)) for name in "abc")
    problem.write("all.jsonl", a + b)
    rows_after(problem)
    problem.write("all.jsonl", c + b)
    assert [row["id"] for row in rows_after(problem)] == ["c", "b"] and len(logged(log)) == 3
    (problem.path / "rows.jsonl").unlink()
    assert len(rows_after(problem)) == 2 and len(logged(log)) == 5


@pytest.mark.slow
def test_a_judge_error_is_tried_again(problem, tmp_path):
    tool = tmp_path / "tool"
    problem.configure(
        "time_limit: 20s", f"languages: {{sh: {{extensions: sh, run: '{tool} {{source}}'}}}}"
    )
    problem.write("all.jsonl", line("a", "echo 3", "sh"))
    assert rows_after(problem)[0]["verdict"] == "JE"
    tool.symlink_to(shutil.which("sh"))
    assert rows_after(problem)[0]["verdict"] == "AC"


@pytest.mark.slow
def test_grades_from_a_problem_that_changed_meanwhile_are_not_kept(problem):
    answer = problem.path / "cases/1.out"
    once = f"import os; os.path.exists({str(problem.path / 'calm')!r}) or "
    problem.write("all.jsonl", line("a", f"{once}open({str(answer)!r}, 'w').write('4\\n')\n{ADD}"))
    assert rows_after(problem)[0]["verdict"] == "WA"
    assert "was changed during the grading" in problem.last.stderr
    answer.write_text("3\n")
    problem.write("calm", "")
    assert rows_after(problem)[0]["verdict"] == "AC"


@pytest.mark.slow
def test_a_kattis_package_keeps_its_rules_and_its_derived_time_limit(problem):
    problem.write("k/problem.yaml", "problem_format_version: 2025-09\nlanguages: [python3]\n")
    problem.write("k/data/secret/1.in", "1 2\n")
    problem.write("k/data/secret/1.ans", "3\n")
    problem.write("k/submissions/accepted/a.py", f"import time; time.sleep(0.3)\n{ADD}")
    problem.write("all.jsonl", line("a", "", "cpp", problem="k"))
    assert "allows only python3" in rows_after(problem)[0]["message"]
    assert "the time limit is" in problem.last.stderr
    problem.write("all.jsonl", line("b", problem="k"))
    assert rows_after(problem)[0]["verdict"] == "AC" and not problem.last.stderr


@pytest.mark.slow
def test_a_second_command_on_the_same_output_is_refused(problem):
    started = problem.path / "started"
    wait = f"import os, time\nopen({str(started)!r}, 'w')\n"
    wait += f"for _ in range(1500): time.sleep(0.01 * os.path.exists({str(started)!r}))\n"
    problem.write("all.jsonl", line("a", wait + ADD))
    first = problem.start(*COMMAND)
    wait_until(started.exists)
    second = problem.judge(*COMMAND)
    started.unlink()
    assert second.returncode == 2 and "another `judge grade` is using it" in second.stderr
    assert finish(first).returncode == 0 and len(json_rows(problem.path / "rows.jsonl")) == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("rows.jsonl", line("a"), "a file that `judge grade` did not write"),
        ("rows.jsonl.progress", "notes " * 50, "rows.jsonl.progress: it is damaged"),
    ],
)
@pytest.mark.slow
def test_another_file_is_not_replaced(problem, name, content, message):
    problem.write("all.jsonl", line("a"))
    other = problem.write(name, content)
    assert message in problem.judge(*COMMAND).stderr and other.read_text() == content
    assert "that is the input" in problem.judge(*COMMAND[:-1], "all.jsonl").stderr


@pytest.mark.slow
@pytest.mark.slow
def test_a_file_with_no_submissions_leaves_the_rows_alone(problem):
    problem.write("all.jsonl", line("a"))
    rows = rows_after(problem)
    problem.write("all.jsonl", "\ufeff\n")
    assert rows_after(problem) == rows and "has no submissions" in problem.last.stderr


@pytest.mark.slow
def test_csv_and_the_page_have_the_same_rows(problem):
    problem.write("all.jsonl", line("=a") + line(-1, WRONG))
    rows = rows_after(problem, "--html", "page.html")
    problem.judge(*COMMAND[:-1], "rows.csv")
    assert [row[:2] for row in csv_rows(problem.path / "rows.csv")[1:]] == [
        ["'=a", "AC"],
        ["-1", "WA"],
    ]
    assert without_measurements(graded(problem, "all.jsonl").values()) == without_measurements(rows)
    assert (problem.path / "page.html").read_text().count('<tr><th scope="row">') == 2
    assert not os.listdir(problem.temporary)
