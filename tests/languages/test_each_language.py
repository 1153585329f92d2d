"""Every built-in language with its real toolchain, under the default 128MB."""

import pytest
from sums import JAVA_BODY, C, java_main, results, verdicts, write_solutions
from support import needs

# To be compiled once, each program does as its input says: recurse deeply (d) and print 3, ask
# for too much memory (m), or crash.
CPP = """\
#include <cstdio>
#include <pthread.h>
int depth(int n) { volatile int kept = n; return n ? depth(n - 1) + (kept > 0) : 0; }
void *work(void *) { depth(1000000); return nullptr; }
int main() {
    int wanted = std::getchar();
    if (wanted == 'm') { char *volatile all = new char[1UL << 60]; }
    if (wanted != 'd') throw 7;
    pthread_t thread;
    pthread_create(&thread, nullptr, work, nullptr);
    pthread_join(thread, nullptr);
    work(nullptr);
    std::puts("3");
}
"""
JAVA = """\
class Main {
    static int depth(int n) { return n == 0 ? 0 : depth(n - 1) + 1; }
    public static void main(String[] arguments) throws Exception {
        int wanted = System.in.read();
        if (wanted == 'm') { long[] all = new long[1 << 30]; }
        depth(wanted == 'd' ? 1000000 : 1 / arguments.length);
        System.out.println(3);
    }
}
"""
RUST = """\
use std::{hint::black_box, io::Read};
fn depth(n: u32) -> u32 { if n == 0 { 0 } else { black_box(depth(n - 1)) + 1 } }
fn main() {
    match std::io::stdin().bytes().next().unwrap().unwrap() {
        b'd' => depth(1000000) + std::thread::spawn(|| depth(1000000)).join().unwrap(),
        b'm' => black_box(vec![1u32; 1 << 58])[0],
        _ => panic!("on purpose"),
    };
    println!("3");
}
"""
# The stacks that follow its last words fill more than the kept tail of stderr.
GO = """\
package main
import "os"
var kept []int
func depth(n int) int { if n == 0 { return 0 }; return depth(n-1) + 1 }
func main() {
    wanted := []byte{0}
    os.Stdin.Read(wanted)
    if wanted[0] == 'm' { kept = make([]int, 1<<45) }
    if wanted[0] != 'd' { for i := 0; i < 100; i++ { go func() { select {} }() }; select {} }
    depth(1000000)
    os.Stdout.WriteString("3\\n")
}
"""
JAVASCRIPT = """\
const depth = n => n && depth(n - 1) + 1
const wanted = require("fs").readFileSync(0, "utf8")[0]
if (wanted == "m") new ArrayBuffer(2 ** 50)
depth(wanted == "d" ? 300000 : JSON.parse("{"))
console.log(3)
"""
PYPY = """\
import sys
def depth(n): return n and depth(n - 1) + 1
wanted = input()
if wanted == "m": [0] * 10**15
sys.setrecursionlimit(10**6)
depth(20000 if wanted == "d" else 1 / 0)
print(3)
"""


def language(extension, tool, *rest):
    return pytest.param(extension, *rest, marks=needs(tool), id=extension)


@pytest.mark.parametrize(
    ("extension", "source", "crash_words", "malformed", "compiler_words"),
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
    problem, extension, source, crash_words, malformed, compiler_words
):
    for name, wanted in enumerate("dmc", start=1):
        problem.case(name, f"{wanted}\n", "3\n")
    # go passes over a file whose name ends so, and no crate or class may have a space.
    sources = {f"a b_test{extension}": source, f"malformed{extension}": malformed}
    write_solutions(problem, sources)
    problem.environment["LC_ALL"] = "C.UTF-8"
    rows = problem.report()["results"]
    assert [row["verdict"] for row in rows] == ["AC", "MLE", "RTE", "CE", "CE", "CE"]
    assert crash_words in rows[2]["message"]
    assert compiler_words in rows[3]["message"]
    assert {path.name for path in (problem.path / "solutions").iterdir()} == set(sources)


@needs("gcc")
@needs("g++")
def test_extension_tells_c_from_cpp_in_a_path_of_any_letters(problem):
    only_c = "#include <math.h>\nvolatile double class = 1;\ndouble f() { return cos(class); }\n"
    sources = {"-λ 'a\".c": only_c + C, "@{binary}.C": "class A {};\n" + C}
    write_solutions(problem, sources)
    assert verdicts(problem) == dict.fromkeys(sources, "AC")


@needs("javac")
def test_java_whatever_the_names_with_most_of_the_limit_for_one_array(problem):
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
    # It ends by itself at some 160MB.
    hoard = "const all = []; while (all.length < 2e4) all.push(Array(1000).fill(1))"
    write_solutions(problem, {"hoard.js": f"{hoard}; console.log(3)"})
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
