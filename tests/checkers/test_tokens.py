"""The token and float checkers."""

import re
import tracemalloc
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import MB

from judge.checkers import token_reader
from judge.checkers.flags import with_flags
from judge.checkers.tokens import check_tokens
from judge.files import chunks
from judge.model.checker import Tokens

FLOAT = Tokens(1e-6, 1e-6)
NUMBER = re.compile(rb"[-+]?(\d*\.\d+|\d+\.?)([eE][-+]?\d+)?")


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tokens")

    def check(answer, output, rules):
        (folder / "answer").write_bytes(answer)
        (folder / "output").write_bytes(output)
        return check_tokens(folder / "answer", folder / "output", rules)

    return check


@pytest.mark.parametrize(
    ("answer", "output", "rules"),
    [
        (b"1 2\n", b"\n 1\r\n\t2", Tokens()),
        (b"", b" \n", Tokens()),
        (b"Yes\n", b"yES\n", Tokens(ignore_case=True)),
        (b"x 0.0314 7\n", b"x 3.14000000E-2 +7.\n", FLOAT),
        (b"1000000000\n", b"1000000999\n", FLOAT),
        (b"0\n", b"-0.000001\n", FLOAT),
        (b"0.3\n", b"0.4\n", Tokens(absolute=0.1)),
        (b"1e18\n", b"1000000000000000000.05\n", Tokens(absolute=0.1)),
        (b"nan 1\n", b"nan 1.0\n", FLOAT),
    ],
)
def test_accepted(check, answer, output, rules):
    assert check(answer, output, rules) is None


@pytest.mark.parametrize(
    ("answer", "output", "rules", "message"),
    [
        (b"1 2\n", b"1\n\n3\n", Tokens(), 'line 3, column 1 (line 1 of the answer): expected "2"'),
        (b"Yes\n", b"yes\n", Tokens(), 'expected "Yes", got "yes"'),
        (b"Yes\n", b"NO\n", Tokens(ignore_case=True), 'expected "Yes", got "NO"'),
        (b"1\n", b"1.0\n", Tokens(), 'got "1.0"'),
        (b"12\n", b"1 2\n", Tokens(), 'got "1"'),
        (b"1 2\n", b"1", FLOAT, 'expected "2", got the end of the output'),
        (b"1\n", b"1 1\n", FLOAT, 'expected the end of the output, got "1"'),
        (b"1\n", b"", FLOAT, "the output is empty"),
        (b"1 2\n", b"1\n2\n", Tokens(exact_spacing=True), "expected a space, got a line end"),
        (b"2\n", b"2.00001\n", FLOAT, "off by 1e-05 (5e-06 relative); the tolerance is 1e-06"),
        (b"0\n", b"1e-9\n", Tokens(relative=0.5), "the tolerance is 0.5 relative"),
        (b"9007199254740993\n", b"9007199254740992\n", Tokens(absolute=1e-6), "off by 1;"),
        (b"-1e18\n", b"-1000000000000000001\n", Tokens(0, 0), "off by 1;"),
        (b"1e999\n", b"5\n", FLOAT, 'got "5"'),
        *(
            (b"10\n", token, Tokens(1e300, 1e300), "not a finite decimal number")
            for token in (b"nan", b"inf", b"-Infinity", b"1_0", b"0xA", b"1e999", b"10\0", b"1e")
        ),
    ],
)
def test_rejected(check, answer, output, rules, message):
    assert message in check(answer, output, rules)[0]


def is_right(answer, output, rules):
    """Decide whether the output is right, in a simple way that does not read in chunks."""

    def tokens(text):
        text = text.lower() if rules.ignore_case else text
        return re.findall(rb"\S+|\s", text) if rules.exact_spacing else text.split()

    def same(a, b):
        # A word longer than a chunk is only compared as text.
        numbers = all(NUMBER.fullmatch(each) and len(each) <= 5 for each in (a, b))
        if a == b or not (rules.absolute and numbers):
            return a == b
        return abs(Fraction(a.decode()) - Fraction(b.decode())) <= rules.absolute

    expected, actual = tokens(answer), tokens(output)
    return len(expected) == len(actual) and all(map(same, expected, actual))


PIECES = st.sampled_from([b"1", b"2", b"1.", b".5", b"-", b"a", b"A", b"long-word", b" ", b"\n"])
EDITS = st.sampled_from([(b"", b""), (b" ", b"\n "), (b"a", b"A"), (b"1", b"2"), (b"2", b"9")])
RULES = st.builds(Tokens, st.sampled_from([None, 1.0]), st.none(), st.booleans(), st.booleans())


@given(st.lists(PIECES, max_size=14).map(b"".join), st.lists(EDITS, max_size=3), PIECES, RULES)
def test_where_chunks_end_changes_nothing(check, answer, edits, extra, rules):
    output = answer
    for old, new in edits:
        output = output.replace(old, new) if old else extra + output
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "CHUNK_BYTES", 5)
        patch.setattr(token_reader, "CHUNK_BYTES", 5)
        wrong = check(answer, output, rules)
    assert (wrong is None) == is_right(answer, output, rules)


def test_memory_stays_small_even_for_one_huge_word(check):
    answer, output = b"0.5 " + b"7" * 20 * MB + b"1\n", b".5 " + b"7" * 20 * MB + b"2\n"
    tracemalloc.start()
    try:
        message, difference = check(answer, output, FLOAT)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (difference.line, difference.column) == (1, 4)
    assert len(message) < 200
    assert peak < 5 * MB


def test_flags_of_the_default_validator():
    flags = "case_sensitive float_tolerance 1E-3 space_change_sensitive float_absolute_tolerance 2"
    assert with_flags(Tokens(ignore_case=True), flags.split()) == Tokens(2, 1e-3, False, True)
    for bad in (flags, "float_tolerance", "float_tolerance nan", "case_insensitive"):
        with pytest.raises(ValueError):
            with_flags(Tokens(), bad.split(), once=True)


def test_judge_yaml_chooses_the_checker(problem):
    problem.printing(b" 3", "spaced")
    problem.printing(b"3.0000001\n", "near")
    for checker, verdicts in (("tokens", ["WA", "AC"]), ("{float: 1e-6}", ["AC", "AC"])):
        problem.configure("time_limit: 20s", f"checker: {checker}")
        assert [row["verdict"] for row in problem.report()["results"]] == verdicts
