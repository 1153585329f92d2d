"""`judge stress` works with compiled programs, a checker, an interactor and a Kattis package."""

import pytest
from stressing import READ, WRONG_FOR_SMALL_A, Stressed
from support import ADD, needs

pytestmark = pytest.mark.slow

C_GENERATOR = """\
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
    long seed = atol(words[count - 1]);
    printf("%ld %ld\\n", 2000000000 + seed, 2000000000 - seed);
}
"""
C_OVERFLOWS = """\
#include <stdio.h>
int main(void) {
    long a, b;
    if (scanf("%ld %ld", &a, &b) == 2) printf("%d\\n", (unsigned char) (a + b));
}
"""
# Any two numbers that have the same sum as the input are a right answer.
CHECKER = """\
import sys
given, output = (sum(map(int, open(path).read().split())) for path in sys.argv[1:3])
if given != output: sys.exit(f"the sum is {output}, not {given}")
"""
INTERACTOR = """\
import sys
a, b = map(int, open(sys.argv[1]).read().split())
print(a, b, flush=True)
sys.exit(42 if input() == str(a + b) else 43)
"""


@pytest.fixture
def problem(tmp_path):
    return Stressed(tmp_path)


@needs("gcc")
def test_a_compiled_generator_and_solution(problem):
    problem.configure("generator: generate.c", "validator: validate.py", "time_limit: 20s")
    problem.write("generate.c", C_GENERATOR)
    problem.write("validate.py", READ + "assert a >= 0 <= b")
    problem.write("solutions/wrong_answer/byte.c", C_OVERFLOWS)
    failure = problem.failure("byte")
    assert failure["solution"] == "solutions/wrong_answer/byte.c"
    assert failure["input"] in ("0 256\n", "256 0\n")


def test_the_checker_decides_whether_outputs_agree(problem):
    problem.settings("checker: {program: check.py, protocol: testlib}")
    problem.write("check.py", CHECKER)
    problem.solution(READ + "print(a, b)", "right")
    problem.solution(READ + "print(b, a)", "swapped")
    assert problem.stress("--rounds", "3")["ok"]
    problem.solution(READ + "print(b, min(a, 9))", "capped")
    failure = problem.failure()
    assert (failure["solution"], failure["input"]) == ("solutions/capped.py", "10 0\n")
    assert "the sum is 9, not 10" in failure["message"]


def test_an_interactive_problem_needs_only_one_solution(problem):
    problem.settings("interactor: {program: interact.py, protocol: kattis}")
    problem.write("interact.py", INTERACTOR)
    assert problem.stress("--rounds", "2")["ok"]
    problem.solution(WRONG_FOR_SMALL_A)
    failure = problem.failure("main", "--save", "small")
    assert (failure["verdict"], failure["input"], failure["saved"]) == ("WA", "3 0\n", "small")
    assert problem.result(None, "main")["verdict"] == "WA"


def test_a_package_uses_the_generator_in_judge_yaml_and_saves_to_data_secret(problem):
    problem.settings()
    problem.write("problem.yaml", "name: Sum\n")
    problem.write("data/secret/1.in", "1 2\n")
    problem.write("data/secret/1.ans", "3\n")
    problem.write("input_validators/b_is_not_0.py", READ + "exit(42 if b else 43)")
    problem.write("submissions/accepted/spaced.py", ADD.replace("print(", "print('', "))
    problem.write("submissions/wrong_answer/small.py", WRONG_FOR_SMALL_A)
    assert problem.failure("small", "--save", "small")["saved"] == "secret/small"
    assert (problem.path / "data/secret/small.in").read_text() == "3 1\n"
    assert (problem.path / "data/secret/small.ans").read_text() == " 4\n"
