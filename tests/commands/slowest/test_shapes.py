"""The shapes of `judge slowest`: their inputs are legal, and they are what their names say."""

from collections import Counter
from fractions import Fraction
from random import Random

import pytest

from judge.commands.slowest.shapes.choices import list_choices
from judge.commands.slowest.shapes.graphs import GRAPHS, LISTINGS
from judge.commands.slowest.shapes.hostile import HostileShape, describe
from judge.commands.slowest.shapes.numbers import SEQUENCES, largest_prime, with_most_divisors
from judge.commands.slowest.shapes.recipes import (
    changed_recipe,
    mixed_recipe,
    planned_recipes,
    random_recipe,
)
from judge.commands.slowest.shapes.sizes import Sizes
from judge.commands.slowest.shapes.strings import string_patterns
from judge.specs.generate import generate
from judge.specs.graphs import Components
from judge.specs.parse import parse_spec
from judge.specs.read import read_input

TREE = "N 2..40, Q 1..6\nN-1 x u 1..N, v 1..N ; connected\nQ x 1, p 1..N | 2, l 1..N, r l..N"
TESTS = "T 1..10\nT x\n  N 1..200\n  A[N] 1..9\n  sum N <= 200"
SPECS = [
    TREE,
    TESTS,
    "N 1..20, K 0..N\nA[N] -1e18..1e18 distinct\nB[1..9] 0..K sorted",
    "N 2..12, M 0..40\nM x u 1..N-1, v u+1..N, w 0..1 decimals 2 ; simple",
    "N 1..20, Q 1..20\nQ x t 0..1, u 1..N, v 1..N",
    'H 1..6, W 1..6\nH x S "#."{W}\nC L/R/U/D\nD[H] a/b/c/d/e/f/g',
    'N 1..9\nN x S "a-z"{1..30} ; sum len(S) <= 30',
    "N 2..20\nP[N-1] 1..i\nX 1..1e30",
    "Q 1..20\nQ x 1, x 1..9 | 2 | 3 | 4 | 5 | 6 | 7, x 1..9",
    "1..20 x A 1..9",
]


class Inputs:
    """Makes the inputs of a spec at one scale, and checks each against the unscaled spec."""

    def __init__(self, text, scale=Fraction(1)):
        self.original, self.scale = parse_spec(text, "test.spec"), scale
        self.spec = Sizes(self.original).scaled(scale)
        self.choices = list_choices(self.spec)

    def make(self, recipe):
        shape = HostileShape(self.choices, Sizes(self.spec), recipe, self.scale)
        text = generate(self.spec, shape)
        sizes = Sizes(self.original).measure(self.original, read_input(self.original, text))
        self.sizes = {each.name: each for each in sizes.values()}
        self.words = describe(self.choices, recipe, frozenset(shape.used))
        return [line.split() for line in text.decode().splitlines()]

    def with_patterns(self, *patterns):
        """Make the input that has these (label, pattern) pairs, and is otherwise random."""
        recipe = random_recipe(self.choices, 1)
        for label, pattern in patterns:
            (index,) = (
                index
                for index, each in enumerate(self.choices)
                if each.label == label and pattern in each.options
            )
            recipe = recipe.with_option(index, pattern)
        return self.make(recipe)


@pytest.mark.slow
@pytest.mark.parametrize("scale", [Fraction(1), Fraction(1, 4)])
@pytest.mark.parametrize("text", SPECS)
def test_every_kind_of_recipe_gives_a_legal_input(text, scale):
    inputs, random = Inputs(text, scale), Random(1)
    choices = inputs.choices
    assert [each.options for each in choices] == [e.options for e in list_choices(inputs.original)]
    recipes = [recipe for each in planned_recipes(choices, 1) for recipe in each[:30]]
    recipes += [mixed_recipe(choices, random) for _ in range(30)]
    used = frozenset(range(len(choices)))
    recipes += [changed_recipe(choices, each, used, random, edit=True) for each in recipes[-20:]]
    assert len({str(inputs.make(recipe)) for recipe in recipes}) > 20


def test_patterns_combine_and_are_named():
    inputs = Inputs(TREE)
    lines = inputs.with_patterns(
        ("u v", "star"),
        ("u v", "with the two ends swapped"),
        ("queries", "all `1`, then all `2`"),
        ("l in `2`", "all smallest"),
        ("r in `2`", "all largest"),
    )
    assert lines[0] == ["40", "6"]
    assert lines[1:40] == [[str(leaf), "1"] for leaf in range(2, 41)]
    assert [line[0] for line in lines[40:43]] == ["1"] * 3
    assert lines[43:] == [["2", "1", "40"]] * 3
    assert inputs.words == (
        "u v: star, with the two ends swapped; queries: all `1`, then all `2`; "
        "l in `2`: all smallest; r in `2`: all largest"
    )


def test_a_change_to_one_field_leaves_the_others_as_they_were():
    inputs = Inputs("N 1..50\nA[N] 1..1e9\nB[N] 1..1e9")
    assert inputs.with_patterns()[2] == inputs.with_patterns(("A", "sorted"))[2]


def test_edges_may_come_after_the_kind_of_a_query():
    lines = Inputs("N 1..9, Q 1..3\nQ x t 0..1, u 1..N, v 1..N").with_patterns(("u v", "path"))
    assert lines[0] == ["9", "3"]
    assert [line[1:] for line in lines[1:]] == [["1", "2"], ["2", "3"], ["3", "4"]]


def test_a_total_goes_to_one_test_to_the_first_of_many_or_to_all():
    inputs = Inputs(TESTS)
    many, first = ("T", "the largest"), ("N", "the first takes all that it can of the total")
    for patterns, expected in [((), [200]), ([many], [20] * 10), ([many, first], [191] + [1] * 9)]:
        assert [len(line) for line in inputs.with_patterns(*patterns)[2::2]] == expected


def test_scaling_shrinks_large_sizes_and_their_sums_but_not_small_ones():
    inputs = Inputs('N 1..800\nN x S "ab"{1..5}\nM 1..N\nA[M] 1..9', Fraction(1, 8))
    inputs.with_patterns()
    largest = {name: each.largest for name, each in inputs.sizes.items()}
    assert largest == {"N": 100, "len(S)": 5, "M": 100}
    inputs = Inputs(TESTS, Fraction(1, 4))
    inputs.with_patterns(("T", "the largest"))
    assert inputs.sizes["N"].total == 50


@pytest.mark.parametrize("name", GRAPHS)
def test_a_graph_is_simple_and_connected_if_it_must_be(name):
    for vertices, count in [(1, 0), (2, 1), (3, 3), (30, 29), (30, 60), (30, 435)]:
        edges = GRAPHS[name](Random(1), vertices, count, True)
        for listing in LISTINGS.values():
            listed, components = listing(Random(1), edges, vertices), Components(vertices)
            assert len({frozenset(edge) for edge in listed}) == len(edges) <= count
            assert all(0 <= min(edge) < max(edge) < vertices for edge in listed)
            assert sum(components.join(*edge) for edge in listed) == vertices - 1


def test_dense_graphs_and_grids_have_their_degrees():
    def degrees(name, count):
        edges = GRAPHS[name](Random(1), 100, count, False)
        return Counter(Counter(vertex for edge in edges for vertex in edge).values())

    assert degrees("dense graph", 45) == {9: 10}
    assert degrees("grid", 200) == {2: 4, 3: 32, 4: 64}


@pytest.mark.parametrize(("low", "high"), [(0, 0), (-9, -3), (-5, 5), (7, 10**18), (0, 10**40)])
def test_sequences_stay_in_their_range(low, high):
    for name, pattern in SEQUENCES.items():
        for count in (0, 1, 2, 30):
            values = pattern(Random(1), count, low, high)
            assert len(values) == count, name
            assert all(low <= value <= high for value in values), name


def test_strings_have_their_lengths_and_letters():
    for alphabet in ("a", "#.", "abcdefgh"):
        for name, pattern in string_patterns(alphabet, several=True).items():
            texts = pattern(Random(1), alphabet, [3, 0, 1, 9, 9])
            assert [len(text) for text in texts] == [3, 0, 1, 9, 9], name
            assert set("".join(texts)) <= set(alphabet), name
    corridor = string_patterns("#.", several=True)["one winding corridor of `.`"]
    assert corridor(Random(1), "#.", [3] * 5) == ["...", "##.", "...", ".##", "..."]


def test_special_numbers():
    assert [largest_prime(each) for each in (1, 2, 10**9, 10**18)] == [
        1,
        2,
        10**9 - 63,
        10**18 - 11,
    ]
    divisors = Counter(each for step in range(1, 5001) for each in range(step, 5001, step))
    assert divisors[with_most_divisors(5000)] == max(divisors.values())
