"""Every path in a message opens from the current folder."""

import re

import pytest
from support import ADD, needs

pytestmark = pytest.mark.slow
LONG = "a solution with a long name/" * 3


def from_above(problem, *arguments):
    done = problem.judge(*arguments, "-C", "problem", cwd=problem.path.parent)
    return done.stderr + done.stdout


@needs("g++")
def test_a_compile_error_in_a_header(problem):
    problem.write(f"{LONG}io.h", "int f() { return missing; }\n")
    problem.write("solutions/a.cpp", f'#include "../{LONG}io.h"\nint main() {{}}\n')
    for here, source, header in (
        ("..", "problem/solutions/a.cpp", f"problem/{LONG}io.h"),
        (".", "solutions/a.cpp", f"{LONG}io.h"),
        ("solutions", "a.cpp", f"../{LONG}io.h"),
    ):
        report = problem.judge("-C", problem.path, cwd=problem.path / here).stdout
        assert f"\nCE {source}\n{header}:1:18:" in report
        assert f"| In file included from {source}:1:" in report
        assert f"\n  | {header}:1:18:" in report
    result = problem.result(None, "-C", problem.path, cwd=problem.path.parent)
    assert (result["solution"], result["case"]) == ("solutions/a.cpp", "1")


@pytest.mark.parametrize(
    ("name", "source"),
    [
        pytest.param("a.c", "#include <assert.h>\nint main() { assert(0); }", marks=needs("gcc")),
        pytest.param("a.go", "package main\nfunc main() { panic(1) }", marks=needs("go")),
        pytest.param(
            "a.java",
            "public class Main {\npublic static void main(String[] a) { a[0] = null; } }",
            marks=needs("javac"),
        ),
    ],
)
def test_a_crash(problem, name, source):
    problem.write(f"solutions/{name}", source)
    # The Java solution is built as Main.java, which must not be mistaken for this file.
    problem.write("solutions/Main.java", "")
    report = from_above(problem, "run", f"solutions/{name}")
    assert re.search(rf"\n  \| .*[ (]problem/solutions/{name}:2\b", report)
    assert "  input: problem/cases/1.in\n" in report


def test_a_long_path_in_a_traceback_is_not_shortened(problem):
    path = problem.write(f"{LONG}a.py", "1 / 0")
    assert f'File "{path.resolve()}", line 1' in problem.judge("run", path).stdout


@needs("gcc")
def test_a_checker_that_does_not_build(problem):
    problem.solution(ADD)
    problem.write("problem/check.c", "int main() { return missing; }")
    problem.configure("checker: {program: problem/check.c, protocol: testlib}")
    error = from_above(problem, "run")
    assert "problem/problem/check.c does not build: problem/problem/check.c:1:" in error
    assert "  | problem/problem/check.c:1:" in error


def test_errors_notes_findings_and_saved_files(problem):
    problem.solution(ADD)
    problem.write("cases/2.in", "1 1\n")
    assert re.search(r"error +\w+ +problem/cases/2\.in ", from_above(problem, "check"))
    assert "Added problem/cases/2.in" in from_above(problem, "add", "--missing")
    problem.write("cases/2.in", "1 1\r\n")
    assert "CRLF: problem/cases/2.in. " in from_above(problem, "run")
    problem.configure("time_limit: soon")
    assert "error: problem/judge.yaml:1: " in from_above(problem, "run")


def test_a_loose_file_in_a_subfolder(problem):
    above = problem.path.parent
    (above / "sub").mkdir()
    for name, text in {"A.py": "print(0)", "A1.in": "1 2\n", "A1.out": "3\n"}.items():
        (above / "sub" / name).write_text(text)
    report = problem.judge("sub/A.py", cwd=above).stdout
    assert "\nWA sub/A.py on " in report
    assert "  input: sub/A1.in\n  | 1 2\n" in report


def test_a_file_s_name_is_not_converted_where_it_means_another_file(problem):
    above = problem.path.parent
    (above / "sub").mkdir()
    files = {"sum.in": "1 2\n", "sum.out": "3\n", "sum.py": "", "bad.py": "exit('no sum.in here')"}
    for name, text in files.items():
        (above / "sub" / name).write_text(text)
    report = problem.judge("sub/sum.py", "sub/bad.py", "--file-io", "sum", cwd=above).stdout
    assert "from sub/sum.in (2s, 256MB, sum.in and sum.out)" in " ".join(report.split())
    assert "  sum.out was not written" in report and "no sub/sum.in" not in report


def test_the_answer_file_in_a_wrong_answer(problem):
    problem.solution(ADD)
    problem.write("cases/1.out", "3 \n")
    assert "the answer file problem/cases/1.out has" in " ".join(from_above(problem, "run").split())
