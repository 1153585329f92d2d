"""The exact checker's messages for wrong outputs of real programs."""

import pytest

ANSWER = b"Yes\n1 2\n"


@pytest.mark.parametrize(
    ("output", "message", "shown"),
    [
        (b"Yes\n1 2 \n", "line 2, column 4: the only difference is trailing spaces", "1·2·↵"),
        (b"Yes\t\n1 2\n", "line 1, column 4: the only difference is trailing spaces", "Yes→↵"),
        (b"Yes\r\n1 2\r\n", "line 1, column 4: the only difference is CRLF line ends", "Yes\\r↵"),
        (b"Yes\n\n1 2\n", "line 2, column 1: the only difference is blank lines", " ↵"),
        (b"Yes\n1 2\n\n", "line 3, column 1: the only difference is blank lines", "(end of file)"),
        (b"Yes\n1 2", "the only difference is a missing last newline", "1·2(end of file)"),
        (b"YES\n1 2\n", "line 1, column 2: the only difference is letter case", "YES↵"),
        (b"\xef\xbb\xbfYes\n1 2\n", "the only difference is a byte order mark", "\\ufeffYes"),
        (b"Yes\n1  2\n", "the only difference is the spacing between words", "1··2"),
        (b"yes \n1 2\n", "the only differences are trailing spaces and letter case", "yes·"),
        (b"Yes \n1 3\n", 'line 1, column 4: expected "Yes", got "Yes "', "1·3"),
        (b"Yes\n12\n", 'line 2, column 2: expected "1 2", got "12"', "12↵"),
        (b"Yes\n", 'expected "1 2", got the end of the output', "(end of file)"),
        (b"Yes\n1 2\n3\n", 'line 3, column 1: expected the end of the output, got "3"', "3↵"),
        (b"", "the output is empty", "(end of file)"),
        (b"Y\xff\xfe\n", 'got "Y\\xff\\xfe"', "Y\\xff\\xfe↵"),
        (b"\x1b[2J\x07\0", 'got "\\x1b[2J\\x07\\x00"', "\\x1b[2J\\x07\\x00"),
        ("Y\u0435s\n1 2\n".encode(), "(U+0065 against U+0435)", "Y\u0435s"),
        ("Yes\n1·2\n".encode(), "line 2, column 2", "1\\u00b72"),
    ],
)
def test_any_difference_is_wa_and_is_shown(problem, output, message, shown):
    problem.case("1", "", ANSWER)
    problem.printing(output)
    done = problem.judge(env=problem.environment | {"COLUMNS": "200"})
    assert done.returncode == 1
    assert "WA solutions/main.py on 1" in done.stdout
    assert message in done.stdout
    assert shown in done.stdout
    assert "answer file" not in done.stdout
    assert all(line.isprintable() for line in done.stdout.split("\n"))


@pytest.mark.parametrize(
    ("answer", "flaw"),
    [("3 \n", "trailing spaces"), ("3\n\n", "a blank line"), ("\n3\n", "a blank line")],
)
def test_stray_whitespace_in_the_answer_points_at_the_answer_file(problem, answer, flaw):
    problem.case("1", "", answer)
    result = problem.result("print(3)")
    assert result["verdict"] == "WA"
    assert f"the answer file cases/1.out has {flaw}" in result["message"]


def test_blank_line_in_the_answer_is_not_blamed_for_other_text(problem):
    problem.case("1", "", "a\n\nb\n")
    assert problem.result("print('a\\n7\\nb')")["message"].endswith('got "7"')


def test_empty_answer_needs_empty_output(problem):
    problem.case("1", "", "")
    problem.printing(b"", "a")
    problem.printing(b"\n", "b")
    assert [row["verdict"] for row in problem.report()["results"]] == ["AC", "WA"]


def test_million_wrong_lines_give_a_short_report(problem):
    problem.case("1", "", "1\n" * 2_000_000)
    problem.solution("print('1\\n' * 1_000_000 + '2\\n' * 1_000_000, end='')")
    report = problem.judge().stdout
    assert "line 1000001, column 1" in report
    assert len(report) < 1500


def test_one_huge_line_is_shortened_around_the_difference(problem):
    problem.case("1", "", "a" * 5_000_000 + "RIGHT" + "z" * 5_000_000 + "\n")
    problem.solution("print('a' * 5_000_000 + 'wrong' + 'z' * 5_000_000)")
    report = problem.judge().stdout
    assert "line 1, column 5000001" in report
    lines = report.splitlines()
    (index,) = [index for index, line in enumerate(lines) if line.lstrip().startswith("> 1")]
    carets = [column for column, mark in enumerate(lines[index + 1]) if mark == "^"]
    assert [lines[index][column : column + 5] for column in carets] == ["RIGHT", "wrong"]
    assert len(lines[index]) <= 80


@pytest.mark.slow
def test_huge_run_of_spaces_is_explained(problem):
    result = problem.result("print('3' + ' ' * 20_000_000)")
    assert result["message"] == (
        "line 1, column 2: the only difference is trailing spaces; "
        "if the statement allows any spacing, use `--checker tokens`"
    )
