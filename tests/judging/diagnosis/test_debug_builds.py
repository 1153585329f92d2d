"""`--debug`: the errors that it finds, its warnings, and that its cost changes no verdict."""

import json

import pytest
from crashes import GENERATOR, SOURCE_NAME, by_case, found, line_of, write_bugs
from support import ADD, JUDGE, Folder, linux_only, needs

pytestmark = [pytest.mark.slow, linux_only, needs("g++")]
# The input has four numbers: the milliseconds and megabytes to use in the debug build, and then in
# the normal build. A negative time means a wrong output.
COSTLY = """\
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
int main(void) {
    int ms, mb;
    scanf("%d %d", &ms, &mb);
#ifndef LOCAL
    scanf("%d %d", &ms, &mb);
#endif
    volatile char *memory = malloc((mb << 20) + 1);
    for (int i = 0; i < mb << 20; i += 4096) memory[i] = 1;
    while (clock() < ms * (CLOCKS_PER_SEC / 1000)) {}
    puts(ms < 0 ? "4" : "3");
}
"""


def test_undefined_behaviour_is_rte_even_if_the_output_is_right(problem):
    messages = {
        "overflow": "signed integer overflow",
        "shift": "shift exponent 40",
        "index": "attempt to subscript container with out-of-bounds index 3",
    }
    write_bugs(problem, *messages, "leak", "return")
    rows = by_case(problem.report("--debug"))
    for bug, message in (messages | {"return": "execution reached the end"}).items():
        assert found(rows[bug]).startswith(f"RTE {SOURCE_NAME}:{line_of(bug)}: {message}")
    assert (rows["leak"]["verdict"], rows["leak"]["diagnosis"]) == ("AC", None)
    text = problem.judge("run", "--debug", "--case", "overflow").stdout
    assert "  | mine\n" in text and "#0" not in text
    assert "the times and memory are those of debug builds" in text
    assert text.count("--case overflow --debug") == 1


def test_the_normal_build_decides_tle_and_mle_and_must_pass_too(problem):
    problem.configure("time_limit: 300ms", "memory_limit: 32MB")
    problem.write("solutions/a.c", COSTLY)
    verdicts = {
        "600 0 0 0": "AC",
        "0 100 0 0": "AC",
        "0 900 0 0": "AC",
        "600 0 600 0": "TLE",
        "0 100 0 100": "MLE",
        "-1 100 0 0": "WA",
        "0 100 -1 0": "WA",
        "0 0 -1 0": "WA",
        "0 0 0 100": "MLE",
    }
    for given in verdicts:
        problem.case(given, f"{given}\n", "3\n")
    rows = by_case(problem.report("--debug", "--case", "* *"))
    assert {case: row["verdict"] for case, row in rows.items()} == verdicts
    assert "the debug build ran out of memory" in rows["0 900 0 0"]["message"]
    assert rows["0 0 -1 0"]["message"].endswith("only the normal build fails")


def test_a_derived_time_limit_comes_from_the_normal_build(tmp_path):
    package = Folder(tmp_path / "package")
    package.write("problem.yaml", "name: Sum\n")
    package.write("data/secret/1.in", "600 0 0 0\n")
    package.write("data/secret/1.ans", "3\n")
    package.write("submissions/accepted/a.c", COSTLY)
    report = package.report("--debug")
    assert report["limits"]["time_s"] == 1 and report["results"][0]["time_s"] > 0.5


def test_the_stack_gives_no_false_verdict(problem):
    problem.configure("time_limit: 20s", "memory_limit: 32MB")
    source = """#include <stdio.h>
        __attribute__((noinline))
        int huge(int n) { volatile char a[48 << 20]; a[n] = 3; return a[n]; }
        __attribute__((noinline)) int down(int n) {
        #ifdef LOCAL
            volatile char pad[400]; pad[n % 400] = 0;
        #endif
            volatile int below = n ? down(n - 1) : 3;
            return below;
        }
        int main(void) { int n; scanf("%d", &n); printf("%d\\n", n == 1 ? huge(n) : down(n)); }"""
    problem.write("solutions/a.c", source)
    problem.case("deep", "100000\n", "3\n")
    huge, deep = problem.report("--debug")["results"]
    assert found(huge) == "RTE solutions/a.c:3: stack overflow (a huge local array?)"
    assert deep["verdict"] == "AC" and "normal build is within the limits" in deep["message"]


def test_warnings_are_shown_each_time_without_noise(problem):
    source = """#include <stdio.h>
        int main(void) {
            int a, b, unused; unsigned size = 1;
            scanf("%d %d", &a, &b);
            if (a & 1 == 0) return 1;
            if (a < size || a + b >> 1 == 9 && b) return 1;
            printf("%d\\n", a + b);
        }"""
    problem.write("solutions/a.c", source)
    for _ in range(2):
        done = problem.judge("run", "--debug", cwd=problem.path / "cases")
        assert done.returncode == 0 and "has 1 warning for" in done.stderr
        assert "\n../solutions/a.c:5:" in done.stderr


def test_macros_and_helper_programs(problem):
    problem.configure("time_limit: 20s", "checker: {program: check.c, protocol: kattis}")
    problem.write("check.c", "#ifdef LOCAL\n#error\n#endif\nint main(void) { return 42; }")
    problem.write("solutions/a.c", "#ifndef ONLINE_JUDGE\n#error\n#endif\nint main(void) {}")
    # Only the debug build defines LOCAL, and so only that build misses the header.
    problem.write("solutions/b.c", '#ifdef LOCAL\n#include "debug.h"\n#endif\nint main(void) {}')
    problem.solution(ADD)
    done = problem.judge("run", "--debug", "--format", "json")
    a, b, python = json.loads(done.stdout)["results"]
    assert (a["verdict"], b["verdict"], python["verdict"]) == ("AC", "CE", "AC")
    assert b["message"].startswith("only the debug build fails")
    assert "--debug changes nothing for solutions/main.py" in done.stderr


def test_without_working_sanitizers(problem):
    problem.write("solutions/a.c", '#include <stdio.h>\nint main(void) { puts("3"); }')
    limited = ["sh", "-c", 'ulimit -v 4000000; exec "$@"', "sh", *JUDGE]
    row = problem.result(None, "--debug", command=limited)
    assert row["verdict"] == "AC" and "the debug build cannot start here" in row["message"]
    script = 'case "$*" in *=address*) echo "ld: cannot find -lasan" >&2; exit 1; esac; gcc "$@"'
    compiler = problem.write("bin/gcc", f"#!/bin/sh\n{script}\n")
    compiler.chmod(0o755)
    problem.configure(f"languages: {{c: {{build: '{compiler} -o {{binary}} {{sources}}'}}}}")
    done = problem.judge("run", "--debug", "--time-limit", "20s")
    assert done.returncode == 0 and "has no sanitizers" in done.stderr


def test_stress_finds_undefined_behaviour(problem):
    problem.configure("time_limit: 20s", "generator: gen.py", "reference: solutions/right.py")
    problem.write("gen.py", GENERATOR)
    problem.solution("print(3)", "right")
    body = 'volatile int n; scanf("%d", &n); n = n * n; puts("3");'
    problem.write("solutions/a.c", f"#include <stdio.h>\nint main(void) {{ {body} }}")
    failure = json.loads(problem.judge("stress", "--debug", "--format", "json").stdout)["failure"]
    assert found(failure).startswith("RTE solutions/a.c:2: signed integer overflow")


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        pytest.param(
            "a.rs",
            'fn main() {\n let n = std::env::args().count(); print!("{}\\n", 4 + (n - 2)); }',
            "attempt to subtract with overflow",
            marks=needs("rustc"),
        ),
        pytest.param(
            "A.java",
            "class A { public static void main(String[] a) {\n assert a == null; } }",
            "java.lang.AssertionError",
            marks=needs("javac"),
        ),
    ],
)
def test_other_languages(problem, name, source, message):
    problem.write(f"solutions/{name}", source)
    assert found(problem.result(None, "--debug")) == f"RTE solutions/{name}:2: {message}"


def test_a_failure_from_code_under_local_is_explained(problem):
    def write(local, always=""):
        problem.write(
            "solutions/main.c",
            f"#include <stdio.h>\nint main(void) {{\n#ifdef LOCAL\n{local}\n#endif\n{always}\n"
            'int a = 0, b = 0; scanf("%d %d", &a, &b); printf("%d\\n", a + b); }\n',
        )
        result = problem.result(None, "--debug")
        assert result["verdict"] == "WA"
        return result["message"]

    cause = "the likely cause is that --debug defines LOCAL"
    opens_file = 'freopen("input.txt", "r", stdin);'
    message = write(opens_file)
    assert message.endswith(f"names input.txt and it did not read stdin; {cause}")
    assert "--file-io" not in message
    tried = problem.judge("try", "main", "--debug", "--input", "cases/1.in")
    assert cause in tried.stderr and "--file-io" not in tried.stderr and tried.stdout == "0\n"
    assert write('puts("a log");').endswith(f"the normal build passes, so {cause}")
    message = write("", always=opens_file)
    assert "--file-io input.txt,stdout" in message and "LOCAL" not in message
