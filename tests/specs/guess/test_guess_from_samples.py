"""Guessing a spec from the samples of a problem. In these tests, `/` ends a line of a sample."""

import random

import pytest

from judge.specs.guess import Guess, guess_spec
from judge.specs.random_shape import input_for_seed
from judge.specs.read import mismatch


def text(sample):
    return (sample.replace("/", "\n") + "\n").encode()


def guess(*samples) -> Guess:
    inputs = [text(each) for each in samples]
    result = guess_spec(inputs)
    assert result
    for spec in filter(None, result):
        assert [mismatch(spec, each) for each in inputs] == [None] * len(inputs)
    return result


def accepts(spec, sample):
    return mismatch(spec, text(sample)) is None


GUESSES = {
    "array": (["3/5 1 5", "5/2 1000000000 7 7 1"], "N 3..10/A[N] 1..1e9"),
    "two arrays": (
        ["2 3/40 40/1 90 90", "4 1/1 80 80 3/70"],
        "N 2..10, M 1..10/A[N] 1..100/B[M] 1..100",
    ),
    "permutation and index": (
        ["4 2/2 4 1 3", "3 3/3 1 2"],
        "N 3..10, K 2..N/P[N] 1..N distinct",
    ),
    "sorted": (["4/1 5 5 90", "6/2 3 8 20 21 70"], "N 4..10/A[N] 1..100 sorted"),
    "zeros and ones": (["4/0 1 1 0", "5/1 1 0 1 0"], "N 4..10/A[N] 0..1"),
    "grid": (["2 3/#../.#.", "3 2/../##/.#"], 'H 2..10, W 2..10/H x S "#."{W}'),
    "grid of digits": (["2 3/101/110", "1 4/1111"], 'H 1..10, W 3..10/H x S "01"{W}'),
    "matrix": (
        ["2 3/70 1 70/4 4 60", "1 2/90 90"],
        "H 1..10, W 2..10/H x A[W] 1..100",
    ),
    "triangle": (
        ["3/70 70/40", "4/1 90 90/50 60/80"],
        "N 3..10/N-1 x A[N-i] 1..100",
    ),
    "string": (["hello", "judgement"], 'S "a-z"{5..10}'),
    "string of a given length": (["4/LRRL", "6/RRRLLL"], 'N 4..10/S "LR"{N}'),
    "tree": (["4/1 2/3 1/4 3", "2/2 1"], "N 2..10/N-1 x u 1..N, v 1..N ; connected"),
    "tree counted from 0": (
        ["4/0 1/2 0/3 2", "2/1 0"],
        "N 2..10/N-1 x u 0..N-1, v 0..N-1 ; connected",
    ),
    "parents": (["5/1 1 3 2", "4/1 2 1"], "N 4..10/P[N-1] 1..i"),
    "weighted graph": (
        ["4 2/1 2 70/4 3 70", "3 3/1 2 1/3 2 95/1 3 40"],
        "N 3..10, M 2..10/M x u 1..N, v 1..N, w 1..100 ; simple",
    ),
    "lines with their own length": (
        ["3/2 50 50/1 9/3 80 1 1"],
        "N 3..10/N x k 1..N, A[k] 1..100",
    ),
    "tests": (
        ["3/1/70/4/1 90 90 3/2/8 8"],
        "T 1..10/T x/  N 1..10/  A[N] 1..100",
    ),
    "tests whose first is too small to show its layout": (
        ["3/1 1/9/70 80/2 3/50 50/1 90/90 1/1 90/3 1/7 7 60/30 30"],
        "T 1..10/T x/  N 1..10, M 1..10/  A[N] 7..100/  M x a 1..100, b 1..100",
    ),
    "tests that end at a line of zeros": (
        ["2/70 70/4/1 90 90 8/1/5/0"],
        "1..10 x/  N 1..10/  A[N] 1..100/0",
    ),
    "real numbers": (["2/0.25 70/9.5 70", "1/1.75 3"], None),
    "an empty array": (["0/", "3/70 70 1"], "N 0..10/A[N] 1..100"),
    "an empty line": (["2//70 70", "3//1 90 90"], 'N 2..10/""/A[N] 1..100'),
    "quotes and comment signs": (['4/"#\\"', '5/##"\\\\'], None),
    "modulus": (["5 998244353", "70 998244353"], "A 5..100, B 998244353"),
}


@pytest.mark.parametrize("name", GUESSES)
def test_the_guess_is_readable_and_gives_new_inputs(name):
    samples, expected = GUESSES[name]
    result = guess(*samples)
    if expected:
        assert result.spec.text == text(expected).decode()
    for spec in filter(None, result):
        inputs = {input_for_seed(spec, seed) for seed in range(1, 9)}
        assert len(inputs) > 1
        assert all(mismatch(spec, each) is None for each in inputs)


# Each entry has samples, an input that follows their rules, and inputs that break one.
RULES = {
    "intervals": (["5 3/abcde/1 3/2 2/4 5"], "5 3/abcde/5 5/1 5/1 5", ["5 3/abcde/3 1/2 2/4 5"]),
    "simple and connected": (
        ["4 4/1 2/3 2/3 4/4 1", "3 2/2 1/1 3"],
        "3 3/1 2/2 3/3 1",
        ["3 3/1 2/2 3/2 1", "3 3/1 2/2 3/3 3", "4 3/1 2/2 3/3 1", "3 2/1 2/2 4"],
    ),
    "repeated edges but no loops": (
        ["4 5/1 2/1 2/2 1/4 3/3 4"],
        "4 5/1 2/1 2/1 2/1 2/1 2",
        ["4 5/1 2/1 2/1 2/1 2/3 3"],
    ),
    "queries of different lengths": (
        ["5 5/1 2 70/2 1 4/3/1 5 90/2 3 3"],
        "5 5/3/3/2 1 5/1 1 80/3",
        ["5 5/3/3/3/3/2 5 1", "5 5/3/3/3/3/1 6 80", "5 5/3/3/3/3/4", "5 5/3/3/3/3/1 1"],
    ),
    "queries of one length": (
        ["6 6/2 1 6/1 4 900/2 3 5/1 6 1/2 4 4/1 2 70"],
        "6 6/1 6 2/2 1 1/2 1 1/2 1 1/2 1 1/1 1 999",
        ["6 6/2 6 2/2 1 1/2 1 1/2 1 1/2 1 1/1 1 999"],
    ),
    "queries that start with a word": (
        ["4/push 70/pop/push 3/top"],
        "4/top/top/pop/push 99",
        ["4/top/top/pop/push", "4/top/top/pop/peek"],
    ),
    "cells of a grid": (
        ["2 9 3/1 9/2 1/1 4", "8 3 2/8 1/5 3"],
        "3 5 2/3 5/1 1",
        ["3 5 2/4 5/1 1", "5 3 2/1 4/1 1", "3 5 2/1 1/1 1"],
    ),
    "one start and one goal": (
        ["2 4/S..#/.#.G", "3 3/#G./.../S.#"],
        "2 3/GS./###",
        ["2 3/GSS/###", "2 3/.S./###"],
    ),
    "start and end of a path": (
        ["3 1 3/1 2/3 2", "4 4 1/1 2/1 3/4 1"],
        "3 2 1/1 2/1 3",
        ["3 2 2/1 2/1 3"],
    ),
    "free corners": (["2 3/.#./#..", "3 2/.#/##/#."], "2 2/.#/#.", ["2 2/##/#.", "2 2/.#/##"]),
    "diagonal": (["2/NY/YN", "3/NYN/YNY/NNN"], "2/NN/YN", ["2/YN/NN"]),
    "distinct characters": (["RSM", "SMR", "MRS"], "SRM", ["SSM"]),
    "balanced brackets": (["(())", "()(())()"], "()()", ["())(", "((()"]),
    "a grid of a constant size": (["#.#/.../##.", "###/#../.#."], "#../#../#..", ["#../#.."]),
    "two strings and their lengths": (
        ["3 4/abc/bcda", "3 6/cab/abcdef"],
        "4 5/abca/bcdab",
        ["4 5/abc/bcdab"],
    ),
    "two ordered numbers": (["3 8", "10 90", "1 1", "40 55"], "20 21", ["21 20"]),
    "real numbers": (["0.5", "12.125"], "3.25", ["3.0625", "-1.5"]),
    "a number too long for 64 bits": (["1" + "23" * 30, "987"], "5" * 70, ["0" + "5" * 70]),
}


@pytest.mark.parametrize("name", RULES)
def test_rules_that_the_samples_never_break_are_kept(name):
    samples, legal, illegal = RULES[name]
    spec = guess(*samples).spec
    assert mismatch(spec, text(legal)) is None, spec.text
    assert [each for each in illegal if accepts(spec, each)] == [], spec.text


def test_only_the_wider_spec_goes_below_the_samples():
    spec, wider = guess("3/50 20 50", "4/90 90 30 70")
    for sample in ("1/50", "3/1 1 1"):
        assert accepts(wider, sample)
        assert not accepts(spec, sample)
    assert not accepts(wider, "3/0 0 0")


def test_each_field_keeps_its_own_smallest_value():
    spec = guess("3/2 1/70 80/2 1").spec
    assert accepts(spec, "3/2 1/2 1/2 1")
    assert not accepts(spec, "3/1 1/2 1/2 1")


def test_the_wider_spec_keeps_two_vertices_in_a_tree():
    wider = guess("4/1 2/3 1/4 3").wider
    assert accepts(wider, "2/1 2")
    assert not accepts(wider, "1")


def test_the_wider_spec_drops_only_the_rules_that_can_be_chance():
    spec, wider = guess("3/500 20 71", "4/900 1 305 70")
    assert not accepts(spec, "3/7 7 7")
    assert accepts(wider, "3/7 7 7")
    assert not accepts(guess("4/2 4 1 3", "3/3 1 2").wider, "3/1 1 2")


def test_there_is_no_wider_spec_if_the_samples_reach_the_bottom():
    assert guess("1/1", "3/70 70 2").wider is None


@pytest.mark.parametrize(
    "inputs", [[], [b""], [b"\n"], [text("2/1 2 3 4 5/6"), text("a b/7/c/8 9 1 1/x")]]
)
def test_there_is_no_guess_for_inputs_without_a_common_layout(inputs):
    assert guess_spec(inputs) is None


def test_large_cases_are_left_out():
    large = text("1000000/" + "5 " * 1_000_000)
    result = guess_spec([large] * 50 + [text("2/70 70"), text("3/1 9 9")])
    assert result.spec.text == "N 2..10\nA[N] 1..100\n"


@pytest.mark.slow
def test_any_text_gives_no_guess_or_one_that_accepts_it():
    chance = random.Random(1)
    tokens = ["0", "1", "1", "2", "2", "3", "-1", "1.5", "007", "x", "where", *"\"#\\{;|,'é"]
    for _ in range(400):
        pool = tokens[: chance.choice((6, 9, len(tokens)))]
        inputs = [
            "".join(
                " ".join(chance.choices(pool, k=chance.randint(0, 3))) + "\n"
                for _ in range(chance.randint(1, 5))
            ).encode()
            for _ in range(chance.randint(1, 2))
        ]
        result = guess_spec(inputs, from_generator=chance.random() < 0.3)
        for spec in filter(None, result or ()):
            assert all(mismatch(spec, each) is None for each in inputs if each.strip()), inputs
