"""`judge stress`: its rounds, which outputs it compares, which program it reports, and --save."""

import shlex
import shutil
import signal
import subprocess

import pytest
from stressing import PAIR, READ, WRONG_FOR_SMALL_A, Stressed
from support import ADD, finish, wait_until


@pytest.fixture
def problem(tmp_path):
    return Stressed(tmp_path)


def test_no_failure_says_how_to_continue_and_must_fail_solutions_are_left_out(problem):
    problem.solution(ADD)
    problem.solution("print(0)", "wrong_answer/zero")
    done = problem.judge("stress", "--seed", "7", "--rounds", "3", "--save", "never")
    assert done.returncode == 0
    assert "no failure in 3 rounds (seeds 7 to 9," in done.stdout
    assert done.stdout.endswith("stress --seed 10\n")
    assert not (problem.path / "cases").exists()


@pytest.mark.slow
def test_the_earliest_seed_counts_though_a_later_one_fails_sooner(problem):
    problem.generator("print(seed, random.randint(0, 0))")
    problem.solution(READ + "import time; time.sleep(0.15 * (a == 3)); print(a * (a < 3))")
    report = problem.stress("--seed", "2", "-j", "3", "--", "ignored")
    assert (report["rounds"], report["failure"]["seed"]) == (2, 3)


@pytest.mark.slow
def test_a_failure_is_shown_shrunk_and_saved_as_a_case_that_catches_it(problem):
    problem.solution(WRONG_FOR_SMALL_A)
    done = problem.judge("stress", "--save", "small")
    assert done.returncode == 1
    assert "\n  3 0\n" in done.stdout
    assert 'expected "3", got "4"' in done.stdout
    assert (problem.path / "cases/small.in").read_text() == "3 0\n"
    assert (problem.path / "cases/small.out").read_text() == "3\n"
    rerun = shlex.split(done.stdout.partition("rerun:")[2].splitlines()[0])
    assert "WA solutions/main.py on small" in problem.judge(command=rerun).stdout
    assert "cases/small.in exists" in problem.error("--save", "small")


@pytest.mark.slow
def test_without_a_reference_the_majority_decides(problem):
    problem.settings()
    problem.solution(WRONG_FOR_SMALL_A, "a_wrong")
    tie = problem.failure("--save", "tie")
    assert (tie["solution"], tie["saved"], tie["input"]) == (None, None, "3 0\n")
    assert tie["disagreement"] == [["solutions/a_wrong.py"], ["solutions/right.py"]]

    problem.solution(ADD, "second")
    failure = problem.failure("a_wrong")
    assert (failure["solution"], failure["input"]) == ("solutions/a_wrong.py", "3 0\n")
    assert failure["against"] == ["solutions/right.py", "solutions/second.py"]


@pytest.mark.slow
def test_a_slow_brute_force_is_not_reported_for_a_bug_in_the_only_other_solution(problem):
    problem.settings()
    problem.solution(WRONG_FOR_SMALL_A, "right")
    problem.solution(ADD, "time_limit_exceeded/brute")
    done = problem.judge("stress", "right", "brute", "--save", "tie")
    assert (done.returncode, (problem.path / "cases").exists()) == (1, False)
    assert "The solutions disagree" in done.stdout and "`reference: PATH`" in done.stdout


@pytest.mark.slow
def test_saving_an_unconfirmed_answer_gives_a_warning(problem):
    problem.settings()
    problem.solution("1 / 0")
    output = " ".join(problem.judge("stress", "--save", "crash").stdout.split())
    assert "solutions/right.py. No other solution confirmed it, so check cases/crash.out" in output
    assert "The answer comes only from solutions/right.py" in output


@pytest.mark.slow
def test_inputs_that_the_reference_cannot_finish_are_counted(problem):
    problem.generator("print(seed, 0)")
    problem.solution(READ + "if a == 2: print(b'x' * 300 * 2**20 == b'')\nprint(a)", "right")
    problem.solution(ADD)
    assert problem.stress("main", "--rounds", "3")["skipped"] == [2]
    output = " ".join(problem.judge("stress", "main", "--rounds", "3").stdout.split())
    assert "1 input skipped" in output


def test_one_solution_alone_is_refused(problem):
    assert "no second solution" in problem.error()


def test_one_solution_outside_the_solutions_folder_also_needs_a_second(problem):
    problem.settings()
    shutil.rmtree(problem.path / "solutions")
    problem.write("sol.py", ADD)
    assert "no second solution" in problem.error("sol.py")


def test_a_package_is_not_timed_before_its_spec_is_found_to_be_wrong(problem):
    (problem.path / "judge.yaml").unlink()
    problem.write("problem.yaml", "name: Sum\n")
    problem.write("data/secret/1.in", "1 2\n")
    problem.write("data/secret/1.ans", "3\n")
    problem.write("submissions/accepted/one.py", ADD)
    problem.write("submissions/accepted/two.py", ADD)
    problem.write("input.spec", "A 1..9, B\n")
    assert "input.spec:1:9: `B` needs a range" in problem.error("--spec", "input.spec")
    assert "timing" not in problem.last.stderr


def test_the_reference_must_pass_against_its_own_normalized_output(problem):
    problem.solution(READ + "print(a + b, end='')", "right")
    problem.solution(ADD)
    failure = problem.failure("--save", "bad")
    assert (failure["solution"], failure["verdict"]) == ("solutions/right.py", "WA")
    assert failure["saved"] is None


def test_a_failure_that_does_not_repeat_only_gives_a_note(problem, tmp_path):
    mark = str(tmp_path / "ran")
    problem.solution(f"import os\nif os.path.exists({mark!r}): {ADD}\nopen({mark!r}, 'w')")
    report = problem.stress("--rounds", "2")
    assert (report["ok"], report["rounds"], report["unconfirmed"]) == (True, 2, [1])
    assert "got WA on seed 1, but passed" in problem.last.stderr


@pytest.mark.parametrize(
    ("generator", "message"),
    [
        (f"1 / (seed - 4); {PAIR}", "on seed 4, the generator generate.py failed"),
        ("print(seed, 'x' if seed == 3 else 0)", "seed 3, the generator generate.py printed an"),
        ("print(1, 2)", "ignores its seed: seeds 1 to 25 all gave the same input"),
        ("random.seed(); print(random.getrandbits(99), 0)", "seed 1 gave two different inputs"),
    ],
    ids=["crashes", "invalid", "constant", "unseeded"],
)
def test_a_generator_error_does_not_count_against_a_solution(problem, generator, message):
    problem.settings("reference: solutions/right.py", "validator: validate.py")
    problem.write("validate.py", READ)
    problem.solution(ADD)
    problem.generator(generator)
    assert message in problem.error("--rounds", "5")


def test_an_interrupt_reports_the_rounds_so_far_even_if_it_comes_twice(problem, tmp_path):
    mark = tmp_path / "reached"
    problem.generator("print(seed, 0)")
    wait = f"open({str(mark)!r}, 'w'); import time; time.sleep(15)"
    problem.solution(f"{READ}if a == 9: {wait}\nprint(a)")
    process = problem.start("stress", "-j", "1", stderr=subprocess.STDOUT)
    wait_until(mark.exists)
    # Send two signals together, as `timeout` does. The judge is stopped meanwhile, so it gets both
    # at once even if this test is delayed between them.
    for number in (signal.SIGSTOP, signal.SIGINT, signal.SIGTERM, signal.SIGCONT):
        process.send_signal(number)
    done = finish(process)
    assert done.returncode == 130
    assert "INTERRUPTED: no failure in" in done.stdout and "Traceback" not in done.stdout
    assert not list(problem.temporary.iterdir())
