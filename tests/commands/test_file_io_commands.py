"""Every command that runs solutions gives them the files of --file-io, and helper programs none."""

import json
import os
import subprocess

import pytest
from support import JUDGE, needs, skip_without_sandbox

pytestmark = pytest.mark.slow
READ = "a, b = map(int, open('sum.in').read().split())\n"
RIGHT = READ + "print(a + b, file=open('sum.out', 'w'))"
WRITES_ONLY = "print(sum(map(int, input().split())), file=open('sum.out', 'w'))"
CHECKER = "import sys; sys.exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())"


@pytest.fixture
def problem(problem):
    problem.write("generate.py", "import sys; print(int(sys.argv[1]) + 1, 7)")
    problem.write("validate.py", "assert len(input().split()) == 2")
    problem.write("check.py", CHECKER)
    problem.write("brute.py", RIGHT)
    problem.configure(
        "time_limit: 20s",
        "generator: generate.py",
        "validator: validate.py",
        "checker: {program: check.py, protocol: testlib}",
        "reference: brute.py",
    )
    problem.solution(RIGHT)
    return problem


def test_report_and_rerun_command_name_the_files(problem):
    problem.solution(READ)
    text = problem.judge("run", "--file-io", "sum.in,sum.out").stdout
    assert text.splitlines()[0].endswith("(20s, 128MB, sum.in and sum.out)")
    assert "--case 1 --file-io sum\n" in text


def test_add_saves_the_output_file_as_the_answer(problem):
    assert problem.judge("add", "new", "--seed", "1", "--file-io", "sum").returncode == 0
    assert (problem.path / "cases/new.out").read_text() == "9\n"


def test_stress_finds_a_missing_output_file(problem):
    problem.solution(READ + "if a < 4: print(a + b, file=open('sum.out', 'w'))")
    done = problem.judge("stress", "--file-io", "sum", "--rounds", "9", "--save", "found")
    assert done.returncode == 1 and "sum.out was not written" in done.stdout
    saved = [(problem.path / f"cases/found.{end}").read_text() for end in ("in", "out")]
    assert sum(map(int, saved[0].split())) == int(saved[1])


def test_a_missing_output_file_is_not_saved_as_an_empty_answer(problem):
    problem.case("empty", "0 0\n", "")
    source = READ + "if a != 2: print(a + b or '', end='\\n' * a, file=open('sum.out', 'w'))"
    problem.solution(source)
    problem.write("brute.py", source)
    done = problem.judge("add", "new", "--seed", "1", "--file-io", "sum")
    assert done.returncode == 1 and "sum.out was not written" in done.stdout
    assert not (problem.path / "cases/new.out").exists()


def test_check_and_mutate(problem):
    assert problem.judge("check", "--file-io", "sum").returncode == 0
    done = problem.judge("mutate", "--file-io", "sum", "--rounds", "1")
    assert done.returncode == 0 and "mutants killed" in done.stdout


def test_compare_times_the_start_up_of_a_program_that_writes_no_file(problem):
    problem.configure("time_limit: 20s", "file_io: sum")
    problem.solution(RIGHT, "other")
    done = problem.judge("compare", "--budget", "1ms")
    assert done.returncode == 0 and "cannot time" not in done.stderr


@pytest.mark.parametrize(
    ("source", "value"), [(RIGHT, "sum"), (WRITES_ONLY, "stdin,sum.out")], ids=["both", "output"]
)
@pytest.mark.parametrize("command", ["add new --seed 1", "stress --rounds 2"])
def test_option_is_named_when_it_is_missing(problem, command, source, value):
    problem.solution(source)
    problem.write("brute.py", source)
    done = problem.judge(*command.split())
    assert done.returncode != 0 and not (problem.path / "cases/new.in").exists()
    assert f"`--file-io {value}`" in " ".join((done.stdout + done.stderr).split())


@needs("gcc")
def test_add_warns_about_an_answer_from_a_solution_that_never_saw_the_input(problem):
    problem.configure("time_limit: 20s", "generator: generate.py")
    (problem.path / "solutions/main.py").unlink()
    problem.write(
        "solutions/main.c",
        '#include <stdio.h>\nint a, b; int main() { freopen("in.txt", "r", stdin);'
        'scanf("%d %d", &a, &b); printf("%d\\n", a + b); }',
    )
    assert "`--file-io in.txt,stdout`" in problem.judge("add", "new", "--seed", "1").stderr


def test_loose_answer_with_the_name_of_the_output_file_gets_a_warning(problem, tmp_path):
    folder = tmp_path / "loose"
    folder.mkdir()
    (folder / "sum.py").write_text(RIGHT.replace("'sum.out'", "'sum' + '.out'"))
    (folder / "sum.in").write_text("1 2\n")
    (folder / "sum.out").write_text("4\n")
    done = problem.judge("sum.py", "--file-io=sum", "--time-limit=20s", cwd=folder)
    assert done.returncode == 1 and "not the program's own output" in done.stderr
    assert (folder / "sum.out").read_text() == "4\n"


@needs("unshare")
def test_sandbox_of_an_ordinary_user(problem):
    skip_without_sandbox()
    as_user = ["unshare", "--map-user=1000", "--map-group=1000"]
    if os.geteuid() or subprocess.run([*as_user, "true"]).returncode:
        pytest.skip("needs root, to become another user")
    problem.solution(RIGHT + "; import os; os.chmod('sum.out', 0)", "unreadable")
    done = problem.judge(
        "run", "--format=json", "--sandbox", "--file-io=sum", command=[*as_user, *JUDGE]
    )
    right, unreadable = json.loads(done.stdout)["results"]
    assert right["verdict"] == "AC"
    assert (unreadable["verdict"], unreadable["message"]) == (
        "WA",
        "sum.out has no read permission",
    )


@needs("gcc")
def test_the_advice_names_both_files_if_the_input_is_empty(problem):
    opens_input = 'freopen("sum.in", "r", stdin);'
    for start, files in ((opens_input, "sum"), ("", "stdin,sum.out")):
        body = f'{start} freopen("sum.out", "w", stdout); getchar(); puts("3");'
        problem.write("sum.c", f"#include <stdio.h>\nint main(void) {{ {body} }}\n")
        assert f"`--file-io {files}`" in problem.judge("try", "sum.c").stderr
