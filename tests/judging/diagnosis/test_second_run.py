"""A crash in C or C++ is run again with sanitizers, to find its line."""

import json
import shutil
import signal
import sys

import pytest
from crashes import GENERATOR, SOURCE_NAME, by_case, found, line_of, write_bugs
from support import JUDGE, MB, finish, linux_only, needs, skip_without_sandbox, wait_until

pytestmark = [pytest.mark.slow, linux_only, needs("g++")]
NULL = "int main(void) {\n    return *(volatile int *) 0;\n}\n"
NULL_FOUND = "RTE solutions/a.c:2: load of null pointer"
MESSAGES = {
    "vector": "heap-buffer-overflow",
    "array": "global-buffer-overflow (index 10 out of bounds",
    "empty": "null pointer (the container may be empty)",
    "divide": "division by zero",
    "assert": "assertion failed: zero == 1",
    "at": "uncaught exception std::out_of_range: vector::",
    "abort": "abort() was called",
    "free": "heap-use-after-free",
    "flood": "division by zero",
    "deep": "load of null pointer",
}


def with_setting(assignment):
    """Return a `judge` command with another limit on reruns. It has no options for these."""
    script = f"import sys, judge.cli.main as cli, judge.judging.crash_reruns as d; d.{assignment}"
    return [sys.executable, "-c", f"{script}; sys.exit(cli.main())"]


def test_each_kind_of_crash(problem):
    problem.configure("time_limit: 20s", "memory_limit: 32MB")
    write_bugs(problem, *MESSAGES, "hash", "header", "recursion", "exit")
    rows = by_case(problem.report(command=with_setting("_BUDGET_S = 100")))
    for bug, message in MESSAGES.items():
        assert found(rows[bug]).startswith(f"RTE {SOURCE_NAME}:{line_of(bug)}: {message}")
    # The harmless overflow before the crash is not its cause.
    assert found(rows["hash"]).endswith("abort() was called")
    assert found(rows["header"]).startswith("RTE solutions/lib/é b.h:2: ")
    recursion = f"MLE {SOURCE_NAME}:{line_of('recursion')}: stack overflow"
    assert found(rows["recursion"]).startswith(recursion)
    row = rows["exit"]
    assert row["diagnosis"] is None
    assert row["message"] == "exit status 3; a solution must end with exit status 0"
    text = problem.judge("run", "--case", "header").stdout
    assert "\nsolutions/lib/é b.h:2: " in text and f"\n  called from {SOURCE_NAME}:33\n" in text


def test_the_result_is_that_of_the_normal_build(problem):
    fill = "static volatile char a[1 << 26]; for (int i = 0; i < 1 << 26; i += 4096) a[i] = 1;"
    costly = f"{{\n#ifdef __SANITIZE_ADDRESS__\n{fill}\n#endif"
    problem.write("solutions/a.c", f"#ifdef LOCAL\n#error\n#endif\n{NULL.replace('{', costly)}")
    row = problem.result()
    assert row["diagnosis"]["line"] == 8 and row["memory_bytes"] < 32 * MB
    assert row["message"] == "killed by SIGSEGV (invalid memory access)"


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=needs("clang"))])
def test_own_language_and_build_command(problem, compiler):
    build = f"{compiler} -O2 -static -s -o {{binary}} {{sources}}"
    problem.configure(
        f"languages: {{c11: {{extensions: .c, build: '{build}', run: '{{binary}}'}}}}"
    )
    problem.write("solutions/a.c", NULL)
    line = found(problem.result(None, "--time-limit", "20s"))
    assert line.startswith("RTE solutions/a.c:2: ") and "null pointer" in line


def test_a_copy_of_the_problem_names_its_own_files(problem):
    problem.write("solutions/a.c", '#include "null.h"')
    problem.write("solutions/null.h", NULL)
    copy = shutil.copytree(problem.path, problem.path.with_name("copy"))
    for folder in (problem.path, copy):
        assert found(problem.result(cwd=folder)).startswith("RTE solutions/null.h:2: ")


def test_in_the_sandbox(problem):
    skip_without_sandbox()
    problem.write("solutions/a.c", NULL)
    assert found(problem.result(None, "--sandbox")).startswith(NULL_FOUND)


def test_with_an_interactor(problem):
    problem.configure("time_limit: 20s", "interactor: {program: talk.py, protocol: kattis}")
    problem.write("talk.py", "import sys\nprint(7, flush=True)\nsys.stdin.read()\nsys.exit(43)")
    source = (
        '#include <stdio.h>\nint main(void) { int n = 0; scanf("%d", &n); return n / (n - 7); }'
    )
    problem.write("solutions/a.c", source)
    assert found(problem.result()) == "RTE solutions/a.c:2: division by zero"


def test_the_extra_work_is_limited(problem):
    problem.write("solutions/a.c", NULL)
    problem.write("solutions/run_time_error/b.c", NULL)
    problem.case("2", "1 2\n", "3\n")
    for setting in ("_MAX_RERUNS = 1", "_BUDGET_S = 0"):
        rows = problem.report(command=with_setting(setting))["results"]
        assert [bool(row["diagnosis"]) for row in rows] == [True, False, False, False]
    assert problem.result(None, "b", "--case", "1")["diagnosis"]
    for name in "cdefg":
        problem.write(f"solutions/{name}.c", NULL)
    assert not any(row["diagnosis"] for row in problem.report("--case", "1")["results"])


@pytest.mark.parametrize(
    ("when_sanitized", "command", "remark"),
    [
        ("#error", JUDGE, "the build with sanitizers failed"),
        ("return 0;", JUDGE, "did not crash when it was run again"),
        ("", ["sh", "-c", 'ulimit -v 4000000; exec "$@"', "sh", *JUDGE], "cannot start here"),
    ],
)
def test_a_failed_diagnosis_only_adds_a_remark(problem, when_sanitized, command, remark):
    sanitized = f"#ifdef __SANITIZE_ADDRESS__\n{when_sanitized}\n#endif"
    problem.write("solutions/a.c", NULL.replace("{", f"{{\n{sanitized}"))
    report = problem.report(command=command)
    row = by_case(report)["1"]
    assert (report["status"], row["verdict"], row["diagnosis"]) == (1, "RTE", None)
    assert row["message"].startswith("killed by SIGSEGV") and remark in row["message"]


def test_a_member_that_links_only_without_sanitizers(problem):
    source = """struct S { static const int M = 7; };
        inline const int &least(const int &a, const int &b) { return a < b ? a : b; }
        int main(int count, char **) { return least(count, S::M); }"""
    problem.write("solutions/a.cpp", source)
    assert problem.result()["message"].endswith("write `static constexpr`")


def test_an_interrupt_keeps_the_verdicts(problem):
    started = problem.path / "started"
    wait = f'#ifdef __SANITIZE_ADDRESS__\nfclose(fopen("{started}", "w")); sleep(50);\n#endif'
    source = "#include <stdio.h>\n#include <unistd.h>\n" + NULL.replace("{", f"{{\n{wait}")
    problem.write("solutions/a.c", source)
    process = problem.start("run", "--format", "json")
    wait_until(started.exists)
    process.send_signal(signal.SIGINT)
    done = finish(process)
    assert (done.returncode, json.loads(done.stdout)["results"][0]["verdict"]) == (130, "RTE")
    assert not list(problem.temporary.iterdir())


def test_watch_reuses_the_diagnosis(problem):
    problem.write("solutions/a.c", NULL)
    process = problem.start("run", "--watch", "--format", "json")
    try:
        (first,) = json.loads(process.stdout.readline())["results"]
        problem.write("../draft", "print(3)").replace(problem.path / "solutions/b.py")
        again, _ = json.loads(process.stdout.readline())["results"]
    finally:
        process.send_signal(signal.SIGINT)
        finish(process)
    assert found(first).startswith(NULL_FOUND) and again == first


def test_stress_diagnoses_its_failure(problem):
    problem.configure("time_limit: 20s", "generator: gen.py", "reference: solutions/right.py")
    problem.write("gen.py", GENERATOR)
    problem.solution("print(3)", "right")
    problem.write("solutions/a.c", NULL)
    failure = json.loads(problem.judge("stress", "--format", "json").stdout)["failure"]
    assert found(failure).startswith(NULL_FOUND)
