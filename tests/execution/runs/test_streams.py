"""A run's input, output, stderr and scratch folder."""

import subprocess
import sys

import pytest
from support import ADD, JUDGE, MB, Folder, linux_only

# Prints the largest resident size in the tree of the command that it runs, in KiB.
MEASURED = [
    sys.executable,
    "-c",
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:]);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)",
    *JUDGE,
]


@linux_only
def test_endless_output_is_ole_in_constant_memory(problem):
    problem.solution("import os\nfor _ in range(30000): os.write(1, b'y\\n' * 32768)")
    *report, peak_kb = problem.judge(*problem.mode_options, command=MEASURED).stdout.splitlines()
    assert "OLE solutions/main.py on 1" in report
    assert int(peak_kb) * 1024 < 50 * MB


@pytest.mark.slow
@linux_only
@pytest.mark.only("fresh")
def test_large_files_are_normalized_and_compared_in_constant_memory(problem):
    problem.case("1", b"123456\r\n" * (8 * MB), b"1234567\n" * (7 * MB))
    problem.solution("import os\nfor _ in range(7 * 1024): os.write(1, b'1234567\\n' * 1024)")
    *report, peak_kb = problem.judge(command=MEASURED).stdout.splitlines()
    assert report[-1].startswith("OK")
    assert int(peak_kb) * 1024 < 50 * MB


def test_output_limit_is_exact(problem):
    problem.configure("time_limit: 20s", "output_limit: 1KB")
    problem.case("1", "1023\n", "x" * 1023 + "\n")
    problem.case("2", "1024\n", "x" * 1024 + "\n")
    problem.solution("print('x' * int(input()))")
    assert [row["verdict"] for row in problem.report()["results"]] == ["AC", "OLE"]


@pytest.mark.slow
def test_flood_of_stderr_is_judged_as_usual(problem):
    problem.configure("time_limit: 20s", "output_limit: 1KB")
    flood = "import os\nfor _ in range(100): os.write(2, b'.' * 2**20 + b'\\n')\n"
    problem.solution(flood + "print(3)", "a")
    problem.solution(flood + "import time; time.sleep(0.1); raise SystemExit('last line')", "b")
    passes, crashes = problem.report()["results"]
    assert passes["verdict"] == "AC"
    assert crashes["message"] == "exit status 1: last line"


def test_unread_input_is_not_an_error(problem):
    problem.case("1", "1 2\n" * MB, "3\n")
    assert problem.result("print(3)")["verdict"] == "AC"


def test_standard_streams_can_be_opened_by_name(problem):
    source = "open('/dev/stdout', 'w').write(str(len(open('/dev/stdin').read()) - 1) + '\\n')"
    assert problem.result(source)["verdict"] == "AC"


@linux_only
def test_writing_to_stdin_leaves_the_case_unchanged(problem):
    problem.result("open('/dev/stdin', 'w')")
    assert (problem.path / "cases/1.in").read_text() == "1 2\n"


def test_temporary_folder_may_be_relative(problem):
    problem.case("2", "2 1\n", "3\n")
    problem.solution(ADD)
    assert problem.report("-j1", env=problem.environment | {"TMPDIR": "."})["ok"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limit", "expected"), [("-f 1000", "`ulimit -f` is below"), ("-n 20", "lower -j")]
)
@pytest.mark.only("fresh")
def test_inherited_limit_that_gets_in_the_way_is_named(problem, limit, expected):
    for number in range(20):
        problem.solution(ADD, str(number))
    limited = ["sh", "-c", f'ulimit {limit}; exec "$@"', "sh", *JUDGE]
    assert expected in problem.judge("-j20", command=limited).stderr


@pytest.mark.parametrize(
    "mess",
    [
        "open('notes', 'w'); tempfile.mkstemp()",
        "os.makedirs('a/b'); open('a/b/c', 'w'); os.chmod('a/b', 0); os.chmod('a', 0)",
        "[(os.mkdir('d'), os.chdir('d')) for _ in range(1200)]",
        "os.rmdir(os.getcwd())",
        "os.chmod('.', 0o500)",
    ],
)
def test_each_run_gets_an_empty_scratch_folder(problem, mess):
    problem.case("2", "", "3\n")
    problem.solution(
        "import contextlib, os, tempfile\n"
        "assert not os.listdir() and os.stat('.').st_mode & 0o700 == 0o700\n"
        # The sandbox's scratch folder can be neither removed nor locked.
        f"with contextlib.suppress(OSError): {mess}\nprint(3)"
    )
    before = sorted(problem.path.rglob("*"))
    assert [row["verdict"] for row in problem.report("-j1")["results"]] == ["AC", "AC"]
    assert sorted(problem.path.rglob("*")) == before
    assert not list(problem.temporary.iterdir())


def test_each_run_gets_empty_streams_whatever_the_last_run_did(problem):
    messes = (
        "os.write(2, b'old')",
        "os.lseek(2, 99, 0); fcntl.fcntl(2, fcntl.F_SETFL, 0); fcntl.flock(1, fcntl.LOCK_EX)",
        "os.fchmod(1, 0o700); os.fchmod(2, 0o400)",
        "os.write(2, bytes(100_000))",
        "pass",
    )
    for number, mess in enumerate(messes, start=2):
        problem.case(str(number), f"0\n{mess}\n", f"{10 ** (9 - number)}\n")
    problem.solution(
        "import contextlib, fcntl, os, sys\n"
        "for stream in (1, 2):\n"
        "    status = os.fstat(stream)\n"
        "    assert (status.st_size, status.st_mode & 0o700) == (0, 0o600)\n"
        "assert fcntl.fcntl(2, fcntl.F_GETFL) & os.O_APPEND\n"
        "fcntl.flock(1, fcntl.LOCK_EX | fcntl.LOCK_NB)\n"
        "mess = sys.stdin.read().splitlines()[-1]\n"
        f"if mess not in {messes}: sys.exit(print(3))\n"
        f"print(10 ** (7 - {messes}.index(mess)), flush=True)\n"
        "with contextlib.suppress(PermissionError): exec(mess)"
    )
    assert [row["verdict"] for row in problem.report("-j1")["results"]] == ["AC"] * 6


@pytest.mark.only("fresh", "sandbox")
def test_program_does_not_inherit_ignored_signals(problem):
    problem.solution(
        "import signal\n"
        "for number in (signal.SIGQUIT, signal.SIGUSR1):\n"
        "    assert signal.getsignal(number) == signal.SIG_DFL\n"
        "print(3)"
    )
    ignoring = ["sh", "-c", 'trap "" QUIT USR1; exec "$@"', "sh", *JUDGE]
    assert problem.judge(*problem.mode_options, command=ignoring).returncode == 0


def test_special_characters_in_paths_are_not_passed_to_a_shell(tmp_path):
    folder = Folder(tmp_path / "my \"$(touch x)\" 'λύση' {source}" / "p")
    folder.case("a b; λ'", "1 2\n", "3\n")
    result = folder.solution(ADD, "it's `μ` & {python}") and folder.result()
    assert (result["verdict"], result["case"]) == ("AC", "a b; λ'")
    assert result["solution"] == "solutions/it's `μ` & {python}.py"


@linux_only
def test_full_disk_is_je(problem):
    mount = 'mount -t tmpfs -o size=2m tmpfs "$TMPDIR" && exec "$@"'
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"]
    if subprocess.run(["env", *private, "true"], env=problem.environment).returncode:
        pytest.skip("cannot mount a small file system")
    problem.case("1", "", "x" * 4 * MB + "\n")
    result = problem.result("print('x' * (4 << 20))", command=[*private, *JUDGE])
    assert result["verdict"] == "JE"
    assert "disk is full" in result["message"]
