"""A C++ program with one bug for each input, and helpers that read diagnoses from a report."""

# The case `NAME` has the input NAME, and runs the line that ends with the comment NAME.
BUGS = """\
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>
#include "lib/é b.h"
char name[99];
int table[10];
volatile int zero, big = 2000000000;
bool is(const char *wanted) { return !strcmp(name, wanted); }
int down(int n) {
    if (n == -1) return 0;
    int below = down(n + 1); // recursion
    return table[below & 7] += zero;
}
int deep_then_null(int n) {
    volatile char pad[16] = {};
    if (n == 0) return *(volatile int *) (long) zero; // deep
    int below = deep_then_null(n - 1);
    return below + pad[zero];
}
[[gnu::noinline]] int no_return(int n) { if (n == big) return 1; } // return
int main() {
    scanf("%s", name);
    std::vector<int> v(3), empty;
    if (is("vector")) for (int i = 0; i < big; i++) v[i] = zero; // vector
    if (is("array")) for (int i = 0; i < big; i++) table[i] = zero; // array
    if (is("empty")) zero = empty[zero]; // empty
    if (is("divide")) zero = big / zero; // divide
    if (is("assert")) assert(zero == 1); // assert
    if (is("at")) zero = v.at(zero + 7); // at
    if (is("abort") || is("hash")) { if (is("hash")) zero = big + big; abort(); } // abort
    if (is("header")) zero = read_at(nullptr);
    if (is("recursion")) down(zero);
    if (is("deep")) zero = deep_then_null(300000);
    if (is("return")) no_return(zero);
    if (is("exit")) return 3;
    if (is("free")) { int *p = new int[1 << 20]; delete[] p; zero = p[zero + 99]; } // free
    if (is("flood")) { for (int i = 0; i < 6000; i++) fprintf(stderr, "%999d", i); }
    if (is("flood")) zero = big / zero; // flood
    if (is("overflow")) { fputs("mine\\n", stderr); zero = big + big; } // overflow
    if (is("shift")) zero = 1 << (zero + 40); // shift
    if (is("index")) zero = v[zero + 3]; // index
    if (is("leak")) zero = *new int(0);
    puts("3");
}
"""
HEADER = "[[gnu::noinline]] inline int read_at(volatile int *p) {\n    return *p;\n}\n"
SOURCE_NAME = "solutions/my é.cpp"
GENERATOR = "import random, sys\nrandom.seed(sys.argv[1])\nprint(random.randint(50000, 50001))"


def write_bugs(problem, *cases):
    """Give the problem the buggy program as its solution, and these cases."""
    problem.write(SOURCE_NAME, BUGS)
    problem.write("solutions/lib/é b.h", HEADER)
    for name in cases:
        problem.case(name, f"{name}\n", "3\n")


def line_of(bug):
    return next(n for n, line in enumerate(BUGS.splitlines(), 1) if line.endswith(f"// {bug}"))


def by_case(report):
    return {row["case"]: row for row in report["results"]}


def found(row):
    """Return a result's verdict and its diagnosis as one line."""
    return "{} {file}:{line}: {message}".format(row["verdict"], **row["diagnosis"])
