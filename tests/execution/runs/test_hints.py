"""If a failure has a cause that the solution's output does not show, the message names it."""

import os
import subprocess
import sys

import pytest
from support import JUDGE, linux_only, needs

pytestmark = pytest.mark.only("fresh")
SMALL_STACK = ["sh", "-c", 'ulimit -s 8192; exec "$@"', "sh", *JUDGE]
DEEP = """#include <stdio.h>
int down(int n) { volatile char pad[64] = {0}; return n ? down(n - 1) + pad[0] : 3; }
int main() { printf("%d\\n", down(500000)); }"""


@pytest.mark.slow
@linux_only
@needs("gcc")
def test_crash_under_a_small_stack_says_so(problem):
    problem.write("solutions/deep.c", DEEP)
    problem.write("solutions/null.c", "int main() { return *(volatile int *) 0; }")
    deep, null = problem.report()["results"]
    assert (deep["verdict"], null["message"]) == ("AC", "killed by SIGSEGV (invalid memory access)")
    deep, _ = problem.report(command=SMALL_STACK)["results"]
    assert deep["verdict"] == "RTE" and "the stack is only 8MB" in deep["message"]


def test_missing_module_names_the_interpreter_and_a_fix_that_works(problem):
    message = problem.result("import elsewhere; print(3)")["message"]
    assert f"it ran on {sys.executable}" in message
    wrapper = problem.write(
        "bin/python3", f'#!/bin/sh\nPYTHONPATH={problem.path}/bin exec {sys.executable} "$@"'
    )
    wrapper.chmod(0o755)
    problem.write("bin/elsewhere.py", "")
    problem.configure("time_limit: 20s", message.split("`")[-2])
    problem.environment["PATH"] = f"{wrapper.parent}:{os.environ['PATH']}"
    assert problem.result()["verdict"] == "AC"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "source", "error"),
    [
        (
            "a.py",
            "import threading as t; f = lambda: g(); g = lambda: f(); t.Thread(target=f).start()",
            "RecursionError",
        ),
        pytest.param(
            "A.java",
            "class A { public static void main(String[] a) {"
            "new Thread(() -> System.out.println(a[0])).start(); } }",
            "java.lang.ArrayIndexOutOfBoundsException",
            marks=needs("javac"),
        ),
        pytest.param(
            "a.rs",
            'fn main() { let _ = std::thread::spawn(|| panic!("oops")).join(); }',
            "panicked at",
            marks=needs("rustc"),
        ),
    ],
)
def test_wa_after_a_crash_in_a_thread_starts_with_the_error(problem, name, source, error):
    problem.write(f"solutions/{name}", source)
    result = problem.result()
    assert result["verdict"] == "WA"
    assert result["message"].startswith(f"a thread crashed with {error}")


@pytest.mark.slow
@linux_only
def test_close_tle_on_a_busy_machine_says_so(problem):
    problem.solution("burn(0.5); print(3)")
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    spin = "import time\nwhile time.process_time() < 20: pass"
    # The loop gets its own session, as runs do. Otherwise the scheduler may share the core
    # unevenly.
    with subprocess.Popen(
        [*one_core, sys.executable, "-c", spin], start_new_session=True
    ) as busy_loop:
        try:
            result = problem.result(None, "--time-limit", "0.49", command=[*one_core, *JUDGE])
        finally:
            busy_loop.kill()
    assert result["verdict"] == "TLE"
    assert "the machine was busy" in result["message"]
