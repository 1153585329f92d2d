"""A spec as a validator."""

import pytest

from judge.specs.parse import parse_spec
from judge.specs.read import mismatch

ARRAY = "N 1..5\nA[N] 1..9"
GRAPH = "N 1..5, M 0..9\nM x u 1..N, v 1..N ; "
QUERIES = "Q 1..5\nQ x 1, p 1..5 | 2, l 1..5, r l..5"
TESTS = "T 1..5\nT x\n  N 1..5\n  sum N <= 6"


@pytest.mark.parametrize(
    ("spec", "text"),
    [
        (ARRAY, "2\n1 9\n"),
        (ARRAY, " 2 \n1 \t 9\n\n\n"),
        ("N 0..5\nA[N] 1..9", "0\n"),
        ("N 0..5\nA[N] 1..9\nK 1..1", "0\n\n1\n"),
        (GRAPH + "distinct", "2 2\n1 2\n2 1\n"),
        (GRAPH + "simple, connected", "1 0\n"),
        (QUERIES, "2\n2 3 3\n1 5\n"),
        (TESTS, "2\n5\n1\n"),
        ("X -1..1 decimals 2", "-0.5\n"),
        ("K 0..3, A[K] 1..9, L 0..3, B[L] 1..9", "1 5 0\n"),
        ("N 1..9\nN x A -9..9\nsum A <= 5", "2\n9\n-9\n"),
        ("N 2..9, M N*(N-1)/2, H N/2, Q 0..N^2", "4 6 2 16\n"),
        ("L 1..9, C L/R", "4 L\n"),
        ('N 1..9, S "a-z "{1..9}', "3 ab  c\n"),
        ("1..9 x A 1..9\n0", "3\n4\n0\n"),
        ("T 1/2/3\nwhere T + 1 == 3", "2\n"),
        ("N 2..5\nP[N-1] 1..i", "3\n1 2\n"),
        ('S "+-*"{3}', "-*+\n"),
        ("N 1..5\nN x A 1..9\nN x A 11..19\nwhere min(A) > 10", "1\n1\n11\n"),
    ],
)
def test_a_legal_input_is_accepted(spec, text):
    assert mismatch(parse_spec(spec, ""), text.encode()) is None


@pytest.mark.parametrize(
    ("spec", "text", "reason"),
    [
        (ARRAY, "6\n", 'line 1: N must be a whole number from 1 to 5, but is "6"'),
        (ARRAY, "02\n1 1\n", 'line 1: N must be a whole number from 1 to 5, but is "02"'),
        (ARRAY, "2\n1 10\n", "line 2: item 2 of A must be a whole number from 1 to 9"),
        (ARRAY, "2\n1\n1\n", "line 2: A needs 2 values, but the line has 1"),
        (ARRAY, "1\n1 1\n", 'line 2: expected the end of the line, got "1"'),
        (ARRAY, "1\n1\n1\n", "line 3: expected the end of the input"),
        (ARRAY, "1\n", "line 2: the input ends, but spec line 2 needs more"),
        (ARRAY + " distinct", "3\n1 2 1\n", "line 2: item 3 of A repeats"),
        (ARRAY + " sorted", "3\n1 2 1\n", "line 2: item 3 of A is out of order"),
        ("N 1..5\nN x A 1..9 descending", "2\n1\n2\n", "line 3: A is out of order"),
        (GRAPH + "simple", "2 2\n1 2\n2 1\n", "line 3: this edge repeats"),
        (GRAPH + "simple", "2 1\n2 2\n", "line 2: this edge is a loop"),
        (GRAPH + "distinct", "2 2\n1 2\n1 2\n", "line 3: this repeats an earlier line"),
        (GRAPH + "connected", "3 2\n1 2\n2 1\n", "line 2: the graph that starts here is not"),
        (GRAPH + "where u < v", "3 1\n2 1\n", "line 2: `u < v` is false"),
        (QUERIES, "1\n2 3 2\n", "line 2: r must be a whole number from 3 to 5"),
        (QUERIES, "1\n3 1\n", "line 2: this is none of the kinds in spec line 2"),
        (TESTS, "2\n5\n2\n", "line 3: the sum of `N` is over 6"),
        ("X 0..1 decimals 2", "0.125\n", "line 1: X must be a number from 0.00 to 1.00"),
        ('S "a-z"{2}', "aB\n", 'line 1: S must not contain "B"'),
        ('S "a-z"{2}', "abc\n", "line 1: S must be 2 characters long"),
        ("1..9 x A 1..9", "3\n10\n", "line 2: A must be a whole number from 1 to 9"),
        ("A[2] 1..9\nwhere A[A[0]] > 0", "5 1\n", "has no value"),
        ('N 1..1e18\nN x ""', "1000000000000000000\n", "the input ends"),
    ],
)
def test_an_illegal_input_is_rejected_with_its_line(spec, text, reason):
    assert reason in mismatch(parse_spec(spec, ""), text.encode())
