"""With --file-io, a solution reads its input from a file, and only its output file is checked."""

import shutil
from pathlib import Path

import pytest
from support import ADD, MB, needs

slow = pytest.mark.slow
READ = "total = sum(map(int, open('sum.in').read().split()))\n"
WRITE = "print(total, file=open('sum.out', 'w'))\n"
FREOPEN = """#include <stdio.h>
int main() {
    int a, b;
    freopen("sum.in", "r", stdin);
    freopen("sum.out", "w", stdout);
    scanf("%d %d", &a, &b);
    printf("%d\\n", a + b);
}"""


def outcomes(problem, solutions, *arguments):
    """Judge the solutions one after another in one folder. Return each verdict and message."""
    for name, source in solutions.items():
        problem.solution(f"import os, sys\n{source}", name)
    results = problem.report("-j1", *arguments)["results"]
    return {Path(each["solution"]).stem: (each["verdict"], each["message"]) for each in results}


def test_only_the_output_file_of_this_run_counts(problem):
    found = outcomes(
        problem,
        {
            "a_right": READ + "assert not sys.stdin.read(); print('debug')\n" + WRITE,
            "b_silent": READ,
            "c_prints": READ + "print(total)",
            "d_wrong": READ + "print(total); total += 1\n" + WRITE,
            "e_stdin": ADD,
        },
        "--file-io=sum",
    )
    assert found["a_right"] == ("AC", "")
    assert found["b_silent"] == ("WA", "sum.out was not written")
    assert found["c_prints"] == (
        "WA",
        "sum.out was not written; it printed to stdout, but only the file counts as its output",
    )
    assert found["d_wrong"][0] == "WA" and "sum.out" not in found["d_wrong"][1]
    assert found["e_stdin"][0] == "RTE"
    assert found["e_stdin"][1].endswith("the input is in sum.in, and stdin is empty")


@slow
def test_missing_output_file_is_not_an_empty_output(problem):
    problem.case("1", "1 2\n", "")
    solutions = {"empty": "open('sum.out', 'w')", "missing": READ}
    found = outcomes(problem, solutions, "--file-io=sum")
    assert (found["empty"][0], found["missing"][0]) == ("AC", "WA")


@slow
def test_output_must_be_an_ordinary_file(problem):
    answer = str(next(problem.path.glob("cases/*.out")))
    right = READ + "print(total, file=open('real', 'w'), flush=True)\n"
    found = outcomes(
        problem,
        {
            "a_link": READ + f"os.symlink({answer!r}, 'sum.out')",
            "b_hard_link": right + "os.link('real', 'sum.out')",
            "c_fifo": READ + "os.mkfifo('sum.out')",
            "d_folder": READ + "os.makedirs('sum.out/inner')",
            "e_renamed": right + "open('sum.out', 'w').write('0'); os.rename('real', 'sum.out')",
            "f_deleted": READ + WRITE + "os.remove('sum.out')",
        },
        "--file-io=sum",
    )
    assert found == {
        "a_link": ("WA", "sum.out is a link"),
        "b_hard_link": ("WA", "sum.out is a link"),
        "c_fifo": ("WA", "sum.out is not an ordinary file"),
        "d_folder": ("WA", "sum.out is a folder"),
        "e_renamed": ("AC", ""),
        "f_deleted": ("WA", "sum.out was not written"),
    }


@slow
def test_output_limit_applies_to_the_file_and_to_stdout(problem):
    problem.configure("output_limit: 1MB", "file_io: sum", "checker: tokens")
    padded = READ + "open('sum.out', 'w').write(str(total).ljust({}))"
    found = outcomes(
        problem,
        {
            "at_limit": padded.format(MB),
            "over": padded.format(MB + 1),
            "sparse": READ + WRITE + f"os.truncate('sum.out', {900 * MB})",
            "goes_on": padded.format(2 * MB) + "; import time; time.sleep(25)",
            "stdout": READ + WRITE + f"print(' ' * {MB})",
        },
    )
    assert found.pop("at_limit")[0] == "AC"
    assert set(found.values()) == {("OLE", "printed over the limit of 1MB")}


@slow
@pytest.mark.parametrize("padding", [0, 2 * MB])
def test_solution_cannot_damage_the_input(problem, padding):
    case = next(problem.path.glob("cases/*.in"))
    case.write_text(text := case.read_text().strip() + " " * padding + "\n")
    right = READ + WRITE
    solutions = {
        "a_overwrites": right + "open('sum.in', 'w').write('7 7')",
        "b_deletes": right + "os.remove('sum.in')",
        "c_replaces": right + "os.remove('sum.in'); os.mkdir('sum.in')",
        "d_links": right + "os.remove('sum.in'); os.symlink(os.devnull, 'sum.in')",
        "e_reads": "assert os.listdir() == ['sum.in']\n" + right,
    }
    assert set(outcomes(problem, solutions, "--file-io=sum").values()) == {("AC", "")}
    assert case.read_text() == text


@slow
def test_files_larger_than_the_memory_limit(problem):
    for path in problem.path.glob("cases/*"):
        path.write_bytes(b"1234567\n" * (5 * MB))
    source = "import shutil; shutil.copyfile('a.in', 'a.out')"
    found = outcomes(problem, {"copy": source}, "--file-io=a", "--memory-limit=32MB")
    assert found == {"copy": ("AC", "")}


@slow
@pytest.mark.parametrize(
    ("files", "source"),
    [
        ("[sum.in, stdout]", READ + "print(total)"),
        ("['-', sum.out]", "total = sum(map(int, input().split()))\n" + WRITE),
    ],
)
def test_only_one_side_is_a_file(problem, files, source):
    problem.configure(f"file_io: {files}")
    found = outcomes(problem, {"right": source, "both": READ + WRITE, "neither": ADD})
    assert [name for name, (verdict, _) in found.items() if verdict == "AC"] == ["right"]
    assert "`--file-io sum`" in found["both"][1]


@slow
@needs("gcc")
def test_freopen_is_told_the_option_and_then_passes(problem):
    problem.write("solutions/sum.c", FREOPEN)
    message = problem.result()["message"]
    assert message.endswith(
        "it wrote sum.out and printed nothing; if the problem uses files, add `--file-io sum`"
    )
    assert problem.result(None, *message.split("`")[-2].split())["verdict"] == "AC"


@slow
@pytest.mark.only("fresh")
@needs("gcc")
def test_debug_build_is_told_the_option_and_gets_the_files(problem):
    problem.write("solutions/sum.c", FREOPEN.replace("int a, b;", "int a = 0, b = 0;"))
    assert "`--file-io sum`" in problem.result(None, "--debug")["message"]
    assert problem.result(None, "--debug", "--file-io=sum")["verdict"] == "AC"


def test_python_is_told_the_option(problem):
    assert problem.result(READ + WRITE)["message"].endswith(
        "it tried to read sum.in; if the problem uses files, add `--file-io sum`"
    )


@slow
@pytest.mark.only("fresh", "sandbox")
@needs("gcc")
def test_option_is_named_however_the_run_fails(problem):
    both = 'freopen("input.txt", "r", stdin); freopen("output.txt", "w", stdout);'
    programs = {
        "crashes": (both + "return 1;", "RTE", "input.txt,output.txt"),
        "sleeps": (both + "sleep(5);", "TLE", "input.txt,output.txt"),
        "crashes_first": (
            'if (!fopen("a.in", "r")) return 1; fopen("a.out", "w");',
            "RTE",
            "a",
        ),
        "macro": (
            '\n#define TASK "SUM"\nfopen(TASK ".INP", "r"); fopen(TASK ".OUT", "w");',
            "WA",
            "SUM.INP,SUM.OUT",
        ),
        "only_input": ('freopen("in.txt", "r", stdin); puts("0");', "WA", "in.txt,stdout"),
        "only_output": ('getchar(); fopen("b.out", "w");', "WA", "stdin,b.out"),
        "local": ('\n#ifdef LOCAL\nfreopen("a.in", "r", stdin);\n#endif\ngetchar();', "WA", None),
        "comment": ('\n// freopen("a.in", "r", stdin);\n', "WA", None),
        "log": ('getchar(); fopen("debug.txt", "w");', "WA", None),
    }
    for name, (body, _, _) in programs.items():
        headers = "#include <stdio.h>\n#include <unistd.h>\n"
        problem.write(f"solutions/{name}.c", f"{headers}int main() {{ {body} }}")
    found = {}
    for result in problem.report("--time-limit=500ms")["results"]:
        option = result["message"].partition("`--file-io ")[2].rstrip("`") or None
        found[Path(result["solution"]).stem] = result["verdict"], option
    assert found == {name: expected[1:] for name, expected in programs.items()}


@slow
@pytest.mark.only("fresh")
@needs("javac")
def test_java_is_told_the_option(problem):
    problem.write(
        "solutions/Main.java",
        "import java.io.*; class Main { public static void main(String[] a) throws Exception {"
        'new FileReader("sum" + ".in"); new FileWriter("sum" + ".out"); } }',
    )
    assert problem.result(None, "--time-limit=20s")["message"].endswith("`--file-io sum`")


@slow
def test_other_names_than_the_option_gives(problem):
    other = (READ + WRITE).replace("sum.in", "input.txt").replace("sum.out", "output.txt")
    solutions = {"both": other, "output": READ + WRITE.replace("sum.out", "output.txt")}
    found = outcomes(problem, solutions, "--file-io=sum")
    assert found["both"][1].endswith("use `--file-io input.txt,output.txt`")
    assert found["output"] == (
        "WA",
        "sum.out was not written; it wrote output.txt; "
        "for those files, use `--file-io sum.in,output.txt`",
    )


@slow
def test_data_files_are_neither_input_nor_output(problem):
    shutil.rmtree(problem.path / "cases")
    problem.write("problem.yaml", "problem_format_version: 2025-09\nlimits: {time_limit: 20}\n")
    problem.write("data/secret/1.in", "1 2\n")
    problem.write("data/secret/1.ans", "3\n")
    for name, text in {"sum.in": "5 5\n", "sum.out": "3\n", "it's here": ""}.items():
        problem.write(f"data/secret/1.files/{name}", text)
    problem.write("submissions/accepted/right.py", 'open("it\'s here")\n' + READ + WRITE)
    problem.write("submissions/accepted/silent.py", READ)
    right, silent = problem.report("--file-io=sum")["results"]
    assert right["verdict"] == "AC"
    assert (silent["verdict"], silent["message"]) == ("WA", "sum.out was not written")
