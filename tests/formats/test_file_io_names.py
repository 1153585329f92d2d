"""How --file-io and the key `file_io` are read."""

import pytest

from judge.formats.load import Selection, load_problem
from judge.model.errors import JudgeError
from judge.model.file_io import FileIO, parse_file_io

INTERACTOR = "interactor: {program: solutions/main.py, protocol: kattis}"


def load(problem, *lines, option=None):
    problem.solution("pass")
    problem.configure(*lines)
    return load_problem(Selection(problem.path, file_io=option), print).file_io


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("sum", ("sum.in", "sum.out")),
        ("248", ("248.in", "248.out")),
        ("input.txt, output.txt", ("input.txt", "output.txt")),
        ("a.b.in,a.b.out", ("a.b.in", "a.b.out")),
        ("input.txt,stdout", ("input.txt", None)),
        ("-,output.txt", (None, "output.txt")),
        ("-,-", (None, None)),
        ("stdin.in,stdin.out", ("stdin.in", "stdin.out")),
        (" a .in,a .out", ("a .in", "a .out")),
    ],
)
def test_names_are_read_and_can_be_repeated(text, names):
    assert parse_file_io(text) == names
    assert parse_file_io(FileIO(*names).option_value) == names


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("", "a name is empty"),
        ("a.in,", "a name is empty"),
        ("a,b,c", "expected 2 names, but found 3"),
        ("sum.in", "names only one file"),
        ("stdin", "names only one side"),
        ("stdout,a", "wrong order"),
        ("a.txt,A.TXT", "both `a.txt`"),
        ("../sum", "is a path"),
        ("..", "is a path"),
        ("a.in,..", "is a path"),
        ("/etc/a,b", "is a path"),
        ("data\\a.in,b", "is a path"),
        ("a\u200b", "invisible"),
        ("a" * 253, "longer than 255 bytes"),
    ],
)
def test_bad_names_are_refused(text, error):
    with pytest.raises(ValueError, match=error):
        parse_file_io(text)


def test_key_takes_a_name_or_a_list_and_the_option_replaces_it(problem):
    assert load(problem, "file_io: sum") == ("sum.in", "sum.out")
    assert load(problem, "file_io: [a.txt, stdout]") == ("a.txt", None)
    assert not load(problem, "file_io: sum", option=FileIO()).uses_files


@pytest.mark.parametrize(
    "value", ["true", "", "{input: a}", "[a]", "[a, [b]]", "['a,b', c]", "a/b"]
)
def test_bad_key_names_its_line(problem, value):
    with pytest.raises(JudgeError, match=r"judge\.yaml:2: .*file_io"):
        load(problem, "name: x", f"file_io: {value}")


def test_interactive_problem_is_refused(problem):
    with pytest.raises(JudgeError, match=r"judge\.yaml:1: file_io: .* interactive problem"):
        load(problem, "file_io: sum", INTERACTOR)
    with pytest.raises(JudgeError, match=r"--file-io: .* interactive problem"):
        load(problem, INTERACTOR, option=parse_file_io("sum"))
