"""No command suggests making answers while there are files that look like the missing answers."""

import pytest
from support import Folder

from judge.formats.load import Selection, load_problem
from judge.formats.unpaired_answers import unpaired_answers_advice


def loaded(problem):
    return load_problem(Selection(problem.path, unfinished=True, solutions_optional=True), print)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["run", "check"])
def test_answers_in_another_folder_are_named(problem, command):
    problem.solution("print(999)")
    problem.write("cases/in/000.in", "2 2\n")
    done = problem.judge(command)
    assert "judge add --missing" in " ".join((done.stdout + done.stderr).split())

    problem.write("cases/mine/000.out", "4\n")
    done = problem.judge(command)
    output = " ".join((done.stdout + done.stderr).split())
    assert done.returncode == 2
    assert "cases/mine/000.out may be the missing answer" in output
    assert "--missing" not in output


@pytest.mark.parametrize(
    "file",
    [
        *("cases/2.a", "cases/2.txt", "cases/2", "output/output02.txt", "Answers/2.out"),
        *("2.out", "tests/2.out", "outs/2.ans", "expected_output/2.txt", "cases/2.std"),
        "cases/output.txt",
    ],
)
def test_likely_answers_that_cannot_be_paired(problem, file):
    problem.write("cases/2.in", "2 2\n")
    problem.write(file, "4\n")
    for by_name in (False, True):
        advice = unpaired_answers_advice(loaded(problem), by_name=by_name)
        assert advice.startswith(f"{file} may be")


def test_leftover_answer_of_another_name_does_not_stop_add(problem):
    problem.solution("print(4)")
    problem.write("cases/a.in", "2 2\n")
    problem.write("cases/old.out", "5\n")
    problem.write("a.out", "a program").chmod(0o755)
    assert "--missing" not in problem.refusal()
    assert problem.judge("add", "--missing").returncode == 0


def test_other_files_are_not_mistaken_for_answers(problem):
    problem.write("cases/2.in", "2 2\n")
    for name in ("2.png", "README.txt", "layout.txt", "make_answers.py", "1.out.txt", "a.txt"):
        problem.write(f"cases/{name}", "")
    for name in ("out/production/Main2.class", "out/log.txt", "output/1.txt", "results"):
        problem.write(name, "")
    assert unpaired_answers_advice(loaded(problem)) is None


def test_package_with_out_in_place_of_ans(tmp_path):
    package = Folder(tmp_path / "package")
    package.write("problem.yaml", "limits: {time_limit: 20}")
    for name in ("sample/1.in", "sample/1.ans", "sample/1.out", "secret/2.in", "secret/2.out"):
        package.write(f"data/{name}", name)
    output = " ".join(package.judge("check").stdout.split())
    assert "no answer; data/secret/2.out may be the missing answer;" in output
    assert "--missing" not in output
