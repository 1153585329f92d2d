"""On a system where the judge cannot work, it gives one clear error."""

import os
import subprocess
import sys

import pytest
from support import ADD, JUDGE, linux_only, needs


@pytest.mark.parametrize(
    "fake_windows",
    ["del signal.SIGHUP", "sys.modules['resource'] = None", "sys.modules['fcntl'] = None"],
)
@pytest.mark.parametrize("arguments", [[], ["init", "new"], ["--help"]])
def test_windows_is_told_to_use_wsl(problem, fake_windows, arguments):
    start = f"import runpy, signal, sys; {fake_windows}; runpy.run_module('judge')"
    done = problem.judge(*arguments, command=[sys.executable, "-c", start])
    assert (done.returncode, done.stdout) == (2, "")
    assert "WSL 2" in done.stderr and len(done.stderr.splitlines()) == 1


def closing(streams):
    return ["sh", "-c", f'exec "$@" {streams}', "sh", *JUDGE]


def test_add_with_stdin_closed_is_an_error(problem):
    problem.solution(ADD)
    done = problem.judge("add", "x", command=closing("<&-"))
    assert done.returncode == 2 and "stdin is closed" in done.stderr
    assert not (problem.path / "cases/x.in").exists()


@pytest.mark.parametrize("streams", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_closed_streams_change_no_verdict(problem, streams):
    problem.solution(ADD)
    assert problem.judge(command=closing(streams)).returncode == 0
    problem.solution("print(4)")
    assert problem.judge(command=closing(streams)).returncode == 1


@linux_only
@needs("setpriv")
@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to become a user with no processes")
@pytest.mark.parametrize("max_processes", range(1, 9))
def test_too_few_processes_give_a_plain_error(problem, max_processes):
    problem.case("2", "2 1\n", "3\n")
    problem.environment["PYTHONDONTWRITEBYTECODE"] = "1"
    problem.solution(f"open('litter', 'w'); {ADD}")
    # The limit counts all of a user's processes, so each test runs as a different user.
    user = ["setpriv", f"--reuid={61000 + max_processes}", "--securebits=+no_setuid_fixup"]
    user += [f"--{kind}-caps=+dac_override" for kind in ("inh", "ambient")]
    if subprocess.run([*user, "true"]).returncode:
        pytest.skip("cannot become another user")
    done = problem.judge("-j2", command=[*user, "prlimit", f"--nproc={max_processes}", *JUDGE])
    assert done.returncode in (0, 2)
    assert done.returncode == 0 or "refuses to start another process" in done.stdout + done.stderr
    assert not list(problem.temporary.iterdir())


def test_two_problem_folders_are_refused(problem):
    problem.solution(ADD)
    assert "-C is given twice (a and b)" in problem.refusal("-C", "a", "-C", "b")
    assert problem.judge("-C", ".", "run", "-C", ".").returncode == 0
