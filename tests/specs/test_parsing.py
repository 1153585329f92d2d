"""The spec language: what it accepts, and the line and column of each mistake."""

import contextlib
import random

import pytest
from example_specs import SPECS

from judge.model.errors import JudgeError
from judge.specs.expressions import SpecError
from judge.specs.parse import parse_spec, read_spec
from judge.specs.random_shape import input_for_seed
from judge.specs.read import mismatch


@pytest.mark.parametrize(
    ("text", "place", "advice"),
    [
        ("# nothing", "1:1", "is empty"),
        ("N", "1:1", "`N` needs a range"),
        ("N 1..9\nA[n] 1..9", "2:3", "did you mean `N`?"),
        ("A[N] 1..9\nN 1..9", "1:3", "only the names that come before"),
        ("N 1..9 M 1..9", "1:8", "put a comma between two fields"),
        ("N 1..9\nA[N] 1..9 unique", "2:11", "`distinct`"),
        ("N 1-100", "1:3", "two dots"),
        ("N 1...100", "1:3", "two dots"),
        ("1 <= N <= 100", "1:1", "`N 1..100`"),
        ("N 1..1,000,000", "1:6", "without commas"),
        ("N 9..1", "1:3", "lower bound first"),
        ("N 1..", "1:6", "missing"),
        ("N 1..2N", "1:6", "`*` to multiply"),
        ("X 0.0..1.0", "1:3", "decimals 3"),
        ("N 1..9,", "1:8", "missing"),
        ("N 1..9, N 1..9", "1:9", "another name"),
        ("N 1..9 distinct", "1:1", "need an array"),
        ("N 1..i", "1:6", "inside a repeat"),
        ("N 1..9\nA[N 1..9", "2:2", "add `]`"),
        ('S "a-z{5}', "1:3", "not closed"),
        ('S "a-z"', "1:3", "needs a length"),
        ('S "z-a"{5}', "1:4", "not a range"),
        ('S "a "{5}, N 1..9', "1:1", "last thing"),
        ("T 1..9\nT x\nN 1..9", "2:1", "indent the lines"),
        ("T 1..9\n  N 1..9", "2:3", "unexpected indent"),
        ("N 2..9\nN-1 x u 1..N, v 1..N ; tree", "2:24", "; connected"),
        ("N 2..9\nN x u 1..N ; simple", "2:14", "two whole numbers"),
        ("A 1..9, B 1..9\nwhere A < 5 && B > 2", "2:14", "write `and`"),
        ("A 1..9, B 1..9\nwhere A = B", "2:9", "`==`"),
        ("A 1..9\nwhere A.real", "2:7", "cannot use `.real`"),
        ("A 1..9\nwhere open('x')", "2:7", "unknown name `open`"),
        ("A 1..9\nwhere (lambda: 1)()", "2:8", "cannot use"),
        ("A 1..9**9**9", "1:6", "more than 1,000,000 bits"),
        ("A 1..len([0]*10**9)", "1:6", "more than 10,000,000 items"),
        ("A 1..len([[0]*10**7 for _ in range(60)])", "1:6", "more than 10,000,000 items"),
        ("N 1..10^5000", "1:6", "as a string"),
        ("X 0..5 decimals 2\nA[X] 1..3", "2:3", "cannot be a count"),
        ("i 1..9\nA[5] 1..i", "2:1", "another name"),
        ("Q 1..9\nQ x 1 p 1..9 | 2", "2:7", "put a comma"),
        ("N 1..9\nA[i] 1..9", "2:1", "`A[N]`"),
        ("N 1..9 // size", "1:11", "a comment starts with `#`"),
        ("N 1..9, Q 1..9\nsum N, Q <= 9", "2:5", "separate `sum`"),
        ("A 1..1/0", "1:6", "division by zero"),
    ],
)
def test_a_mistake_names_its_line_and_column_and_the_fix(text, place, advice):
    with pytest.raises(SpecError) as error:
        parse_spec(text, "a.spec")
    assert str(error.value).startswith(f"a.spec:{place}: ")
    assert advice in str(error.value)


def test_a_list_is_not_a_bound():
    spec = parse_spec("N 1..3\nA[N] 1..9\nK 1..A", "a.spec")
    with pytest.raises(SpecError, match=r"a.spec:3:6: .* did you mean `max\(A\)`"):
        input_for_seed(spec, 1)


@pytest.mark.parametrize(
    ("bound", "value"),
    [("1e18+1", 10**18 + 1), ("2*10^5", 200000), ("2.5e3", 2500), ("7/2", 3), ("1<<40", 2**40)],
)
def test_bounds_are_exact(bound, value):
    spec = parse_spec(f"N 0..{bound}", "")
    assert mismatch(spec, b"%d\n" % value) is None
    assert mismatch(spec, b"%d\n" % (value + 1))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.rstrip().encode("utf-16"),
        lambda text: text.replace("  ", "\t").encode(),
        lambda text: text.replace(" ", "\u00a0").encode(),
        lambda text: text.replace('"#', "\u201c#").replace('."', ".\u201d").encode(),
    ],
)
def test_a_spec_means_the_same_however_it_was_saved(tmp_path, save):
    text = 'T 1..9\nT x\n  N 1..9\n  N x S "#."{N}  # a grid\n'
    (tmp_path / "a.spec").write_bytes(save(text))
    saved = read_spec(tmp_path / "a.spec", "a.spec")
    assert input_for_seed(saved, 9) == input_for_seed(parse_spec(text, ""), 9)


@pytest.mark.slow
def test_a_damaged_spec_gives_a_clear_error_or_valid_inputs():
    chance, texts, usable = random.Random(1), list(SPECS.values()), 0
    pieces = [*' \n,;|"()[]{}./-0*#xiN', "..", " x ", "where ", "sum ", " distinct", "1e9"]
    for _ in range(500):
        text = chance.choice(texts)
        for _ in range(chance.randint(1, 2)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(("", *pieces)) + text[at + chance.randint(0, 2) :]
        with contextlib.suppress(JudgeError):
            spec = parse_spec(text, "a.spec")
            assert mismatch(spec, input_for_seed(spec, 9)) is None, text
            usable += 1
    assert usable > 15
