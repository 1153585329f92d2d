"""Making the inputs and answers that a standard package leaves out, and caching them."""

import fcntl
import os
import signal

import pytest
from polygon_packages import generated
from support import ADD, finish, needs, skip_without_sandbox, wait_until

from judge.formats.polygon.cache import evict

INTERACTOR = """\
import sys
print(open(sys.argv[1]).read().strip(), flush=True)
open(sys.argv[2], "w").write(input() + "\\n")
"""


def test_missing_files_are_made_once_and_kept_outside_the_package(package):
    package.make_standard("gen 5 7")
    before = package.save().contents()
    assert "generating 1 input" in package.judge().stderr
    assert package.cached() == {"01.a": "3\n", "02": "5 7\n", "02.a": "12\n"}
    again = package.judge()
    assert (again.returncode, again.stderr) == (0, "")
    assert package.contents() == before


def test_loading_for_tab_completion_runs_nothing(package):
    package.make_standard("gen 5 7")
    assert not package.save().load(unfinished=True).cases[1].input.exists()


@pytest.mark.slow
def test_only_the_selected_cases_are_made(package):
    package.make_standard("gen 5 7", "gen 1 1")
    assert package.save().verdicts("--case", "03") == {"main.py": ["AC"]}
    assert set(package.cached()) == {"03", "03.a"}


@pytest.mark.slow
def test_a_change_remakes_what_depends_on_it(package):
    package.make_standard("gen 5")
    package.resource("lib.py", "N = 1")
    package.write("files/gen.py", "import sys, lib; print(sys.argv[1], lib.N)")
    package.save().judge()
    for name, content, inputs, answers in [
        ("tests/01", "2 2\n", False, "1 answer"),
        ("solutions/main.py", ADD + " # edited", False, "2 answers"),
        ("files/gen.py", "import sys, lib; print(lib.N, sys.argv[1])", True, "1 answer"),
        ("files/lib.py", "N = 2", True, "2 answers"),
    ]:
        package.write(name, content)
        done = package.judge()
        assert (done.returncode, "generating 1 input" in done.stderr) == (0, inputs)
        assert f"making {answers}" in done.stderr
    assert "generating 1 input" in package.save("gen 5", "gen 6").judge().stderr


@pytest.mark.slow
def test_a_damaged_file_is_made_again(package):
    package.make_standard()
    package.save().judge()
    next(package.cache.rglob("01.a")).write_text("4\n")
    assert package.verdicts() == {"main.py": ["AC"]}
    assert package.cached() == {"01.a": "3\n"}


@pytest.mark.slow
def test_an_answer_without_its_input_is_not_used(package):
    package.tests += [generated("gen 5 7")]
    package.write("tests/02.a", "999\n")
    assert package.save().verdicts() == {"main.py": ["AC", "AC"]}


@pytest.mark.slow
def test_arguments_reach_the_generator_without_a_shell(package):
    package.make_standard(r"gen $HOME;a * &quot;b  c&quot; 'd \e #f")
    package.write("files/gen.py", "import sys; print(*sys.argv[1:], sep='/')")
    package.tagged("main.py", "main", "print(1)")
    package.save().judge()
    assert package.cached()["02"] == "$HOME;a/*/b  c/'d/\\e/#f\n"


@pytest.mark.slow
def test_one_call_writes_several_files(package):
    package.tests += [generated("gen", f'from-file="{number}"') for number in (2, 3)]
    code = "import os\nfor name in ('2', '003'): open(name, 'w').write(f'{os.getpid()} 1')"
    package.write("files/gen.py", code)
    assert package.save().verdicts() == {"main.py": ["AC"] * 3}
    assert package.cached()["02"] == package.cached()["03"]


@pytest.mark.slow
def test_line_ends_and_spaces_are_those_of_polygon(package):
    package.make_standard("gen")
    package.write("tests/01", "1 2\r\n")
    package.write("files/gen.py", r"print('\n 1  2 \r\n\n3\n')")
    package.tagged("main.py", "main", "print(open(0, 'rb').read())")
    package.properties = '<property name="tests-wellformed" value="true"/>'
    assert package.save().report()["ok"]
    assert (package.cached()["01.a"], package.cached()["02"]) == ("b'1 2\\n'\n", "1 2\n\n3\n")


@pytest.mark.slow
def test_answers_come_from_the_output_file(package):
    package.make_standard()
    package.judging = 'input-file="a.in" output-file="a.out"'
    code = "print(sum(map(int, open('a.in').read().split())), file=open('a.out', 'w')); print(9)"
    package.tagged("main.py", "main", code)
    assert package.save().report()["ok"]
    assert package.cached() == {"01.a": "3\n"}


@pytest.mark.slow
def test_the_answer_of_an_interactive_problem_is_what_the_interactor_writes(package):
    package.make_standard("gen 5 7")
    package.assets = f"<interactor>{package.source('files/talk.py', INTERACTOR)}</interactor>"
    package.tagged("wrong.py", "wrong-answer", "input(); print(3)")
    assert package.save().verdicts() == {"main.py": ["AC", "AC"], "wrong.py": ["AC", "WA"]}
    assert package.cached()["02.a"] == "12\n"
    package.tagged("main.py", "main", "raise SystemExit(5)")
    assert "solutions/main.py failed" in package.save().refusal()


@pytest.mark.slow
def test_the_main_solution_makes_the_answers_in_the_sandbox(package):
    skip_without_sandbox()
    package.make_standard()
    package.tagged("main.py", "main", f"import os; print(os.path.exists('{package.path}/tests'))")
    assert package.save().report("--sandbox")["ok"]
    assert package.cached() == {"01.a": "False\n"}
    assert package.report()["ok"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("test", "file", "code", "message"),
    [
        (generated("nothing 1"), "", "", "problem.xml:13: cmd: no <executable> is called"),
        (generated("gen &quot;1"), "", "", "problem.xml:13: cmd: a quote in"),
        (generated("gen 1 | gen"), "", "", "problem.xml:13: cmd: `gen 1 | gen` needs a shell"),
        (generated("gen", 'from-file="../x"'), "", "", "did not write the file `../x`"),
        ("<test/>", "", "", "problem.xml:13: tests/02 is missing"),
        (generated("gen"), "files/gen.py", "exit(3)", "13: cannot generate test 02: files/gen.py"),
        (generated("gen"), "solutions/main.py", "exit(3)", "cannot make the answer of test 0"),
        (generated("gen"), "solutions/main.py", "", "every answer is empty"),
    ],
)
def test_a_failure_stops_the_judging(package, test, file, code, message):
    package.make_standard()
    package.tests.append(test)
    if file:
        package.write(file, code)
    assert message in package.save().refusal()
    assert message in package.refusal()


@pytest.mark.slow
def test_two_judges_at_once_use_the_same_files(package):
    package.make_standard(*(f"gen {number}" for number in range(6)))
    package.write("files/gen.py", "import os; print(os.getpid(), 1)")
    package.save()
    assert [each.returncode for each in map(finish, [package.start(), package.start()])] == [0, 0]
    assert package.judge().stderr == ""


@pytest.mark.slow
def test_a_killed_judge_leaves_no_partial_input(package, tmp_path):
    started = tmp_path / "started"
    package.make_standard("gen")
    wait = f"if not os.path.exists('{started}'): open('{started}', 'w'); time.sleep(20)"
    package.write(
        "files/gen.py", f"import os, time\nprint(5, end=' ', flush=True)\n{wait}\nprint(7)"
    )
    process = package.save().start()
    wait_until(started.exists)
    process.send_signal(signal.SIGKILL)
    finish(process)
    assert package.report()["ok"]
    assert package.cached()["02"] == "5 7\n"


@pytest.mark.slow
def test_without_a_cache_folder_the_files_are_temporary(package):
    package.make_standard("gen 5 7")
    package.cache.write_text("not a folder")
    assert package.save().report()["ok"]
    assert not [*package.temporary.iterdir()]


def test_old_entries_are_removed_unless_they_are_in_use(tmp_path):
    names = ["aa/in-use", "aa/.new-1", "bb/old", "bb/new", "bb/.new-2"]
    for age, name in enumerate(names):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "01").write_bytes(bytes(100_000))
        os.utime(tmp_path / name, (age, age))
    descriptor = os.open(tmp_path / "aa", os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_SH)
    evict(tmp_path, max_bytes=250_000)
    os.close(descriptor)
    left = [name for name in names if (tmp_path / name).exists()]
    assert left == ["aa/in-use", "aa/.new-1", "bb/new"]


@pytest.mark.slow
@needs("gcc")
def test_the_printf_format_of_windows_gets_a_warning(package):
    package.make_standard()
    package.solutions.clear()
    code = '#include <stdio.h>\nint main(void) { printf("%I64d", 3LL); }\n'
    package.tagged("main.c", "main", code, "c.gcc")
    assert "warning: solutions/main.c uses %I64d" in package.save().judge().stderr


def test_missing_answers_are_made_without_solutions_too(package):
    package.make_standard("gen 4 5")
    package.tagged("old.py", "do-not-run", "")
    problem = package.save().load(without_solutions=True, makes_missing_cases=True)
    assert problem.solutions == () and "do-not-run" not in str(package.notes)
    assert [case.answer.read_text() for case in problem.cases] == ["3\n", "9\n"]
