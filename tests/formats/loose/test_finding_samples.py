"""Which of the files in a plain folder are the cases of a source file."""

import zipfile

import pytest

from judge.formats.load import Selection, load_problem
from judge.model.errors import JudgeError


@pytest.fixture
def find(tmp_path, monkeypatch):
    """Return a function that makes a folder and lists the inputs that the judged files get.

    Each word of `judged` and `sources` is a file. Each word of `cases` stands for NAME.in and
    NAME.out. A case such as `x.zip/1` is put into that zip.
    """
    monkeypatch.chdir(tmp_path)

    def write(name):
        archive, is_zipped, inner = name.partition(".zip/")
        if is_zipped:
            with zipfile.ZipFile(f"{archive}.zip", "a") as opened:
                opened.writestr(inner, name)
        else:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(name)

    def inputs(judged, sources, cases, **choices):
        for name in (*judged.split(), *sources.split()):
            write(name)
        for name in cases.split():
            write(f"{name}.in")
            write(f"{name}.out")
        selection = Selection(solutions=tuple(judged.split()), **choices)
        problem = load_problem(selection, inputs.notes.append)
        return " ".join(sorted(case.input_label.removesuffix(".in") for case in problem.cases))

    inputs.notes = []
    return inputs


@pytest.mark.parametrize(
    ("judged", "sources", "own", "others"),
    [
        ("A.cpp", "B.cpp", "A A-2 A1 a_3", "B B1 AB1"),
        ("A.cpp", "", "A1", "B1 C/1"),
        ("A.cpp", "B.cpp", "A/1 A/test/sample-1 tests/A/2", "B/1 tests/B/2"),
        ("A.cpp", "", "cases/A/1 sample-A.1 sampleA2", "cases/B/1 sample-B.1"),
        ("A.cpp", "", "tests/1742A_1 tests/abc300_a/1", "tests/1742B_1 tests/abc300_b/1"),
        ("A.cpp", "B.cpp", "test/sample-1 test/sample-2", ""),
        ("A.cpp", "B.cpp", "1 2", "B1"),
        ("A.cpp", "B.cpp", "A1", "1 edge"),
        ("A.cpp", "brute.py", "A test/sample-1", "edge"),
        ("A.cpp", "", "n1 s1 t1 t2", ""),
        ("R.cpp", "T.cpp", "1", "Q1 T1"),
        ("sum.cpp", "", "ejemplos/1", ""),
        ("sum.cpp", "", "sum sum_bronze.zip/1 sum_bronze.zip/2", ""),
        ("I.cpp", "O.cpp", "I1 I2", "O1"),
        ("C1.cpp", "C2.cpp", "C1 C1-2", "C2 C2-1"),
        ("C1.cpp", "", "C1", "C2"),
        ("A.cpp", "A2.cpp", "A1 A2 A3", ""),
        ("A2.cpp", "A.cpp", "A1 A2 A3", "B1"),
        ("A.cpp", "A2.cpp", "A-1", "A2-1"),
        ("A.cpp A2.cpp A_slow.py brute.py", "B.cpp", "A1 A2", "B1"),
        ("A_slow.cpp", "", "A1 cases/A/edge", "B1"),
        ("1742A.cpp", "", "A1", "B1"),
        ("abc300_c.cpp", "", "1", "abc300_a_1 abc300_b_1"),
        ("problem_a.py", "", "A1", "B1"),
        ("CowRace.java", "cow.cpp", "cow_race2 cowrace1", "cow1"),
        ("cow_race.cpp", "", "cow_race1", "cow_jump1"),
        ("sum.cpp", "summit.cpp", "sum sum_bronze_dec/1", "summit"),
        ("main.cpp", "brute.cpp", "1 a b cases/large/1 edge", "old/1 build/2"),
        ("main.cpp", "", "tests/1", "test-round/1"),
        ("test.cpp", "", "1 test/2", ""),
        ("a.cpp", "", "task1a task1b", ""),
        ("1.cpp", "", "1 2", ""),
        ("1.cpp", "2.cpp", "1 1-2", "2 2-1"),
        ("2.cpp", "1.cpp 3.cpp 10.cpp", "2/1 2/2 2/3 2/10", "1/1 1/2 10/2"),
        ("A.cpp", "B.cpp big.py", "A/1 A/b A/big1", "B/a"),
        ("1742A.cpp", "", "1742/A/1", "1742/B/1"),
        ("1000.cpp", "", "1000", "1001"),
        ("sum.cpp", "", "cases/sum/added-1 test/sample-1", "cases/other/1"),
        ("sol.cpp", "", "1 cases/sol/1", ""),
        ("A.cpp", "", "samples.zip/A/1", "samples.zip/B/1"),
        ("A.cpp", "", "A.zip/1", "B.zip/1 photos.zip/1"),
        ("sol.cpp", "", "gates_silver.zip/1", ""),
        ("A.cpp", "", "A/1", "A.zip/1"),
    ],
)
def test_a_source_gets_its_own_cases_and_no_others(find, judged, sources, own, others):
    sources += " test-round/main.cpp"
    assert find(judged, sources, f"{own} {others}") == " ".join(sorted(own.split()))


def test_cases_that_may_belong_to_the_source_are_mentioned_when_left_out(find):
    assert find("A.cpp", "B.cpp in.txt", "A1 B1 edge") == "A1"
    assert find.notes == [
        "left out 1 test: edge.in; they are not named after A.cpp; "
        "to judge them, add `--cases-from .`"
    ]


def test_cases_named_after_a_generator_are_mentioned(find):
    assert find("sol.cpp", "big.py", "1 big1") == "1"
    assert find.notes[0].startswith("left out 1 test: big1.in;")


@pytest.mark.parametrize(
    ("sources", "taken", "left_out"),
    [("A2.cpp", "A", "A2"), ("A_big.py", "A1", "A_big"), ("big.py", "1", "big1")],
)
def test_a_case_that_also_fits_another_source_is_mentioned(find, sources, taken, left_out):
    assert find("A.cpp", f"B.cpp {sources}", f"{taken} {left_out} B1") == taken
    assert [each.partition(";")[0] for each in find.notes] == [f"left out 1 test: {left_out}.in"]


@pytest.mark.parametrize("place", ["prob1_bronze.zip", "mine"])
def test_tests_in_another_zip_or_folder_are_mentioned(find, place):
    assert find("sum.py", "", f"1 {place}/1 {place}/2") == "1"
    assert find.notes[0].startswith("left out 2 tests:") and f"-from {place}`" in find.notes[0]


def test_a_damaged_zip_of_tests_is_mentioned(find):
    assert find("A.cpp", "samples.zip photos.zip", "A1") == "A1"
    assert len(find.notes) == 1 and "samples.zip" in find.notes[0]


def test_the_samples_of_a_problem_that_has_no_source_yet_need_no_warning(find):
    assert (find("A.cpp", "", "A1 B1 C/1"), find.notes) == ("A1", [])


def test_half_a_case_is_mentioned(find):
    assert find("A.cpp", "A2.out B2.out output.txt", "A1") == "A1"
    assert find.notes == ["left out 1 answer with no input: A2.out"]


def test_a_very_large_subfolder_is_skipped(find, tmp_path, monkeypatch):
    monkeypatch.setattr("judge.formats.loose.places._MAX_SUBFOLDER_FILES", 3)
    assert find("A.cpp", "", "1 data/2 data/3") == "1"
    assert "data/ has more than 3 files" in find.notes[0]


@pytest.mark.parametrize(
    ("judged", "others", "sample"),
    [("A.cpp", "solutions/old.cpp", "A1"), ("round/A.cpp", "solutions/a.cpp", "round/test/1")],
)
def test_samples_that_a_problem_folder_does_not_use_get_a_warning(find, judged, others, sample):
    assert find(judged, others, f"cases/1 {sample} B1") == "cases/1"
    assert find.notes[0].startswith(f"left out 1 test: {sample}.in;")


@pytest.mark.parametrize(
    ("judged", "sources", "cases", "message"),
    [
        ("C.cpp", "", "A1 B1", "found no cases for C.cpp"),
        ("plum.cpp", "apple.cpp", "apple1 cherry1", "found no cases for plum.cpp"),
        ("A.cpp B.cpp", "", "A1 B1", "A.cpp and B.cpp have different cases"),
        ("A.cpp", "A1.ans", "A1", "A1.ans and A1.out differ"),
        ("sol.cpp", "", "first.zip/1 second.zip/1", "there are tests in first.zip, second.zip"),
        ("sol.cpp", "", "apple/1 pear/1", "there are tests in apple, pear"),
        ("A.txt", "", "A1", "no language has this extension"),
    ],
)
def test_nothing_is_guessed(find, judged, sources, cases, message):
    with pytest.raises(JudgeError, match=message):
        find(judged, sources, cases)


def test_cases_from_leaves_out_only_what_is_clearly_for_another_problem(find, tmp_path):
    cases = "x/A/1 x/B/1 x/C1 x/edge x/sum1 x/b"
    taken = find("A.cpp", "sum.cpp", cases, cases_from=tmp_path / "x")
    assert taken == "x/A/1 x/b x/edge"
    assert find.notes == [
        "left out 3 tests named after other problems: x/B/1.in, x/C1.in, x/sum1.in"
    ]


def test_cases_from_does_not_give_numbered_tests_to_numbered_sources(find, tmp_path):
    assert find("1.cpp", "2.cpp", "x/1 x/2 x/3", cases_from=tmp_path / "x") == "x/1 x/2 x/3"


def test_a_compiled_a_out_is_not_an_answer(find, tmp_path):
    (tmp_path / "a.out").write_bytes(b"\x7fELF\x02\x01\x01\x00")
    assert find("a.cpp", "a.in", "1") == "1"


def test_an_answer_that_the_source_writes_gets_a_warning(find, tmp_path):
    find("A.cpp", "input.txt output.txt", "")
    assert not find.notes
    (tmp_path / "A.cpp").write_text('freopen("output.txt", "w", stdout);')
    load_problem(Selection(solutions=("A.cpp",)), find.notes.append)
    assert "A.cpp mentions output.txt" in find.notes[0]


def test_a_judge_yaml_beside_loose_files_makes_a_problem_folder(find, tmp_path):
    (tmp_path / "judge.yaml").write_text("memory_limit: 64MB")
    assert find("A.cpp", "B.cpp", "A1 B1 cases/A/1 cases/B/1") == "A1 cases/A/1"
    assert load_problem(Selection(solutions=("A.cpp",)), print).limits[:2] == (1, 64 * 2**20)
