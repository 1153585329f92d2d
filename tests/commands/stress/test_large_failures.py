"""A large failing input is shrunk to a small one. The benchmark measures even larger inputs."""

import re

import pytest
from stressing import Stressed
from support import needs

from judge.testgen.shrinking.arguments import SizeArguments

pytestmark = pytest.mark.slow

# These programs read a count, and then that many numbers.
NUMBERS = "n, *numbers = map(int, open(0).read().split())\n"
COUNTED = NUMBERS + "assert n == len(numbers) > 0"
REPEAT = """\
import re
text = open(0).read()
header, _, rest = text.partition("\\n")
items = rest.splitlines() if " " in header else rest.split()
repeat = len(set(items)) < len(items) or bool(re.search(r"([a-z])\\1{3}", header))
"""


@pytest.fixture
def problem(tmp_path):
    return Stressed(tmp_path)


@pytest.fixture
def sums(problem):
    """Return a problem whose solution is wrong if any number is a multiple of 1,000."""
    problem.solution(NUMBERS + "print(sum(numbers))", "right")
    problem.solution(NUMBERS + "print(sum(x for x in numbers if x % 1000))")
    problem.write("validate.py", COUNTED)
    return problem


def make_large(problem, generator, *settings):
    """Use the benchmark's generators and validator, with solutions that need no compiling."""
    problem.copy("large")
    problem.configure(f"generator: {generator}", "reference: solutions/right.py", *settings)
    problem.solution(REPEAT + "print(repeat)", "right")
    problem.solution("print(False)")


@pytest.mark.parametrize(("layout", "size"), [("line", 20000), ("edges", 6000), ("string", 5000)])
def test_random_choices_for_thousands_of_items_shrink_to_a_few_items(problem, layout, size):
    make_large(problem, "generate.py", "time_limit: 20s")
    problem.limit_shrinking(tries=250)
    assert len(problem.failure("--", layout, size)["input"]) < 40


@needs("g++")
@pytest.mark.parametrize("layout", ["line", "column", "edges", "string"])
def test_the_text_of_20000_items_shrinks_to_a_few_items(problem, layout):
    make_large(problem, "generate.cpp", "validator: validate.py", "time_limit: 20s")
    problem.limit_shrinking(tries=200)
    assert len(problem.failure("--", layout, "20k")["input"]) < 40


def test_a_hang_on_a_large_input_is_shrunk(problem):
    problem.settings("reference: solutions/right.py", "validator: validate.py")
    problem.write("validate.py", "assert input()")
    problem.generator("print('a' * 150000 + '!' + 'a' * (50000 + seed))")
    problem.solution("print(0)", "right")
    problem.solution("import time; time.sleep(5 * ('!' in input())); print(0)")
    failure = problem.failure("--time-limit", "0.3")
    assert (failure["verdict"], failure["input"]) == ("TLE", "!\n")


def test_the_tle_of_a_slow_algorithm_shrinks_to_an_input_that_is_still_too_slow(sums):
    sums.generator("n = int(sys.argv[2]); print(n); print(*random.choices(range(10), k=n))")
    sums.solution(NUMBERS + "import time; time.sleep(n / 2000); print(sum(numbers))")
    sums.limit_shrinking(tries=18)
    failure = sums.failure("--time-limit", "0.3", "--", "8000")
    assert failure["verdict"] == "TLE"
    assert 600 < int(failure["input"].split()[0]) <= 2000


@pytest.mark.parametrize("count", ["random.randint(1, 20000)", "3000"], ids=["random", "fixed"])
def test_a_large_count_is_lowered_in_the_random_choices_or_in_the_text(sums, count):
    sums.settings("reference: solutions/right.py", "validator: validate.py")
    sums.generator(f"n = {count}\nprint(n)\nprint(*(random.randint(1, 9999) for _ in range(n)))")
    sums.limit_shrinking(tries=100)
    assert re.fullmatch(r"1\n\d000\n", sums.failure()["input"])


def test_a_fixed_large_count_with_no_validator_gets_advice(sums):
    sums.generator("print(3000); print(*(random.randint(1000, 9999) for _ in range(3000)))")
    assert sums.failure()["input"].startswith("3000\n")
    assert "still large; with a `spec` or a `validator`" in sums.last.stderr


def test_a_shuffled_tree_is_shrunk_by_lowering_its_size_argument(problem):
    problem.generator("""\
        n = int(sys.argv[2])
        names = list(range(n))
        random.shuffle(names)
        for v in range(1, n):
            print(names[v], names[random.randrange(v)])
    """)
    problem.solution(
        "ends = open(0).read().split(); print(max(map(ends.count, ends[:99])) > 4)", "right"
    )
    problem.solution("print(False)")
    problem.limit_shrinking(tries=20)
    assert problem.failure("--", "20000")["input"].count("\n") < 100


def test_an_array_is_cut_although_a_query_points_into_it(problem):
    read = "(n, q), a, *queries = (list(map(int, line.split())) for line in open(0))\n"
    problem.settings("reference: solutions/right.py", "validator: validate.py")
    problem.write(
        "validate.py",
        read + "assert n == len(a) and q == len(queries) > 0\n"
        "assert all(1 <= i <= j <= n for i, j in queries)",
    )
    problem.generator("print(5000, 1); print(*range(seed, 5000 + seed)); print(4998, 4999)")
    problem.solution(read + "print(77 in a)", "right")
    problem.solution("print(False)")
    assert problem.failure()["input"] == "1 1\n77\n1 1\n"


def test_sizes_among_the_arguments_are_halved_for_any_generator_with_a_warning(sums):
    sums.generator("n = int(sys.argv[2][3:]); print(n); print(*[seed * 1000] * n)")
    sums.limit_shrinking(tries=20)
    failure = sums.failure("--", "-n=5000")
    assert (failure["input"], failure["unchecked"]) == ("1\n1000\n", True)
    # No guess can make this input smaller, so only the sizes are lowered.
    sums.generator("n = int(sys.argv[2][3:]); print(n); print(*[1000] * n) if seed < 2 else 0")
    sums.limit_shrinking(tries=12)
    assert sums.failure("--", "-n=5000")["input"] == "2\n1000 1000\n"
    assert "smaller sizes than you gave it" in sums.last.stderr


@pytest.mark.parametrize(
    ("arguments", "header", "smallest"),
    [
        ("tree 1000 2000", "1000 2000", "tree 2 2"),
        ("1000 50", "1000 50", "50 50"),
        ("1000 1000000000", "1000", "2 1000000000"),
        ("1000 500", "1000", "2 500"),
        ("--length=1000", "abc", "--length=2"),
        ("3 5-8", "3", "3 5-8"),
    ],
)
def test_only_sizes_are_lowered_and_they_stay_in_order(arguments, header, smallest):
    sizes = SizeArguments(arguments.split(), f"{header}\n".encode() + b"x\n" * 5000)
    assert " ".join(sizes.scaled_to(sizes.minimum)) == smallest
    assert " ".join(sizes.scaled_to(sizes.original)) == arguments


def test_few_other_seeds_are_tried_if_all_inputs_have_the_same_large_size(sums, tmp_path):
    calls = tmp_path / "calls"
    sums.settings("reference: solutions/right.py", "validator: validate.py")
    sums.generator(
        f"open({str(calls)!r}, 'a').write('.')\nprint(3000); print(*range(seed, 3000 + seed))"
    )
    assert re.fullmatch(r"1\n\d000\n", sums.failure()["input"])
    assert len(calls.read_text()) < 20
