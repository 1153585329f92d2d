"""Old and new language standards, and imitations of the compilers on other systems."""

import os
import shutil
import subprocess
import sys

import pytest
from language_samples import GO
from sums import C, java_main, put_on_path, results, verdicts, write_solutions
from support import needs, skip_without_sandbox

pytestmark = pytest.mark.slow

GXX = shutil.which("g++")
CPP_23 = """#include <string>
int main() { __builtin_printf("%d\\n", 2 + std::string("a").contains("a")); }"""
# In C++23, `return a` treats `a` as an rvalue, so this program no longer compiles.
CPP_20 = """int &f(int &&a) { return a; }
int main() { int a = 3; __builtin_printf("%d\\n", f((int &&) a)); }"""
RUST_2024 = """fn main() {
    for a in Box::<[u8]>::from([3]).into_iter() { println!("{}", u8::from(a)) }
}"""
ON_MACOS = """
import os, runpy
facts = os.uname_result(("Darwin", *os.uname()[1:]))
os.uname = lambda: facts
runpy.run_module("judge", run_name="__main__")
"""


def skip_unless_it_builds(problem, name, source, *command):
    path = problem.write(f"../trial/{name}", source)
    if subprocess.run([*command, name], cwd=path.parent, capture_output=True).returncode:
        pytest.skip("needs a newer compiler")


@needs("g++")
def test_cpp_23_and_20(problem):
    skip_unless_it_builds(problem, "a.cpp", CPP_23, "g++", "-std=gnu++2b", "-fsyntax-only")
    sources = {"new.cpp": CPP_23, "old.cpp": CPP_20, "typo.cpp": CPP_23 + "\nint a = nullptr;"}
    sources["named.cpp"] = f"#include <utility>\nusing namespace std;\nint unreachable;\n{C}"
    sources["named.cpp"] += "int f() { return unreachable; }"
    write_solutions(problem, sources)
    found = results(problem)
    assert found.pop("typo.cpp")["message"].startswith("typo.cpp:3:")
    assert {row["verdict"] for row in found.values()} == {"AC"}


@needs("g++")
def test_macro_that_clashes_with_a_cpp_23_header_still_builds(problem):
    source = (
        '#define unreachable() 0\n#include <utility>\n#include <cstdio>\nint main() { puts("3"); }'
    )
    write_solutions(problem, {"a.cpp": source})
    assert verdicts(problem) == {"a.cpp": "AC"}


@needs("g++")
def test_compiler_without_cpp_23(problem):
    refuse = 'case "$*" in *++2b*) echo "g++: error: unknown option" >&2; exit 1;; esac'
    put_on_path(problem, "g++", f'{refuse}; exec {GXX} "$@"')
    write_solutions(problem, {"a.cpp": C, "b.cpp": "int a = b;\nint c = d;"})
    found = results(problem)
    assert found["a.cpp"]["verdict"] == "AC"
    assert found["b.cpp"]["message"].startswith("b.cpp:1:")


@needs("rustc")
def test_rust_2024_and_2021_and_online_judge(problem):
    skip_unless_it_builds(problem, "a.rs", RUST_2024, "rustc", "--edition=2024", "--emit=metadata")
    sources = {
        "new.rs": RUST_2024,
        "old.rs": 'fn main() { let gen = 3; println!("{gen}") }',
        "online.rs": 'fn main() { assert!(cfg!(ONLINE_JUDGE)); println!("3") }',
        "panics.rs": "fn main() { panic!() }",
    }
    write_solutions(problem, sources)
    found = results(problem)
    assert " panics.rs:1:" in found.pop("panics.rs")["message"]
    assert {row["verdict"] for row in found.values()} == {"AC"}


@needs("gcc")
@needs("g++")
def test_char_is_signed_on_arm(problem):
    for compiler in ("gcc", "g++"):
        put_on_path(problem, compiler, f'exec {shutil.which(compiler)} -funsigned-char "$@"')
    source = """#include <stdio.h>
        int main() { char c; int n = 0; while (n < 9 && (c = getchar()) != EOF) n++;
                     printf("%d\\n", n - 1); }"""
    write_solutions(problem, {"a.c": source, "a.cpp": source})
    assert verdicts(problem) == {"a.c": "AC", "a.cpp": "AC"}


@needs("g++")
@needs("clang++")
def test_gcc_replaces_apples_clang_for_its_own_headers(problem):
    put_on_path(problem, "g++", f'exec {shutil.which("clang++")} -nostdinc++ "$@"')
    tools = problem.path.parent / "tools"
    for name in ("as", "ld"):
        (tools / name).symlink_to(shutil.which(name))
    problem.environment["PATH"] = str(tools)
    # Many users have a precompiled or shortened bits/stdc++.h. This short one keeps the test quick.
    header = problem.write("../gcc/bits/stdc++.h", "#include <cstdio>")
    write_solutions(problem, {"a.cpp": "#include <bits/stdc++.h>\n" + C, "b.cpp": C})
    found = results(problem)
    assert (found["a.cpp"]["verdict"], found["b.cpp"]["verdict"]) == ("JE", "AC")
    assert "brew install gcc" in found["a.cpp"]["message"]
    put_on_path(problem, "g++-9", "exit 1")
    put_on_path(problem, "g++-15", f'exec {GXX} -I{header.parent.parent} "$@"')
    assert verdicts(problem) == {"a.cpp": "AC", "b.cpp": "AC"}


@needs("gcc")
@needs("rustc")
def test_macos_links_with_a_large_stack(problem):
    # This wrapper fails if Apple's stack option is missing, and hides the option from the real
    # linker.
    linker = (
        "for word; do shift; case $word in -Wl,-stack_size,0x20000000) large=1;; "
        '*) set -- "$@" "$word";; esac; done\n'
        'case "$*" in *" -###"|*" -M "*|--version) ;; *) [ "$large" ] || exit 1;; esac\n'
        f'exec {shutil.which("gcc")} "$@"'
    )
    for name in ("gcc", "cc"):
        put_on_path(problem, name, linker)
    problem.environment["XDG_CACHE_HOME"] = str(problem.path.parent / "cache")
    write_solutions(problem, {"a.c": C, "a.rs": 'fn main() { println!("3") }'})
    rows = problem.report(command=[sys.executable, "-c", ON_MACOS])["results"]
    assert [row["verdict"] for row in rows] == ["AC", "AC"]


@pytest.mark.parametrize(
    ("name", "source", "options"),
    [
        pytest.param(name, source, options, marks=needs(tool), id=" ".join((name, *options)))
        for tool, name, source, *options in (
            ("javac", "a.java", f"class Main {{ {java_main('System.out.println(3);')} }}"),
            (
                "javac",
                "b.java",
                f"class B {{ {java_main('System.out.println(3);')} }}",
                "--sandbox",
            ),
            ("kotlinc", "a.kt", "fun main() = println(3)"),
            ("gcc", "a.c", 'int puts(const char *); int main() { puts("3"); } // colon'),
            ("rustc", "a.rs", 'fn main() { println!("3") } // colon'),
            ("go", "a.go", GO + "// colon"),
        )
    ],
)
def test_colon_in_the_temporary_folder(problem, name, source, options):
    if options:
        skip_without_sandbox()
    temporary = problem.temporary / f"a{os.pathsep}b,c"
    temporary.mkdir()
    problem.environment["TMPDIR"] = str(temporary)
    problem.case("1", "d\n", "3\n")
    write_solutions(problem, {name: source})
    assert verdicts(problem, *options) == {name: "AC"}
