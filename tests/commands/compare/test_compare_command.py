"""Test `judge compare` on real programs.

The programs differ by a lot of CPU time, so that the tests also pass on a busy machine.
"""

import json
import signal

import pytest
from support import ADD, BURN, ROOT, Folder, finish, needs, wait_until

from judge.commands.compare.compare import compare_variants
from judge.commands.compare.report import markdown, table
from judge.formats.load import Selection, load_problem
from judge.judging.session import open_session
from judge.output.view import View


def compare(problem, *arguments):
    done = problem.judge("compare", "--format", "json", *arguments)
    report = json.loads(done.stdout)
    assert (report["status"], report["ok"]) == (done.returncode, done.returncode == 0)
    return report, {each["solution"].rpartition("/")[2]: each for each in report["solutions"]}


def counting_solution(problem, then):
    """Return a solution that adds and then runs `then`, in which `runs` counts its runs."""
    tally = problem.path / "tally"
    return f"with open({str(tally)!r}, 'a') as f: f.write('.'); runs = f.tell()\n{ADD}\n{then}"


@pytest.mark.slow
def test_ranks_the_passing_variants_and_stops_when_the_result_is_clear(problem):
    problem.solution(ADD, "quick")
    problem.solution(f"burn(0.15); {ADD}", "heavy")
    problem.solution("print(0)", "wrong")
    problem.solution(counting_solution(problem, "assert runs != 3"), "flaky")
    problem.solution("print(0)", "wrong_answer/meant")
    report, rows = compare(problem, "--budget", "100s", "--html", "page.html")
    assert "Fastest: quick." in (problem.path / "page.html").read_text()

    assert (report["status"], report["ending"]) == (1, "clear")
    assert report["fastest"] == report["cases"][0]["fastest"] == "solutions/quick.py"
    verdicts = [(name, row["verdict"]) for name, row in rows.items()]
    assert verdicts == [
        ("quick.py", "AC"),
        ("heavy.py", "AC"),
        ("flaky.py", "RTE"),
        ("wrong.py", "WA"),
    ]
    assert rows["flaky.py"]["median_cpu_s"] is rows["wrong.py"]["ratio"] is None
    assert "in timed round 2" in report["failures"][0]["message"]
    assert (problem.path / "tally").read_text() == "..."

    heavy = rows["heavy.py"]
    assert heavy.keys() == rows["wrong.py"].keys()
    assert len(heavy["samples_cpu_s"]) == report["rounds"]
    assert 1 < heavy["ratio_interval"][0] <= heavy["ratio"] <= heavy["ratio_interval"][1]
    assert 0 < heavy["start_up_s"] < 0.15 < heavy["median_cpu_s"]
    assert 0.5 < heavy["headroom"] < 1
    assert heavy["source_bytes"] == (problem.path / "solutions/heavy.py").stat().st_size
    assert heavy["memory_bytes"] > 2**20


@pytest.mark.slow
def test_table_fits_the_terminal_and_warns_of_too_few_rounds(problem):
    problem.case("big\x1b[31m", "1 2" + " 0" * 500 + "\n", "3\n")
    names = [f"a_long_name_for_variant_number_{number}" for number in range(4)]
    for name in names:
        problem.solution(ADD, name)
    problem.solution(f"import time; time.sleep(0.3); {ADD}", "sleepy")
    problem.solution("print(4)", "wrong")
    done = problem.judge("compare", "--budget", "1ms")

    assert (done.returncode, done.stderr) == (1, "")
    lines = [line for line in done.stdout.splitlines() if "rerun:" not in line]
    assert max(map(len, lines)) <= 80
    assert "\x1b" not in done.stdout
    text = " ".join(done.stdout.split())
    for phrase in (
        "1 timed round in",
        "Start-up",
        "By case",
        "No exponent",
        "wrong is failing, so it is not ranked: WA on 1",
        "No measurable difference",
        "in only 1 round",
        "sleepy also sleeps",
        "try --budget",
    ):
        assert phrase in text


def test_one_variant_on_one_case_in_markdown(problem):
    problem.case("other", "0 0\n", "0\n")
    problem.solution("print(3)", "a|b")
    done = problem.judge("compare", "--case", "1", "--format", "markdown")
    assert done.returncode == 0
    assert "1 of 2 cases" in done.stdout
    assert "**Only a\\|b was timed" in done.stdout
    assert "| a\\|b " in done.stdout


def test_time_that_is_all_start_up_is_explained(problem):
    problem.solution(ADD)
    with open_session(load_problem(Selection(problem.path), print), 1, print) as session:
        comparison = compare_variants(session, 0.001, print, print)
    (variant,) = comparison.variants
    assert variant.start_up
    comparison = comparison._replace(variants=(variant._replace(start_up=variant.total),))
    for report in (table, markdown):
        text = " ".join(report.render(comparison, View(str)).split())
        assert "median without" in text and text.count("too small to measure") == 2
        assert "The ratio compares the medians" in text


@pytest.mark.slow
def test_growth_of_a_linear_program(problem):
    for size in (1000, 3000, 9000):
        problem.case(size, "1 2".ljust(size - 1) + "\n", "3\n")
    problem.solution("burn(len(input()) * 6e-5); print(3)")
    _, rows = compare(problem, "--budget", "1ms")
    growth = rows["main.py"]["growth"]
    assert growth["exponent"] == pytest.approx(1, abs=0.25)
    assert (growth["from_bytes"], growth["to_bytes"]) == (1000, 9000)


def test_nothing_to_rank(problem):
    problem.solution("print(0)", "wrong_answer/meant")
    report, _ = compare(problem)
    assert (report["status"], report["fastest"]) == (2, None)
    assert "name the ones" in report["error"]

    problem.solution("print(", "broken")
    report, rows = compare(problem, "broken", "meant")
    assert (report["status"], report["ending"], report["fastest"]) == (1, "untimed", None)
    assert [row["verdict"] for row in rows.values()] == ["CE", "WA"]


def test_many_failing_variants_share_a_line(problem):
    for number in range(6):
        problem.solution("print(0)", f"v{number}")
    done = problem.judge("compare")
    assert done.returncode == 1
    assert (
        "Not ranked because of WA: v0, v1, v2, v3, v4 and 1 more\nNothing was timed." in done.stdout
    )


@pytest.mark.slow
def test_a_checker_decides_and_its_time_is_not_counted(problem):
    check = "import sys; burn(0.2); sys.exit(open(sys.argv[2]).read() != 'any\\n')"
    problem.write("problem/check.py", BURN + check)
    problem.configure("checker: {program: problem/check.py, protocol: testlib}")
    problem.solution("print('any')", "accepted")
    problem.solution(ADD, "rejected")
    _, rows = compare(problem, "--budget", "1ms")
    assert [row["verdict"] for row in rows.values()] == ["AC", "WA"]
    assert rows["accepted.py"]["median_cpu_s"] < 0.2


@pytest.mark.slow
def test_an_interactive_problem(problem):
    report, _ = compare(problem, "--budget", "1ms", "-C", ROOT / "examples/interactive")
    (row,) = report["solutions"]
    assert (row["verdict"], report["rounds"]) == ("AC", 1)
    assert row["start_up_s"] > 0


@pytest.mark.slow
def test_a_package_has_its_accepted_submissions_timed(problem):
    package = Folder(problem.path.parent / "package")
    package.write("problem.yaml", "name: Add\n")
    package.write("data/secret/1.in", "1 2\n")
    package.write("data/secret/1.ans", "3\n")
    package.write("submissions/accepted/right.py", ADD)
    package.write("submissions/wrong_answer/meant.py", "print(0)")
    report, rows = compare(package, "--budget", "1ms")
    assert (report["status"], list(rows)) == (0, ["right.py"])
    assert 0 < rows["right.py"]["headroom"] < 1


def test_a_named_must_fail_solution_that_passes_is_timed_and_pointed_out(problem):
    problem.solution(ADD, "time_limit_exceeded/brute")
    done = problem.judge("compare", "brute", "--budget", "1ms")
    assert done.returncode == 1
    assert "Only brute was timed" in done.stdout
    assert "brute must get TLE, but passes every case" in done.stdout


@pytest.mark.parametrize(("hangs_at", "rounds", "cases"), [(1, 0, 0), (4, 1, 1), (8, 2, 2)])
def test_interrupt_reports_what_was_measured(problem, hangs_at, rounds, cases):
    problem.case("2", "2 1\n", "3\n")
    hung = problem.path / "hung"
    hang = f"if runs == {hangs_at}: open({str(hung)!r}, 'w'); import time; time.sleep(20)"
    problem.solution(counting_solution(problem, hang))
    process = problem.start("compare", "--format", "json", "--budget", "100s")
    wait_until(hung.exists)
    process.send_signal(signal.SIGINT)
    done = finish(process)

    report = json.loads(done.stdout)
    assert (done.returncode, report["ending"]) == (130, "interrupted")
    assert (report["rounds"], len(report["cases"])) == (rounds, cases)
    assert list(problem.temporary.iterdir()) == []


@pytest.mark.slow
@needs("gcc")
def test_each_language_has_its_own_start_up(problem):
    problem.solution(ADD, "script")
    problem.write("solutions/built.c", '#include <stdio.h>\nint main(void) { puts("3"); }\n')
    _, rows = compare(problem, "--budget", "1ms")
    assert 0 < rows["built.c"]["start_up_s"] < rows["script.py"]["start_up_s"]
