"""Test the `judge add` command."""

import os
import signal

import pytest
from support import ADD, ROOT, finish, wait_until

ECHO = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read())"
POSITIVE = "a, b = map(int, input().split())\nif a < 0: raise SystemExit('line 1: a is negative')"


def add(problem, text, *arguments):
    with problem.write("../given.txt", text).open() as stdin:
        return problem.judge("add", *arguments, stdin=stdin)


def stored(problem):
    """Return everything in cases/ except the case `1`, including hidden files and folders."""
    folder = problem.path / "cases"
    paths = (path for path in folder.rglob("*") if path.stem != "1")
    return {str(path.relative_to(folder)): path.is_dir() or path.read_bytes() for path in paths}


def one_line(text):
    return " ".join(text.split())


@pytest.mark.slow
def test_agreed_answer_is_stored_and_a_name_is_not_reused(problem):
    problem.solution(ADD, "a")
    problem.solution(ADD, "b")
    problem.solution("print(0)", "wrong_answer/zero")
    done = add(problem, "2 3\n", "big/x")
    assert (done.returncode, done.stderr) == (0, "")
    assert "agreed by 2 solutions" in done.stdout
    assert stored(problem) == {"big": True, "big/x.in": b"2 3\n", "big/x.out": b"5\n"}

    refused = add(problem, "1 2\n", "cases/big/x.in")
    assert refused.returncode == 2 and "cases/big/x.in exists" in refused.stderr
    problem.write("cases/big/x.ans", "5\n")
    forced = add(problem, "1 2\n", "big/x", "--force")
    assert "duplicate: the same input as cases/1.in\n" in forced.stdout
    assert stored(problem) == {"big": True, "big/x.in": b"1 2\n", "big/x.out": b"3\n"}
    assert not list(problem.temporary.iterdir())


@pytest.mark.slow
def test_disagreement_is_shown_and_nothing_is_stored_even_with_force(problem):
    problem.solution("print(7)", "a")
    problem.solution(ADD, "b")
    problem.solution(ADD, "c")
    problem.solution("1 / 0", "d")
    done = add(problem, "2 3\n", "x", "--force")
    assert (done.returncode, stored(problem)) == (1, {})
    assert 'WA solutions/a.py on x line 1, column 1: expected "5", got "7"' in one_line(done.stdout)
    assert "RTE solutions/d.py" in done.stdout
    done = add(problem, "2 3\n", "x", "--solution", "b", "--solution", "c")
    assert "agreed by 2 solutions" in done.stdout and stored(problem)["x.out"] == b"5\n"


def test_given_answer_that_a_solution_fails_needs_force(problem):
    problem.solution(ADD)
    answer = problem.write("answer.txt", b"\xef\xbb\xbf6\r\n")
    assert (add(problem, "2 3\n", "x", "--answer", answer).returncode, stored(problem)) == (1, {})
    done = add(problem, "2 3\n", "x", "--answer", answer, "--force")
    assert done.returncode == 0 and "WA solutions/main.py" in done.stdout
    assert stored(problem) == {"x.in": b"2 3\n", "x.out": b"6\n"}


def test_given_answer_is_stored_before_any_solution_exists(problem):
    done = add(problem, "2 3\n", "x", "--answer", problem.write("answer.txt", "5\n"))
    assert "nothing confirmed it" in one_line(done.stdout)
    assert stored(problem)["x.out"] == b"5\n"
    assert "no solution" in add(problem, "2 3\n", "y").stderr


def test_output_that_would_fail_as_its_own_answer_is_not_stored(problem):
    problem.printing(b"5")
    done = add(problem, "2 3\n", "x")
    assert (done.returncode, stored(problem)) == (1, {})
    assert "missing last newline" in done.stdout
    problem.configure("raw_cases: true")
    assert "nothing confirmed it" in one_line(add(problem, b"2 3\r\n", "x").stdout)
    assert stored(problem) == {"x.in": b"2 3\r\n", "x.out": b"5"}


def test_invalid_input_is_refused_even_with_force_and_a_broken_validator_is_no_rejection(problem):
    problem.configure("validator: valid.py")
    problem.write("valid.py", POSITIVE)
    problem.solution(ADD)
    done = add(problem, "-2 3\r\n", "x", "--force", "--answer", problem.write("answer.txt", "1\n"))
    assert done.returncode == 2
    assert "invalid: valid.py: line 1: a is negative" in done.stderr
    assert "line 1 is now `-2 3`" in done.stderr
    problem.write("valid.py", "import no_such_module")
    assert "valid.py is broken: ModuleNotFoundError" in add(problem, "2 3\n", "x").stderr
    assert stored(problem) == {}


def test_seed_and_arguments_reach_the_generator_also_in_the_order_that_make_uses(problem):
    problem.configure("generator: make.py")
    problem.write("make.py", "import sys; print(*sys.argv[1:], end='')")
    problem.solution(ECHO)
    problem.judge("add", "x", "--seed", "7", "--", "--n", "a b")
    problem.judge("add", "--seed", "0", "--", "-k", "--", "-y")
    assert (stored(problem)["x.in"], stored(problem)["-y.in"]) == (b"7 --n a b\n", b"0 -k\n")


def test_missing_answers_every_valid_input_that_has_no_answer(problem):
    problem.configure("validator: valid.py")
    problem.write("valid.py", POSITIVE)
    problem.solution(ADD)
    inputs = {"a.in": b"-1 1\n", "b.IN": b"2 2\r\n", "c.in": b"3 3\n"}
    for name, content in inputs.items():
        problem.write(f"cases/{name}", content)
    done = problem.judge("add", "--missing")
    assert done.returncode == 2 and "cases/a.in is invalid" in done.stderr
    assert stored(problem) == inputs | {"b.IN": b"2 2\n", "b.out": b"4\n", "c.out": b"6\n"}


@pytest.mark.slow
def test_checker_decides_agreement_and_a_worse_answer_is_not_stored(problem):
    problem.configure("checker: {program: most.py, protocol: testlib}")
    problem.write(
        "most.py",
        "import sys\n"
        "output, answer = (int(open(path).read()) for path in sys.argv[2:4])\n"
        "sys.exit(output < answer)",
    )
    problem.solution("print(5)", "a")
    problem.solution("print('05')", "b")
    assert add(problem, "x\n", "x").returncode == 0
    problem.solution("print(6)", "c")
    done = add(problem, "y\n", "y")
    assert done.returncode == 1 and "WA solutions/a.py" in done.stdout
    assert stored(problem) == {"x.in": b"x\n", "x.out": b"5\n"}


@pytest.mark.slow
def test_interactive_case_is_stored_only_if_the_interactor_accepts_every_solution(problem):
    problem.configure("time_limit: 20s", "interactor: {program: ask.py, protocol: kattis}")
    problem.write(
        "ask.py",
        "import sys\n"
        "number = int(open(sys.argv[1]).read())\n"
        "print(number, flush=True)\n"
        "sys.exit(42 if int(input()) == abs(number) else 43)",
    )
    problem.solution("print(input())")
    assert "the interactor accepts 1 solution" in one_line(add(problem, "5\n", "x").stdout)
    done = add(problem, "-5\n", "y")
    assert done.returncode == 1 and "WA solutions/main.py on y" in done.stdout
    assert "give it with --answer" in one_line(done.stdout)
    assert stored(problem) == {"x.in": b"5\n", "x.out": b""}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("../x", "must stay inside cases/"),
        ("x", "the piped input is empty"),
        ("x --input nowhere", "--input nowhere: no such file"),
        ("x --seed 1", "has no generator"),
        ("x --missing", "takes no NAME"),
    ],
)
def test_bad_arguments_give_status_2(problem, arguments, cause):
    problem.solution(ADD)
    done = problem.judge("add", *arguments.split())
    assert (done.returncode, done.stdout, stored(problem)) == (2, "", {})
    assert cause in done.stderr


def waiting_solution(problem):
    """Write a solution that marks its start and waits for `go`. Return the folder of the marks."""
    marks = problem.write("marks/.keep", "").parent
    problem.solution(
        f"""
        import os, time
        os.mkdir("{marks}/" + str(os.getpid()))
        for _ in range(1500):
            if os.path.exists("{marks}/go"):
                break
            time.sleep(0.01)
        print(input())"""
    )
    return marks


def test_interrupt_leaves_nothing(problem):
    marks = waiting_solution(problem)
    process = problem.start("add", "new/x", "--input", "cases/1.in")
    wait_until(lambda: len(os.listdir(marks)) == 2)
    process.send_signal(signal.SIGINT)
    assert (finish(process).returncode, stored(problem)) == (130, {})
    assert not list(problem.temporary.iterdir())


def test_only_one_of_two_concurrent_adds_gets_the_name(problem):
    marks = waiting_solution(problem)
    inputs = [problem.write(name, f"{name}\n") for name in "ab"]
    processes = [problem.start("add", "x", "--input", path) for path in inputs]
    wait_until(lambda: len(os.listdir(marks)) == 3)
    (marks / "go").touch()
    statuses = [finish(process).returncode for process in processes]
    assert sorted(statuses) == [0, 2]
    winner = inputs[statuses.index(0)].read_bytes()
    assert stored(problem) == {"x.in": winner, "x.out": winner}


def test_sample_copied_from_a_web_page_gets_its_line_breaks_back(problem):
    sample = {end: (ROOT / f"cases/sample.{end}").read_bytes() for end in ("in", "out")}
    problem.configure(f"tidy: {ROOT}/problem/tidy.py", f"validator: {ROOT}/problem/validate.py")
    problem.solution((ROOT / "solutions/iterative.py").read_text())
    answer = problem.write("answer.txt", sample["out"].replace(b"\n", b""))
    done = add(problem, sample["in"].replace(b"\n", b""), "x", "--answer", answer)
    assert done.stdout.count("restored lost line breaks") == 2
    assert stored(problem) == {"x.in": sample["in"], "x.out": sample["out"]}


@pytest.mark.slow
@pytest.mark.parametrize("brute", ["solutions/time_limit_exceeded/brute.py", "problem/brute.py"])
def test_reference_that_may_fail_votes_only_if_it_stays_within_the_limits(problem, brute):
    problem.configure("time_limit: 20s", "memory_limit: 32MB", f"reference: {brute}")
    problem.write(brute, "a, b = map(int, input().split())\nroom = b'x' * b\nprint(a + b)")
    problem.solution("print(abs(sum(map(int, input().split()))))")
    done = add(problem, "-5 1\n", "x")
    assert (done.returncode, stored(problem)) == (1, {})
    assert 'WA solutions/main.py on x line 1, column 1: expected "-4"' in one_line(done.stdout)

    done = add(problem, "0 50000000\n", "x")
    assert (done.returncode, stored(problem)["x.out"]) == (0, b"50000000\n")
    assert "gets MLE" in done.stderr and "nothing confirmed it" in one_line(done.stdout)


def test_missing_makes_no_answer_if_the_answer_may_be_in_another_folder(problem):
    problem.solution("print(999)")
    problem.write("cases/in/000.in", "1 2\n")
    problem.write("cases/mine/000.out", "3\n")
    before = stored(problem)
    done = problem.judge("add", "--missing")
    assert (done.returncode, stored(problem)) == (2, before)
    assert "cases/mine/000.out may be the missing answer" in done.stderr


def test_missing_finds_duplicates_among_old_and_new_inputs(problem):
    problem.solution(ADD)
    for name, text in {"a": "2 2\n", "b": "1 2\n", "c": "2 2\n"}.items():
        problem.write(f"cases/{name}.in", text)
    reports = problem.judge("add", "--missing").stdout.split("Added")[1:]
    duplicates = [report.partition("same input as")[2].split()[:1] for report in reports]
    assert duplicates == [[], ["cases/1.in"], ["cases/a.in"]]


@pytest.mark.slow
def test_missing_runs_the_programs_as_they_were_at_the_start(problem):
    problem.configure(
        "time_limit: 20s", "tidy: tidy.py", "validator: valid.py", "reference: brute.py"
    )
    programs = [problem.write(name, ADD) for name in ("valid.py", "brute.py")]
    programs.append(problem.solution(ADD))
    # The tidy program runs first, and acts like a user who saves unfinished edits.
    edits = "".join(f"open({str(path)!r}, 'w').write('1 / 0')\n" for path in programs)
    problem.write("tidy.py", edits + ECHO)
    problem.write("cases/a.in", "2 2\n")
    done = problem.judge("add", "--missing")
    assert (done.returncode, stored(problem)["a.out"]) == (0, b"4\n")
    assert {path.read_text() for path in programs} == {"1 / 0"}
