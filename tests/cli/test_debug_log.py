"""JUDGE_LOG=debug shows each command that is run, and each error that is not reported."""

import json
import os
import re
import subprocess
import sys

from support import ADD, finish, needs, skip_without_sandbox


def debug(problem, *arguments, **options):
    problem.environment["JUDGE_LOG"] = "debug"
    return problem.judge(*arguments, **options)


def commands_in(log):
    return re.findall(r"^judge: debug: \S+ run \d+: \$ (.*)$", log, re.M)


@needs("bash")
def test_logged_command_can_be_pasted_and_is_safe_on_a_terminal(problem):
    source = f"import sys; sys.stderr.write('\\x1b[2J\\nforged'); {ADD}"
    problem.solution(source, "it's $HOME \x1b[31m")
    done = debug(problem, "run", "--format", "json")
    assert json.loads(done.stdout)["ok"]
    assert "run 1: exit status 0 (fresh process, " in done.stderr
    assert "end of stderr: \\x1b[2J\\nforged" in done.stderr
    lines = done.stderr.splitlines()
    assert all(line.isprintable() and line.startswith("judge: debug: ") for line in lines)
    (command,) = commands_in(done.stderr)
    pasted = subprocess.run(["bash", "-c", command], capture_output=True, text=True, timeout=60)
    (answer,) = problem.path.glob("cases/*.out")
    assert pasted.stdout == answer.read_text()


def test_log_says_how_each_run_started_and_ended(problem):
    problem.solution(ADD, "right")
    problem.solution("import os; os.abort()", "aborts")
    problem.solution("print(", "broken")
    log = debug(problem, "run", "--fast").stderr
    assert "exit status 0 (forked, " in log
    assert "killed by SIGABRT (fresh process, " in log
    assert "could not be forked: SyntaxError" in log


def test_log_shows_a_program_that_cannot_start(problem):
    problem.configure("languages:", "  python:", "    run: /missing/python {source}")
    problem.solution(ADD)
    assert "failed: StartError: No such file" in debug(problem).stderr


def test_log_shows_both_sides_of_an_interaction(problem):
    problem.configure("time_limit: 20s", "interactor: {program: talk.py, protocol: testlib}")
    problem.write("talk.py", "print('1 2', flush=True); input()")
    problem.solution(ADD)
    log = debug(problem).stderr
    solution, interactor = commands_in(log)
    assert "main.py" in solution and "talk.py" in interactor
    assert "run 1: exit status 0" in log and "run 2: exit status 0" in log


def test_log_shows_the_sandbox(problem):
    skip_without_sandbox()
    problem.solution(ADD)
    log = debug(problem, "run", "--sandbox").stderr
    assert re.search(r"in the sandbox: \S*bwrap --unshare-all .*main\.py", log)


def test_log_replaces_the_status_line(problem):
    problem.solution(ADD)
    problem.environment |= {"JUDGE_LOG": "debug", "TERM": "xterm"}
    screen, terminal = os.openpty()
    try:
        assert finish(problem.start(stderr=terminal)).returncode == 0
        os.write(terminal, b"end")
        shown = b""
        while not shown.endswith(b"end"):
            shown += os.read(screen, 65536)
    finally:
        os.close(screen)
        os.close(terminal)
    *lines, _ = shown.split(b"\r\n")
    assert lines and all(line.startswith(b"judge: debug: ") and b"\r" not in line for line in lines)


def test_log_that_cannot_be_written_changes_no_verdict(problem):
    problem.solution(ADD)
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed_pipe:
        assert debug(problem, stderr=closed_pipe).returncode == 0


def test_unknown_value_gets_a_note(problem):
    problem.solution(ADD)
    problem.environment["JUDGE_LOG"] = "1"
    done = problem.judge()
    assert done.returncode == 0
    assert done.stderr == (
        "judge: note: JUDGE_LOG=1 is ignored; the only known value is JUDGE_LOG=debug\n"
    )


def test_log_is_silent_and_not_loaded_by_default(problem):
    problem.solution(ADD)
    problem.environment.pop("JUDGE_LOG", None)
    stderr = problem.judge(command=[sys.executable, "-X", "importtime", "-m", "judge"]).stderr
    assert "judge.log" in stderr
    assert not re.search(r"judge: debug|command_log| logging$", stderr, re.M)
