"""Compilers that fail or are missing, and changes to the languages in judge.yaml."""

import pytest
from sums import C, c_printing, put_on_path, results, verdicts, write_solutions
from support import ADD, needs

from judge.languages.table import BUILT_IN


def test_missing_toolchain_is_je_and_other_solutions_still_run(problem):
    names = [f"main{each.extensions[0]}" for each in BUILT_IN if each.name != "python"]
    write_solutions(problem, dict.fromkeys(names, ""))
    problem.solution(ADD)
    problem.environment["PATH"] = str(problem.temporary)
    found = results(problem)
    assert found.pop("main.py")["verdict"] == "AC"
    assert {row["verdict"] for row in found.values()} == {"JE"}
    assert "`javac`; install a JDK" in found["main.java"]["message"]
    assert "`node`; install Node.js" in found["main.js"]["message"]


@pytest.mark.slow
def test_compiler_that_builds_nothing_is_je(problem):
    put_on_path(problem, "rustc", "echo 'error: no default toolchain' >&2; exit 1")
    problem.write("solutions/main.rs", "fn main() {}")
    done = problem.judge()
    assert done.returncode == 2
    assert "install Rust" in done.stdout
    assert "| error: no default toolchain" in done.stdout


@pytest.mark.slow
@needs("gcc")
def test_toolchain_that_cannot_link_statically_still_builds(problem):
    put_on_path(problem, "gcc", 'case "$*" in *-static*) exit 1;; esac; PATH=${PATH#*:} gcc "$@"')
    problem.write("solutions/main.c", C)
    assert problem.result()["verdict"] == "AC"


@pytest.mark.slow
@needs("go")
def test_go_source_in_another_package_is_ce(problem):
    problem.write("solutions/main.go", "package sum\nfunc main() {}")
    result = problem.result()
    assert (result["verdict"], result["message"]) == (
        "CE",
        "a Go program must be in `package main`",
    )


@pytest.mark.slow
@needs("gcc")
def test_ce_shows_the_first_errors_in_every_row(problem):
    problem.case("2", "2 2\n", "4\n")
    errors = "".join(f"int a{n} = missing{n};\n" for n in range(200))
    problem.write("solutions/main.c", "#warning noise\n" * 50 + errors)
    report = problem.report()
    assert (report["status"], [row["verdict"] for row in report["results"]]) == (1, ["CE", "CE"])
    assert "int a0 = missing0;" in problem.judge().stdout


@pytest.mark.slow
@needs("gcc")
def test_build_has_its_own_limits(problem):
    problem.configure(
        "time_limit: 20s",
        "memory_limit: 16MB",
        "output_limit: 1KB",
        "languages:",
        "  loud:",
        "    extensions: .loud",
        """    build: [sh, -c, 'head -c 20000000 /dev/zero; sleep 20', '{source}', '{binary}']""",
        "    run: '{binary}'",
    )
    write_solutions(problem, {"a.c": C, "b.loud": ""})
    found = results(problem)
    assert (found["a.c"]["verdict"], found["b.loud"]["verdict"]) == ("AC", "CE")
    assert found["b.loud"]["message"] == "the compiler printed over 16MB"


@pytest.mark.slow
@needs("gcc")
def test_helper_is_built_or_its_compiler_errors_are_shown(problem):
    problem.solution("print(4)")
    problem.configure("time_limit: 20s", "checker: {program: check.c, protocol: kattis}")
    problem.write("check.c", "int main() { return 42; }")
    assert problem.result()["verdict"] == "AC"
    problem.write("check.c", c_printing("undeclared"))
    refusal = problem.refusal()
    assert "check.c does not build: check.c:2:" in refusal
    assert '| int main() { printf("%d\\n", undeclared); }' in refusal


def test_build_of_a_new_language_leaves_no_files_in_the_problem(problem):
    problem.configure(
        "time_limit: 20s",
        "languages:",
        "  copied:",
        "    extensions: .cp",
        """    build: [sh, -c, 'touch "$0.o"; cp "$0" "$1"', '{source}', '{build}/script']""",
        "    run: sh {build}/script {memory_mb}",
    )
    source = problem.write("solutions/main.cp", "echo $(($1 - 125))")
    assert problem.result()["verdict"] == "AC"
    assert list(source.parent.iterdir()) == [source]


def test_run_that_takes_the_source_replaces_a_built_in_build(problem):
    problem.configure(
        "time_limit: 20s",
        "languages:",
        """  cpp: {extensions: .cpp, run: [sh, -c, 'build=$0; sh "${build}"', '{source}']}""",
        "  java: {run: 'sh {source}'}",
        "  js: {extensions: .js, run: 'sh {source}'}",
    )
    sources = dict.fromkeys(("a.cpp", "a.java", "a.js"), "echo 3")
    write_solutions(problem, sources)
    assert verdicts(problem) == dict.fromkeys(sources, "AC")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("cpp:\n    build: g++ -o {binary}", "build: does not name the sources"),
        ("cpp:\n    build: g++ -o {binry} {sources}", "build: does not name its output"),
        ("cpp:\n    run: ./a.out", "run: does not name the program"),
        ("python:\n    run: '{binary}'", "run: with no `build`"),
    ],
)
def test_command_that_cannot_work_is_refused_with_its_line(problem, setting, message):
    problem.configure("languages:", f"  {setting}")
    assert f"judge.yaml:3: {message}" in problem.refusal()
