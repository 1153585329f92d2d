"""The commands on source files that are in no problem folder."""

import json
import os
import pty
import shlex
import shutil
import signal

import pytest
from support import ADD, Folder, needs, skip_without_sandbox

MB = 2**20


@pytest.fixture
def contest(tmp_path):
    folder = Folder(tmp_path / "contest")
    folder.write("A.py", "print('', sum(map(int, input().split())))")
    folder.write("B.py", "print(0)")
    for name, text in {"A1.in": "1 2", "A1.out": "3", "B1.in": "", "B1.out": "7"}.items():
        folder.write(name, text + "\n")
    return folder


def verdicts(folder, *arguments, **options):
    results = folder.report("--time-limit", "20s", *arguments, **options)["results"]
    return {each["case"]: each["verdict"] for each in results}


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.path.rglob("*")}


def test_a_file_is_judged_on_its_samples_and_nothing_is_written(contest):
    before = contents(contest)
    done = contest.judge("A.py")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("A: 1 solution, 1 case from A1.in (2s, 256MB")
    assert contents(contest) == before


@pytest.mark.slow
@needs("g++")
def test_a_file_in_another_folder_and_its_rerun_command(contest):
    contest.write("B.cpp", "int main() {}")
    done = contest.judge("contest/B.cpp", cwd=contest.path.parent)
    assert done.returncode == 1 and "from contest/B1.in" in done.stdout
    rerun = shlex.split(done.stdout.partition("rerun:")[2].splitlines()[0])
    again = contest.judge(command=rerun, cwd=contest.path.parent)
    assert again.returncode == 1 and "WA contest/B.cpp on B1" in again.stdout
    assert verdicts(contest, "-C", "contest", "B.cpp", cwd=contest.path.parent) == {"B1": "WA"}


@pytest.mark.slow
def test_a_file_in_a_problem_folder_is_judged_on_that_problem(problem):
    problem.solution("print('', 3)")
    for name, cwd in (
        ("solutions/main.py", problem.path),
        ("problem/solutions/main.py", problem.path.parent),
    ):
        report = json.loads(problem.judge(name, "--format", "json", cwd=cwd).stdout)
        assert report["limits"]["memory_bytes"] == 128 * MB
        assert [each["verdict"] for each in report["results"]] == ["WA"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.py"], "a.py: no such file; did you mean A.py?"),
        (["run", "A"], "did you mean A.py?"),
        ([], "name it: judge A.py"),
        (["add", "edge"], "`judge add edge A.py`"),
        (["add", "one", "two", "A.py"], "give one name for the case"),
        (["add", "--missing", "--solution", "A.py"], "works only in a problem folder"),
        (["--file-io", "add", "C.py"], "C.py: no such file"),
        (["stress", "A.py", "--", "5"], "generator"),
    ],
)
def test_mistakes(contest, arguments, message):
    done = contest.judge(*arguments)
    assert done.returncode == 2 and message in done.stderr


@pytest.mark.slow
def test_a_pasted_sample_is_kept_for_its_own_source_even_if_that_fails(contest):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"2 2\n\x045\n\x04")
    done = contest.judge("add", "A.py", stdin=terminal)
    os.close(keyboard)
    os.close(terminal)
    assert done.returncode == 0 and "WA A.py on added-1" in done.stdout
    assert (contest.path / "cases/A/added-1.out").read_text() == "5\n"
    assert verdicts(contest, "A.py") == {"A1": "AC", "added-1": "WA"}
    assert verdicts(contest, "B.py") == {"B1": "WA"}


@pytest.mark.slow
def test_a_sample_is_kept_before_the_source_compiles_and_hides_no_other(tmp_path):
    folder = Folder(tmp_path / "one")
    folder.write("main.py", "print(")
    folder.case("large/1", "1 2\n", "3\n")
    given = "--input", folder.write("../x", "2 2\n"), "--answer", folder.write("../y", "4\n")
    assert folder.judge("add", "edge", *given).returncode == 0
    assert "exists" in folder.judge("add", "edge", *given).stderr
    folder.write("main.py", ADD)
    assert verdicts(folder, "main.py") == {"edge": "AC", "large/1": "AC"}


@pytest.mark.slow
@pytest.mark.parametrize("other_file", ["judge.yaml", "solutions/editorial.py"])
def test_adding_a_sample_hides_no_other_in_a_folder_that_is_almost_a_problem(contest, other_file):
    contest.write(other_file, "checker: tokens")
    given = "--input", contest.write("../x", "2 2\n"), "--answer", contest.write("../y", "5\n")
    assert contest.judge("add", "A.py", *given).returncode == 0
    assert verdicts(contest, "A.py") == {"A1": "AC", "added-1": "WA"}
    assert verdicts(contest, "B.py") == {"B1": "WA"}


@pytest.mark.slow
def test_a_sample_can_be_pasted_for_a_solution_in_a_problem_folder(problem):
    problem.solution(ADD)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"2 2\n\x045\n\x04")
    done = problem.judge("add", "main.py", stdin=terminal)
    os.close(keyboard)
    os.close(terminal)
    assert done.returncode == 0 and (problem.path / "cases/added-1.out").read_text() == "5\n"
    # For a script, the argument is still the name of the case.
    assert problem.judge("add", "main.py", "--input", "cases/1.in").returncode == 0
    assert (problem.path / "cases/main.py.out").read_text() == "3\n"


@pytest.mark.slow
def test_the_last_line_counts_the_tests_that_were_not_judged(contest, problem):
    problem.solution(ADD)
    for folder, name, arguments in ((contest, "edge", ["A.py"]), (problem, "test/sample-1", [])):
        folder.write(f"{name}.in", "1 1\n")
        folder.write(f"{name}.out", "7\n")
        done = folder.judge(*arguments)
        assert done.returncode == 0 and f"left out 1 test: {name}.in" in done.stderr
        assert "1 other test not judged" in done.stdout.splitlines()[-1]


@pytest.mark.slow
@needs("g++")
def test_a_few_cases_need_no_static_link(contest):
    contest.write("B.cpp", "#include <iostream>\nint main() { std::cout << 7; }")
    contest.environment["JUDGE_LOG"] = "debug"
    done = contest.judge("B.cpp", "--time-limit", "20s")
    is_system_compiler = os.path.dirname(os.path.realpath(shutil.which("g++"))) == "/usr/bin"
    assert done.returncode == 0 and ("-static" in done.stderr) != is_system_compiler


@pytest.mark.slow
def test_compare_gives_a_brute_force_the_cases_of_the_other_file(contest):
    contest.write("brute.py", ADD)
    done = contest.judge("compare", "A.py", "brute.py", "--budget", "1s", "--format", "json")
    assert done.returncode == 0 and len(json.loads(done.stdout)["solutions"]) == 2
    contest.write("brute.py", "print(9)")
    assert "run A.py brute.py --case A1" in contest.judge("A.py", "brute.py").stdout


@pytest.mark.slow
def test_watch_notices_an_edit_and_a_new_sample(contest):
    process = contest.start("B.py", "--watch", "--format", "json", "--time-limit", "20s")

    def wait_for(wanted):
        reports = (json.loads(line)["results"] for line in process.stdout)
        assert any([each["verdict"] for each in results] == wanted for results in reports)

    try:
        wait_for(["WA"])
        contest.write("B.py", "print(7)")
        wait_for(["AC"])
        contest.write("B2.in", "")
        contest.write("B2.out", "8\n")
        wait_for(["AC", "WA"])
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    finally:
        process.kill()


@pytest.mark.slow
def test_the_sandbox_hides_the_samples_beside_the_source(contest):
    skip_without_sandbox()
    assert verdicts(contest, "A.py", "--sandbox") == {"A1": "AC"}
    contest.write("B.py", f"print(open({str(contest.path / 'B1.out')!r}).read())")
    assert verdicts(contest, "B.py") == {"B1": "AC"}
    assert verdicts(contest, "B.py", "--sandbox") == {"B1": "RTE"}
