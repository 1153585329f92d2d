"""A folder of sources is judged as one program."""

import pytest
from sums import JAVA_BODY, c_printing, java_main, results, verdicts, write_solutions
from support import ADD, needs


@pytest.mark.slow
@needs("gcc")
def test_folder_with_a_main_file_is_one_solution(problem):
    sources = {
        "native/main.c": c_printing("three()", '"lib/three.h"'),
        "native/lib/three.h": "int three(void);",
        "native/lib/three.c": "int three(void) { return 3; }",
        "native/plot.py": "",
        "wrong_answer/split/main.py": "import a",
        "wrong_answer/split/a.py": "print(4)",
    }
    write_solutions(problem, sources)
    assert verdicts(problem) == {"native": "AC", "wrong_answer/split": "WA"}
    problem.write("solutions/native/lib/three.c", "int three(void) { return 4; }")
    assert verdicts(problem, "native") == {"native": "WA"}


@pytest.mark.slow
@needs("javac")
def test_java_folder_in_packages(problem):
    sources = {
        "app/src/org/Main.java": f"package org; class Main {{ {java_main('lib.Sum.print();')} }}",
        "app/other.java": "package lib; public class Sum { "
        f"public static void print() {{ {JAVA_BODY} }} {java_main('')} }}",
    }
    write_solutions(problem, sources)
    assert verdicts(problem) == {"app": "AC"}


@pytest.mark.slow
def test_other_folders_get_a_note_and_are_judged_when_named(problem):
    problem.solution(ADD)
    wrong = ("lib/__init__.py", "lib/main.py", "wrong-answer/main.py", "old/a.py", "old/b.py")
    write_solutions(problem, dict.fromkeys((*wrong, "one/a.py", "two/main.py", "two/main.c"), ""))
    done = problem.judge()
    assert done.returncode == 0
    assert all(f"solutions/{name}/" in done.stderr for name in ("lib", "old", "one", "two"))
    assert verdicts(problem, "solutions/one/") == {"one": "WA"}
    assert "could start in a.py, b.py; call one of them main.py" in problem.refusal("old")
    assert "could be in c or python" in problem.refusal("two")
    assert "contains the whole problem" in problem.refusal("..")


def test_build_and_run_scripts_work_on_a_copy(problem):
    sources = {
        "good/build": '#!/bin/sh\nprintf "#!/bin/sh\\ncat $PWD/answer\\n" > run\n',
        "good/answer": "3\n",
        "bad/build": "#!/bin/sh\necho 'error: on purpose' >&2; exit 1\n",
    }
    write_solutions(problem, sources)
    found = results(problem, "good", "bad")
    assert found["good"]["verdict"] == "AC"
    assert (found["bad"]["verdict"], found["bad"]["message"]) == ("CE", "error: on purpose")
    assert not (problem.path / "solutions/good/run").exists()
