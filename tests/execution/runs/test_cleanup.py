"""No process or temporary file is left behind, however the run or the judge ends."""

import json
import os
import signal
from pathlib import Path

import pytest
from support import ADD, finish, is_alive, linux_only, wait_until

pytestmark = linux_only


def solution_with_children(problem, then, new_session=True):
    """Write a solution that leaves a child and an orphan. Return the file that lists the pids."""
    log = problem.path / "pids"
    problem.solution(
        f"""
        import os, signal, time
        def linger():
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            os.write(writer, b"%9d " % os.getpid())
            time.sleep(60)
            os._exit(0)
        reader, writer = os.pipe()
        if not os.fork():
            linger()
        if not os.fork():
            if {new_session}:
                os.setsid()
            if not os.fork():
                linger()
            os._exit(0)
        pids = b"%d %d " % (os.getppid(), os.getpid()) + os.read(reader, 10) + os.read(reader, 10)
        with open("{log}.new", "wb") as file:
            file.write(pids)
        os.rename("{log}.new", "{log}")
        {then}"""
    )
    return log


@pytest.mark.parametrize(("then", "verdict"), [("print(3)", "AC"), ("time.sleep(60)", "TLE")])
@pytest.mark.only("fresh", "fast")
def test_children_are_killed_and_not_waited_for(problem, then, verdict):
    log = solution_with_children(problem, then)
    assert problem.result(None, "--time-limit", "0.6")["verdict"] == verdict
    assert [is_alive(pid) for pid in log.read_text().split()] == [False] * 4


@pytest.mark.parametrize(
    ("name", "whole_group"),
    [("SIGINT", True), ("SIGTERM", False), ("SIGHUP", True), ("SIGKILL", False), ("SIGKILL", True)],
)
@pytest.mark.only("fresh", "fast")
def test_nothing_survives_a_signal(problem, name, whole_group):
    log = solution_with_children(problem, "time.sleep(60)")
    judge = problem.start(
        *problem.mode_options,
        "--time-limit",
        "100",
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    )
    wait_until(log.exists)
    (os.killpg if whole_group else os.kill)(judge.pid, getattr(signal, name))
    wait_until(lambda: not any(map(is_alive, log.read_text().split())))
    assert finish(judge).returncode == (-9 if name == "SIGKILL" else 130)
    assert not list(problem.temporary.iterdir())


@pytest.mark.only("fresh")
def test_interrupt_reports_what_had_finished(problem):
    problem.solution(ADD, "first")
    log = solution_with_children(problem, "time.sleep(60)")
    judge = problem.start("--format", "json", "-j1")
    wait_until(log.exists)
    judge.send_signal(signal.SIGINT)
    report = json.loads(finish(judge).stdout)
    assert (report["ok"], report["status"]) == (False, 130)
    assert [(r["solution"], r["verdict"]) for r in report["results"]] == [
        ("solutions/first.py", "AC")
    ]


@pytest.mark.only("fresh", "fast")
def test_killing_the_launcher_kills_its_run_and_it_is_replaced(problem):
    log = solution_with_children(problem, "time.sleep(60)", new_session=False)
    problem.solution(ADD, "next")
    judge = problem.start(*problem.mode_options, "--format", "json", "-j1")
    wait_until(log.exists)
    launcher, *run = log.read_text().split()
    os.kill(int(launcher), signal.SIGKILL)
    report = json.loads(finish(judge).stdout)
    assert [row["verdict"] for row in report["results"]] == ["JE", "AC"]
    wait_until(lambda: not any(map(is_alive, run)))


@pytest.mark.slow
@linux_only
@pytest.mark.only("fresh", "fast")
@pytest.mark.parametrize(
    ("then", "verdict"), [("print(3)", "AC"), ("1 / 0", "RTE"), ("burn(20)", "TLE")]
)
def test_shared_memory_is_removed_after_the_run(problem, then, verdict):
    segment = Path("/dev/shm", f"judge-test-{os.urandom(8).hex()}")
    problem.solution(
        "from multiprocessing.shared_memory import SharedMemory\n"
        f"memory = SharedMemory({segment.name!r}, create=True, size=2**20)\n{then}"
    )
    try:
        result = problem.result(None, "--time-limit", "0.6" if verdict == "TLE" else "20")
        assert result["verdict"] == verdict
        assert verdict != "RTE" or "ZeroDivisionError" in result["message"]
        assert not segment.exists()
    finally:
        segment.unlink(missing_ok=True)
