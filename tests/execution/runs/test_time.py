"""A run's time is its CPU time plus its idle time. Waiting for a core does not count."""

import os
import subprocess
import sys

import pytest
from support import linux_only

SHORT = ("--time-limit", "0.3")

TOO_MUCH_WORK = {
    "spins": "burn(20)",
    "catches the signals": """
        import signal
        signal.signal(signal.SIGXCPU, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        burn(20)""",
    "works in a child": """
        import os
        if not os.fork():
            burn(20)
            os._exit(0)
        os.wait()""",
    "splits the work over children": """
        import os
        for _ in range(8):
            if not os.fork():
                burn(0.1)
                os._exit(0)
        for _ in range(8):
            os.wait()""",
    "works in children that nobody reaps": """
        import os, signal
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        for _ in range(12):
            done, held = os.pipe()
            if not os.fork():
                burn(0.1)
                os._exit(0)
            os.close(held)
            os.read(done, 1)""",
    "works in brief children that nobody reaps": """
        import os, signal
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        for _ in range(300):
            done, held = os.pipe()
            if not os.fork():
                burn(0.005)
                os._exit(0)
            os.close(held)
            os.read(done, 1)
            os.close(done)""",
    "works in an orphan": """
        import os
        done, held = os.pipe()
        if not os.fork():
            os.setsid()
            if not os.fork():
                burn(2)
            os._exit(0)
        os.close(held)
        os.read(done, 1)""",
}

TOO_MUCH_IDLING = {
    "sleeps": "import time; time.sleep(20)",
    "sleeps many times": "import time\nfor _ in range(2000): time.sleep(0.001)",
    "blocks": "import os, signal; signal.alarm(20); os.read(os.pipe()[0], 1)",
    "waits for a sleeping thread": """
        import threading, time
        thread = threading.Thread(target=time.sleep, args=(20,))
        thread.start()
        thread.join()""",
    "waits for a sleeping child": "import subprocess; subprocess.run(['sleep', '20'])",
}

WITHIN_THE_LIMIT = {
    "one thread": "burn(0.2)",
    "a worker thread": """
        import threading
        thread = threading.Thread(target=burn, args=(0.2,))
        thread.start()
        thread.join()""",
    "many short threads": """
        import threading
        for _ in range(40):
            thread = threading.Thread(target=burn, args=(0.004,))
            thread.start()
            thread.join()""",
    "a child": """
        import os
        if not os.fork():
            burn(0.2)
            os._exit(0)
        os.wait()""",
}


def solution_that_then_answers(problem, source):
    path = problem.solution(source)
    path.write_text(path.read_text() + "print(3)\n")


@pytest.fixture
def busy_core():
    """Start five busy loops on one core, and yield options that put the judge on that core."""
    core = min(os.sched_getaffinity(0))
    pin = {"preexec_fn": lambda: os.sched_setaffinity(0, {core})}
    spin = "import os, signal; signal.alarm(60); os.setsid()\nwhile True: pass"
    loops = [subprocess.Popen([sys.executable, "-c", spin], **pin) for _ in range(5)]
    yield pin
    for loop in loops:
        loop.kill()
        loop.wait()


@pytest.mark.slow
@pytest.mark.parametrize("name", TOO_MUCH_WORK)
def test_too_much_work_is_tle(problem, name):
    solution_that_then_answers(problem, TOO_MUCH_WORK[name])
    result = problem.result(None, *SHORT)
    assert result["verdict"] == "TLE"
    assert 0.3 < result["cpu_s"] < 10


@pytest.mark.parametrize("name", TOO_MUCH_IDLING)
def test_idling_past_the_limit_is_tle_and_says_so(problem, name):
    solution_that_then_answers(problem, TOO_MUCH_IDLING[name])
    result = problem.result(None, *SHORT)
    assert result["verdict"] == "TLE"
    assert "idle" in result["message"]


@pytest.mark.slow
def test_short_sleeps_in_a_thread_count_in_full(problem):
    source = """
        import threading, time
        def doze():
            for _ in range(700):
                time.sleep(0.001)
            print(3)
        threading.Thread(target=doze).start()"""
    assert problem.result(source, "--time-limit", "0.6")["verdict"] == "TLE"


@pytest.mark.slow
@linux_only
@pytest.mark.only("fresh")
def test_more_jobs_than_cores_change_no_verdict(problem):
    for number in range(150):
        problem.case(f"more/{number}", "", "3\n")
    problem.solution("print(3)")
    assert problem.report("-j", "64", "--time-limit", "0.2")["ok"]


def test_work_and_sleep_add_up(problem):
    result = problem.result("burn(0.2); time.sleep(0.2); print(3)", *SHORT)
    assert result["verdict"] == "TLE"


@pytest.mark.slow
@linux_only
@pytest.mark.parametrize(
    ("name", "mode"),
    [*((name, "fresh") for name in WITHIN_THE_LIMIT), ("a child", "fast"), ("a child", "sandbox")],
)
def test_waiting_for_a_core_is_not_counted(problem, busy_core, name):
    solution_that_then_answers(problem, WITHIN_THE_LIMIT[name])
    result = problem.result(None, "--time-limit", "0.6", **busy_core)
    assert result["verdict"] == "AC"
    assert result["wall_s"] > 0.6


@pytest.mark.slow
@linux_only
@pytest.mark.only("fresh")
def test_threads_waiting_for_a_core_do_not_hide_a_later_sleep(problem, busy_core):
    source = """
        import hashlib, threading, time
        threads = [threading.Thread(target=hashlib.md5, args=(bytes(2**22),)) for _ in range(8)]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
        time.sleep(0.8)
        print(3)"""
    assert problem.result(source, "--time-limit", "0.6", **busy_core)["verdict"] == "TLE"


@pytest.mark.slow
def test_tle_comes_before_what_happens_after_the_limit(problem):
    problem.solution("burn(0.31); raise SystemExit(1)", "crashes")
    problem.solution("burn(0.31); data = b'x' * 200_000_000; time.sleep(5)", "allocates")
    assert [row["verdict"] for row in problem.report(*SHORT, "-j1")["results"]] == ["TLE", "TLE"]


def first_and_later(problem, first, later):
    """Judge a solution that changes after its first run, beside another solution."""
    log = problem.path / "log"
    problem.solution(
        f"""
        import os
        again = os.path.exists({str(log)!r})
        open({str(log)!r}, "a").write("main ")
        if again:
            {later}
        else:
            {first}"""
    )
    problem.solution(f"burn(0.1); open({str(log)!r} + '2', 'w'); print(3)", "other")
    return problem.report("--time-limit", "1", "-j2")["results"][0], log.read_text().split()


@pytest.mark.slow
@pytest.mark.only("fresh")
def test_close_run_is_judged_again_alone(problem):
    other_has_ended = f"os.path.exists({str(problem.path / 'log2')!r})"
    result, runs = first_and_later(problem, "burn(1); print(3)", f"print(3 * {other_has_ended})")
    assert (result["verdict"], result["close_to_limit"], len(runs)) == ("AC", True, 2)
    assert "close to the time limit, so run again alone" in result["message"]


@pytest.mark.only("fresh")
def test_second_run_never_hides_a_wrong_answer(problem):
    result, runs = first_and_later(problem, "burn(1); print(4)", "print(3)")
    assert (result["verdict"], len(runs)) == ("WA", 2)


@pytest.mark.slow
@pytest.mark.only("fresh")
def test_close_pass_becomes_tle_if_it_is_slow_alone(problem):
    result, runs = first_and_later(problem, "burn(0.8); print(3)", "burn(1); print(3)")
    assert (result["verdict"], len(runs)) == ("TLE", 2)


@pytest.mark.only("fresh")
def test_run_far_from_the_limit_is_run_once(problem):
    result, runs = first_and_later(problem, "print(3)", "print(4)")
    assert (result["verdict"], result["close_to_limit"], len(runs)) == ("AC", False, 1)


@pytest.mark.slow
@pytest.mark.only("fresh")
def test_table_marks_a_close_run(problem):
    problem.solution("burn(0.8); print(3)")
    assert "! close to the time limit" in problem.judge("--time-limit", "1").stdout
