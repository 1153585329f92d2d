"""Endless recursion overflows the stack quickly, but deep finite recursion does not."""

import pytest
from sums import java_main, write_solutions
from support import MB, needs

pytestmark = pytest.mark.slow

# Both programs recurse a million levels deep with several variables in each frame. On the input
# `e`, they recurse forever.
JAVA = f"""class Main {{
    static long depth(long n, long a, long b) {{
        long c = a + b, d = a ^ b;
        return n == 0 ? 0 : depth(n - 1, c, d) + (c == d ? 1 : 2);
    }}
    {java_main("depth(read(), 1, 2); System.out.println(3);")}
    static int read() {{
        return new java.util.Scanner(System.in).next().equals("e") ? -1 : 1000000;
    }}
}}"""
JAVASCRIPT = """
function depth(n, a, b) {
    let sum = 0
    if (n) for (const next of [a]) sum += depth(n - 1, b, next)
    return sum
}
depth(require("fs").readFileSync(0, "utf8")[0] == "e" ? -1 : 1000000, 1, 2)
console.log(3)"""


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        pytest.param("a.java", JAVA, "StackOverflowError", marks=needs("javac"), id="java"),
        pytest.param("a.js", JAVASCRIPT, "Maximum call stack", marks=needs("node"), id="node"),
    ],
)
def test_stack_overflows_long_before_a_large_memory_limit(problem, name, source, message):
    problem.case("2", "e\n", "3\n")
    write_solutions(problem, {name: source})
    deep, endless = problem.report("--memory-limit", "2048MB")["results"]
    assert (deep["verdict"], endless["verdict"]) == ("AC", "RTE")
    assert message in endless["message"]
    # Check memory instead of time. The time to overflow grows with the stack size, and the stack
    # size does not depend on the machine's load.
    assert endless["memory_bytes"] < 800 * MB


@pytest.mark.parametrize(("ending", "verdict"), [("exit(MESSAGE)", "RTE"), ("print(3)", "TLE")])
def test_run_with_a_full_stack_gets_time_to_show_its_overflow(problem, ending, verdict):
    # A Python program imitates the JVM, because the real JVM's time varies too much for it to end
    # reliably just after the cutoff.
    message = 'Exception in thread "main" java.lang.StackOverflowError'
    problem.configure("languages: {python: {run: '{python} {source} {runtime_stack_kb}'}}")
    problem.solution(f"stack = b'x' * (260 << 20); burn(1.6); MESSAGE = {message!r}; {ending}")
    assert problem.result(None, "--memory-limit=1024MB")["verdict"] == verdict
