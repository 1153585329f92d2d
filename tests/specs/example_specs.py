"""Specs that together use every form of the language."""

import re

from support import SHARED

SPECS = {
    "tests": """
        T 1..1000  # the number of tests
        T x
          N 2..2e5, Q 1..50
          A[N] 0..1e9 distinct
          N-1 x u 1..N, v 1..N ; connected
          Q x 1, p 1..N | 2, l 1..N, r l..N
          sum N <= 300
    """,
    "permutation": "N 1..500, K 1..N\nP[N] 0..N-1 distinct\nB[K] -5..5 sorted",
    "parents": "N 2..500\nP[N-1] 1..i\nW[N] 1..10^9 descending",
    "grid": 'H 1..1e3, W 1..1e3\nwhere H*W <= 500\nH x S "#."{W}\nwhere S[0][0] == "."',
    "matrix": "N 1..30\nN x A[N] -9..9",
    "graph": "N 2..40, M 1..500\nM x u 1..N, v u+1..N, w 1..9 ; simple connected",
    "directed": "N 1..40, M 0..500\nM x u 1..N, v 1..N ; distinct ; where u != v",
    "strings": 'N 1..500\nN x S "a-z"{1..500} distinct ; sum len(S) <= 400',
    "words": 'Q 1..300\nQ x ADD, S "ab"{1..5}, D L/R | POP | ?, i 1..9, j i..9',
    "reals": "N 1..300\nN x X -1..1 decimals 3 sorted distinct, Y X..2.5 decimals 4",
    "until_zero": '1..50 x\n  W 1..9, L 1..9\n  L x R "x."{W}\n  ""\n0, 0',
    "lists": "N 1..200\nN x L 1..200, A[L] 1..5 distinct\nwhere sum(L) <= 300",
    "distinct_sizes": "N 1..4\nN x K 1..9 distinct, A[K] 1..9\nsum K <= 10",
    "summed_values": "N 1..300\nA[N] 1..1e9\nwhere sum(A) <= 1e9",
    "area": "T 1..50\nT x\n  N 1..99, M 2..99\n  N x A[M] 0..1\nsum N*M <= 400",
    "sentence": 'K 0..3, S "a-c "{1..40}\nA[1..20] 1..9 ; sum A <= 30',
}


def real_specs():
    """Return the specs of forty real problems, or none if that file is not here."""
    path = SHARED.parent / "real-bugs.txt"
    text = path.read_text() if path.exists() else ""
    return dict(re.findall(r"(?m)^== (\S+) .*\n((?:(?!==).*\n)*)", text))
