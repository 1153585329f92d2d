"""`judge grade` on a folder or a zip."""

import os
import shlex
import shutil
import signal
import zipfile

import pytest
from grading import CPP, FIELDS, WRONG, csv_rows, graded, json_rows, verdicts, zipped
from support import ADD, ROOT, finish, needs, skip_without_sandbox, wait_until

LONG_NAME = "Maria de los Ángeles " * 5 + "Núñez"
CLASS = {
    f"{LONG_NAME}_11_assignsubmission_file/hw1.py.txt": ADD,
    "libo_12_500_hw.zip": zipped({"p/hw.py": "import util\nutil.f()", "p/util.py": "f = 1 / 0"}),
    "HW1_cy_attempt_2026-01-31-09-00-00_a.py": "print(3)",
    "di.pdf": "%PDF",
    "ed/": "",
    "fay.zip": "PK damaged",
    "gus.py": "print(",
}


def write_class(problem, files):
    for name, content in files.items():
        if name.endswith("/"):
            (problem.path / "class" / name).mkdir(parents=True)
        else:
            problem.write(f"class/{name}", content)
    return "class"


@pytest.mark.parametrize("form", ["folder", "zip"])
def test_every_student_gets_one_row(problem, form):
    problem.case("2", "2 2\n", "4\n")
    problem.write("class.zip", zipped({f"export/{name}": text for name, text in CLASS.items()}))
    download = write_class(problem, CLASS) if form == "folder" else "class.zip"
    done = problem.judge("grade", download, "--no-sandbox", "--output", "grades.csv")
    header, *rows = csv_rows(problem.path / "grades.csv")
    assert header == FIELDS
    assert [row[:6] for row in rows] == [
        ["cy", "WA", "1", "2", "50", "100"],
        ["di", "JE", "", "", "", ""],
        ["ed", "JE", "", "", "", ""],
        ["fay", "JE", "", "", "", ""],
        ["gus", "CE", "0", "2", "0", "100"],
        ["libo", "RTE", "0", "2", "0", "100"],
        [LONG_NAME, "AC", "2", "2", "100", "100"],
    ]
    assert rows[5][8].startswith("case 1: util.py:1: ZeroDivisionError")
    assert done.returncode == 2 and "3 of 7 students could not be judged" in done.stdout
    assert f"\n{LONG_NAME}  AC" in done.stdout and "  ed: no file was handed in\n" in done.stdout
    assert not os.listdir(problem.temporary) and not list(problem.path.glob("*.progress"))


@pytest.mark.parametrize(("source", "status"), [(ADD, 0), (WRONG, 1)])
def test_the_exit_status(problem, source, status):
    download = write_class(problem, {"ana.py": ADD, "bo.py": source})
    assert problem.judge("grade", download, "--no-sandbox").returncode == status


def test_excel_reads_accents_and_finds_no_formula(problem):
    names = ["=1+1", "+a", "-a", "@a", " =a", "a;=b", "Zoë\n=a", "é"]
    files = {f"{name}.py": "raise SystemExit('x;=1+1;\"=2')" for name in names}
    problem.judge("grade", write_class(problem, files), "--no-sandbox", "--output", "g.csv")
    content = (problem.path / "g.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbfid,") and content.count(b"\r\n") == len(names) + 1
    assert {"é", "'=1+1", "Zoë\\n=a"} < {row[0] for row in csv_rows(problem.path / "g.csv")}
    for delimiter in ",;":
        cells = [cell for row in csv_rows(problem.path / "g.csv", delimiter) for cell in row]
        assert not [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@"))]


@pytest.mark.slow
def test_an_edited_output_is_kept_as_a_backup(problem):
    command = "grade", write_class(problem, {"ana.py": WRONG}), "--no-sandbox", "--output", "g.csv"
    assert [problem.judge(*command).stderr for _ in range(2)] == ["", ""]
    output = problem.path / "g.csv"
    edited = output.read_bytes().replace(b",WA,", b",AC,")
    output.write_bytes(edited)
    assert "it is kept as g.csv.1.bak" in problem.judge(*command).stderr
    assert (problem.path / "g.csv.1.bak").read_bytes() == edited and b",WA," in output.read_bytes()


def test_scores_come_from_the_groups(problem):
    problem.case("2", "2 2\n", "4\n")
    groups = "groups: {small: {points: 30, cases: ['1']}, large: {points: 45.5, cases: ['2']}}"
    problem.configure("time_limit: 20s", groups)
    rows = graded(problem, write_class(problem, {"ana.py": ADD, "bo.py": "print(3)"}))
    assert [(row["score"], row["max_score"]) for row in rows.values()] == [(75.5, 75.5), (30, 75.5)]


@pytest.mark.slow
def test_a_checker_that_fails_gives_no_score(problem):
    problem.write("check.py", "import sys; 1 / int(open(sys.argv[2]).read())")
    problem.configure("time_limit: 20s", "checker: {program: check.py, protocol: testlib}")
    rows = graded(problem, write_class(problem, {"ana.py": ADD, "bo.py": WRONG}))
    assert [(row["verdict"], row["score"]) for row in rows.values()] == [("AC", 100), ("JE", None)]


@pytest.mark.slow
def test_the_sandbox_is_the_default(problem):
    skip_without_sandbox()
    cheat = f"print(open({str(problem.path / 'cases/1.out')!r}).read(), end='')"
    download = write_class(problem, {"ana.py": ADD, "bo.py": cheat})
    assert verdicts(graded(problem, download, sandbox=True)) == {"ana": "AC", "bo": "RTE"}
    assert verdicts(graded(problem, download)) == {"ana": "AC", "bo": "AC"}


def test_without_a_sandbox_nothing_is_run(problem):
    download = write_class(problem, {"ana.py": f"open({str(problem.path / 'ran')!r}, 'w')"})
    done = problem.judge(
        "grade", download, "--output", "g.csv", env=problem.environment | {"PATH": ""}
    )
    assert done.returncode == 2 and "the sandbox is not available" in done.stderr
    assert "--no-sandbox" in done.stderr
    assert not (problem.path / "ran").exists() and not (problem.path / "g.csv").exists()


@pytest.mark.slow
def test_a_link_is_not_followed(problem):
    reader = "import os; print(open(os.path.dirname(__file__) + '/a.txt').read(), end='')"
    download = write_class(problem, {"ana/hw.py": reader, "cy.py": ADD})
    (problem.path / "class/ana/a.txt").symlink_to(problem.path / "cases/1.out")
    (problem.path / "class/bo.py").symlink_to(problem.solution(ADD))
    rows = graded(problem, download)
    assert verdicts(rows) == {"ana": "JE", "bo": "JE", "cy": "AC"}
    assert "it is a link" in rows["ana"]["message"]


@pytest.mark.slow
def test_a_bad_entry_in_the_zip_affects_only_its_student(problem):
    link = zipfile.ZipInfo("bo/a.py")
    link.external_attr = 0o120777 << 16
    outside = problem.path.parent / "outside.py"
    entries = [("ana.py", ADD), (link, "/etc/passwd"), (f"cy/../../../../..{outside}", ADD)]
    problem.write("class.zip", zipped(entries))
    assert verdicts(graded(problem, "class.zip")) == {"ana": "AC", "bo": "JE", "cy": "JE"}
    assert not outside.exists()


@pytest.mark.slow
@needs("g++")
@needs("javac")
def test_compiled_programs_with_helper_files_in_the_sandbox(problem):
    skip_without_sandbox()
    java = "public class Hw { public static void main(String[] a) { Util.f(); } }"
    files = {
        "diazana_11_500_hw-1.cpp": '#include "util.h"\nint main() { f(); }',
        "diazana_11_501_util-1.h": "void f();",
        "diazana_11_502_util-1.cpp": '#include <cstdio>\nvoid f() { puts("3"); }',
        "libo_12_503_Hw-2.java": java.encode("utf-8-sig"),
        "libo_12_504_Util.java": "class Util { static void f() { System.out.println(3); } }",
        "odi_14_506_p.zip": zipped(
            {
                "src/a.cpp": f'#include "a.h"\n{CPP}',
                "include/a.h": "",
                "tempCodeRunnerFile.cpp": "x",
            }
        ),
        "ngcy_13_505_hw.cpp.txt": CPP,
    }
    rows = graded(problem, write_class(problem, files), sandbox=True)
    assert verdicts(rows) == {"diazana": "AC", "libo": "AC", "ngcy": "AC", "odi": "AC"}


@pytest.mark.slow
def test_a_problem_with_a_grader(problem):
    problem.write("grader.py", "import solution; print(solution.add(*map(int, input().split())))")
    problem.configure("time_limit: 20s", "graders: {python: grader.py}")
    files = {"ana/hw.py": "from util import add", "ana/util.py": "def add(a, b): return a + b"}
    files |= {"ana/grader.py": "print(0)", "bo.py": "def add(a, b): return a"}
    assert verdicts(graded(problem, write_class(problem, files))) == {"ana": "AC", "bo": "WA"}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["interactive", "custom-checker", "float-checker", "subtasks"])
def test_the_examples_accept_their_own_solutions(problem, name):
    example = ROOT / "examples" / name
    (problem.path / "class").mkdir()
    for source in (example / "solutions").glob("*.py"):
        shutil.copy(source, problem.path / "class")
    rows = graded(problem, "class", "-C", example, "--time-limit", "20s")
    assert set(verdicts(rows).values()) == {"AC"}


@pytest.mark.slow
def test_one_student_in_full(problem):
    download = write_class(problem, CLASS)
    done = problem.judge("grade", download, "--no-sandbox", "--student", "LÍ*o")
    assert "1 student," in done.stdout and 'File "libo/util.py", line 1' in done.stdout
    rerun = shlex.split(done.stdout.partition("rerun: ")[2].partition("\n")[0])
    assert "RTE libo on 1" in problem.judge(command=rerun).stdout
    done = problem.judge("grade", download, "--no-sandbox", "--student", "zed")
    assert done.returncode == 2 and "no student has this name; there are cy, di" in done.stderr


@pytest.mark.slow
def test_the_page_has_every_student(problem):
    download = write_class(problem, CLASS | {"<b>.py": ADD})
    arguments = "--no-sandbox", "--html", "class/page.html", "--output", "class/g.jsonl"
    for _ in range(2):
        problem.judge("grade", download, *arguments)
        assert len(json_rows(problem.path / "class/g.jsonl")) == len(CLASS) + 1
    page = (problem.path / "class/page.html").read_text()
    assert page.count('<tr><th scope="row">') == len(CLASS) + 1 and 'id="data"' in page
    assert "&lt;b&gt;" in page and "no file was handed in" in page


@pytest.mark.slow
def test_an_interrupt_keeps_the_earlier_grades(problem):
    started = problem.path / "started"
    download = write_class(problem, {"ana.py": ADD})
    problem.judge("grade", download, "--no-sandbox", "--output", "g.csv")
    earlier = (problem.path / "g.csv").read_bytes()
    problem.write("class/bo.py", f"import time; open({str(started)!r}, 'w'); time.sleep(20)")
    process = problem.start("grade", download, "--no-sandbox", "--output", "g.csv")
    wait_until(started.exists)
    process.send_signal(signal.SIGINT)
    assert finish(process).returncode == 130
    assert (problem.path / "g.csv").read_bytes() == earlier and not os.listdir(problem.temporary)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing"], "nothing: no such file or folder"),
        (["class/ana.py"], "give a folder, a .zip or a .jsonl file"),
        (["."], "is the problem's own folder"),
        (["empty"], "empty: has no submissions"),
        (["bad.zip"], "cannot unpack bad.zip: it is not a zip file"),
        (["class", "--output", "g.xlsx"], "its name must end in .csv or .jsonl"),
        (["class", "--output", "no/g.csv"], "its folder does not exist"),
        (["class", "--output", "roster.csv"], "a file that `judge grade` did not write"),
        (["class", "--output", "g.csv", "--student", "ana"], "--output needs every student"),
    ],
)
def test_a_mistake_gets_an_error_and_changes_nothing(problem, arguments, message):
    write_class(problem, {"ana.py": ADD})
    (problem.path / "empty").mkdir()
    problem.write("bad.zip", "<html>")
    roster = problem.write("roster.csv", "id,name\n")
    done = problem.judge("grade", *arguments, "--no-sandbox")
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr
    assert roster.read_text() == "id,name\n"
