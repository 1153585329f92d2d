"""The code that reads in chunks must agree with simple definitions, wherever the chunks end."""

from itertools import pairwise, takewhile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.checkers.exact import check_exact
from judge.files.chunks import CHUNK_BYTES, first_mismatch
from judge.files.normalize import normalize_cases
from judge.model.problem import Case

texts = st.text("aAλμ \t\r\n", max_size=12)
cuts = st.lists(st.integers(0, 24), max_size=5)
# Padding that puts a chunk's end inside the text.
paddings = st.sampled_from([0, *range(CHUNK_BYTES - 8, CHUNK_BYTES)])


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    return Case("1", folder / "in", folder / "answer", "in", "answer")


def common_length(left, right):
    return len([*takewhile(lambda pair: pair[0] == pair[1], zip(left, right, strict=False))])


def pieces(data, points):
    return (data[start:stop] for start, stop in pairwise([0, *sorted(points), None]))


@given(texts, texts, texts, cuts, cuts)
def test_first_mismatch_is_the_length_of_the_common_start(
    start, left, right, left_cuts, right_cuts
):
    left, right = (start + left).encode(), (start + right).encode()
    expected = None if left == right else common_length(left, right)
    assert first_mismatch(pieces(left, left_cuts), pieces(right, right_cuts)) == expected


@pytest.mark.slow
@given(paddings, texts, texts, texts)
def test_only_equal_bytes_pass_and_the_position_is_right(case, padding, start, answer, output):
    answer, output = ("." * padding + start + end for end in (answer, output))
    case.answer.write_bytes(answer.encode())
    case.input.write_bytes(output.encode())
    wrong = check_exact(case, case.input)
    assert (wrong is None) == (answer == output)
    if wrong:
        message, difference = wrong
        common = answer[: padding + common_length(answer[padding:], output[padding:])]
        lines = common.split("\n")
        assert (difference.line, difference.column) == (len(lines), len(lines[-1]) + 1)
        assert ("the only" in message) == (answer.lower().split() == output.lower().split())


@pytest.mark.slow
@given(
    paddings,
    st.lists(st.text("aλ😀 ", min_size=1, max_size=3), min_size=1, max_size=4),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    # How much of the last line end is there: `$(cat FILE)` leaves half of a CRLF.
    st.integers(0, 2),
)
def test_any_way_of_saving_gives_the_same_normalized_bytes(
    case, padding, lines, newline, encoding, ended
):
    lines[0] = "." * padding + lines[0]
    case.input.write_bytes((newline.join(lines) + newline[:ended]).encode(encoding))
    case.answer.write_bytes(b"")
    (normalized,), note = normalize_cases([case], case.input.parent)
    assert normalized.input.read_bytes() == ("\n".join(lines) + "\n").encode()
    assert (note is None) == (normalized.input.read_bytes() == case.input.read_bytes())
