"""`judge stress` with a spec, with only the samples, and with files named on the command line."""

import shlex
import subprocess

import pytest
from stressing import Stressed
from support import needs

READ = "n = int(input())\na = list(map(int, input().split()))\n"
SECOND_LARGEST = READ + "print(sorted({0, *a})[-2])"
IGNORES_TIES = READ + "print(sorted([0, *a])[-2])"
ARRAY = "N 2..50\nA[N] 1..1e9\n"
TREE_GENERATOR = """\
#include <cstdio>
#include <cstdlib>
int main(int, char** argv) {
    srand(atoi(argv[1]));
    printf("40\\n");
    for (int i = 1; i < 40; i++) printf("%d %d\\n", (rand() % i) * 7 % 40 + 1, i * 7 % 40 + 1);
}
"""
MAX_DEGREE = """\
import sys
ends = sys.stdin.read().split()[1:]
print(min(CAP, max(map(ends.count, ends))))
"""


@pytest.fixture
def loose(tmp_path):
    """A folder with A.py, brute.py and two samples, and with no set-up."""
    folder = Stressed(tmp_path)
    for name in ("judge.yaml", "generate.py", "solutions/right.py"):
        (folder.path / name).unlink()
    (folder.path / "solutions").rmdir()
    folder.write("A.py", IGNORES_TIES)
    folder.write("brute.py", SECOND_LARGEST)
    for number, (given, answer) in enumerate([("5\n3 9 4 1 3\n", 4), ("3\n7 2 5\n", 5)], 1):
        folder.write(f"A{number}.in", given)
        folder.write(f"A{number}.out", f"{answer}\n")
    return folder


def stress(folder, *arguments):
    return folder.stress("A.py", "--reference", "brute.py", "--time-limit", "20s", *arguments)


def files(folder):
    return sorted(path.name for path in folder.path.rglob("*"))


def test_a_spec_gives_the_inputs_and_the_smallest_legal_failure(loose):
    loose.write("A.spec", ARRAY)
    report = stress(loose, "--spec", "A.spec", "--save", "tie")
    assert (report["inputs_from"], report["spec"]) == ("spec", None)
    assert (report["failure"]["input"], report["failure"]["unchecked"]) == ("2\n1 1\n", False)
    assert (loose.path / "cases/A/tie.out").read_text() == "0\n"


@pytest.mark.slow
def test_the_samples_alone_are_enough_but_nothing_from_a_guess_is_saved(loose):
    before = files(loose)
    report = stress(loose, "--save", "tie")
    failure = report["failure"]
    assert (report["status"], report["inputs_from"]) == (1, "samples")
    assert (failure["unchecked"], failure["outside_guess"], failure["saved"]) == (True, None, None)
    assert "nothing was saved, because the input comes from a guess" in loose.last.stderr
    assert files(loose) == before
    loose.write("guess.spec", report["spec"])
    assert stress(loose, "--spec", "guess.spec")["failure"]["input"] == failure["input"]


@pytest.mark.slow
def test_the_report_prints_a_guess_that_can_be_saved_and_a_command_that_repeats_it(loose):
    done = loose.judge("stress", "A.py", "--reference", "brute.py")
    assert "Check that this input is legal" in done.stdout
    shown = done.stdout.partition("guessed from 2 cases:\n")[2].partition("To correct")[0]
    loose.write("guess.spec", shown)
    assert stress(loose, "--spec", "guess.spec")["status"] == 1
    command = done.stdout.partition("rerun: ")[2].splitlines()[0]
    again = subprocess.run(
        shlex.split(command), cwd=loose.path, env=loose.environment, capture_output=True, text=True
    )
    assert "A.py fails in round 1" in again.stdout


@pytest.mark.slow
def test_a_validator_filters_a_guess_and_lets_its_input_be_saved(loose):
    loose.configure("validator: valid.py")
    loose.write("valid.py", READ + "assert n >= 4")
    failure = stress(loose, "--save", "tie")["failure"]
    assert (failure["input"][0], failure["unchecked"], failure["saved"]) == ("4", False, "tie")


@pytest.mark.slow
def test_values_below_the_samples_come_late_and_are_flagged(loose):
    loose.write("A.py", SECOND_LARGEST + "\nassert n > 1")
    assert stress(loose, "--rounds", "200")["failure"] is None
    failure = stress(loose, "--seed", "201")["failure"]
    assert failure["input"].startswith("1\n")
    assert 'but is "1"' in failure["outside_guess"]


@pytest.mark.slow
def test_a_crash_of_the_reference_skips_the_input_unless_it_is_tested_on_a_spec(loose):
    loose.write("A.py", SECOND_LARGEST)
    loose.write("brute.py", SECOND_LARGEST + "\nassert len(set(a)) == n")
    report = stress(loose, "--rounds", "30")
    assert (report["status"], bool(report["skipped"])) == (0, True)
    loose.write("A.spec", ARRAY)
    report = stress(loose, "--spec", "A.spec", "--rounds", "30")
    assert (report["status"], bool(report["skipped"])) == (0, True)
    both = loose.failure("A.py", "brute.py", "--reference", "brute.py", "--spec", "A.spec")
    assert both["solution"] == "brute.py"


@pytest.mark.slow
def test_a_crash_of_both_is_reported_if_nothing_else_fails(loose):
    loose.write("A.spec", "N 2..3000\nA[N] 1..9")
    loose.write("brute.py", SECOND_LARGEST + "\nassert n <= 20")
    loose.write("A.py", SECOND_LARGEST + "\nassert n <= 2000")
    options = ("--spec", "A.spec", "--seed", "119", "--rounds", "4", "--no-shrink")
    done = loose.judge("stress", "A.py", "--reference", "brute.py", *options)
    assert (done.returncode, "The reference crashes on this input too" in done.stdout) == (1, True)
    assert "A.py fails in round 2" in done.stdout


@pytest.mark.slow
def test_one_solution_is_searched_for_crashes_only(loose):
    report = loose.stress("A.py", "--rounds", "20")
    assert (report["status"], report["compared"]) == (0, False)
    loose.write("A.py", READ + "print(1 // (a[0] - a[1]))")
    assert loose.failure("A.py")["verdict"] == "RTE"


@pytest.mark.slow
@needs("g++")
def test_one_solution_with_debug_is_searched_for_undefined_behaviour(loose):
    loose.write("A.spec", "A 1..2e9, B 1..2e9")
    source = '#include <cstdio>\nint main() {\n int a, b; scanf("%d %d", &a, &b);\n'
    loose.write("B.cpp", source + ' printf("%d\\n", a + b);\n}\n')
    failure = loose.failure("B.cpp", "--spec", "A.spec", "--debug", "--no-shrink")
    assert failure["diagnosis"]["line"] == 4


@pytest.mark.slow
def test_a_solution_still_runs_on_an_input_that_is_too_large_for_the_reference(loose):
    loose.write("A.spec", "N 2..3000\nA[N] 1..9")
    loose.write("brute.py", "import time\n" + SECOND_LARGEST + "\ntime.sleep(30 * (n > 2990))")
    loose.write("A.py", SECOND_LARGEST)
    arguments = ("--spec", "A.spec", "--seed", "119", "--rounds", "2", "--time-limit", "1s")
    assert stress(loose, *arguments)["skipped"] == [120]
    loose.write("A.py", SECOND_LARGEST + "\nassert n <= 2000")
    failure = stress(loose, *arguments, "--no-shrink")["failure"]
    assert (failure["verdict"], failure["input"][:5]) == ("RTE", "3000\n")


@pytest.mark.slow
@needs("g++")
def test_the_tree_of_a_compiled_generator_is_shrunk_by_a_guess_unless_it_is_saved(loose):
    loose.write("gen.cpp", TREE_GENERATOR)
    loose.write("A.py", MAX_DEGREE.replace("CAP", "3"))
    loose.write("brute.py", MAX_DEGREE.replace("CAP", "99"))
    report = stress(loose, "--generator", "gen.cpp")
    assert (report["inputs_from"], "connected" in report["spec"]) == ("generator", True)
    assert (report["failure"]["input"][:2], report["failure"]["unchecked"]) == ("5\n", True)
    loose.limit_shrinking(tries=40)
    saved = stress(loose, "--generator", "gen.cpp", "--save", "tree")["failure"]
    assert (saved["input"][:3], saved["unchecked"], saved["saved"]) == ("40\n", False, "tree")


@pytest.mark.slow
def test_a_large_input_with_several_tests_is_shrunk_to_the_part_that_matters(loose):
    loose.write("A.spec", 'T 1..50\nT x\n  N 1..5000\n  A[N] 1..1e9\n  S "a-z"{N}\n  sum N <= 5000')
    for sample in ("A1.in", "A2.in"):
        loose.write(sample, "1\n1\n5\nb\n")
    loop = "for _ in range(int(input())):\n    input(); a = input().split(); s = input()\n"
    loose.write("brute.py", loop + "    print(1)")
    loose.write(
        "A.py", loop + "    print(len(a) > 2 and max(map(int, a)) >= 777 and 'z' in s or 1)"
    )
    failure = stress(loose, "--spec", "A.spec", "--seed", "190")["failure"]
    lines = failure["input"].splitlines()
    assert (lines[:2], sorted(lines[2].split())) == (["1", "3"], ["1", "1", "777"])
    assert sorted(lines[3]) == ["a", "a", "z"]


@pytest.mark.slow
def test_a_budget_ends_the_search(loose):
    loose.write("A.py", SECOND_LARGEST)
    done = loose.judge("stress", "A.py", "--reference", "brute.py", "--budget", "1ms")
    assert "no failure in 1 round " in done.stdout
    assert "Only inputs like the samples were tried" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--spec", "none.spec"], "--spec none.spec: no such file"),
        (["--reference", "none.py"], "--reference: none.py: no such file"),
        (["--save", "A1"], "A1.in already has the name A1"),
        (["--", "5"], "are for a generator program"),
    ],
)
def test_a_wrong_option_is_explained(loose, arguments, message):
    assert message in loose.error("A.py", *arguments)


@pytest.mark.slow
def test_a_spec_is_compared_with_the_samples_first(loose):
    loose.write("A.spec", "N 1..9\nN x A 1..9")
    assert "No case has the format" in loose.error("A.py", "--spec", "A.spec")
    assert "No case has the format" in loose.judge("slowest", "A.py", "--spec", "A.spec").stderr
    loose.write("A.spec", "N 2..3\nA[N] 1..2")
    assert stress(loose, "--spec", "A.spec", "--no-shrink")["status"] == 1
    assert "A.spec rejects A2.in: line 2: item 1 of A must be" in loose.last.stderr


def test_with_no_samples_there_is_nothing_to_guess_from(loose):
    loose.write("B.py", "print(1)")
    assert "no case to guess the inputs from" in loose.error("B.py")
