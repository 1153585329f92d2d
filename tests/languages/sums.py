"""Small test programs, and helpers that write and judge several solutions at once."""

C = '#include <stdio.h>\nint main() { int a, b; scanf("%d %d", &a, &b); printf("%d\\n", a + b); }\n'
JAVA_BODY = (
    "var in = new java.util.Scanner(System.in); System.out.println(in.nextInt() + in.nextInt());"
)


def c_printing(expression, *headers):
    """Return a C program that includes the headers and prints the integer expression."""
    includes = "".join(f"#include {header}\n" for header in (*headers, "<stdio.h>"))
    return f'{includes}int main() {{ printf("%d\\n", {expression}); }}\n'


def java_main(body=JAVA_BODY):
    return f"public static void main(String[] arguments) {{ {body} }}"


def write_solutions(problem, sources):
    for name, source in sources.items():
        problem.write(f"solutions/{name}", source)


def results(problem, *arguments):
    """Return each solution's result on the only case, by its path from solutions/."""
    rows = problem.report(*arguments)["results"]
    return {row["solution"].removeprefix("solutions/"): row for row in rows}


def verdicts(problem, *arguments):
    return {name: row["verdict"] for name, row in results(problem, *arguments).items()}


def put_on_path(problem, name, script):
    """Put a shell script first on the judge's PATH, under the given name."""
    tool = problem.path.parent / "tools" / name
    tool.parent.mkdir(exist_ok=True)
    tool.write_text(f"#!/bin/sh\n{script}\n")
    tool.chmod(0o755)
    problem.environment["PATH"] = f"{tool.parent}:{problem.environment['PATH']}"
