"""The mutants that are made from a piece of source code."""

import pytest
from support import ROOT

from judge.commands.mutate.edits.distinct import distinct_edits
from judge.commands.mutate.edits.source import Source
from judge.commands.mutate.result import describe


def mutants_of(text):
    source = Source(text if isinstance(text, bytes) else text.encode())
    return [source.edited(edit) for edit in distinct_edits(source)]


@pytest.mark.parametrize(
    ("original", "expected"),
    [
        ("f(a + b)", ["f(a - b)", "f(a)", "pass"]),
        ("f((a + b) % m)", ["f((a + b))", "f((a + b) // m)"]),
        ("a //= b", ["a %= b", "a = b"]),
        ("f(a and b and c)", ["f(a or b and c)", "f(a and c)"]),
        ("f(0 <= i < n)", ["f(0 < i < n)", "f(0 <= i <= n)", "f(1 <= i < n)", "f(-1 <= i < n)"]),
        ("f(a not  in b, c is d)", ["f(a in b, c is d)", "f(a not  in b, c is not d)"]),
        ("f((a)  # - +\n  * (b))", ["f((a)  # - +\n  + (b))"]),
        ("f(-a, not b)", ["f(a, not b)", "f(-a, b)"]),
        ("f(2 * abs(a - b))", ["f(2 * (a - b))"]),
        ("f(True, 100000, 0.5)", ["f(False, 100000, 0.5)", "f(True, 10000, 0.5)"]),
        ("f('YES', 'NO')", ["f('NO', 'NO')", "f(\"\", 'NO')"]),
        ("w, h = g()\nf(w)", ["h, w = g()\nf(w)", "w, h = g()\nf(h)"]),
        ("n = int(g())\nm = int(g())\nf(n)", ["n = int(g())\nm = int(g())\nf(m)"]),
        ("def f(a, b): return lambda: a", ["def f(a, b): return lambda: b"]),
        ("f(min(a), q.popleft())", ["f(max(a), q.popleft())", "f(min(a), q.pop())"]),
        ("for a in b:\n  if a: break", ["for a in b:\n  if a: continue"]),
        ("f(a if b else c)", ["f(a if True else c)", "f(a if False else c)"]),
        ("f('é😀', a + b)", ["f('é😀', a - b)"]),
        ("f(f'{a + b:3} x')", ["f(f'{a - b:3} x')"]),
    ],
)
def test_mutation_operators(original, expected):
    assert set(expected) <= set(mutants_of(original))


def test_code_that_cannot_change_the_output_is_not_mutated():
    source = '''"""A docstring."""
import sys
def f(a: "list[int]" = None) -> "x + 1":
    """Another."""
    global g
    assert a < 5
    print(a + 1, file=sys.stderr)
if __name__ == "__main__":
    sys.setrecursionlimit(10**6)
'''
    assert mutants_of(source) == [source.replace("sys.setrecursionlimit(10**6)", "pass")]


def test_edits_that_compile_to_the_same_code_count_once():
    values = [eval(text[4:]) for text in mutants_of("x = 2 + 2 * 1") if text != "pass"]
    assert sorted(values) == [0, 2, 3, 5, 6]
    assert "if 0: f(a - b)" not in mutants_of("if 0: f(a + b)")


def test_other_encodings_and_line_ends_keep_their_positions():
    source = Source("# coding: latin-1\r\nx\r\nif y: f('é',  a<b)\r\n".encode("latin-1"))
    (edit,) = (edit for edit in distinct_edits(source) if edit.new == "<=")
    mutant = describe(None, "a.py", source.text, edit)
    assert mutant[3:] == (3, 16, "if y: f('é',  a", "<", "<=", "b)")


def test_every_mutant_of_a_real_solution_compiles_and_differs():
    original = (ROOT / "solutions/iterative.py").read_text()
    source = Source(original.encode())
    edits = list(distinct_edits(source))
    texts = {source.edited(edit) for edit in edits}
    assert len(texts - {original}) == len(edits) > 100
    assert all(compile(text, "", "exec") for text in texts)
    kinds = {"operator", "comparison", "constant", "sign", "name", "statement"}
    assert {edit.kind for edit in edits} == kinds
