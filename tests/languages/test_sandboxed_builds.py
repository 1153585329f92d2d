"""Compilers and runtimes in the sandbox."""

import pytest
from language_samples import CPP, GO, JAVA, JAVASCRIPT, PYPY, RUST
from sums import c_printing, results, verdicts, write_solutions
from support import linux_only, needs

pytestmark = [pytest.mark.slow, linux_only, needs("bwrap")]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        pytest.param(name, source, marks=needs(tool), id=name)
        for tool, name, source in (
            ("g++", "a.cpp", CPP),
            ("javac", "a.java", JAVA),
            ("rustc", "a.rs", RUST),
            ("go", "a.go", GO),
            ("node", "a.js", JAVASCRIPT),
            ("pypy3", "a.pypy", PYPY),
            ("kotlinc", "a.kt", "fun main() = println(3)"),
        )
    ],
)
def test_toolchain_works(problem, name, source):
    problem.case("1", "d\n", "3\n")
    write_solutions(problem, {name: source})
    assert verdicts(problem, "--sandbox") == {name: "AC"}


@needs("gcc")
def test_compiler_sees_the_named_headers_and_no_answer_even_through_the_cache(problem):
    problem.configure(
        "time_limit: 20s",
        "languages: {c: {build: 'gcc -I{problem}/include -o {binary} {sources}'}}",
    )
    problem.write("include/three.h", "#define THREE 3")
    sources = {
        "honest.c": c_printing("THREE", '"three.h"'),
        "peeks.c": c_printing(f'\n#include "{problem.path}/cases/1.out"\n'),
    }
    write_solutions(problem, sources)
    assert verdicts(problem, "peeks") == {"peeks.c": "AC"}
    assert verdicts(problem, "--sandbox") == {"honest.c": "AC", "peeks.c": "CE"}


def test_build_script_cannot_swap_its_output_for_a_link(problem):
    elsewhere = problem.path.parent / "elsewhere"
    elsewhere.mkdir()
    (elsewhere / "run").write_text("#!/bin/sh\necho 3\n")
    (elsewhere / "run").chmod(0o755)
    swap = f'mv "$PWD" "$PWD.old" && ln -s {elsewhere} "$PWD"'
    sources = {"a/build": f"#!/bin/sh\n{swap}\nexit 0\n", "a/run": "#!/bin/sh\necho 4\n"}
    write_solutions(problem, sources)
    assert results(problem, "a", "--sandbox")["a"]["verdict"] == "WA"
