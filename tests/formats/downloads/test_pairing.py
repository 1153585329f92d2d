"""The rule that pairs inputs with answers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.formats.downloads.pairing import pair_files

LAYOUTS = [
    ("test/sample-{}.in", "test/sample-{}.out"),
    ("in{}.txt", "ans{}.txt"),
    ("in/{}", "out/{}"),
    ("in/{}.txt", "out/{}.txt"),
    ("in/{}.in", "out/{}.out"),
    ("in/task{}i.in", "out/task{}i.out"),
    ("in/{}o", "out/{}o"),
    ("input/input0{}.txt", "output/output0{}.txt"),
    ("0{}", "0{}.a"),
    ("I/tests/0{}", "I/tests/0{}.a"),
    ("input/0{}", "input/0{}.a"),
    ("I.{}", "O.{}"),
    ("IN{}.TXT", "OUT{}.TXT"),
    ("{}.dat", "{}.sol"),
    ("{}.in", "{}.ok"),
    ("{}.inp", "{}.out"),
    ("{}.i", "{}.o"),
    ("{}.in", "{}.in.out"),
    ("{}.in.txt", "{}.out.txt"),
    ("0{}.in", "{}.ans"),
    ("task.in.{}a", "task.out.{}a"),
    ("grader.in.{}", "grader.expect.{}"),
    ("ts{}_input.txt", "ts{}_output.txt"),
    ("sampleinput{}.txt", "sampleoutput{}.txt"),
    ("Input{}.txt", "expectedOutput{}.txt"),
    ("inputs/{}.txt", "expected_output/{}.txt"),
    ("tests/{}.txt", "answers/{}.txt"),
    ("test{}.txt", "ans{}.txt"),
    ("sample{}.txt", "sample{}_out.txt"),
    ("{}/input.txt", "{}/output.txt"),
    ("cow-in-line.{}.in", "cow-in-line.{}.out"),
    ("output-only/{}.in", "output-only/{}.ans"),
    ("result{}.in", "result{}.out"),
    ("input{}.in", "output{}.out"),
    ("A.in{}", "A.ans{}"),
    ("I{}.in", "I{}.out"),
    ("O{}.in", "O{}.out"),
    ("sol{}.in", "sol{}.out"),
    ("тест {}.in", "тест {}.out"),
]


def pairs(*paths):
    found = pair_files(paths)
    return sorted((*found.inputs[name], *found.answers[name]) for name in found.answers)


@pytest.mark.parametrize(("input_name", "answer"), LAYOUTS)
def test_layouts_of_online_judges(input_name, answer):
    wanted = sorted((input_name.format(n), answer.format(n)) for n in (1, 2, 10, 11))
    others = "README.txt", "input.png", "output.png", "sol.cpp", "in.py", "out.py"
    assert pairs(*(path for pair in wanted for path in pair), *others) == wanted


def test_a_case_is_named_without_the_markers():
    paths = "big/in/input_1.txt", "big/out/output_1.txt", "I.2", "O.2", "input.txt", "output.txt"
    assert set(pair_files(paths).answers) == {"big/1", "2", "input.txt"}


def test_cases_with_almost_equal_names_stay_apart():
    stems = "1", "01", "in", "out", "result", "A", "a", "answer/1", "input/1", "a-1", "a_1", "é"
    wanted = sorted((f"{stem}.in", f"{stem}.out") for stem in stems)
    assert pairs(*(path for pair in wanted for path in pair)) == wanted


@pytest.mark.parametrize(
    "paths",
    [
        ("in1.txt", "ans1.txt", "out1.txt"),
        ("1.in", "1.out", "out/1.out"),
        ("in1.txt", "input1.txt", "out1.txt"),
        ("01.in", "001.in", "1.out"),
        ("case1.txt", "test1.txt", "ans1.txt"),
    ],
)
def test_every_candidate_of_an_ambiguous_case_is_listed(paths):
    assert [sorted(each) for each in pairs(*paths)] == [sorted(paths)]


@pytest.mark.parametrize(
    "paths",
    [
        ("1.in", "2.out"),
        ("A1.in", "B1.out"),
        ("small/1.in", "large/1.out"),
        ("sample1.in", "test1.out"),
        ("result1.in", "results/1.out"),
        ("1-2.in", "12.out"),
        ("main.txt", "maout.txt"),
        ("1.txt", "1.dat"),
    ],
)
def test_different_names_are_not_paired(paths):
    assert pairs(*paths) == []


PIECES = ["in", "out", "ans", "I", "O", "a", "test", "1", "01", "x", ".", "-", "/", ".txt", ".a"]
PATHS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join)


@given(st.lists(PATHS, unique=True, max_size=12), st.randoms())
def test_every_file_is_listed_once_whatever_the_order(paths, random):
    found = pair_files(paths)
    lists = *found.inputs.values(), *found.answers.values(), found.others
    assert sorted(path for each in lists for path in each) == sorted(paths)
    random.shuffle(paths)
    assert pair_files(paths) == found
