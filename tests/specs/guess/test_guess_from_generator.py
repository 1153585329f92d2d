"""Guessing a spec from a generator's outputs, so that one of them can be shrunk."""

from random import Random

import pytest

from judge.specs.guess import guess_spec
from judge.specs.read import mismatch


def text(*rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows).encode()


def tree(random, size):
    names = random.sample(range(1, size + 1), size)
    return [(names[random.randrange(child)], names[child]) for child in range(1, size)]


def graph(random, size, edge_count):
    edges = {frozenset(edge) for edge in tree(random, size)}
    while len(edges) < edge_count:
        edges.add(frozenset(random.sample(range(1, size + 1), 2)))
    return [random.sample(sorted(edge), 2) for edge in edges]


def numbers(random, count, low, high):
    return [random.randint(low, high) for _ in range(count)]


# Each entry has a generator, a small input that obeys its rules, and inputs that break one.
GENERATORS = {
    "tree": (
        lambda r: text([40], *tree(r, 40)),
        "3/1 2/3 2",
        ["3/1 2/2 1", "3/1 2/2 4", "4/1 2/2 3"],
    ),
    "graph": (
        lambda r: text([12, 20], *graph(r, 12, 20)),
        "3 2/1 2/3 2",
        ["3 3/1 2/2 3/2 1", "4 2/1 2/3 4"],
    ),
    "as many edges as vertices": (
        lambda r: text([12, 12], *graph(r, 12, 12)),
        "3 3/1 2/3 2/1 3",
        ["3 2/1 2/3 2"],
    ),
    "permutation": (
        lambda r: text([30, r.randint(1, 30)], r.sample(range(1, 31), 30)),
        "2 1/2 1",
        ["2 1/1 1", "2 1/1 3", "2 3/1 2"],
    ),
    "sorted and distinct": (
        lambda r: text([30], sorted(r.sample(range(1, 10**9), 30))),
        "2/1 2",
        ["2/2 1", "2/2 2", "2/0 1"],
    ),
    "bounds": (lambda r: text([50], numbers(r, 50, 5, 9)), "1/5", ["1/4", "1/10"]),
    "a constant": (
        lambda r: text([30, 4], numbers(r, 30, 1, 99)),
        "4 4/1 1 1 1",
        ["4 3/1 1 1 1", "3 4/1 1 1"],
    ),
    "two equal counts": (
        lambda r: text(
            [20, 20], numbers(r, 20, 0, 9), *(sorted(numbers(r, 2, 1, 20)) for _ in range(20))
        ),
        "2 3/0 0/1 2/1 1/2 2",
        ["2 1/0 0/2 1", "2 1/0 0/1 3"],
    ),
    "square grid": (
        lambda r: text([8, 8], *(["".join(r.choices(".#", k=8))] for _ in range(8))),
        "1 2/.#",
        ["2 1/.#"],
    ),
    "string": (lambda r: text(["".join(r.choices("ab", k=50))]), "ab", ["ac"]),
    "tests": (
        lambda r: text([5], *(row for _ in range(5) for row in ([8], numbers(r, 8, 1, 99)))),
        "1/2/1 1",
        ["2/2/1 1"],
    ),
}


@pytest.mark.parametrize("name", GENERATORS)
def test_sizes_can_go_down_and_the_rules_are_kept(name):
    generator, legal, illegal = GENERATORS[name]
    outputs = [generator(Random(seed)) for seed in range(20)]
    spec = guess_spec(outputs, from_generator=True).spec
    assert all(mismatch(spec, each) is None for each in outputs)
    accepted = [
        each for each in (legal, *illegal) if not mismatch(spec, each.replace("/", "\n").encode())
    ]
    assert accepted == [legal], spec.text


@pytest.mark.slow
def test_the_first_output_is_read_even_if_it_is_large():
    large = text([200_000], numbers(Random(1), 200_000, 1, 10**9))
    spec = guess_spec([large, text([2], [5, 5])], from_generator=True).spec
    assert mismatch(spec, large) is None
    assert mismatch(spec, text([1], [1])) is None
