"""The patterns of numbers, strings and trees, at every small size and on unusual ranges."""

from random import Random

import pytest

from judge.specs.patterns import SEQUENCES, STRINGS, TREES

RANGES = [(0, 0), (1, 2), (-5, 5), (1, 10**9), (-(10**18), 10**18), (0, 10**40)]


@pytest.mark.parametrize("name", SEQUENCES)
def test_a_sequence_has_its_count_and_stays_in_its_range(name):
    for low, high in RANGES:
        for count in range(25):
            values = SEQUENCES[name](Random(count), count, low, high)
            assert len(values) == count
            assert all(low <= value <= high for value in values)


@pytest.mark.parametrize("high", [100, 150, 200, 10**18])
def test_ordered_sequences_repeat_no_value_if_the_range_has_room(high):
    rising, falling, distinct = (
        SEQUENCES[name](Random(1), 100, 1, high) for name in ("sorted", "reversed", "all distinct")
    )
    assert rising == sorted(set(rising))
    assert falling == sorted(set(falling), reverse=True)
    assert len(set(distinct)) == 100


@pytest.mark.parametrize("name", STRINGS)
def test_a_string_has_its_length_and_only_letters_of_its_alphabet(name):
    for alphabet in ("a", "01", "abcdef"):
        for length in range(25):
            text = STRINGS[name](Random(length), alphabet, length)
            assert len(text) == length
            assert set(text) <= set(alphabet)


@pytest.mark.parametrize("name", TREES)
def test_a_tree_joins_each_vertex_to_an_earlier_one(name):
    for count in range(25):
        edges = TREES[name](Random(count), count)
        assert [child for _, child in edges] == list(range(1, count))
        assert all(0 <= parent < child for parent, child in edges)
