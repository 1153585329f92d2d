"""Measuring with `ps`, as the judge does on systems without /proc."""

import os
import subprocess

import pytest
from support import ADD, linux_only, needs

from judge.execution.launcher import procfs


@pytest.mark.slow
@needs("ps")
@pytest.mark.only("fresh")
def test_fallback_gives_the_same_verdicts_and_says_what_is_less_exact(problem):
    problem.environment["JUDGE_PORTABLE"] = "1"
    problem.configure("time_limit: 0.5", "memory_limit: 32MB", "output_limit: 1MB")
    problem.solution(ADD)
    for name, source in {
        "wrong_answer/a": "print(4)",
        "run_time_error/a": "1 / 0",
        "time_limit_exceeded/spins": "burn(20)",
        "time_limit_exceeded/sleeps": "import time; time.sleep(20)",
        "memory_limit_exceeded/briefly": "len(b'x' * (32 << 20)); print(3)",
        "memory_limit_exceeded/for_good": "import time; held = b'x' * (32 << 20); time.sleep(20)",
    }.items():
        problem.solution(source, name)
    done = problem.judge()
    assert "OK: 1 of 1 solution passed, 6 of 6 must-fail solutions caught" in done.stdout
    assert "idle time is an estimate" in done.stderr


@linux_only
def test_children_are_found_without_the_kernels_list():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
        assert child.pid in procfs.children_by_parent()[os.getpid()]
