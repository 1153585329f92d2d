"""The diagnosis of a crash in a language that prints a stack trace."""

import json
from xml.etree import ElementTree

import pytest
from crashes import found
from support import linux_only, needs

IN_A_LIBRARY = "import json\ndef read():\n    return json.loads('')\nread()"


@pytest.mark.parametrize("options", [(), pytest.param(("--fast",), marks=pytest.mark.slow)])
def test_python_names_the_innermost_line_of_the_user(problem, options):
    row = problem.result(IN_A_LIBRARY, *options)
    assert found(row).startswith("RTE solutions/main.py:3: json.decoder.JSONDecodeError: Expecting")


def test_the_line_starts_with_a_path_from_the_current_folder(problem):
    problem.solution("\n1 / 0", "my é")
    done = problem.judge("run", cwd=problem.path / "cases")
    assert "\n../solutions/my é.py:2: ZeroDivisionError: division by zero\n" in done.stdout


@pytest.mark.slow
def test_every_format_shows_the_diagnosis(problem):
    problem.solution("[][1]")
    line = "\nsolutions/main.py:1: IndexError: list index out of range\n"
    assert line in problem.judge("run", "--format", "markdown").stdout
    junit = ElementTree.fromstring(problem.judge("run", "--format", "junit").stdout)
    assert line in junit.find(".//failure").text


@pytest.mark.slow
def test_other_python_failures(problem):
    problem.write("solutions/folder/main.py", "import part\npart.go()\n")
    problem.write("solutions/folder/part.py", "def go():\n    go()\n")
    problem.solution("import threading\nthreading.Thread(target=lambda: 1 / 0).start()", "thread")
    handled = "import traceback\ntry: 1 / 0\nexcept Exception: traceback.print_exc()\nprint(4)"
    problem.solution(handled, "wrong")
    problem.solution("\nprint(3", "syntax")
    folder, syntax, thread, wrong = json.loads(problem.judge("run", "--format=json").stdout)[
        "results"
    ]
    assert found(folder).startswith("RTE solutions/folder/part.py:2: stack overflow (Recursion")
    assert found(syntax).startswith("CE solutions/syntax.py:2: SyntaxError")
    assert found(thread).startswith("WA solutions/thread.py:2: ZeroDivisionError")
    assert (wrong["verdict"], wrong["diagnosis"]) == ("WA", None)


JAVA = """public class Main {
    static int first = new java.util.ArrayList<Integer>().get(0);
    public static void main(String[] arguments) {}
}"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        pytest.param("a b.java", JAVA, "java.lang.IndexOutOfBounds", marks=needs("javac")),
        pytest.param("a b.pypy", "\n[][0]", "IndexError", marks=needs("pypy3")),
        pytest.param("a b.mjs", "\nJSON.parse('');", "SyntaxError", marks=needs("node")),
        pytest.param(
            "a b.go",
            "package main\nfunc main() { var a []int; a[1] = 1 }",
            "panic: runtime error: index out of range",
            marks=needs("go"),
        ),
        pytest.param(
            "a b.rs",
            'fn main() {\n let v = vec![0; std::env::args().count()]; print!("{}", v[5]); }',
            "index out of bounds",
            marks=needs("rustc"),
        ),
        pytest.param(
            "in library.rs",
            "fn main() {\n let v = vec![0u64; usize::MAX / std::env::args().count()];\n"
            'print!("{}", v[0]); }',
            "capacity overflow",
            marks=needs("rustc"),
        ),
    ],
)
def test_other_languages(problem, name, source, message):
    problem.write(f"solutions/{name}", source)
    assert found(problem.result()).startswith(f"RTE solutions/{name}:2: {message}")


@pytest.mark.slow
@needs("javac")
def test_a_java_source_that_the_build_renames_in_a_folder(problem):
    main = "public class Main { public static void main(String[] a) { Part.go(); } }"
    problem.write("solutions/two/Main.java", main)
    part = "public class Part {\n static void go() { throw new Error(); } }"
    problem.write("solutions/two/other name.java", part)
    assert found(problem.result()).startswith("RTE solutions/two/other name.java:2: java.lang.Err")


# Each value is a Python expression for a text on stderr that only looks like a stack trace.
FALSE_TRACES = {
    "digits": r"""'  File "digits.py", line ' + '1' * 5000 + '\nError\n'""",
    "outside": r"""'  File "' + '../' * 30 + 'etc/passwd", line 1\nError\n'""",
    "copy": r"""'  File "/judge-a/sources-a/etc/passwd", line 1\nError\n'""",
    "line": r"""'  File "' + '", line 1' * 300000""",
    "path": r"""'  File "' + 'a/' * 1000000 + '", line 1\nError\n'""",
    "assertion": r"""'main: a:1: ' * 100000""",
    "panic": r"""("thread '" + "' panicked at 'a', " * 100 + '\n') * 2000""",
}


@pytest.mark.slow
def test_a_false_stack_trace_gives_no_diagnosis_and_no_hang(problem):
    for name, text in FALSE_TRACES.items():
        problem.solution(f"import sys\nsys.stderr.write({text})\nsys.exit(1)", name)
    rows = problem.report()["results"]
    assert [(row["verdict"], row["diagnosis"]) for row in rows] == [("RTE", None)] * 7


@pytest.mark.slow
@linux_only
def test_a_crash_is_rte_even_if_its_stderr_cannot_be_read(problem):
    row = problem.result("import os\nos.remove(os.readlink('/proc/self/fd/2'))\n1 / 0")
    assert (row["verdict"], row["diagnosis"]) == ("RTE", None)
