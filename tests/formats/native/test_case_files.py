"""Finding, selecting and normalizing cases."""

import os

import pytest
from support import ADD

ECHO = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read())"
TEXT = "λ 1\n2\n"


def case_names(problem, *arguments):
    problem.solution(ADD)
    return [row["case"] for row in problem.report(*arguments)["results"]]


@pytest.mark.parametrize(
    ("saved", "repair"),
    [
        (TEXT.replace("\n", "\r\n").encode(), "CRLF"),
        (TEXT.replace("\n", "\r").encode(), "CR line ends"),
        (TEXT.encode("utf-8-sig"), "a BOM"),
        (b"\xff\xfe" + TEXT.replace("\n", "\r\n").encode("utf-16-le"), "CRLF, UTF-16"),
        (b"\xfe\xff" + TEXT.encode("utf-16-be"), "UTF-16"),
        (TEXT[:-1].encode(), "no last newline"),
    ],
)
def test_case_files_are_normalized_with_one_note(problem, saved, repair):
    problem.case("1", saved, TEXT)
    problem.case("2", TEXT, saved)
    problem.solution(ECHO)
    done = problem.judge()
    assert done.returncode == 0
    (note,) = done.stderr.splitlines()
    assert f"2 case files saved with {repair}: cases/1.in, cases/2.out" in note
    assert (problem.path / "cases/1.in").read_bytes() == saved


def test_output_is_never_normalized(problem):
    problem.case("1", "", "3\r\n")
    problem.printing(b"3\r\n")
    assert problem.result()["verdict"] == "WA"


def test_raw_cases_are_read_byte_for_byte(problem):
    problem.configure("raw_cases: true")
    problem.case("1", b"\xff\xfe\r\n.", b"\xff\xfe\r\n.")
    problem.case("2", b"a\r\n", b"a\n")
    problem.solution(ECHO)
    assert [row["verdict"] for row in problem.report()["results"]] == ["AC", "WA"]


def test_broken_utf16_is_refused(problem):
    problem.case("1", b"\xff\xfe1\x00\n", "3\n")
    problem.solution(ADD)
    assert "cases/1.in: starts as UTF-16" in problem.refusal()


@pytest.mark.slow
def test_cases_come_in_natural_order_and_junk_files_are_ignored(problem):
    for name in ("10", "2", "b/10", "b/9", "v1.5"):
        problem.case(name, "1 2\n", "3\n")
    for name in ("A.IN", "A.OUT", "c.in", "c.ans"):
        problem.write(f"cases/{name}", "3\n")
    for name in (".DS_Store", "._1.in", "a.in~", "__pycache__/x.in", ".git/x.in", "#1.in#"):
        problem.write(f"cases/{name}", "")
    assert case_names(problem) == ["1", "2", "10", "A", "b/9", "b/10", "c", "v1.5"]
    assert problem.judge().stderr == ""


def test_files_that_belong_to_no_case_are_reported(problem):
    problem.write("cases/lost.out", "")
    problem.write("cases/2.in.txt", "")
    problem.solution(ADD)
    done = problem.judge()
    assert done.returncode == 0
    assert "cases/2.in.txt, cases/lost.out" in done.stderr


def test_linked_folders_are_followed_but_loops_are_not(problem):
    problem.write("more/x.in", "1 2\n")
    problem.write("more/x.out", "3\n")
    (problem.path / "cases/linked").symlink_to("../more")
    (problem.path / "more/circle").symlink_to("../cases")
    assert case_names(problem) == ["1", "linked/x"]


@pytest.mark.parametrize(
    ("patterns", "names"),
    [
        (["1"], ["1"]),
        (["big/*"], ["big/a", "big/b"]),
        (["big"], ["big/a", "big/b"]),
        (["b"], ["big/b"]),
        (["cases/big/a.in", "1"], ["1", "big/a"]),
        (["[1]"], ["[1]"]),
    ],
)
def test_case_option_selects(problem, patterns, names):
    for name in ("big/a", "big/b", "[1]"):
        problem.case(name, "1 2\n", "3\n")
    assert case_names(problem, *(f"--case={pattern}" for pattern in patterns)) == names


def test_filter_that_matches_nothing_is_refused(problem):
    problem.solution(ADD)
    assert "--case x*: matches no case" in problem.refusal("--case", "1", "--case", "x*")


@pytest.mark.slow
def test_case_with_no_answer_is_refused_unless_left_out(problem):
    problem.solution("")
    problem.write("cases/2.in", "")
    assert "no answer: cases/2.in" in problem.refusal()
    assert case_names(problem, "--case", "1") == ["1"]


def test_no_cases_is_refused(problem):
    problem.solution(ADD)
    (problem.path / "cases/1.in").unlink()
    assert "no cases in" in problem.refusal()


def test_two_answers_must_be_equal(problem):
    problem.write("cases/1.ans", "3\n")
    assert case_names(problem) == ["1"]
    problem.write("cases/1.ans", "4\n")
    assert "cases/1.ans and cases/1.out differ" in problem.refusal()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (os.mkfifo, "is not a regular file"),
        (lambda p: p.symlink_to("gone"), "is a link to nothing"),
    ],
)
def test_input_that_is_not_a_file_is_refused(problem, make, message):
    problem.solution(ADD)
    problem.write("cases/2.out", "")
    make(problem.path / "cases/2.in")
    assert f"cases/2.in: {message}" in problem.refusal()


def test_link_to_a_missing_folder_is_refused(problem):
    problem.solution(ADD)
    (problem.path / "cases/secret").symlink_to("unmounted")
    assert "cases/secret: is a link to nothing" in problem.refusal()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lone_cr_in_a_long_first_line_is_kept(problem, encoding):
    problem.case("1", f"a\rb{'x' * 300_000}\r\nlast".encode(encoding), "1 2\n")
    source = "import sys; text = sys.stdin.buffer.read(); print(text.count(13), text.count(10))"
    assert problem.result(source)["verdict"] == "AC"
