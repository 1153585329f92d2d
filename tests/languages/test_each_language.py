"""Test each built-in language with its real toolchain, under the default limit of 128MB."""

import pytest
from language_samples import CPP, GO, JAVA, JAVASCRIPT, PYPY, RUST
from sums import JAVA_BODY, C, java_main, results, verdicts, write_solutions
from support import needs

pytestmark = pytest.mark.slow


def language(extension, tool, *rest):
    return pytest.param(extension, *rest, marks=needs(tool), id=extension)


@pytest.mark.parametrize(
    ("extension", "source", "crash_message", "malformed", "compiler_message"),
    [
        language(".cpp", "g++", CPP, "SIGABRT", "int a = b;", "was not declared"),
        language(".java", "javac", JAVA, "/ by zero", "class A { B b; }", "cannot find symbol"),
        language(".rs", "rustc", RUST, "on purpose", "fn main() { b }", "cannot find value `b`"),
        language(".go", "go", GO, "are asleep", "package main\nvar a = b", "undefined: b"),
        language(".js", "node", JAVASCRIPT, "SyntaxError", "let let", "SyntaxError"),
        language(".pypy", "pypy3", PYPY, "ZeroDivisionError", "1 /", "SyntaxError"),
    ],
)
def test_recursion_refused_memory_crash_and_compile_error(
    problem, extension, source, crash_message, malformed, compiler_message
):
    for name, wanted in enumerate("dmc", start=1):
        problem.case(name, f"{wanted}\n", "3\n")
    # These names are awkward: go skips `*_test.go`, and a crate or class name cannot have a space.
    sources = {f"a b_test{extension}": source, f"malformed{extension}": malformed}
    write_solutions(problem, sources)
    problem.environment["LC_ALL"] = "C.UTF-8"
    rows = problem.report()["results"]
    assert [row["verdict"] for row in rows] == ["AC", "MLE", "RTE", "CE", "CE", "CE"]
    assert crash_message in rows[2]["message"]
    assert compiler_message in rows[3]["message"]
    assert {path.name for path in (problem.path / "solutions").iterdir()} == set(sources)


@needs("gcc")
@needs("g++")
def test_extension_chooses_c_or_cpp_in_a_path_with_unusual_characters(problem):
    only_c = "#include <math.h>\nvolatile double class = 1;\ndouble f() { return cos(class); }\n"
    sources = {"-λ 'a\".c": only_c + C, "@{binary}.C": "class A {};\n" + C}
    write_solutions(problem, sources)
    assert verdicts(problem) == dict.fromkeys(sources, "AC")


@needs("javac")
def test_java_with_unusual_names_and_one_large_array(problem):
    source = f"""\
        package org.example; // public class Comment
        @SuppressWarnings({{"public class Text", "}}"}}) class Other {{
            static final long WIDE = 1L << 40;
            public class Inner {{ }}
            {java_main("")}
        }}
        public final class Λύση {{
            {java_main("java.util.Arrays.fill(new int[18 << 20], 1);" + JAVA_BODY)}
        }}"""
    write_solutions(problem, {"my-solution.java": source, "Library.java": "class Library { }"})
    problem.environment |= {"LC_ALL": "C", "_JAVA_OPTIONS": "-Xmx8m"}
    found = results(problem)
    assert found["my-solution.java"]["verdict"] == "AC"
    assert found["Library.java"]["verdict"] == "CE"
    assert "no class has" in found["Library.java"]["message"]


@needs("node")
def test_node_heap_follows_the_memory_limit(problem):
    # The program stops allocating at about 160MB.
    allocate = "const all = []; while (all.length < 2e4) all.push(Array(1000).fill(1))"
    write_solutions(problem, {"allocates.js": f"{allocate}; console.log(3)"})
    assert problem.result()["verdict"] == "MLE"
    assert problem.result(None, "--memory-limit", "512MB")["verdict"] == "AC"


@needs("kotlinc")
def test_kotlin(problem):
    source = "package a\nfun main() = println(readLine()!!.split(' ').sumOf { it.toInt() })"
    write_solutions(problem, {"my sum.kt": source})
    assert problem.result()["verdict"] == "AC"


@needs("pypy3")
def test_pypy_can_take_over_python_files(problem):
    problem.configure("time_limit: 20s", "languages: {pypy: {extensions: .py}}")
    assert problem.result("import __pypy__; print(3)")["verdict"] == "AC"
