"""Every format shows the details: the compiler's output, the checker's message, broken rules."""

import json
import re
from xml.etree import ElementTree

import pytest
from support import ADD

FORMATS = ["table", "json", "markdown", "junit"]
CHECKER = """\
import sys
right = open(sys.argv[2]).read() == "3\\n"
print("just right" if right else "too large", file=sys.stderr)
sys.exit(0 if right else 1)"""


@pytest.mark.slow
@pytest.mark.parametrize("kind", FORMATS)
def test_compiler_output_and_checker_messages_are_shown(problem, kind):
    compiler = problem.write("compile.sh", "echo 'error: first'; echo 'the second line'; exit 1")
    build = f"sh {compiler} {{source}} {{binary}}"
    problem.configure(
        f"languages: {{x: {{extensions: .x, build: '{build}', run: '{{binary}}'}}}}",
        "checker: {program: check.py, protocol: testlib}",
        "time_limit: 20s",
    )
    problem.write("check.py", CHECKER)
    problem.write("solutions/broken.x", "")
    problem.solution(ADD, "good")
    problem.solution("print(4)", "bad")
    done = problem.judge("--format", kind, "-v", "--fast")
    assert done.returncode == 1
    for text in ("error: first", "the second line", "too large", "just right"):
        assert text in done.stdout
    assert "times leave out Python's start-up" in (done.stderr if kind == "json" else done.stdout)


@pytest.mark.parametrize("kind", FORMATS)
def test_transcript_of_an_interaction(problem, kind):
    problem.configure("interactor: {program: talk.py, protocol: kattis}", "time_limit: 20s")
    problem.write("talk.py", "print('ping', flush=True); input(); exit(43)")
    problem.solution("print(input() + '-pong')")
    done = problem.judge("--format", kind, "--fast")
    assert re.search(r"interactor\S+ ping\W+solution\S+ ping-pong", done.stdout)
    assert "times include start-up" in done.stderr and "leave out" not in done.stdout


def test_wrong_answer_that_passes_in_a_fresh_process_is_reported(problem):
    once = problem.path.parent / "once"
    problem.solution(f"import os; print(3 if os.path.exists('{once}') else 4); open('{once}', 'w')")
    assert "Output varies: WA when forked" in problem.judge("--fast").stdout


@pytest.fixture
def package(problem):
    """A package whose submission gets WA, which is permitted, and then crashes, which is not."""
    problem.write("../package/problem.yaml", "problem_format_version: 2025-09")
    for number in "12":
        problem.write(f"../package/data/secret/{number}.in", f"{number}\n")
        problem.write(f"../package/data/secret/{number}.ans", f"{number}\n")
    log = problem.write("../log", "")
    echo = f"word = input(); print(word); print(word, file=open('{log}', 'a'), flush=True)"
    problem.write("../package/submissions/accepted/echo.py", echo)
    problem.write("../package/submissions/wrong_answer/w.py", "assert input() == '1'")
    return lambda *arguments: problem.judge("-C", "../package", *arguments).stdout


@pytest.mark.slow
def test_the_run_that_breaks_a_rule_is_the_one_explained(package):
    why = "RTE on secret/2, but only AC or WA is permitted"
    table = package()
    assert why in table and "w.py --case secret/2" in table and "--case secret/1" not in table
    failure = ElementTree.fromstring(package("--format=junit")).find(".//failure")
    assert failure.get("message") == why and "AssertionError" in failure.text
    solutions = json.loads(package("--format=json"))["solutions"]
    assert [each["message"] for each in solutions] == ["", why]


@pytest.mark.slow
def test_runs_that_gave_the_time_limit_are_not_repeated(problem, package):
    assert len(json.loads(package("--format=json"))["results"]) == 4
    assert sorted((problem.path.parent / "log").read_text().split()) == ["1", "2"]
