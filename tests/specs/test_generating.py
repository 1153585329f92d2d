"""A spec as a generator: its inputs are legal, varied, and grow from tiny to the largest size."""

import pytest
from example_specs import SPECS, real_specs

from judge.model.errors import JudgeError
from judge.specs.generate import generate
from judge.specs.parse import parse_spec
from judge.specs.random_shape import input_for_seed
from judge.specs.read import mismatch
from judge.specs.shape import Shape


def inputs(text, seeds):
    spec = parse_spec(text, "a.spec")
    return [input_for_seed(spec, seed) for seed in seeds]


def numbers(text):
    return [list(map(int, line.split())) for line in text.splitlines()]


@pytest.mark.parametrize("name", SPECS)
@pytest.mark.parametrize("last_seed", [12, pytest.param(260, marks=pytest.mark.slow)])
def test_every_input_follows_its_spec(name, last_seed):
    spec = parse_spec(SPECS[name], name)
    texts = [input_for_seed(spec, seed) for seed in range(1, last_seed)]
    assert [mismatch(spec, text) for text in texts] == [None] * len(texts)
    assert len(set(texts)) > len(texts) / 2


@pytest.mark.slow
@pytest.mark.skipif(not real_specs(), reason="needs the specs of real problems")
def test_the_specs_of_real_problems_give_legal_inputs():
    for name, text in real_specs().items():
        spec = parse_spec(text, name)
        for seed in range(1, 60):
            assert mismatch(spec, input_for_seed(spec, seed)) is None, (name, seed)


def test_inputs_start_tiny_and_reach_every_bound():
    arrays = [numbers(text)[1] for text in inputs("N 1..5000\nA[N] -7..1e18", range(1, 251))]
    assert max(map(len, arrays[:6])) <= 6
    assert (min(map(len, arrays)), max(map(len, arrays))) == (1, 5000)
    assert 1 <= sum(len(each) == 5000 for each in arrays) <= 5
    assert (min(map(min, arrays)), max(map(max, arrays))) == (-7, 10**18)
    assert sum(len(set(each)) < len(each) for each in arrays) > 50


def test_a_seed_always_gives_the_same_input():
    assert inputs(SPECS["tests"], range(5)) == inputs(SPECS["tests"], range(5))


def test_a_sum_is_taken_by_one_test_or_shared_by_many():
    one, many = map(numbers, inputs("T 1..50\nT x N 1..1000 ; sum N <= 1000", (120, 190)))
    assert one == [[1], [1000]]
    assert many == [[50], *[[20]] * 50]


@pytest.mark.parametrize(
    ("text", "first_line"),
    [
        ("N 1..3, M 0..1e5\nM x u 1..N, v 1..N ; simple", [3, 3]),
        ("N 1..1e5\nA[N] 1..50 distinct", [50]),
        ('N 1..1e3\nN x S "ab"{2..9} ; sum len(S) <= 20', [10]),
        ("H 1..50, W 1..50\nwhere H*W <= 200\nH x A[W] 0..1", [50, 4]),
    ],
)
def test_a_count_that_cannot_be_filled_is_lowered(text, first_line):
    spec = parse_spec(text, "")
    generated = generate(spec, Shape(1))
    assert mismatch(spec, generated) is None
    assert numbers(generated.splitlines()[0]) == [first_line]


@pytest.mark.slow
def test_an_input_stays_within_the_size_limit_whatever_the_spec_allows():
    spec = parse_spec('H 1..1e9, W 1..1e9\nH x S "."{W}', "")
    assert 10**6 < len(generate(spec, Shape(1))) < 20 * 10**6


def test_a_rule_that_random_values_never_obey_is_an_error_that_names_it():
    with pytest.raises(JudgeError, match=r"a.spec: found no input .* `A > 9` is false"):
        inputs("A 1..9\nwhere A > 9", [1])


@pytest.mark.slow
def test_too_few_edges_for_a_connected_graph_are_an_error():
    with pytest.raises(JudgeError, match="line 2 of the spec"):
        inputs("N 2..10\nN-1 x u 0..N, v 0..N ; connected", [1])
