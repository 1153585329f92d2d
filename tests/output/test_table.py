"""The report for a terminal."""

import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest
from support import ADD, finish
from terminal_output import terminal_output

from judge.output.text import width_of


def use_shell(problem):
    """Add shell as a language, because it starts fast enough for a thousand runs."""
    problem.configure("languages: {sh: {extensions: .sh, run: 'sh {source}'}}")


def test_grid_and_totals(problem):
    problem.case("007", "2 2\n", "4\n")
    problem.solution(ADD, "good")
    problem.solution("print(3)", "1e5")
    report = problem.judge().stdout
    time = r"[\d.]+m?s"
    assert re.search(r"^case +1e5 +good$", report, re.M)
    assert re.search(rf"^007 +WA {time} +AC {time}$", report, re.M)
    assert re.search(rf"^1e5 +1/2 +{time} +(1|007) \({time}\) +[\d.]+MB$", report, re.M)
    assert report.endswith("FAILED: 1 of 2 solutions passed\n")


def test_failure_shows_expected_beside_actual(problem):
    problem.case("1", "", "a\nb\nc\nd e\nf\n")
    problem.printing(b"a\nb\nc\nd x\n")
    assert (
        "WA solutions/main.py on 1\n"
        '  line 4, column 3: expected "d e", got "d x"\n'
        "       expected   actual\n"
        "    1  a↵         a↵\n"
        "    2  b↵         b↵\n"
        "    3  c↵         c↵\n"
        "  > 4  d·e↵       d·x↵\n"
        "         ^          ^\n"
        "    5  f↵\n"
    ) in problem.judge().stdout


def test_crash_shows_the_end_of_stderr_escaped(problem):
    problem.solution("import sys; sys.exit('\\n'.join(map(str, range(100))) + '\\x1b[2J')")
    report = problem.judge().stdout
    assert "  | 98\n  | 99\\x1b[2J\n" in report
    assert "| 50" not in report


@pytest.mark.slow
@pytest.mark.parametrize("name", ["plain", "-dash", "it's $HOME [1]*", "new\nline\x1b"])
@pytest.mark.parametrize("folder", ["..", "cases"])
def test_rerun_command_repeats_just_that_run(problem, name, folder):
    problem.case(name, "2 2\n", "4\n")
    problem.solution("print(3)", name)
    problem.solution(ADD, "other")
    cwd = problem.path / folder
    where = ["-C", "problem"] if folder == ".." else []
    report = problem.judge(*where, "--time-limit", "7", cwd=cwd).stdout
    (command,) = re.findall("rerun: (.*)", report)
    assert command.isprintable()
    again = problem.judge(command=["bash", "-c", command], cwd=cwd)
    assert again.returncode == 1
    assert "1 solution, 1 of 2 cases (7s, 128MB)" in again.stdout


@pytest.mark.slow
def test_named_must_fail_solution_is_shown_in_full(problem):
    problem.solution("print(4)", "wrong_answer/x")
    assert "expected" not in problem.judge().stdout
    assert 'expected "3", got "4"' in problem.judge("run", "x").stdout


def test_twelve_solutions_fit_80_columns(problem):
    use_shell(problem)
    problem.case("a-very/deep/folder/with-a-long-case-name-that-goes-on", "", "3\n")
    names = [f"s{n}" for n in range(10)] + ["long_" * 12 + "name", "解答" * 12]
    for name in names:
        problem.write(f"solutions/{name}.sh", "echo 3")
    report = terminal_output(problem)
    assert max(map(width_of, report.splitlines())) <= 80
    assert len(re.findall(r"AC \d", report)) == 24


@pytest.mark.parametrize("number", [2, 13])
def test_names_are_whole_unless_the_output_is_a_terminal(problem, number):
    problem.configure(
        "languages: {sh: {extensions: .sh, run: 'sh {source}'}}",
        "groups: {a: {points: 1, cases: ['1']}, b: {points: 2, cases: ['1']}}",
    )
    name = "Ana María García López de la Fuente_1234567_assignsubmission_file_homework"
    for each in (name, *range(number - 1)):
        problem.write(f"solutions/{each}.sh", "echo 4")
    report = problem.judge().stdout
    # The second row is in the score table, which still has all its columns together.
    rows = re.findall(rf"^{name}  (.*)", report, re.M)
    assert len(rows) == 2 and rows[1].split() == ["0/3", "0", "(WA)", "0", "(WA)"]
    assert number == 2 or "1: expected" in rows[0]
    assert not re.search(rf"^{name}  ", terminal_output(problem), re.M)


def test_clipped_case_names_stay_distinct(problem):
    for number in ("01", "02"):
        problem.case(f"secret/group/random_large_tree_{number}_with_the_most_weight", "", "3\n")
    problem.solution("print(3)")
    report = problem.judge().stdout
    assert "tree_01_with" in report and "tree_02_with" in report


def test_wide_characters_line_up(problem):
    problem.case("例題", "1 2\n", "3\n")
    problem.solution(ADD)
    rows = [line for line in problem.judge().stdout.splitlines() if " AC " in line]
    assert len(rows) == 2
    assert len({width_of(row.partition("AC")[0]) for row in rows}) == 1


@pytest.mark.slow
def test_thousand_cases_share_rows_except_the_first_failures(problem):
    use_shell(problem)
    for number in range(999):
        problem.case(f"many/{number}", "", "4\n" if number % 40 == 7 else "3\n")
    problem.write("solutions/main.sh", "echo 3")
    report = problem.judge().stdout
    assert len(report.splitlines()) < 50
    assert re.search(r"^many/7 +WA ", report, re.M)
    assert re.search(r"^\(5 more that fail\) +5 WA$", report, re.M)
    assert re.search(r"^many/ \(974 cases\) +AC ≤", report, re.M)
    assert "975/1000" in report
    verbose = problem.judge("-v", "--case", "many/1??").stdout
    assert len(re.findall(r"^many/\d+ ", verbose, re.M)) == 100
    assert verbose.count("rerun:") == 2


def on_terminal(problem, **variables):
    ours, theirs = pty.openpty()
    environment = problem.environment | {"TERM": "xterm"} | variables
    judge = problem.start(stdout=theirs, stderr=theirs, env=environment)
    os.close(theirs)
    screen = b""
    # Linux ends a terminal's output with EIO.
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            screen += chunk
    os.close(ours)
    assert finish(judge).returncode == 0
    return screen.decode()


@pytest.mark.slow
def test_colour_and_progress_on_a_terminal_only(problem):
    problem.solution(ADD)
    screen = on_terminal(problem)
    assert "\x1b[32mAC" in screen and "0/1 runs" in screen
    assert "\x1b" not in on_terminal(problem, NO_COLOR="1")
    assert "runs" not in on_terminal(problem, TERM="dumb")
    piped = problem.judge()
    assert "\x1b" not in piped.stdout and piped.stderr == ""


def test_ascii_stdout_gets_escapes(problem):
    problem.solution("print('λ')")
    done = problem.judge(env=problem.environment | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 1
    assert "\\u03bb" in done.stdout


def test_closed_stdout_pipe_does_not_change_the_status(problem):
    problem.solution("print(4)")
    reader, writer = os.pipe()
    os.close(reader)
    done = problem.judge(stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, "")
