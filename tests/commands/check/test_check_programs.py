"""Test what `judge check` finds in a problem's helper programs and reference solution."""

import json

import pytest
from support import ADD, ROOT

READ = "import sys\noutput, answer = (open(name, 'rb').read().split() for name in sys.argv[2:])\n"


def findings(problem, *arguments):
    """Return the status, and each finding's message by its kind and file."""
    done = problem.judge("check", "--format", "json", *arguments)
    found = json.loads(done.stdout)["findings"]
    return done.returncode, {
        (each["kind"], each["file"]): each["message"]
        for each in found
        if each["kind"] != "no_validator"
    }


def with_checker(problem, source):
    problem.configure("time_limit: 20s", "checker: {program: check.py, protocol: testlib}")
    problem.write("check.py", READ + source)
    problem.solution(ADD)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "accepted"),
    [
        ("print(float(output == answer))", "an empty output, a garbled output, `nan` for every"),
        ("sys.exit(any(a != b for a, b in zip(output, answer)))", "accepts an empty output on"),
        (
            "try: sys.exit(abs(float(output[0]) - float(answer[0])) > 1e-6)\n"
            "except (ValueError, IndexError): sys.exit(2)",
            "accepts `nan` for every number on",
        ),
    ],
    ids=["prints its verdict", "stops at the shorter", "nan"],
)
def test_checker_that_accepts_wrong_outputs(problem, source, accepted):
    with_checker(problem, source)
    status, found = findings(problem)
    assert (status, list(found)) == (2, [("accepts_wrong", "check.py")])
    assert accepted in found["accepts_wrong", "check.py"]


def test_empty_output_is_not_tried_if_the_answer_is_empty(problem):
    with_checker(problem, "sys.exit(output != answer)")
    problem.case("1", "0 0\n", "\n")
    problem.solution("")
    assert findings(problem) == (0, {})


@pytest.mark.slow
def test_output_that_passes_on_some_cases_only_is_a_warning(problem):
    with_checker(problem, "sys.exit(output != answer and (answer != [b'0'] or output != []))")
    problem.case("zero", "0 0\n", "0\n")
    status, found = findings(problem)
    assert (status, list(found)) == (0, [("may_accept_wrong", "check.py")])
    assert "an empty output on some cases (zero)" in found["may_accept_wrong", "check.py"]


@pytest.mark.slow
def test_checker_that_crashes_on_a_wrong_output(problem):
    with_checker(problem, "sys.exit(int(output[0]) != int(answer[0]))")
    status, found = findings(problem)
    assert (status, list(found)) == (0, [("checker_crash", "check.py")])
    assert "IndexError" in found["checker_crash", "check.py"]


@pytest.mark.slow
def test_example_checker_has_no_findings(problem):
    assert findings(problem, "-C", ROOT / "examples/custom-checker", "--time-limit", "20") == (
        0,
        {},
    )


@pytest.mark.slow
@pytest.mark.parametrize("tolerance", ["1e6", "6"])
def test_tolerance_that_lets_zero_pass(problem, tolerance):
    problem.configure("time_limit: 20s", f"checker: {{float: {tolerance}}}")
    problem.solution("print(0)")
    stderr = " ".join(problem.judge().stderr.split())
    assert "warning: judge.yaml has a float tolerance" in stderr and "write 1e-6" in stderr
    status, found = findings(problem)
    assert (status, list(found)) == (2, [("accepts_wrong", "judge.yaml")])


def test_usual_tolerance_gets_no_warning(problem):
    problem.configure("time_limit: 20s", "checker: {float: 0.01}")
    problem.solution(ADD)
    assert problem.judge().stderr == ""
    assert findings(problem) == (0, {})


@pytest.mark.parametrize(
    ("source", "status", "kinds"),
    [
        ("def (:", 2, ["broken_program"]),
        ("print(4)", 0, ["reference_fails"]),
        ("bytearray(2**50)", 0, []),
    ],
    ids=["does not parse", "wrong", "over a limit"],
)
def test_reference_is_run(problem, source, status, kinds):
    problem.configure("time_limit: 20s", "reference: brute.py")
    problem.write("brute.py", source)
    problem.solution(ADD)
    got, found = findings(problem)
    assert (got, list(found)) == (status, [(kind, "brute.py") for kind in kinds])


def test_reference_must_parse_even_if_there_is_no_case_yet(problem):
    problem.write("new/judge.yaml", "time_limit: 20s\nreference: brute.py")
    problem.write("new/brute.py", "def (:")
    assert ("broken_program", "brute.py") in findings(problem, "-C", "new")[1]


@pytest.mark.slow
def test_visualizer_must_print_svg(problem):
    problem.configure("time_limit: 20s", "visualizer: draw.py")
    problem.write("draw.py", "print('a picture')")
    problem.solution(ADD)
    assert "did not print an SVG" in findings(problem)[1]["broken_program", "draw.py"]
    problem.write("draw.py", """print('<svg xmlns="http://www.w3.org/2000/svg"/>')""")
    assert findings(problem) == (0, {})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("generator", "is_broken"),
    [
        ("print(1 + (seed > 12), 1)", False),
        ("print(seed, os.getpid() if seed == 2 else 1)", True),
    ],
    ids=["varies rarely", "ignores the second seed"],
)
def test_check_and_stress_agree_on_seeding(problem, generator, is_broken):
    problem.configure("time_limit: 20s", "generator: make.py")
    problem.write("make.py", f"import os, sys\nseed = int(sys.argv[1])\n{generator}")
    problem.solution(ADD)
    problem.solution("print(eval(input().replace(' ', '+')))", "other")
    stress = problem.judge("stress", "--seed", "1", "--rounds", "2")
    assert findings(problem)[0] == stress.returncode == 2 * is_broken


@pytest.mark.slow
def test_validator_whose_thread_fails_does_not_pass_the_input(problem):
    problem.configure("time_limit: 20s", "validator: valid.py")
    source = "import threading\ndef main(): assert input() != '1 2', 'x' * 99_999\n"
    problem.write("valid.py", source + "threading.Thread(target=main).start()")
    problem.solution(ADD)
    status, found = findings(problem)
    assert status == 2
    assert "crashed in a thread" in found["broken_program", "valid.py"]
