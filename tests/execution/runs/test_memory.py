"""A run's memory is the peak resident size of its own processes."""

import resource
import subprocess
import sys

import pytest
from support import ADD, MB, linux_only, needs

LIMIT = ("--memory-limit", "64MB")


def native(problem, compiler, source):
    """Make a compiled program the solution, through a language that runs its file directly."""
    problem.configure(
        "time_limit: 20s", "languages: {native: {extensions: [.bin], run: ['{source}']}}"
    )
    program = problem.write("solutions/main.bin", "")
    language = "c" if compiler == "gcc" else "c++"
    subprocess.run(
        [compiler, "-x", language, "-o", program, "-"], input=source.encode(), check=True
    )


@pytest.mark.slow
@pytest.mark.only("fresh")
def test_judges_own_memory_is_not_counted(problem):
    large_judge = (
        "held = b'x' * (400 << 20); from judge.cli.main import main; raise SystemExit(main())"
    )
    result = problem.result(ADD, command=[sys.executable, "-c", large_judge])
    assert result["verdict"] == "AC"
    assert result["memory_bytes"] < 20 * MB


@linux_only
def test_measured_memory_is_the_programs_own_peak(problem):
    source = """
        import sys
        sys.exit(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])"""
    result = problem.result(source)
    own_peak = int(result["message"].split()[-1]) * 1024
    assert result["memory_bytes"] == pytest.approx(own_peak, abs=2 * MB)


def test_brief_peak_is_mle(problem):
    result = problem.result("len(b'x' * (64 << 20)); print(3)", *LIMIT)
    assert result["verdict"] == "MLE"


def test_just_under_the_limit_is_ac(problem):
    result = problem.result("len(b'x' * (44 << 20)); print(3)", *LIMIT)
    assert result["verdict"] == "AC"
    assert 44 * MB < result["memory_bytes"] < 64 * MB


@pytest.mark.slow
def test_endless_allocation_is_stopped_early(problem):
    result = problem.result("held = [b'x' * (1 << 20) + bytes(1) for _ in range(2000)]", *LIMIT)
    assert result["verdict"] == "MLE"
    assert result["message"].startswith("stopped at")
    assert result["memory_bytes"] < 1000 * MB


@pytest.mark.parametrize(
    "source",
    [
        "[0] * 10**15",
        "import mmap; mmap.mmap(-1, 2**60)",
        "import threading; threading.Thread(target=lambda: [0] * 10**15).start()",
        "import atexit, os; atexit.register(os.write, 2, b'bye'); [0] * 10**15",
    ],
)
def test_refused_allocation_is_mle(problem, source):
    result = problem.result(source)
    assert result["verdict"] == "MLE"
    assert "refused" in result["message"]


@needs("g++")
@pytest.mark.only("fresh", "sandbox")
def test_bad_alloc_is_mle(problem):
    native(problem, "g++", "int main() { return *new char[1UL << 60]; }")
    assert problem.result()["verdict"] == "MLE"


@pytest.mark.slow
@needs("javac")
@pytest.mark.only("fresh", "sandbox")
def test_java_out_of_memory_error_is_mle(problem):
    problem.configure(
        "time_limit: 60s",
        "memory_limit: 1GB",
        "languages: {java: {extensions: .java, run: 'java -Xmx64m {source}'}}",
    )
    main = "public static void main(String[] a) { long[] all = new long[1 << 28]; }"
    problem.write("solutions/Main.java", f"class Main {{ {main} }}")
    result = problem.result()
    assert result["verdict"] == "MLE"
    assert "OutOfMemoryError" in result["message"]


def test_mention_of_memory_error_is_not_mle(problem):
    handled = "try: [0] * 10**15\nexcept MemoryError: "
    problem.solution(handled + "__import__('traceback').print_exc(); print(3)", "a_recovers")
    problem.solution(handled + "1 / 0", "b_crashes_otherwise")
    assert [row["verdict"] for row in problem.report()["results"]] == ["AC", "RTE"]


def test_untouched_address_space_is_not_counted(problem):
    result = problem.result("import mmap; held = mmap.mmap(-1, 1 << 30); print(3)", *LIMIT)
    assert result["verdict"] == "AC"


@linux_only
def test_memory_of_several_processes_adds_up(problem):
    source = """
        import os, time
        os.fork(); os.fork()
        held = b'x' * (30 << 20)
        time.sleep(10)"""
    assert problem.result(source, *LIMIT)["verdict"] == "MLE"


def test_pages_shared_with_children_count_once(problem):
    source = """
        import os, subprocess, time
        held = b'x' * (36 << 20)
        for _ in range(3):
            if not os.fork():
                time.sleep(0.2)
                os._exit(0)
        for _ in range(100):
            subprocess.run(["true"])
        print(3)"""
    assert problem.result(source, *LIMIT)["verdict"] == "AC"


@linux_only
@needs("gcc")
@pytest.mark.only("fresh", "sandbox")
def test_stack_may_grow_to_the_memory_limit(problem):
    hard = resource.getrlimit(resource.RLIMIT_STACK)[1]
    if 0 <= hard < 128 * MB:
        pytest.skip("the hard limit on the stack is too low")
    source = """
        #include <stdio.h>
        int down(int n) {
            volatile char frame[1000] = {0};
            return n ? down(n - 1) + frame[0] : 3;
        }
        int main() { int n; scanf("%d", &n); printf("%d\\n", down(n)); }"""
    native(problem, "gcc", source)
    problem.case("1", "80000\n", "3\n")
    problem.case("2", "400000\n", "3\n")
    deep, too_deep = problem.report()["results"]
    assert (deep["verdict"], too_deep["verdict"]) == ("AC", "MLE")
    assert deep["memory_bytes"] > 64 * MB


def test_stack_stays_within_the_hard_limit(problem):
    problem.case("1", "", f"{6 * MB}\n")
    source = "import resource; print(resource.getrlimit(resource.RLIMIT_STACK)[0])"
    result = problem.result(
        source, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (4 * MB, 6 * MB))
    )
    assert result["verdict"] == "AC"


def test_threads_start_under_a_limit_larger_than_the_machine(problem):
    source = "import threading; threading.Thread(target=print, args=(3,)).start()"
    assert problem.result(source, "--memory-limit", "1000GB")["verdict"] == "AC"


@pytest.mark.only("fresh")
def test_limit_below_what_can_be_measured_gets_a_note(problem):
    problem.solution(ADD)
    done = problem.judge("--memory-limit", "2MB")
    assert "MLE" in done.stdout
    assert "every run measures about 8MB or more" in done.stderr
