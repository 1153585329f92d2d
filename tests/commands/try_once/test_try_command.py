"""`judge try` with files and pipes."""

import re
import signal
import subprocess
import time

import pytest
from support import ADD, MB, PATIENCE_S, Folder, finish, needs, skip_without_sandbox

CAT = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read())"
FIGURES = r"time [\d.]+m?s, memory [\d.]+MB"
slow = pytest.mark.slow


def run_try(folder, *arguments, given=b"", **options):
    """Return the exit status, and stdout and stderr as bytes."""
    process = folder.start("try", *arguments, stdin=subprocess.PIPE, text=False, **options)
    try:
        stdout, stderr = process.communicate(given, timeout=PATIENCE_S)
    finally:
        process.kill()
    assert list(folder.temporary.iterdir()) == []
    return process.returncode, stdout, stderr


def last_line(stderr):
    return stderr.splitlines()[-1].decode()


def test_both_streams_pass_through_unchanged(problem):
    problem.write("cases/no-answer.in", "")
    problem.solution(f"{CAT}; print(end='\\0\\x1b[2J'); sys.stderr.buffer.write(b'\\xff\\x1b')")
    status, stdout, stderr = run_try(problem, "main", given=b"\xef\xbb\xbf1\r\n2")
    assert (status, stdout) == (0, b"1\n2\n\0\x1b[2J")
    assert re.fullmatch(b"\xff\x1b\njudge: " + FIGURES.encode() + b"\n", stderr)


def test_plain_folder_and_input_file_stay_as_they_are(tmp_path):
    folder = Folder(tmp_path / "plain")
    folder.write("a.py", f"{ADD}\ntry: open('/dev/stdin', 'w')\nexcept OSError: pass")
    given = folder.write("given", "1 2\n")
    assert run_try(folder, "a.py", "--input", "given", "--time-limit", "20s")[:2] == (0, b"3\n")
    assert given.read_text() == "1 2\n"
    assert sorted(path.name for path in folder.path.iterdir()) == ["a.py", "given"]


@slow
@pytest.mark.parametrize(
    ("ending", "verdict", "option"),
    [
        ("1 / 0", "RTE", "--time-limit=20s"),
        ("import time; time.sleep(30)", "TLE", "--time-limit=500ms"),
        ("b'x' * (200 << 20)", "MLE", "--memory-limit=64MB"),
        ("for _ in range(70): print('x' * 2**20)", "OLE", "--time-limit=20s"),
    ],
)
def test_failure_keeps_all_output_and_ends_with_the_verdict(problem, ending, verdict, option):
    start = "import sys; print('out', flush=True); print('e\\n' * 10**6, file=sys.stderr)"
    problem.solution(f"{start}\n{ending}")
    status, stdout, stderr = run_try(problem, "main", option)
    assert status == 1 and stdout.startswith(b"out\n") and stderr.startswith(b"e\n" * 10**6)
    assert re.fullmatch(rf"judge: {verdict}: .*; {FIGURES}", last_line(stderr))


@slow
def test_huge_stderr_is_whole(problem):
    problem.solution(
        "import os, time\nfor _ in range(80): os.write(2, b'e' * 2**20); time.sleep(0.002)"
    )
    status, _, stderr = run_try(problem, "main")
    assert status == 0 and stderr.index(b"\n") == 80 * MB


@slow
def test_traceback_names_the_users_file_and_the_program_runs_once(problem):
    counter = problem.path / "counter"
    source = problem.solution(f"open({str(counter)!r}, 'a').write('x')\n1 / 0")
    _, _, stderr = run_try(problem, "main")
    assert f'File "{source}", line 2'.encode() in stderr
    assert b"\nsolutions/main.py:2: ZeroDivisionError" in stderr
    assert counter.read_text() == "x"


@slow
def test_open_pipe_can_talk_to_the_program_and_waiting_does_not_count(problem):
    problem.solution("import sys\nfor line in sys.stdin.buffer: print(line, flush=True)")
    process = problem.start("try", "main", "--time-limit", "500ms", stdin=subprocess.PIPE)
    for sent, got in (("\ufeff1\r\n", r"b'1\n'"), ("2\r\n", r"b'2\n'")):
        print(sent, end="", file=process.stdin, flush=True)
        assert process.stdout.readline() == got + "\n"
        time.sleep(0.5)
    assert finish(process).returncode == 0


@slow
def test_sleep_is_too_slow_even_while_the_input_is_open(problem):
    problem.solution("import time; time.sleep(30)")
    with problem.start("try", "main", "--time-limit", "200ms", stdin=subprocess.PIPE) as process:
        assert "TLE" in process.stderr.read()


@slow
def test_slow_reader_does_not_count_and_a_closed_pipe_is_quiet(problem):
    problem.solution("print('x\\n' * 10**6)")
    with problem.start("try", "main", "--time-limit", "500ms") as process:
        assert process.stdout.readline() == "x\n"
        time.sleep(1)
        process.stdout.close()
        assert re.fullmatch(f"judge: {FIGURES}\n", process.stderr.read())
    assert process.returncode == 0


@slow
def test_interrupt_keeps_the_output_so_far(problem):
    problem.solution("import time; print('started', flush=True); time.sleep(30)")
    process = problem.start("try", "main")
    assert process.stdout.readline() == "started\n"
    process.send_signal(signal.SIGINT)
    assert finish(process).returncode == 130
    assert list(problem.temporary.iterdir()) == []


@slow
@pytest.mark.parametrize("sandbox", [(), ("--sandbox",)])
def test_output_file_goes_to_stdout_and_printed_text_to_stderr(problem, sandbox):
    if sandbox:
        skip_without_sandbox()
    problem.solution("print('debug'); open('sum.out', 'w').write(open('sum.in').read())")
    status, stdout, stderr = run_try(problem, "main", "--file-io", "sum", *sandbox, given=b"7\r\n")
    assert (status, stdout) == (0, b"7\n") and stderr.startswith(b"debug\n")


@slow
def test_program_that_uses_files_is_told_the_option(problem):
    problem.solution("open('sum.out', 'w').write('3')\nif False: open('sum.in')")
    status, _, stderr = run_try(problem, "main", given=b"1 2\n")
    assert status == 0 and b"--file-io sum" in stderr


@slow
@needs("gcc")
def test_compile_error_shows_all_the_messages(problem):
    problem.write("solutions/a.c", "".join(f"int f{n}() {{ return x{n}; }}\n" for n in range(40)))
    status, stdout, stderr = run_try(problem, "a")
    assert (status, stdout) == (1, b"") and b"x39" in stderr
    assert last_line(stderr).startswith("judge: CE")


@slow
@needs("gcc")
def test_crash_names_its_line_and_debug_finds_undefined_behaviour(problem):
    source = '#include <stdio.h>\nint main() { int n; volatile int *p = 0; scanf("%d", &n);\n'
    problem.write(
        "solutions/a.c",
        source + 'puts("once"); fflush(0);\nif (n == 1) *p = 1;\nprintf("%d", n * n); }',
    )
    status, stdout, stderr = run_try(problem, "a", given=b"1")
    assert (status, stdout) == (1, b"once\n") and b"solutions/a.c:4: " in stderr
    assert run_try(problem, "a", given=b"100000")[0] == 0
    status, _, stderr = run_try(problem, "a", "--debug", given=b"100000")
    assert status == 1 and b"solutions/a.c:5: " in stderr
    assert b"/sources-" not in stderr


@slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("main --input missing", "--input missing: no such file"),
        ("main --input cases", "--input cases: is a folder"),
        ("main cases/1.in", "put --input before it"),
        ("wrong_answer", "has 2 solutions"),
    ],
)
def test_mistake_in_the_command_line(problem, arguments, message):
    for name in ("main", "wrong_answer/a", "wrong_answer/b"):
        problem.solution(ADD, name)
    done = problem.judge("try", *arguments.split())
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr
