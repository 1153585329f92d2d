"""`add`, `stress --save` and `mutate --save` agree on whether to store an input, and its answer.

The generator prints 7 or 8, and the only case is 1. Every command gets to the input 7: `add` is
given it, `stress` has a wrong solution that fails on it, and `mutate` has a mutant that fails on
it.
"""

import json
import os
from typing import NamedTuple

import pytest
from support import Folder, needs

pytestmark = pytest.mark.slow

COMMANDS = {
    "add": ("add", "new", "--seed", "1"),
    "stress": ("stress", "wrong", "--rounds", "1", "--save", "new"),
    "mutate": ("mutate", "main", "--rounds", "1", "--save"),
}
# Its one random choice can be replayed, so shrinking ends at once instead of trying other seeds.
GENERATOR = "import random, sys; print(8 - int(sys.argv[1]) % 2 + random.randint(0, 0))"
# The output must be a number that is no smaller than the answer.
CHECKER = """\
import sys
output, answer = (open(path).read().strip() for path in sys.argv[2:4])
sys.exit(not output.isdigit() or int(output) < int(answer))
"""
WITH_CHECKER = "checker: {program: check.py, protocol: testlib}"
FREOPEN = """\
#include <cstdio>
int main() { int n = 0; scanf("%d", &n); freopen("/dev/null", "w", stdout); printf("%d\\n", n); }
"""


def prints(output, first="pass"):
    """Return a solution that passes the case, and prints `output` for any other input."""
    return (
        f"import sys, time\nif input() == '1':\n    print(1)\nelse:\n    {first}\n"
        f"    sys.stdout.buffer.write({output!r})\n"
    )


class Situation(NamedTuple):
    """What the solutions print for the input 7, and what the commands should then store."""

    # The answer that all the commands store, or None if they all refuse.
    stored: bytes | None
    main: bytes = b"7\n"
    # The source of a second solution that must pass, and of a reference that need not pass.
    other: str | None = None
    brute: str | None = None
    settings: tuple[str, ...] = ()
    # Whether a second case shows that an answer may be empty.
    has_empty_case: bool = False


SITUATIONS = {
    "agreement": Situation(b"7\n", other=prints(b"7\n")),
    "no last newline": Situation(None, b"7"),
    "no last newline, tokens": Situation(b"7\n", b"7", settings=("checker: tokens",)),
    "CRLF": Situation(None, b"7\r\n"),
    "CRLF, tokens": Situation(b"7\n", b"7\r\n", settings=("checker: tokens",)),
    "CRLF, raw cases": Situation(b"7\r\n", b"7\r\n", settings=("raw_cases: true",)),
    "broken UTF-16": Situation(None, b"\xff\xfe7"),
    "disagreement": Situation(None, other=prints(b"8\n")),
    "slow reference": Situation(
        b"7\n", brute=prints(b"7\n", "time.sleep(0.8)"), settings=("time_limit: 500ms",)
    ),
    "the reference's spelling": Situation(
        b" 7\n", brute=prints(b" 7\n"), settings=("checker: tokens",)
    ),
    "crashing reference": Situation(None, brute=prints(b"7\n", "1 / 0")),
    "silent reference": Situation(None, brute="pass"),
    "only a blank line": Situation(None, b"\n"),
    "an answer may be empty": Situation(b"", b"", has_empty_case=True),
    "checker, equally good": Situation(b"7\n", other=prints(b"07\n"), settings=(WITH_CHECKER,)),
    "checker, one is better": Situation(None, other=prints(b"9\n"), settings=(WITH_CHECKER,)),
    "checker rejects all": Situation(None, b"x\n", settings=(WITH_CHECKER,)),
}


def make_problem(path, situation):
    problem = Folder(path)
    settings = ["generator: generate.py", *situation.settings]
    if "time_limit" not in "".join(settings):
        settings.append("time_limit: 20s")
    if situation.brute:
        settings.append("reference: brute.py")
        problem.write("brute.py", situation.brute)
    problem.configure(*settings)
    problem.write("generate.py", GENERATOR)
    problem.write("check.py", CHECKER)
    problem.case("1", "1\n", "1\n")
    # This solution has few mutants. The mutant that always prints `1` passes the case.
    choice = f"b'1\\n' if input() == '1' else {situation.main!r}"
    problem.solution(f"from os import write\nwrite(True, {choice})")
    problem.solution("print(0)", "wrong_answer/wrong")
    if situation.other:
        problem.solution(situation.other, "other")
    if situation.has_empty_case:
        problem.case("0", "0\n", "")
        problem.solution("n = input()\nif n == '0': exit()\nif n == '1': print(n)")
    return problem


def new_cases(problem):
    inputs = (each for each in problem.path.glob("cases/**/*.in") if each.read_bytes() > b"2")
    return [(each.read_bytes(), each.with_suffix(".out").read_bytes()) for each in inputs]


def all_output(done):
    return " ".join((done.stdout + done.stderr).split())


@pytest.mark.parametrize("name", SITUATIONS)
def test_every_command_stores_the_same_answer_or_refuses(tmp_path, name):
    situation = SITUATIONS[name]
    for command, arguments in COMMANDS.items():
        problem = make_problem(tmp_path / command, situation)
        done = problem.judge(*arguments, "-j", "1")
        if situation.stored is None:
            assert (new_cases(problem), done.returncode != 0) == ([], True), all_output(done)
        else:
            assert new_cases(problem) == [(b"7\n", situation.stored)], all_output(done)
            assert done.returncode == (1 if command == "stress" else 0), all_output(done)
        assert not list(problem.temporary.iterdir())
        # Whatever was stored, the solution still passes.
        assert situation.stored is None or problem.judge("run", "main").returncode == 0


def test_answer_that_a_third_solution_beats_is_not_stored(tmp_path):
    situation = Situation(None, b"5\n", other=prints(b"7\n"), settings=(WITH_CHECKER,))
    problem = make_problem(tmp_path / "problem", situation)
    problem.solution(prints(b"9\n"), "third")
    assert problem.judge("stress", "--rounds", "1", "--save", "new").returncode == 1
    assert new_cases(problem) == []


@needs("gcc")
@pytest.mark.parametrize("command", COMMANDS)
def test_nothing_is_stored_if_the_reference_does_not_build(tmp_path, command):
    problem = make_problem(tmp_path / "problem", Situation(None, settings=("reference: broken.c",)))
    problem.write("broken.c", "int main() {")
    assert (problem.judge(*COMMANDS[command]).returncode, new_cases(problem)) == (1, [])


def test_stress_save_lowers_no_argument_without_a_validator(tmp_path):
    problem = make_problem(tmp_path / "problem", Situation(None))
    problem.write("generate.py", f"{GENERATOR}; print('x' * int(sys.argv[2]))")
    assert problem.judge(*COMMANDS["stress"], "--", "200").returncode == 1
    assert new_cases(problem) == [(b"7\n" + b"x" * 200 + b"\n", b"7\n")]


@pytest.mark.parametrize("command", COMMANDS)
def test_no_command_succeeds_when_every_output_is_empty(tmp_path, command):
    problem = make_problem(tmp_path / "problem", Situation(None, b""))
    problem.solution("pass", "wrong_answer/wrong")
    done = problem.judge(*COMMANDS[command])
    assert (done.returncode, new_cases(problem)) == (2, [])
    assert "empty, and no case has an empty answer" in all_output(done)


@needs("g++")
def test_solutions_that_write_to_a_file_stop_stress_and_add(tmp_path):
    problem = make_problem(tmp_path / "problem", Situation(None))
    (problem.path / "solutions/main.py").unlink()
    problem.write("solutions/a.cpp", FREOPEN)
    problem.solution("pass", "b")
    # One case has an empty answer, but printing nothing on the other case is still an error.
    problem.case("0", "0\n", "")
    for arguments in (("stress",), COMMANDS["add"]):
        done = problem.judge(*arguments)
        assert (done.returncode, new_cases(problem)) == (2, [])
        assert "also on cases/1.in, whose answer is not empty" in all_output(done)


def test_an_empty_answer_can_be_given(tmp_path):
    problem = make_problem(tmp_path / "problem", Situation(None, b""))
    assert problem.judge(*COMMANDS["add"], "--answer", os.devnull).returncode == 0
    assert new_cases(problem) == [(b"7\n", b"")]


@pytest.mark.parametrize("command", ["stress", "mutate", "missing"])
def test_an_empty_answer_is_trusted_once_another_input_has_had_output(tmp_path, command):
    problem = make_problem(tmp_path / "problem", Situation(None))
    problem.solution("n = input()\nif n != '7': print(n)")
    if command == "stress":
        problem.solution("n = input()\nn == '7' or print(n)", "other")
        assert problem.judge("stress", "--rounds", "2", "-j", "1").returncode == 0
        return
    if command == "mutate":
        assert problem.judge("mutate", "--rounds", "2", "--save").returncode == 0
    else:
        problem.write("cases/a.in", "7\n")
        problem.write("cases/b.in", "8\n")
        assert "OK: answered 2 of 2 inputs" in problem.judge("add", "--missing").stdout
    assert (b"7\n", b"") in new_cases(problem)


def make_with_mle_reference(path, condition):
    """Make a problem whose reference runs out of memory on the inputs that meet `condition`."""
    brute = f"n = int(input())\nif {condition}: room = b'x' * 50_000_000\nprint(min(n, 7))"
    return make_problem(path, Situation(None, brute=brute, settings=("memory_limit: 32MB",)))


def test_stress_skips_the_inputs_that_the_reference_cannot_finish(tmp_path):
    problem = make_with_mle_reference(tmp_path / "problem", "n == 7")
    done = problem.judge("stress", "--rounds", "4")
    assert done.returncode == 0
    assert "brute.py gets MLE on seed 1; inputs that it cannot finish are skipped" in all_output(
        done
    )
    assert problem.judge("stress", "wrong", "--save", "new").returncode == 1
    assert new_cases(problem) == [(b"8\n", b"7\n")]


def test_a_search_does_not_succeed_when_every_input_is_skipped(tmp_path):
    problem = make_with_mle_reference(tmp_path / "problem", "n > 1")
    done = problem.judge("stress", "--rounds", "3")
    assert done.returncode == 2 and "3 inputs tried, and all were skipped" in all_output(done)
    done = problem.judge(*COMMANDS["mutate"])
    assert done.returncode == 1 and "Skipped 1 input that the reference could not" in all_output(
        done
    )
    assert new_cases(problem) == []


def test_extra_time_is_limited_and_a_solution_that_must_pass_gets_none(tmp_path):
    brute = prints(b"7\n", "time.sleep(15)")
    problem = make_problem(tmp_path / "problem", Situation(None, brute=brute))
    done = problem.judge("stress", "brute.py", "main", "--rounds", "1", "--time-limit", "300ms")
    assert done.returncode == 1 and "TLE brute.py on seed 1" in all_output(done)
    done = problem.judge("stress", "--rounds", "1", "--time-limit", "300ms")
    assert done.returncode == 2 and "gets TLE on seed 1 even with extra time" in all_output(done)


def test_mutate_continues_after_a_skipped_input(tmp_path):
    problem = make_with_mle_reference(tmp_path / "problem", "n == 8")
    problem.solution("print({'1': 1, '7': 7, '8': 7}[input()])")
    done = problem.judge("mutate", "main", "--rounds", "2", "--save", "--format", "json")
    report = json.loads(done.stdout)
    assert (report["status"], report["skipped"], new_cases(problem)) == (1, 1, [(b"7\n", b"7\n")])
    left = {each["message"] for each in report["survivors"] if each["state"] == "unsearched"}
    assert left == {"brute.py gets MLE on seed 2"}
