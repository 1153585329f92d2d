"""The Fun House validator, tidy program and generator."""

import random

import generate
import pytest
from support import ROOT
from tidy import Ambiguous, tidy
from validate import Invalid, validate

SAMPLE = (ROOT / "cases/sample.in").read_text()
ROOM = "6 5\nxxxxxx\n*./..x\nx....x\nx..\\.x\nxxxxxx\n"


def generated(*arguments):
    options = generate.read_options(list(map(str, arguments)))
    random.seed(options.seed)
    return generate.random_rooms(options)


def as_input(rooms):
    return "\n".join((*rooms, "0 0\n"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("6 5", "4 5", "room 2, line 7, column 1: W is `4`"),
        ("6 5", "6 21", "room 2, line 7, column 3: L is `21`"),
        ("6 5", "06 5", "room 2, line 7, column 1: .* no leading zero"),
        ("6 5", "6 5 ", "room 2, line 7, column 4: expected `W L`"),
        ("6 5", "5 6", "room 2, line 7, column 1: W and L are the wrong way round.*`6 5`"),
        ("6 5", "HOUSE 2", "room 2, line 7, column 1: .*an answer, not an input"),
        ("x....x", "x....&", "room 2, line 10, column 6: .*an answer, not an input"),
        ("x....x", "x...x", "room 2, line 10, column 6: the row is 5 wide"),
        ("x....x", "x....x\r", "room 2, line 10, column 7: `<U\\+000D>` is none of"),
        ("x....x", "x.x..x", "room 2, line 10, column 3: `x` belongs on the border"),
        ("x....x", "x.*..x", "room 2, line 10, column 3: `\\*` belongs on the border"),
        ("x....x", "x..../", "room 2, line 10, column 6: `/` is on the border"),
        ("x....x", "x....*", "room 2, line 10, column 6: a second .* line 9, column 1"),
        ("xxxxxx\n*", "xxxxx*\nx", "room 2, line 8, column 6: .* in a corner"),
        ("*", "x", "room 2, line 8, column 1: the room has no entrance"),
        ("x....x\n", "", "room 2, line 12, column 1: the room ends after 4 of"),
        ("0 0", "xxxxxx\n0 0", "room 2, line 13, column 1: .*more rows than its L"),
        ("x....x\n", "x....x\n" * 2, "room 2, line 13, column 1: .*more rows than its L"),
        ("0 0\n", "", "line 13, column 1: .*without its closing"),
        ("0 0\n", "0 0\n\n", "line 14, column 1: nothing may follow"),
        ("0 0\n", "0 0", "line 13, column 4: the last line has no line break"),
    ],
)
def test_validator_names_each_broken_rule_and_its_place(old, new, message):
    with pytest.raises(Invalid, match=f"^{message}"):
        validate(ROOM + (ROOM + "0 0\n").replace(old, new))


def test_every_shipped_input_is_valid_and_needs_no_tidying():
    for path in ROOT.glob("cases/**/*.in"):
        text = path.read_text()
        validate(text)
        assert tidy(text) == (text, [])


@pytest.mark.parametrize(
    ("pasted", "repair"),
    [
        (SAMPLE.replace("\n", " \t\n"), "trailing spaces"),
        ("\n" + SAMPLE.replace("\n", "\n\n"), "blank lines"),
        ("  " + SAMPLE.replace("\n", "\n  "), "indentation"),
        (SAMPLE.replace(" ", "\xa0").replace("\n", "\xa0\n"), "non-breaking spaces"),
        (SAMPLE.replace(" ", "\t"), "tabs"),
        (SAMPLE.replace("\n", "\u200b\n"), "invisible"),
        (SAMPLE.removesuffix("0 0\n"), "closing `0 0`"),
        (SAMPLE.replace("\n", ""), "line breaks"),
        (SAMPLE.replace("\n", " "), "line breaks"),
        (SAMPLE.replace("x\nx", "xx"), "line breaks"),
        (SAMPLE.replace("\n", "").removesuffix("0 0"), "closing `0 0`"),
    ],
)
def test_tidy_restores_the_sample_and_says_how(pasted, repair):
    text, repairs = tidy(pasted)
    assert text == SAMPLE
    assert repair in "; ".join(repairs)


def test_tidy_guesses_nothing():
    one_line = SAMPLE.replace("\n", "")
    with pytest.raises(Ambiguous, match=r"room 1: .* 65 cells where `11 6` needs 66"):
        tidy(one_line.replace("\\", ""))
    with pytest.raises(Ambiguous, match="empty"):
        tidy(" \n")
    for pasted, cause in (
        (one_line.replace("11 6", "6 11"), "wrong way round"),
        (one_line * 2, "nothing may follow"),
        (SAMPLE * 2, "nothing may follow"),
        (SAMPLE.replace("*...x", "*. .x"), "` ` is none of"),
        (SAMPLE[:-20], "the row is"),
    ):
        with pytest.raises(Invalid, match=cause):
            validate(tidy(pasted)[0])


def test_generated_inputs_are_valid_varied_and_survive_losing_their_line_breaks():
    inputs = [generated(seed) for seed in range(300)]
    for text in map(as_input, inputs):
        validate(text)
        assert tidy(text.replace("\n", ""))[0] == text
    rooms = [room.split("\n")[1:] for rooms in inputs for room in rooms]
    assert {len(room) for room in rooms} == {len(room[0]) for room in rooms} == set(range(5, 21))
    for wall in (0, -1):
        assert any("*" in room[wall] for room in rooms)
        assert any(row[wall] == "*" for room in rooms for row in room)
    assert min(map(len, inputs)) == 1 and max(map(len, inputs)) >= 10
    assert inputs[5] == generated(5) != generated(6)


def test_generator_options():
    rooms = generated(1, "--rooms", 3, "--size", 9, "--width", "6-7", "--density", 1)
    assert len(rooms) == 3 and "." not in as_input(rooms)
    assert {room.split("\n")[0] for room in rooms} <= {"6 9", "7 9"}
    assert not {"/", "\\"} & set(as_input(generated(1, "--density", 0)))
    with pytest.raises(SystemExit):
        generated(1, "--size", 21)
