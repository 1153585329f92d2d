"""Removing items from an input so that it still follows its spec."""

import pytest

from judge.specs.cut import Cut, apply_cut
from judge.specs.parse import parse_spec
from judge.specs.read import mismatch, read_input
from judge.specs.values import to_text

TREE = "N 1..9\nN-1 x u 1..N, v 1..N ; connected"
GRAPH = "N 1..9, M 0..9\nM x u 1..N, v u+1..N ; simple"


@pytest.mark.parametrize(
    ("spec", "before", "removed", "after"),
    [
        ("N 1..9\nA[N] 1..9\nB[N] 1..9", "3/1 2 3/4 5 6", range(1, 2), "2/1 3/4 6"),
        ("N 1..9\nP[N] 1..N distinct", "4/2 4 1 3", range(2), "2/1 2"),
        ("N 1..9\nA[N] 1..9\nl 1..N, r l..N", "4/5 6 7 8/3 4", range(2), "2/7 8/1 2"),
        ("N 1..9, K 1..N\nA[N] 1..9\nK x B 1..9", "3 3/1 2 3/7/8/9", range(2, 3), "2 2/1 2/7/8"),
        ('N 1..9\nN x S "a-z"{N}', "3/abc/def/ghi", range(1, 2), "2/ac/gi"),
        ("N 2..9\nP[N-1] 1..i", "5/1 1 3 4", range(1, 2), "4/1 2 3"),
        (TREE, "4/3 1/1 4/4 2", range(1), "3/2 3/3 1"),
        (GRAPH + " connected", "4 4/1 2/2 3/1 3/3 4", range(1, 2), "3 2/1 2/2 3"),
        ("T 1..9\nT x\n  N 1..9\n  A[N] 1..9", "2/1/5/2/6 7", range(1), "1/2/6 7"),
    ],
)
def test_a_cut_removes_what_the_size_counts_and_renumbers_the_rest(spec, before, removed, after):
    spec = parse_spec(spec, "")
    content = read_input(spec, before.replace("/", "\n").encode())
    cut = Cut(content[0][0], 0, removed, renumbers=True)
    text = to_text(spec.body, apply_cut(spec.body, content, cut))
    assert text.decode() == after.replace("/", "\n") + "\n"
    assert mismatch(spec, text) is None
