"""`judge mutate` from end to end, on small problems."""

import json
import signal

import pytest
from support import ADD, finish, linux_only, skip_without_sandbox, wait_until

LARGER = "a, b = map(int, input().split())\nprint(a if a > b else b)"
GENERATOR = """\
import random, sys
random.seed(int(sys.argv[1]))
most = int(sys.argv[2]) if sys.argv[2:] else 50
print(random.randint(1, most), random.randint(1, most))
"""
VALIDATOR = "assert all(1 <= int(word) <= 50 for word in input().split())"


def mutate(problem, *arguments):
    done = problem.judge("mutate", "--format", "json", *arguments)
    report = json.loads(done.stdout)
    assert (report["schema"], report["ok"]) == (1, done.returncode == 0)
    assert report["status"] == done.returncode
    assert report["mutants"] == report["killed"] + len(report["survivors"])
    assert not list(problem.temporary.iterdir())
    return report


def states(report):
    return {each["mutated"].strip(): each["state"] for each in report["survivors"]}


def files(folder):
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_text() for path in paths}


@pytest.fixture
def larger(problem):
    """A problem: print the larger of two numbers. In its only case, the second one is larger."""
    problem.configure("time_limit: 20s", "generator: generate.py", "validator: validate.py")
    problem.write("generate.py", GENERATOR)
    problem.write("validate.py", VALIDATOR)
    problem.case("1", "1 2\n", "2\n")
    problem.solution(LARGER)
    return problem


@pytest.mark.slow
def test_a_missing_case_is_found_shrunk_and_saved_with_any_number_of_jobs(larger):
    larger.solution("print(max(map(int, input().split())))", "other")
    larger.solution("print(0)", "wrong_answer/zero")
    before = files(larger.path)
    found = mutate(larger, "main", "--rounds", 6, "--seed", 5, "-j", 1)
    assert (found["status"], found["saved"], found["rounds"]) == (1, [], 6)
    assert files(larger.path) == before
    assert states(found)["print(a if a >= b else b)"] == "possibly_equivalent"
    (missed,) = (each for each in found["survivors"] if "False" in each["mutated"])
    assert (missed["file"], missed["line"], missed["column"]) == ("solutions/main.py", 2, 12)
    assert (missed["state"], missed["input_index"]) == ("distinguished", 0)
    (killing_input,) = found["inputs"]
    assert killing_input["input"] == "2 1\n"
    assert killing_input["confirmed_by"] == ["solutions/main.py", "solutions/other.py"]

    saving = mutate(larger, "main", "--rounds", 6, "--seed", 5, "-j", 3, "--save")
    assert (saving["status"], saving["saved"]) == (0, ["mutation/1"])
    assert saving["survivors"] == found["survivors"]
    new = {"cases/mutation/1.in": "2 1\n", "cases/mutation/1.out": "2\n"}
    assert files(larger.path) == before | new

    again = mutate(larger, "main", "--rounds", 2, "--save")
    assert (again["status"], again["saved"]) == (0, [])
    assert list(states(again)) == ["b, a = map(int, input().split())", "print(a if a >= b else b)"]


def test_bugs_at_the_ends_of_a_range_are_found(problem):
    problem.configure("time_limit: 20s", "generator: generate.py")
    problem.write("generate.py", GENERATOR.split("most =")[0] + "print(random.randint(1, 10**9))")
    problem.case("1", "77\n", "77\n")
    problem.solution("print(sorted([1, int(input()), 1000000000])[True])")
    report = mutate(problem, "--rounds", 4)
    found = {each["input"]: each["seed"] for each in report["inputs"]}
    assert found == {"1\n": None, "1000000000\n": None}


@pytest.mark.slow
def test_arguments_go_to_the_generator_and_into_the_hint(larger):
    larger.write("generate.py", GENERATOR.replace("print(", "assert most == 3\nprint("))
    larger.solution("print(max(map(int, input().split()[False:])))")
    done = larger.judge("mutate", "--rounds", 8, "--", 3)
    assert done.returncode == 1
    assert "Input 1 kills 1 mutant (" in done.stdout and "  | 2 1\n" in done.stdout
    assert done.stdout.endswith(" mutate --save --rounds 8 -- 3\n")


@pytest.mark.slow
def test_table_shows_changed_lines_as_text_and_what_to_do(larger):
    larger.solution(LARGER + " # \x1b[31m" + "long " * 30)
    larger.write("solutions/other.js", "")
    larger.write("solutions/old.py", "print 1")
    larger.configure("time_limit: 20s")
    done = larger.judge("mutate")
    assert done.returncode == 1
    text = " ".join(done.stdout.split())
    assert "left out: solutions/other.js: not in Python" in text
    assert "left out: solutions/old.py: old.py:1 does not parse" in text
    assert "solutions/main.py:2 - print(a if a > b else b) # \\x1b[31mlong" in text
    assert "+ print(a if a >= b else b)" in text
    assert "has no generator" in text and "equivalent" not in text
    assert max(map(len, done.stdout.splitlines())) <= 80


def test_an_original_must_pass_first_and_there_must_be_one(problem):
    problem.solution("print(4)")
    report = mutate(problem)
    assert (report["status"], report["mutants"]) == (1, 0)
    assert [(each["case"], each["verdict"]) for each in report["failures"]] == [("1", "WA")]
    problem.solution("print(4)", "wrong_answer/four")
    report = mutate(problem, "four")
    assert report["status"] == 2 and "nothing to mutate" in report["error"]


def test_an_original_gets_je_on_an_invalid_case(larger):
    larger.case("2", "x\n", "2\n")
    report = mutate(larger)
    assert (report["status"], [each["verdict"] for each in report["failures"]]) == (2, ["JE"])


@pytest.mark.parametrize(
    ("file", "content", "status", "message"),
    [
        ("solutions/other.py", "print(input().split()[1])", 1, "other.py gets WA against"),
        ("generate.py", GENERATOR.replace("(1, most),", "(51, 99),"), 2, "invalid input"),
    ],
)
def test_nothing_is_saved_if_an_input_is_invalid_or_solutions_disagree(
    larger, file, content, status, message
):
    larger.write(file, content)
    report = mutate(larger, "main", "--save", "--rounds", 6)
    assert (report["status"], report["saved"]) == (status, [])
    assert message in report["error"]
    assert set(states(report).values()) == {"unsearched"}
    assert not (larger.path / "cases/mutation").exists()


@pytest.mark.slow
def test_mutants_find_the_modules_and_files_beside_their_original(problem):
    problem.write("solutions/lib/__init__.py", "one = 1")
    problem.write("solutions/two.txt", "2")
    problem.solution(
        '''\
        """Needs both."""
        from __future__ import annotations
        import lib, pathlib
        unused = True
        print(lib.one + int(pathlib.Path(__file__).with_name("two.txt").read_text()))'''
    )
    problem.write("solutions/folder/main.py", "import part\nprint(part.three)")
    problem.write("solutions/folder/part.py", "three = 3\nunused = True")
    before = files(problem.path)
    report = mutate(problem, "main.py", "folder")
    places = {(each["file"], each["line"]) for each in report["survivors"]}
    assert places == {("solutions/main.py", 4), ("solutions/folder/part.py", 2)}
    assert files(problem.path) == before


@pytest.mark.slow
def test_mutants_that_exceed_a_limit_are_killed_but_a_slower_one_survives(problem):
    problem.configure("time_limit: 20s", "memory_limit: 64MB")
    problem.solution(
        """\
        import time
        if False: time.sleep(0.25)
        if False: data = bytes(range(256)) * 300_000
        while False: print("for ever")
        while False: pass
        if False: time.sleep(15)
        print(3)"""
    )
    report = mutate(problem)
    assert [line for line in states(report) if "True" in line] == ["if True: time.sleep(0.25)"]
    assert [each["mutated"] for each in report["cut_short"]] == ["if True: time.sleep(15)"]


@pytest.mark.slow
@linux_only
def test_a_failure_only_in_a_forked_run_does_not_kill(problem):
    forked = "b'main.py' not in open('/proc/self/cmdline', 'rb').read()"
    problem.solution(f"if False: assert not ({forked})\nprint(3)")
    assert list(states(mutate(problem))) == [f"if True: assert not ({forked})"]


@pytest.mark.slow
def test_the_checker_decides_and_its_crash_does_not_kill(problem):
    problem.configure("time_limit: 20s", "checker: {program: check.py, protocol: kattis}")
    problem.write("check.py", "import sys; sys.exit(42 if int(input()) >= 3 else 43)")
    problem.solution("print(3)")
    report = mutate(problem)
    assert states(report) == {"print(4)": "unsearched", "pass": "unjudged"}
    assert (report["status"], report["killed"]) == (2, 1)


@pytest.mark.slow
def test_interactive_problem_gets_a_case_with_no_answer(larger):
    larger.configure(
        "time_limit: 20s", "generator: generate.py", "interactor: {program: i.py, protocol: kattis}"
    )
    larger.write(
        "i.py",
        "import sys\n"
        "a, b = map(int, open(sys.argv[1]).read().split())\n"
        "print(a, b, flush=True)\n"
        "sys.exit(42 if sys.stdin.readline().strip() == str(max(a, b)) else 43)",
    )
    larger.solution("print(max(map(int, input().split()[False:])))")
    report = mutate(larger, "--save", "--rounds", 8)
    assert (report["status"], report["saved"]) == (0, ["mutation/1"])
    assert files(larger.path / "cases/mutation") == {"1.in": "2 1\n", "1.out": ""}


@pytest.mark.slow
def test_mutants_stay_in_the_sandbox(problem):
    skip_without_sandbox()
    answer = problem.path / "cases/1.out"
    problem.solution(f"print(open({str(answer)!r}).read().strip() if False else 3)")
    assert any("if True" in line for line in states(mutate(problem)))
    assert not any("if True" in line for line in states(mutate(problem, "--sandbox")))


def test_interrupt_reports_what_was_judged_and_leaves_nothing(problem, tmp_path):
    mark = tmp_path / "stuck"
    problem.solution(f"import time\n{ADD}\nif False: open({str(mark)!r}, 'w'); time.sleep(15)")
    process = problem.start("mutate", "--format", "json", "-j", 1)
    wait_until(mark.exists)
    process.send_signal(signal.SIGINT)
    done = finish(process)
    report = json.loads(done.stdout)
    assert (done.returncode, report["status"], report["error"]) == (130, 130, "interrupted")
    assert not list(problem.temporary.iterdir())


@pytest.mark.slow
def test_every_program_runs_as_it_was_at_the_start(larger):
    larger.configure(*(larger.path / "judge.yaml").read_text().splitlines(), "reference: brute.py")
    larger.write("brute.py", LARGER)
    larger.solution(LARGER, "other")
    names = ("brute.py", "generate.py", "validate.py", "solutions/main.py", "solutions/other.py")
    # The first run of the original breaks every program, like a user who saves unfinished edits.
    edits = "".join(f"open({str(larger.path / name)!r}, 'w').write('1 / 0')\n" for name in names)
    larger.write("solutions/edits/__init__.py", edits)
    larger.solution("import edits\nprint(max(map(int, input().split()[False:])))")
    report = mutate(larger, "main", "--save", "--rounds", 8, "-j", 1)
    assert (report["status"], len(report["inputs"][0]["confirmed_by"])) == (0, 3)
    assert files(larger.path / "cases/mutation") == {"1.in": "2 1\n", "1.out": "2\n"}
    assert {(larger.path / name).read_text() for name in names} == {"1 / 0"}


@pytest.mark.slow
def test_the_report_says_that_inputs_are_unchecked_only_without_a_spec_or_validator(larger):
    larger.configure("time_limit: 20s", "generator: generate.py")
    arguments = ("mutate", "--rounds", 4, "--seed", 5)
    assert "no validator" in larger.judge(*arguments).stdout
    larger.write("input.spec", "A 1..50, B 1..50\n")
    larger.configure("time_limit: 20s", "generator: generate.py", "spec: input.spec")
    text = larger.judge(*arguments).stdout
    assert "Input 1 kills" in text and "no validator" not in text
