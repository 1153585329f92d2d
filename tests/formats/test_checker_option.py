"""The option `--checker`, and the same names in judge.yaml."""

import pytest

from judge.checkers.names import parse_checker
from judge.formats.load import Selection, load_problem
from judge.model.checker import Exact, Tokens
from judge.model.errors import JudgeError


def load(problem, name=""):
    problem.solution("print(1)")
    notes = []
    return load_problem(Selection(problem.path, checker=name), notes.append), "\n".join(notes)


@pytest.mark.parametrize(
    ("name", "checker"),
    [
        ("exact", Exact()),
        ("Tokens", Tokens()),
        ("tokens-nocase", Tokens(ignore_case=True)),
        ("float=1e-6", Tokens(1e-6, 1e-6)),
        ("float = 0,001", Tokens(0.001, 0.001)),
    ],
)
def test_the_option_and_the_key_take_the_same_names(problem, name, checker):
    problem.configure(f"checker: {name}")
    assert load(problem)[0].checker == checker
    problem.configure("checker: {float: 0.5}")
    assert load(problem, name)[0].checker == checker


@pytest.mark.parametrize("name", ["", "float", "float=", "float=x", "float=6", "tokens=1", "a.cpp"])
def test_a_bad_name_gets_an_example(name):
    with pytest.raises(ValueError, match="1e-6"):
        parse_checker(name)


def test_a_checker_program_is_replaced_with_a_note(problem):
    problem.write("check.py", "")
    problem.configure("checker: {program: check.py, protocol: testlib}")
    loaded, notes = load(problem, "exact")
    assert loaded.checker == Exact()
    assert "--checker exact replaces the checker program check.py" in notes


def test_with_an_interactor(problem):
    problem.write("talk.py", "")
    problem.configure("interactor: {program: talk.py, protocol: testlib}")
    assert "checks only the OUTPUT file" in load(problem, "tokens")[1]
    with pytest.raises(JudgeError, match="cannot check the output of an interactor"):
        load(problem, "exact")
    problem.configure("interactor: {program: talk.py, protocol: kattis}")
    with pytest.raises(JudgeError, match="gives the verdict itself"):
        load(problem, "tokens")


@pytest.mark.slow
@pytest.mark.parametrize("command", ["run", "compare", "check", "stress", "mutate", "add"])
def test_every_command_uses_it(problem, command):
    problem.case("1", "1\n", "YES\n")
    problem.write("generate.py", "import sys; print(sys.argv[1])")
    problem.write("new.txt", "2\n")
    problem.configure("generator: generate.py", "time_limit: 10s")
    problem.solution("print('YES')", "upper")
    problem.solution("print('yes')", "lower")
    more = {
        "add": ["new", "--input", "new.txt"],
        "stress": ["--rounds", "2"],
        "compare": ["--budget", "1s"],
    }.get(command, [])
    assert problem.judge(command, *more).returncode == 1
    done = problem.judge(command, *more, "--checker", "tokens-nocase")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_the_rerun_command_repeats_it(problem):
    problem.solution("print(2)")
    assert "--case 1 --checker float=1e-6\n" in problem.judge("--checker=float=1e-6").stdout
