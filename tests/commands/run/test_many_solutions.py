"""Many solutions at once: the solution table, --first-failure, spilling to disk, and Ctrl-C."""

import json
import re
import signal
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from support import ADD, finish, wait_until

SHELL = "languages: {sh: {extensions: .sh, run: 'sh {source}'}}"


def numbered(problem, cases, *settings):
    """Add `cases` cases. The input and the answer of case N are both N."""
    problem.configure(SHELL, *(settings or ["time_limit: 20s"]))
    for number in range(1, cases + 1):
        problem.case(number, f"{number}\n", f"{number}\n")


def verdicts(report):
    rows = {each["solution"]: [] for each in report["solutions"]}
    for row in report["results"]:
        rows[row["solution"]].append(row["verdict"])
    return {re.split("[/.]", name)[-2]: " ".join(own) for name, own in rows.items()}


@pytest.mark.slow
def test_many_solutions_get_one_row_each(problem):
    numbered(problem, 3)
    for number in range(14):
        problem.write(f"solutions/s{number}.sh", "cat" if number % 2 else "echo 1")
    problem.write(f"solutions/{'解答' * 20}|.sh", "exit 3")
    report = problem.judge().stdout
    assert re.search(r"^s1 +AC +3/3 +\d+ms +[\d.]+MB$", report, re.M)
    assert re.search(r"^s12 +WA +1/3 +\d+ms +[\d.]+MB +2: expected", report, re.M)
    assert "Verdicts: 7 AC, 7 WA, 1 RTE\nFailed most often: 2 (8), 3 (8), 1 (1)" in report
    assert "run solutions/s0.sh --case 2" in report and len(report.splitlines()) < 30
    page = (
        MarkdownIt("commonmark").enable("table").render(problem.judge("--format=markdown").stdout)
    )
    assert (page.count("<tr>"), page.count("<td>")) == (16, 15 * 6)


@pytest.mark.parametrize("jobs", [1, 5])
def test_first_failure_is_the_first_in_case_order(problem, jobs):
    numbered(problem, 5)
    problem.write("solutions/good.sh", "cat")
    problem.write(
        "solutions/late.sh", "read n; case $n in 1) echo 1;; 2) sleep 0.3;; *) exit 1;; esac"
    )
    # A must-fail solution stops only at the verdict that it is expected to get.
    problem.write("solutions/wrong_answer/w.sh", "read n; [ $n -gt 1 ] && echo 2")
    report = problem.report("--first-failure", "-j", jobs)
    assert verdicts(report) == {"good": "AC AC AC AC AC", "late": "AC WA", "w": "RTE AC WA"}
    outcomes = [(each["as_expected"], each["not_run"]) for each in report["solutions"]]
    assert outcomes == [(True, 0), (False, 3), (True, 2)] and report["first_failure"]


def test_passed_count_is_a_lower_bound_if_cases_were_skipped(problem):
    numbered(problem, 3)
    for number in range(13):
        problem.write(f"solutions/s{number}.sh", "echo 1" if number else "cat")
    report = problem.judge("--first-failure").stdout
    assert re.search(r"^s0 +AC +3/3 ", report, re.M) and re.search(r"^s1 +WA +≥1/3 ", report, re.M)


def test_runs_after_the_first_failure_do_not_start(problem):
    numbered(problem, 4)
    log = problem.path.parent / "log"
    problem.write("solutions/main.sh", f"cat >> {log}")
    root = ElementTree.fromstring(problem.judge("--first-failure", "-j1", "--format=junit").stdout)
    assert log.read_text() == "1\n"
    assert [test[0].tag for test in root[0]] == ["failure", "skipped", "skipped", "skipped"]
    assert "--first-failure left out 3 runs" in problem.judge("--first-failure").stdout


@pytest.mark.slow
def test_first_failure_continues_if_a_slow_run_passes_when_repeated(problem):
    numbered(problem, 6, "time_limit: 2s")
    once = problem.path.parent / "once"
    problem.write("solutions/main.sh", f"read n; [ $n = 1 ] && mkdir {once} && sleep 2.1; echo $n")
    report = problem.report("--first-failure", "-j", "2")
    assert verdicts(report) == {"main": "AC AC AC AC AC AC"}
    assert "run again alone" in report["results"][0]["message"]


@pytest.mark.slow
def test_spilled_results_are_read_back_from_disk(problem):
    numbered(problem, 300)
    problem.write("solutions/main.sh", "read n; echo said-$n >&2; echo got-$n")
    root = ElementTree.fromstring(problem.judge("--format", "junit").stdout)
    assert root.get("failures") == "300"
    for test in root[0]:
        name, text = test.get("name"), test[0].text
        assert f"got-{name}↵" in text and f"| said-{name}\n" in text


def interrupted(problem, marker, *arguments):
    judge = problem.start("run", "--format", "json", *arguments)
    wait_until(marker.exists)
    judge.send_signal(signal.SIGINT)
    done = finish(judge)
    report = json.loads(done.stdout)
    assert (done.returncode, report["status"], report["ok"]) == (130, 130, False)
    assert list(problem.temporary.iterdir()) == []
    return report


def test_interrupt_during_a_build_is_reported(problem):
    marker = problem.path.parent / "building"
    compiler = problem.write("compile.sh", f"touch {marker}; sleep 15")
    build = f"sh {compiler} {{source}} {{binary}}"
    problem.configure(
        f"languages: {{slow: {{extensions: .x, build: '{build}', run: '{{binary}}'}}}}"
    )
    problem.write("solutions/main.x", "")
    report = interrupted(problem, marker)
    assert report["results"] == [] and report["solutions"][0]["not_run"] == 1


def test_interrupt_during_validation_keeps_the_failure(problem):
    marker = problem.path.parent / "validating"
    problem.configure(SHELL, "validator: valid.sh", "time_limit: 20s")
    problem.write("valid.sh", f"touch {marker}; sleep 15")
    problem.solution(ADD, "a")
    problem.solution("print(4)", "b")
    report = interrupted(problem, marker, "-j", "1")
    assert verdicts(report) == {"a": "AC", "b": "WA"}
    assert report["results"][1]["message"].endswith("the case was not validated")
