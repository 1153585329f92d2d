"""The Fun House visualizer."""

import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from draw import beam, cells_with, draw, read_rooms
from hypothesis import given, settings
from hypothesis import strategies as st
from paths import beam_sides, with_exit
from support import ROOT

GIVEN = (ROOT / "cases/sample.in").read_text()
ANSWER = (ROOT / "cases/sample.out").read_text()


def picture(output, given=GIVEN, answer=ANSWER):
    """Return the picture's text, and the cells (from 0) of each kind of mark in its rooms."""
    root = ElementTree.fromstring(draw(given, answer, output))
    marks = {}
    for plan in root.findall("{*}g"):
        if plan.find("*[@class='wall']") is not None:
            for mark in plan.findall("*[@transform]"):
                col, row, _ = map(int, re.findall(r"\d+", mark.get("transform")))
                marks.setdefault(mark.get("class"), []).append((row, col))
    return " ".join(text.text for text in root.findall("{*}text")), marks


def test_beam_agrees_with_the_independent_solver():
    for name in ("every-size", "longest-beam"):
        for room in read_rooms((ROOT / f"cases/generated/{name}.in").read_text()):
            path = beam(room)
            assert path[-1:] == cells_with(with_exit(room), "&")
            assert len(path) - 1 == len(beam_sides(room))


def test_first_wrong_room_shows_both_exits_and_the_route():
    output = ANSWER.replace("x./\\x\n*./.x\nx..\\&", "x./\\&\n*./.x\nx..\\x")
    output = output.replace("&.../", "x.../")
    words, marks = picture(output)
    assert marks == {"entrance": [(2, 0)], "right": [(3, 4)], "chosen": [(1, 4)]}
    assert "House 3 of 5" in words and "exit: row 2, column 5" in words
    assert 'class="beam" d="M0 2h2v-1h1v2h1"' in draw(GIVEN, ANSWER, output)


def test_right_output_shows_the_first_rooms():
    words, marks = picture(ANSWER)
    assert marks["right"] == [(5, 6), (1, 4), (3, 4)] and "chosen" not in marks
    assert "first 3 of 5 rooms" in words
    assert "no rooms" in picture("x", "0 0\n", "")[0]


@pytest.mark.parametrize(
    ("output", "house", "remark"),
    [
        ("", 1, "left it out"),
        (ANSWER.partition("HOUSE 4")[0], 4, "left it out"),
        (ANSWER.replace("*...&", "*...x"), 2, "marked no exit"),
        (ANSWER.replace("\n", "\r\n"), 1, "chose this exit"),
        (re.sub("HOUSE.*\n", "", ANSWER), 1, "chose this exit"),
        (ANSWER + "\n", 5, "chose this exit"),
        (ANSWER.replace("*...&", "x...&"), 2, "Printed wrongly: row 2, column 1"),
    ],
    ids=["empty", "short", "no exit", "CRLF", "no headings", "extra line", "lost entrance"],
)
def test_other_mistakes_are_told_apart(output, house, remark):
    words, _ = picture(output)
    assert f"House {house} of 5" in words and remark in words


def test_wrong_answer_file_is_pointed_out():
    words, _ = picture(ANSWER, answer=ANSWER.replace("*...&", "*...x"))
    assert "The answer file does not have the right exit" in words


@settings(max_examples=60)
@given(st.integers(0, len(ANSWER)), st.text("&x<>\n HOUSE1\0", max_size=30), st.integers(0, 99))
def test_any_output_gives_a_picture(at, inserted, removed):
    _, marks = picture(ANSWER[:at] + inserted + ANSWER[at + removed :])
    assert marks["entrance"] and marks["right"]


def test_bad_input_gets_a_message(tmp_path):
    (path := tmp_path / "bad").write_text("5 5\nxxxxx\n")
    command = [sys.executable, ROOT / "problem/draw.py", path, path, path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("the input is not a list of Fun House rooms")
