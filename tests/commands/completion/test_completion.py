"""Shell completion: which words the judge offers, and what real shells make of them."""

import os
import pty
import shlex
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest
from support import ADD, JUDGE, ROOT, needs, wait_until

FOLDERS = (path.parent.name for path in ROOT.glob("judge/commands/*/main.py"))
COMMANDS = sorted(name.replace("try_once", "try") for name in FOLDERS)
SHELLS = {
    "bash": (["--norc", "-i"], 'eval "$(judge completion bash)"'),
    "zsh": (["-f", "-i"], 'eval "$(judge completion zsh)"'),
    "fish": (["--no-config", "-i"], "judge completion fish | source"),
}
# Completion is done by the real judge. Any other command only records its arguments.
RECORDING_JUDGE = f"""#!/bin/sh
if [ -n "$_ARGCOMPLETE" ] || [ "$1" = completion ]; then exec {shlex.join(JUDGE)} "$@"; fi
printf '%s\\n' "$@" > "$HOME/draft" && mv "$HOME/draft" "$HOME/arguments"
"""


@pytest.fixture
def problem(problem):
    problem.solution(ADD, "fast")
    problem.case("large/big one", "", "")
    for name in ("A.cpp", "A.in", "my file.py", "it's (1).cpp", "other folder/B.cpp", ".A.cpp"):
        problem.write(name, "")
    return problem


def offered(problem, line):
    """Return the words that the judge offers to fish when the cursor is at the end of `line`."""
    answer = problem.temporary / "answer"
    variables = {
        "_ARGCOMPLETE": "1",
        "_ARGCOMPLETE_SHELL": "fish",
        "_ARGCOMPLETE_IFS": "\n",
        "_ARGCOMPLETE_SUPPRESS_SPACE": "1",
        "_ARGCOMPLETE_STDOUT_FILENAME": str(answer),
        "COMP_LINE": line,
        "COMP_POINT": str(len(line)),
    }
    assert problem.judge(env=problem.environment | variables).returncode == 0
    return answer.read_text().splitlines()


def test_the_first_word_is_a_command_a_source_or_a_folder(problem):
    files = ["A.cpp", "my file.py", "it's (1).cpp", "other folder/", "cases/", "solutions/"]
    assert sorted(offered(problem, "judge ")) == sorted(COMMANDS + files)


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_offers_its_options(problem, command):
    assert "--help" in offered(problem, f"judge {command} --")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("judge A.cpp --wa", ["--watch"]),
        ("judge A.cpp c", ["cases/"]),
        ("judge --vers", ["--version"]),
        ("judge help st", ["stress"]),
        ("judge -C . stress --ro", ["--rounds"]),
        ("judge stress --save check --ro", ["--rounds"]),
        ("judge run --format j", ["json", "junit"]),
        ("judge run --checker tok", ["tokens", "tokens-nocase"]),
        ("judge run --time-limit ", []),
        ("judge run f", ["fast"]),
        ("judge run A.cpp --fast A", ["A.cpp"]),
        ("judge run --case ", ["1", "large/big one"]),
        ("judge -C ", ["cases/", "other folder/", "solutions/"]),
        ("judge -C 'other folder' run ", ["B.cpp"]),
        ("judge -C missing run ", []),
        ("judge add x --input A", ["A.cpp", "A.in"]),
        ("judge add A", ["A.cpp"]),
        ("judge try --debug A", ["A.cpp"]),
        ("judge try f", ["fast"]),
        ("judge try A.cpp --input A.i", ["A.in"]),
        ("judge run --cases-from A.i", ["A.in"]),
        ("judge completion ", ["bash", "zsh", "fish"]),
    ],
)
def test_offered_words(problem, line, expected):
    assert offered(problem, line) == expected


@pytest.mark.slow
def test_the_cases_of_a_loose_file(problem):
    for name in ("A.py", "A1.in", "A1.out", "B.py", "B1.in", "B1.out"):
        problem.write(f"../round/{name}", "")
    (name,) = offered(problem, "judge -C ../round B.py --case ")
    assert name == problem.report("-C", "../round", "B.py")["results"][0]["case"]


@pytest.mark.slow
def test_mistakes_do_not_stop_completion_or_write_a_page(problem):
    problem.configure("zzz: 1")
    assert offered(problem, "judge run --html page.html --zzz A") == ["A.cpp"]
    offered(problem, "judge run --html page.html --jobs none A")
    assert not (problem.path / "page.html").exists()


@contextmanager
def interactive_shell(problem, command):
    """Start a shell in a terminal, and yield a function that types into it."""
    master, terminal = pty.openpty()

    def discard_output():
        with suppress(OSError):
            while os.read(master, 4096):
                pass

    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    shell = problem.start(command=command, preexec_fn=lambda: os.login_tty(terminal), **streams)
    os.close(terminal)
    reader = threading.Thread(target=discard_output, daemon=True)
    reader.start()
    try:
        yield lambda keys: os.write(master, keys.encode())
    finally:
        shell.kill()
        shell.wait()
        reader.join(5)
        os.close(master)


@pytest.mark.slow
@pytest.mark.parametrize("shell", [pytest.param(name, marks=needs(name)) for name in SHELLS])
def test_tab_in_a_real_shell(problem, shell):
    problem.write("../home/bin/judge", RECORDING_JUDGE).chmod(0o755)
    problem.write("../home/mine.cpp", "")
    home = problem.path.parent / "home"
    problem.environment |= {"HOME": str(home), "PATH": f"{home}/bin:{os.environ['PATH']}"}
    # Newer versions of fish wait for a real terminal to answer their questions.
    problem.environment |= {"TERM": "xterm", "fish_features": "no-query-term"}
    options, set_up = SHELLS[shell]
    with interactive_shell(problem, [shell, *options]) as type_keys:
        type_keys(f"{set_up}\n")
        for keys, expected in [
            ("A\t--wat\t", ["A.cpp", "--watch"]),
            ("stre\t--format=js\t", ["stress", "--format=json"]),
            ("my\tit\t", ["my file.py", "it's (1).cpp"]),
            ("run oth\tB\t", ["run", "other folder/B.cpp"]),
            ("run 'my f\t", ["run", "my file.py"]),
            ("run ~/mi\t", ["run", f"{home}/mine.cpp"]),
            ("-C other\\ f\t", ["-C", "other folder/"]),
            ("run --case large/\t", ["run", "--case", "large/big one"]),
        ]:
            type_keys(f"judge {keys}\n")
            wait_until((home / "arguments").exists)
            arguments = (home / "arguments").read_text().splitlines()
            # zsh removes the slash after a folder that ends the line.
            assert [each.rstrip("/") for each in arguments] == [e.rstrip("/") for e in expected]
            (home / "arguments").unlink()
