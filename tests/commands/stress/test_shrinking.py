"""A failing input is shrunk to the smallest input that is valid and fails in the same way."""

import re
import shutil

import pytest
from stressing import PROBLEMS, READ, Stressed
from support import ROOT

pytestmark = pytest.mark.slow

SMALLEST = {
    "array": r"1\n2\n(-?\d+) \1\n",
    "graph": r"3 3\n(\d \d \d\n){3}",
    "string": r"aaa\naa\n",
}


@pytest.fixture
def problem(tmp_path):
    return Stressed(tmp_path)


@pytest.mark.parametrize(
    ("solution", "room"),
    [
        (PROBLEMS / "one_wall.py", r"5 5\n([x.*]{5}\n){5}"),
        ("width_for_length", r"5 6\n([x.*]{5}\n){6}|6 5\n([x.*]{6}\n){5}"),
    ],
    ids=["one wall", "W for L"],
)
def test_fun_house_shrinks_to_one_empty_room(problem, solution, room):
    failure = problem.failure("-C", ROOT, solution, "--time-limit", "20s")
    assert re.fullmatch(f"({room})0 0\n", failure["input"])


@pytest.mark.parametrize("kind", SMALLEST)
def test_shrinking_random_choices_keeps_an_input_consistent_without_a_validator(problem, kind):
    problem.copy(kind)
    problem.settings("reference: solutions/right.py")
    # The rest of the default budget would only show that no smaller input fails.
    problem.limit_shrinking(tries=120)
    assert re.fullmatch(SMALLEST[kind], problem.failure()["input"])
    assert "shrinking stopped at its limit" in problem.last.stderr


@pytest.mark.parametrize("kind", SMALLEST)
def test_without_random_choices_the_text_is_cut_and_validated(problem, kind):
    problem.copy(kind)
    shutil.copy(PROBLEMS / "hidden_choices.py", problem.path)
    config = problem.path / "judge.yaml"
    config.write_text(config.read_text().replace("generate.py", "hidden_choices.py"))
    assert re.fullmatch(SMALLEST[kind], problem.failure()["input"])


def test_one_crash_is_not_shrunk_into_another_failure(problem):
    problem.solution(READ + "if a == 0: exit()\n[0][a > 6] / (a > 2)\nprint(a + b)")
    failure = problem.failure()
    assert (failure["verdict"], failure["input"]) == ("RTE", "7 0\n")
    assert "IndexError" in failure["message"]


def test_an_input_that_is_slow_only_while_shrinking_is_not_reported(problem):
    problem.generator("print(random.randint(0, 2), 0)")
    problem.solution(READ + "import time; time.sleep((0, 0.1, 5)[a]); print(a + b)")
    failure = problem.failure("--seed", "5", "--time-limit", "0.4")
    assert (failure["verdict"], failure["input"]) == ("TLE", "2 0\n")
