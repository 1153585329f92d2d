"""Finding the problem and its solutions, and what is expected of each."""

import pytest
from support import ADD


def judged(problem, *arguments, **options):
    return [each["solution"] for each in problem.report(*arguments, **options)["solutions"]]


def test_nearest_problem_upward_is_judged_even_without_judge_yaml(problem):
    problem.solution(ADD)
    (problem.path / "judge.yaml").unlink()
    assert judged(problem, cwd=problem.path / "cases") == ["solutions/main.py"]


@pytest.mark.parametrize(
    "arguments",
    ["-C problem", "-C problem run", "run -Cproblem main", "-j 1 -v -Cproblem run main"],
)
def test_options_may_come_before_or_after_the_command(problem, arguments):
    problem.solution(ADD)
    assert "OK: 1 of 1" in problem.judge(*arguments.split(), cwd=problem.path.parent).stdout


def test_folder_without_a_problem_is_refused(problem):
    assert "judge init" in problem.refusal("-C", "cases")
    assert "no such folder" in problem.refusal("-C", "nowhere")


def test_no_solutions_is_refused(problem):
    assert "no solutions in" in problem.refusal()


@pytest.mark.slow
def test_files_that_are_not_judged_are_reported(problem):
    problem.solution(ADD)
    for name in ("fast.xyz", "wrong-answer/a.py", "main.py~", "__pycache__/main.pyc"):
        problem.write(f"solutions/{name}", "")
    done = problem.judge()
    unknown, misplaced = done.stderr.splitlines()
    assert unknown.endswith(": solutions/fast.xyz")
    assert "solutions/wrong-answer/" in misplaced
    assert "no language has this extension" in problem.refusal("fast")


@pytest.mark.slow
def test_source_file_with_no_language_is_an_error(problem):
    problem.solution(ADD)
    problem.write("solutions/fast.cpp", "")
    problem.configure("languages: {cpp: {extensions: .cc}}")
    assert "solutions/fast.cpp: no language" in problem.refusal()
    assert problem.report("main")["ok"]


def test_solution_named_like_a_standard_module_gets_a_note(problem):
    problem.solution(ADD, "heapq")
    assert "hides Python's `heapq`" in problem.judge().stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("wanted", "names"),
    [
        (["a"], ["solutions/a.py"]),
        (["a.py", "solutions/a.py"], ["solutions/a.py"]),
        (["wrong_answer/b", "-j1", "a"], ["solutions/wrong_answer/b.py", "solutions/a.py"]),
        (["wrong_answer"], ["solutions/wrong_answer/b.py"]),
        (["../outside.py"], ["../outside.py"]),
    ],
)
def test_solution_is_a_path_or_a_name(problem, wanted, names):
    for name in ("a", "b", "wrong_answer/b", "../../outside"):
        problem.solution(ADD, name)
    assert judged(problem, *wanted) == names


def test_unknown_or_ambiguous_name_is_refused(problem):
    problem.solution(ADD, "b")
    problem.solution(ADD, "wrong_answer/b")
    assert "no solution or file is called `c`" in problem.refusal("c")
    assert "solutions/b.py or solutions/wrong_answer/b.py" in problem.refusal("b")


@pytest.mark.parametrize(
    ("name", "source", "status", "line"),
    [
        ("accepted/x", "print(4)", 1, "FAILED: 0 of 1 solution passed"),
        ("wrong_answer/x", "print(4)", 0, "caught x: WA on 1"),
        ("wrong_answer/x", ADD, 1, "NOT CAUGHT x: no case gives WA"),
        ("wrong_answer/x", "1 / 0", 1, "NOT CAUGHT x: no case gives WA; it gets RTE on 1 case"),
        ("run_time_error/x", "1 / 0", 0, "caught x: RTE on 1"),
        ("run_time_error/x", "1 /", 1, "NOT CAUGHT x: no case gives RTE; it gets CE"),
        ("run_time_error/x", "[0] * 10**15", 1, "NOT CAUGHT x: no case gives RTE; it gets MLE"),
        ("memory_limit_exceeded/x", "1 / 0", 1, "NOT CAUGHT x: no case gives MLE; it gets RTE"),
        ("memory_limit_exceeded/x", "[0] * 10**15", 0, "caught x: MLE on 1"),
        ("time_limit_exceeded/x", ADD, 1, "NOT CAUGHT x: no case gives TLE"),
    ],
)
def test_folder_decides_what_is_expected_of_a_solution(problem, name, source, status, line):
    problem.solution(source, name)
    done = problem.judge()
    assert done.returncode == status
    assert line in done.stdout


def test_must_fail_solution_is_undecided_if_cases_were_left_out(problem):
    problem.case("2", "2 2\n", "4\n")
    problem.solution("print(3)", "wrong_answer/x")
    report = problem.report("--case", "1")
    assert (report["ok"], report["solutions"][0]["as_expected"]) == (True, None)


@pytest.mark.slow
def test_archive_or_unreadable_folder_with_a_main_file_is_skipped(problem):
    problem.solution(ADD)
    for folder in ("old", "_Archive", "tle", "linked"):
        problem.solution("print(4)", f"{folder}/main")
    (problem.path / "solutions/linked/gone.py").symlink_to("nowhere")
    done = problem.judge()
    assert done.returncode == 0
    assert "solutions/old/" in done.stderr
    assert "in solutions/ or in its subfolders accepted, wrong_answer," in done.stderr
    assert "not judged: solutions/linked/gone.py: is a link to nothing" in done.stderr
    assert problem.result(None, "old")["verdict"] == "WA"


@pytest.mark.slow
def test_name_means_the_python_file_before_a_folder_or_a_compiled_one(problem):
    problem.solution(ADD, "a")
    problem.solution("print(4)", "a/main")
    problem.write("solutions/a.cpp", "")
    done = problem.judge("run", "a")
    assert done.returncode == 0
    assert "`a` means solutions/a.py here; for solutions/a, solutions/a.cpp" in done.stderr
    assert judged(problem, "solutions/a") == ["solutions/a"]


def test_package_files_in_the_problems_own_subfolder_do_not_hide_it(problem):
    problem.solution(ADD)
    problem.write("problem/problem.yaml", "")
    problem.write("problem/data/secret/1.in", "")
    assert judged(problem, cwd=problem.path / "problem") == ["solutions/main.py"]
