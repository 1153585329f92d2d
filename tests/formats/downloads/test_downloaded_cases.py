"""Downloaded tests in a problem's cases folder, and from --cases-from."""

import shutil
import zipfile

import pytest
from support import ADD, Folder, skip_without_sandbox

from judge.files.atomic_write import replace_files
from judge.formats.load import Selection, load_problem
from judge.model.errors import JudgeError


def verdicts(problem, *arguments, **options):
    results = problem.report(*arguments, **options)["results"]
    return {each["case"]: each["verdict"] for each in results}


def load(problem, notes=None, **choices):
    return load_problem(Selection(problem.path, **choices), ([] if notes is None else notes).append)


def write_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


@pytest.fixture
def downloaded(problem):
    shutil.rmtree(problem.path / "cases")
    problem.solution(ADD)
    for name, text in {"in1": "1 2", "ans1": "3", "in2": "2 2", "ans2": "5"}.items():
        problem.write(f"cases/{name}.txt", text + "\n")
    return problem


def test_answers_in_another_folder_are_used(problem):
    problem.solution("print(3)")
    problem.write("cases/in/000.in", "2 2\n")
    problem.write("cases/out/000.out", "4\n")
    assert verdicts(problem) == {"000": "WA", "1": "AC"}


@pytest.mark.slow
def test_every_command_reads_downloaded_names_and_a_new_case_hides_none(downloaded):
    new = downloaded.write("new.txt", "4 4\n")
    assert "cases/in1.txt exists" in downloaded.judge("add", "1", "--input", new).stderr
    assert downloaded.judge("add", "edge", "--input", new).returncode == 0
    downloaded.write("cases/in3.txt", "5 5\n")
    assert "1 case with no answer: cases/in3.txt" in downloaded.refusal()
    assert downloaded.judge("add", "--missing").returncode == 0
    assert verdicts(downloaded) == {"1": "AC", "2": "WA", "3": "AC", "edge": "AC"}

    fixed = "add", "2", "--input", downloaded.write("new.txt", "2 2\n"), "--force"
    assert downloaded.judge(*fixed).returncode == 0
    assert set(verdicts(downloaded).values()) == {"AC"}
    checked = downloaded.judge("check")
    assert checked.returncode == 0 and "not part of" not in checked.stdout


def test_a_case_that_is_listed_under_another_name_is_not_overwritten(downloaded):
    saved = downloaded.write("cases/edge_.in.txt", "7 7\n")
    downloaded.write("cases/edge_.out.txt", "14\n")
    done = downloaded.judge("add", "edge_", "--input", downloaded.write("new.txt", "4 4\n"))
    assert "cases/edge_.in.txt exists" in done.stderr and saved.read_text() == "7 7\n"


def test_a_failed_replacement_restores_an_input_and_an_answer_with_one_name(problem):
    old = [problem.write(f"cases/{side}/1", side) for side in ("in", "out")]
    blocked = problem.write("cases/2.in/file", "").parent
    with pytest.raises(IsADirectoryError):
        replace_files(old, {blocked: None})
    assert [path.read_text() for path in old] == ["in", "out"]


def test_a_folder_that_earlier_releases_could_judge_keeps_its_cases(downloaded):
    downloaded.case("own", "1 1\n", "2\n")
    notes = []
    assert [case.name for case in load(downloaded, notes).cases] == ["own"]
    assert "these files hold 2 tests" in notes[0] and "--cases-from cases" in notes[0]
    everything = load(downloaded, cases_from=downloaded.path / "cases")
    assert [case.name for case in everything.cases] == ["1", "2", "own"]


def test_two_possible_answers_are_an_error_unless_they_are_equal(downloaded):
    downloaded.write("cases/out1.txt", "3\n")
    assert len(load(downloaded).cases) == 2
    downloaded.write("cases/out1.txt", "4\n")
    with pytest.raises(JudgeError, match=r"cases/ans1\.txt and \S*cases/out1\.txt differ"):
        load(downloaded)


@pytest.mark.slow
def test_cases_from_a_zip_replace_the_problems_own_and_leave_no_files(problem):
    problem.solution(ADD)
    tests = {"data/I.1": "1 1\r\n", "data/O.1": "2\r\n", "data/I.2": "2 2", "data/O.2": "5"}
    write_zip(problem.path / "usaco.zip", tests)
    before = sorted(problem.path.rglob("*"))
    done = problem.judge("--cases-from", "usaco.zip")
    assert done.returncode == 1 and "2 cases from usaco.zip" in done.stdout
    assert "--case 2 --cases-from usaco.zip" in done.stdout
    assert verdicts(problem, "--cases-from", "usaco.zip", "--case", "1") == {"1": "AC"}
    assert sorted(problem.path.rglob("*")) == before and not list(problem.temporary.iterdir())


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nowhere", "no such folder or zip"),
        ("cases/1.in", "give a folder or a .zip file"),
        ("solutions", "found no input with an answer"),
        ("half", "1 input with no answer"),
        ("polygon", r"1 input with no answer: polygon/02;"),
        ("broken.zip", "broken.zip"),
    ],
)
def test_mistakes_in_cases_from(problem, name, message):
    problem.solution(ADD)
    for file in ("half/1.in", "half/1.out", "half/2.in", "broken.zip"):
        problem.write(file, "1\n")
    for file in ("01", "01.a", "02"):
        problem.write(f"polygon/{file}", "1\n")
    with pytest.raises(JudgeError, match=message):
        load(problem, cases_from=problem.path / name)


def test_the_name_of_a_solution_in_solutions_does_not_choose_cases(problem):
    problem.solution(ADD, "small")
    for file in ("small1.in", "small1.out", "large1.in", "large1.out"):
        problem.write(f"more/{file}", "1\n")
    assert len(load(problem, cases_from=problem.path / "more").cases) == 2


@pytest.mark.slow
def test_a_package_judges_other_cases_with_its_own_settings(tmp_path):
    package = Folder(tmp_path / "package")
    package.write("problem.yaml", "limits: {time_limit: 20}\nvalidator_flags: float_tolerance 0.1")
    package.write("submissions/accepted/a.py", "print(1.01)")
    for file in ("data/secret/own.in", "data/secret/own.ans", "more/01", "more/01.a"):
        package.write(file, "1.0\n")
    assert verdicts(package, "--cases-from", "more") == {"01": "AC"}


@pytest.mark.slow
def test_the_sandbox_hides_the_cases(problem):
    skip_without_sandbox()
    answer = problem.write("../more/1.out", "secret\n")
    problem.write("../more/1.in", "")
    problem.solution(f"print(open({str(answer)!r}).read(), end='')")
    assert verdicts(problem, "--cases-from", answer.parent) == {"1": "AC"}
    assert verdicts(problem, "--cases-from", answer.parent, "--sandbox") == {"1": "RTE"}
