"""`judge mutate` from end to end, on solutions in C and C++."""

import subprocess

import pytest
from support import ADD, needs, skip_without_sandbox
from test_mutate_command import GENERATOR, mutate, states

pytestmark = [needs("g++"), pytest.mark.slow]

LARGER = """\
#include <stdio.h>
#define SHOW(x) printf("%d\\n", x)
int main(void) {
    int a, b;
    scanf("%d %d", &a, &b);
    SHOW(a > b ? a : b);
}
"""
SUM = (
    '#include <stdio.h>\nint main() { int a, b; scanf("%d %d", &a, &b); printf("%d\\n", a + b); }\n'
)
HEADERS = "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
IS_COMBINED = 'getenv("JUDGE_MUTANT")'


@pytest.mark.parametrize(("name", "sandbox"), [("main.cpp", False), ("main.c", True)])
def test_a_missing_case_is_found_and_saved(problem, name, sandbox):
    if sandbox:
        skip_without_sandbox()
    problem.configure("time_limit: 20s", "generator: generate.py")
    problem.write("generate.py", GENERATOR)
    problem.case("1", "1 2\n", "2\n")
    problem.write(f"solutions/{name}", b"\xef\xbb\xbf" + LARGER.replace("\n", "\r\n").encode())
    report = mutate(problem, "--rounds", 4, "--seed", 5, "--save", *["--sandbox"] * sandbox)
    assert (report["status"], report["saved"]) == (0, ["mutation/1"])
    assert (problem.path / "cases/mutation/1.in").read_text() == "2 1\n"
    assert states(report)["SHOW(a >= b ? a : b);"] == "possibly_equivalent"
    (missed,) = (each for each in report["survivors"] if "? b : b" in each["mutated"])
    assert (missed["file"], missed["line"], missed["column"]) == (f"solutions/{name}", 6, 18)
    assert (missed["original"], missed["state"]) == ("    SHOW(a > b ? a : b);", "distinguished")
    assert report["solutions"][0]["builds"] == 1


MANY_STYLES = """\
#include <stdio.h>
#define int long long
#define rep(i, n) for (int i = 0; i < n; ++i)
struct Sum { int value; Sum operator+(int x) const { return {value + x}; } };
template <class T> T half(T x) { return x / 2; }
signed main() {
    int a, b;
    scanf("%lld %lld", &a, &b);
    const int product = a * b;
    Sum sum{a};
    auto add = [&](int x) { sum = sum + x; };
    rep(i, 2) add(half(product));
    printf("%lld\\n", sum.value);
}
"""


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++", marks=needs("clang++"))])
def test_a_mutant_survives_only_if_the_edited_source_passes_too(problem, tmp_path, compiler):
    build = f"{compiler} -std=c++17 -Wall -Werror -Wno-keyword-macro -o {{binary}} {{source}}"
    problem.configure("time_limit: 20s", f"languages: {{cpp: {{build: '{build}'}}}}")
    problem.write("solutions/main.cpp", MANY_STYLES)
    problem.case("1", "2 2\n", "6\n")
    report = mutate(problem)
    assert report["solutions"][0]["not_compiled"] == 2
    assert report["killed"] > 15
    overflows = [each["mutated"] for each in report["survivors"] if each["kind"] == "overflow"]
    assert "    const int product = (signed)(a * b);" in overflows
    for survivor in report["survivors"]:
        edited = MANY_STYLES.replace(survivor["original"], survivor["mutated"])
        binary = tmp_path / "plain"
        subprocess.run(
            [compiler, "-xc++", "-w", "-o", binary, "-"], input=edited, text=True, check=True
        )
        assert subprocess.run([binary], input=b"2 2", capture_output=True).stdout == b"6\n"

    problem.case("2", "100000 100000\n", "10000100000\n")
    assert "const int product = (signed)(a * b);" not in states(mutate(problem))


def test_a_folders_headers_are_mutated_but_a_library_beside_a_file_is_not(problem):
    header = "inline int add(int a, int b) { return b ? a + b : a; }\n"
    main = '#include "add.h"\nint zero();\n' + SUM.replace("a + b", "add(a, b) + zero()")
    problem.write("solutions/folder/add.h", header)
    problem.write("solutions/folder/main.cpp", main)
    problem.write(
        "solutions/folder/zero.cpp", '#include "add.h"\nint zero() { return add(0, 0); }\n'
    )
    problem.write("solutions/add.h", header)
    problem.write("solutions/one file é.cpp", main + "int zero() { return 0; }\n")
    survivors = [(each["file"], each["mutated"]) for each in mutate(problem)["survivors"]]
    in_header = ("solutions/folder/add.h", header.replace("b ?", "true ?").strip())
    assert survivors.count(in_header) == 1
    names = {name for name, _ in survivors}
    assert "solutions/one file é.cpp" in names and "solutions/add.h" not in names


def test_a_grader_in_the_flags_is_built_but_not_mutated(problem):
    problem.configure("time_limit: 20s", "languages: {cpp: {flags: ../grader.cpp}}")
    problem.write("grader.cpp", "int add(int, int);\n" + SUM.replace("a + b", "add(a, b)"))
    problem.write("solutions/add.cpp", "int add(int a, int b) { return a + b; }\n")
    report = mutate(problem)
    assert (report["mutants"], report["killed"]) == (4, 4)


@pytest.mark.parametrize(
    ("name", "definitions", "call", "builds"),
    [
        ("a.c", "int min(int a, int b) { return 3; }", "min(a, b)", 2),
        # The linker's error names `operator-`, which no mutant has, so a binary search is needed.
        (
            "a.cpp",
            "struct V {} v; int operator-(V, V); int operator+(V, V) { return 3; }",
            "v + v",
            4,
        ),
    ],
)
def test_a_mutant_that_does_not_link_is_dropped(problem, name, definitions, call, builds):
    problem.write(f"solutions/{name}", f"{definitions}\n{SUM.replace('a + b', call)}")
    (solution,) = mutate(problem)["solutions"]
    assert solution["not_compiled"] == 1 and builds <= solution["builds"] <= 2 * builds


def test_beside_a_python_solution_cpp_is_mutated_only_if_it_is_named(problem):
    problem.solution(ADD)
    problem.write("solutions/sum.cpp", SUM)
    report = mutate(problem)
    assert report["solutions"] == [{"solution": "solutions/main.py", "mutants": 1, "killed": 1}]
    assert "only if you name them" in report["left_out"][0]["reason"]
    report = mutate(problem, "main", "sum")
    assert [each["killed"] for each in report["solutions"]] == [1, 5]


def test_a_solution_that_changes_when_it_is_combined_is_left_out(problem):
    problem.write("solutions/good.c", f'{HEADERS}int main() {{ puts("3"); }}')
    problem.write("solutions/odd.c", f'{HEADERS}int main() {{ if (!{IS_COMBINED}) puts("3"); }}')
    report = mutate(problem)
    assert [each["solution"] for each in report["solutions"]] == ["solutions/good.c"]
    assert "gets WA" in report["left_out"][0]["reason"]
    done = problem.judge("mutate", "odd")
    assert done.returncode == 2 and "judge run --debug" in " ".join(done.stderr.split())


def test_the_limits_of_mutants_allow_for_a_slower_combined_program(problem):
    problem.configure("time_limit: 0.1s")
    # A `const` initializer without variables is not mutated, so every mutant waits.
    wait = f"const int waited = {IS_COMBINED} && usleep(400000);\n"
    problem.write("solutions/a.cpp", HEADERS + wait + 'int main() { bool b = true; puts("3"); }')
    report = mutate(problem)
    assert (report["killed"], len(report["survivors"]), report["cut_short"]) == (2, 1, [])


def only_large_inputs(problem, action):
    """Set up a problem whose solution does `action` on the generated input, but not on the case."""
    problem.configure("time_limit: 0.1s", "spec: input.spec")
    problem.write("input.spec", "N 7..7\n")
    problem.case("1", "1\n", "1\n")
    # A `constexpr` function is not mutated, so every mutant does the same.
    problem.write(
        "solutions/a.cpp",
        f'{HEADERS}constexpr int number(int n = 0) {{ if (!n) scanf("%d", &n);\n'
        f"if (n == 7) {{ {action}; }} return n; }}\n"
        'int main() { printf("%d\\n", abs(number()) % 5); }\n',
    )


def test_the_limits_are_raised_if_the_combined_program_is_slow_on_a_generated_input(problem):
    only_large_inputs(problem, f"if ({IS_COMBINED}) usleep(400000)")
    report = mutate(problem, "--rounds", 1, "--save")
    assert (report["status"], report["saved"]) == (0, ["mutation/1"])
    assert (problem.path / "cases/mutation/1.out").read_text() == "2\n"
    (without_abs,) = (state for line, state in states(report).items() if "abs" not in line)
    assert without_abs == "possibly_equivalent"


def test_a_solution_is_blamed_only_if_its_normal_build_fails_a_generated_input(problem):
    only_large_inputs(problem, f"if ({IS_COMBINED}) exit(1)")
    done = problem.judge("mutate", "--rounds", 1)
    text = " ".join((done.stdout + done.stderr).split())
    assert done.returncode == 2 and "left out of the search: seed 1" in text
    assert "gets RE" not in text and "equivalent" not in text

    only_large_inputs(problem, "sleep(2)")
    done = problem.judge("mutate", "--rounds", 1)
    text = " ".join(done.stdout.split())
    assert done.returncode == 1 and "gets TLE on seed 1" in text and "limit is 0.1s" in text


def test_a_mutant_with_a_narrowing_error_is_not_counted(problem):
    # `{n, 127}` and the unused variable cause warnings, which must not drop any mutant.
    problem.configure("time_limit: 20s", "languages: {cpp: {flags: -Wall -Werror=shadow}}")
    problem.write(
        "solutions/a.cpp",
        f"{HEADERS}struct P {{ size_t i; signed char c; }};\n"
        "P unused() { return {0, 127}; }\n"
        "void also_unused(int n) { P p{n, 127}; }\n"
        'int main() { puts("3"); }\n',
    )
    report = mutate(problem)
    assert report["solutions"][0]["not_compiled"] == 2
    lines = " ".join(states(report))
    assert all(each in lines for each in ("{1, 127}", "{0, 126}", "{n, 126}"))
    assert "-1" not in lines and "128" not in lines


def test_a_global_has_its_value_before_an_earlier_constructor_reads_it(problem):
    problem.write(
        "solutions/a.cpp",
        f"{HEADERS}extern int e;\n"
        "struct A { static int k; int v; A(): v(k + e) {} } a;\n"
        "int A::k = 2; int e = 1; int unused = 5;\n"
        'int main() { printf("%d\\n", a.v); }\n',
    )
    report = mutate(problem)
    assert report["killed"] > 0 and not report["left_out"]
    assert "int A::k = 2; int e = 1; int unused = 6;" in states(report)

    # Here no declaration shows that `k` is read early, so a second build is needed.
    problem.write(
        "solutions/a.cpp",
        f"{HEADERS}int f(); int early = f(); int k = 3; int f() {{ return k; }}\n"
        'int main() { printf("%d\\n", early); }\n',
    )
    (solution,) = mutate(problem)["solutions"]
    assert solution["killed"] > 0 and (solution["builds"], solution["not_compiled"]) == (2, 0)


def test_a_mutant_that_hangs_is_killed_and_a_newer_standard_is_used(problem):
    problem.configure("time_limit: 0.2s")
    loop = "volatile bool b = true; if consteval {} while (b) b = false;"
    main = f'const int bound = alarm(20);\nint main() {{ {loop} puts("3"); }}'
    problem.write("solutions/main.cpp", HEADERS + main)
    if problem.result()["verdict"] == "CE":
        pytest.skip("needs C++23")
    report = mutate(problem)
    assert report["killed"] == 4
    assert [each["mutated"].count("b = false") for each in report["survivors"]] == [2]


def test_a_solution_that_cannot_be_mutated_gets_a_reason(problem):
    problem.write("solutions/main.cpp", "int main() { oops }\n")
    assert mutate(problem)["failures"][0]["verdict"] == "CE"
    problem.configure("languages: {cpp: {build: 'sh -c \"g++ -o {binary} {source}\"'}}")
    done = problem.judge("mutate")
    assert done.returncode == 2
    assert "must start GCC or clang directly" in " ".join(done.stderr.split())
