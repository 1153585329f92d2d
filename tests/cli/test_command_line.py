"""Help, usage errors and `judge init`."""

import pytest
from support import ADD


@pytest.mark.parametrize(
    "command", ["", "run", "init", "add", "check", "compare", "mutate", "grade"]
)
def test_help_has_examples_and_fits(problem, command):
    assert_is_help(problem.judge(*command.split(), "--help"), command)


def test_help_works_as_a_command(problem):
    assert_is_help(problem.judge("help", "stress"), "stress")


def assert_is_help(done, command):
    assert done.returncode == 0 and done.stdout.startswith(f"usage: judge {command}")
    assert "examples:" in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 80


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rnu", "the commands are run, "),
        ("run -j 0", "from 1 to 256"),
        ("run --time-limit fast", "a time such as"),
        ("run --memory-limit=-1", "not above zero"),
        ("run --checker float=1e-6 --checker tokens-nocase", "(float-nocase=1e-6 allows both"),
        ("run --file-io sum --file-io a,stdout", "--file-io is given twice (sum and a,stdout)"),
        ("run --format yaml", "markdown"),
        ("run --time 1", "unrecognized"),
        ("init", "DIR"),
        ("init new -C mistyped", "no such folder"),
        ("-C", "expected one argument"),
    ],
)
def test_usage_error_is_status_2(problem, arguments, message):
    problem.solution(ADD)
    done = problem.judge(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.slow
def test_an_option_may_be_repeated_with_the_same_value(problem):
    problem.solution(ADD)
    options = "--checker tokens --checker Tokens --file-io=-,- --file-io stdin,stdout"
    assert problem.report(*options.split())["ok"]


@pytest.mark.slow
def test_a_large_time_limit_with_no_unit_gets_a_note(problem):
    problem.solution(ADD)
    done = problem.judge("--time-limit", "1000")
    note = "--time-limit 1000 means 1000 seconds; for milliseconds, write 1000ms"
    assert done.stderr.count(note) == 1 and "(1000s, " in done.stdout
    for limits in (["1000s"], ["20"], ["1000", "20"]):
        assert not problem.judge(*(f"--time-limit={each}" for each in limits)).stderr


@pytest.mark.slow
def test_a_problem_folder_in_place_of_a_command_gets_the_right_command(problem):
    for word in ("problem", "problem/", "tmp"):
        done = problem.judge(word, cwd=problem.path.parent)
        assert done.returncode == 2
        assert (f"judge -C {word}`" in done.stderr) == (word != "tmp")


def test_jobs_run_in_parallel(problem):
    meeting = problem.write("meeting/.keep", "").parent
    problem.case("2", "", "3\n")
    problem.solution(
        f"""
        import os, time
        os.mkdir("{meeting}/" + str(os.getpid()))
        for _ in range(1000):
            if len(os.listdir("{meeting}")) == 3:
                print(3)
                break
            time.sleep(0.01)"""
    )
    assert problem.report("-j", "2")["ok"]


def test_init_makes_a_problem_that_passes(problem):
    made = problem.judge("init", "new/a b")
    command = made.stdout.splitlines()[-1].removeprefix("Judge it with: ")
    done = problem.judge(command=["sh", "-c", command])
    assert (made.returncode, done.returncode, done.stderr) == (0, 0, "")
    assert done.stdout.endswith("1 of 1 solution passed, 1 of 1 must-fail solution caught\n")


@pytest.mark.parametrize(
    ("target", "message"), [(".", "already has"), ("judge.yaml", "not a folder")]
)
def test_init_replaces_nothing(problem, target, message):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in problem.path.rglob("*")}

    before = contents()
    done = problem.judge("init", target)
    assert done.returncode == 2
    assert message in done.stderr
    assert contents() == before


@pytest.mark.parametrize(
    ("line", "meant"),
    [("stres", "stress"), ("--wach", "--watch"), ("check --strict --time=2", "--time-limit")],
)
def test_a_misspelled_command_or_option_gets_a_suggestion(problem, line, meant):
    done = problem.judge(*line.split())
    assert done.returncode == 2 and f"did you mean `{meant}`?" in done.stderr
