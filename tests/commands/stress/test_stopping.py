"""Shrinking stops at its time limit or at a signal, no matter which program is running."""

import json
import signal
import time
from pathlib import Path

import pytest
from stressing import READ, Stressed
from support import finish, is_alive, wait_until

from judge.execution.pool import Pool
from judge.testgen.shrinking.budget import Budget, OutOfBudget, enforce

pytestmark = pytest.mark.slow

# A program that stalls sleeps for this long. If the judge ends sooner, it did not wait for it.
STALL_S = 40
ROLES = ("generator", "validator", "reference", "confirmation")
GENERATED = "1001 0\n"


@pytest.fixture
def problem(tmp_path):
    return Stressed(tmp_path)


def stall_in(problem, stalled_role):
    """Make one program stall during shrinking. Return the file that will hold its process id."""
    mark, seen = (str(problem.path.parent / name) for name in ("stalled", "seen"))
    stall = f"open({mark!r}, 'w').write(str(os.getpid())); time.sleep({STALL_S})"

    def program(role, start, condition, rest):
        middle = f"if {condition}: {stall}\n" if role == stalled_role else ""
        return f"import os, time\n{start}{middle}{rest}"

    problem.configure(
        f"time_limit: {2 * STALL_S}s",
        "generator: generate.py",
        "validator: validate.py",
        "reference: solutions/right.py",
    )
    choice = "a = random.randint(0, 10**6) and 1000 + seed\n"
    problem.generator(program("generator", choice, "a == 0", "print(a, 0)"))
    problem.write("validate.py", program("validator", READ, "a == 0", ""))
    problem.solution(program("reference", READ, "a == 0", "print(a + b)"), "right")
    # The solution sees the shrunk input a second time only when that input is being confirmed.
    again = f"a == 0 and os.path.exists({seen!r})"
    rest = f"if a == 0: open({seen!r}, 'w')\nprint(-1)"
    problem.solution(program("confirmation", READ, again, rest))
    return Path(mark)


@pytest.mark.parametrize("stalled_role", ROLES)
def test_a_signal_kills_the_current_run_and_the_confirmed_failure_is_reported(
    problem, stalled_role
):
    mark = stall_in(problem, stalled_role)
    process = problem.start("stress", "-j", "1", "--format", "json")
    assert "solutions/main.py gets WA on seed 1; shrinking" in process.stderr.readline()
    wait_until(lambda: mark.exists() and mark.read_text())
    signalled = time.monotonic()
    process.send_signal(signal.SIGINT if ROLES.index(stalled_role) % 2 else signal.SIGTERM)
    done = finish(process)
    assert time.monotonic() - signalled < STALL_S / 2
    failure = json.loads(done.stdout)["failure"]
    assert (done.returncode, failure["seed"], failure["input"]) == (130, 1, GENERATED)
    assert not is_alive(int(mark.read_text()))
    assert not list(problem.temporary.iterdir())


def test_after_a_signal_the_smallest_input_so_far_is_confirmed(problem, tmp_path):
    failed, stalled = tmp_path / "failed", tmp_path / "stalled"
    problem.settings("reference: solutions/right.py", "validator: validate.py")
    problem.generator("print(random.randint(0, 10**6), random.randint(0, 10**6))")
    problem.solution(f"{READ}if a == 0 < b: open({str(failed)!r}, 'w')\nprint(a + b + (b > 5))")
    stall = f"open({str(stalled)!r}, 'w'); time.sleep({STALL_S})"
    problem.write("validate.py", f"import os, time\nif os.path.exists({str(failed)!r}): {stall}")
    # A busy machine may need more than the usual second to confirm it.
    problem.limit_shrinking(grace_s=STALL_S / 2)
    process = problem.start("stress", "-j", "1", "--format", "json", command=problem.command)
    wait_until(stalled.exists)
    process.send_signal(signal.SIGINT)
    done = finish(process)
    assert done.returncode == 130
    assert json.loads(done.stdout)["failure"]["input"].startswith("0 ")


@pytest.mark.parametrize("stalled_role", ROLES)
def test_the_time_budget_kills_the_current_run(problem, stalled_role):
    stall_in(problem, stalled_role)
    problem.limit_shrinking(seconds=1)
    started = time.monotonic()
    assert problem.failure()["seed"] == 1
    assert time.monotonic() - started < STALL_S / 2
    assert "shrinking stopped at its limit" in problem.last.stderr


def test_the_deadline_ends_a_loop_that_tests_no_candidate():
    def loop(runner, seconds):
        with enforce(Budget(seconds=seconds), runner) as deadline:
            for _ in deadline.each(range(10**9)):
                pass

    with Pool(1) as pool, pytest.raises(OutOfBudget):
        list(pool.map(loop, [0.1]))


def test_a_slow_generator_leaves_time_to_cut_the_text(problem):
    problem.settings("reference: solutions/right.py", "validator: validate.py")
    problem.write("validate.py", READ)
    # Seeds after the first two are tried only while shrinking, and 100 of them take 20 seconds.
    problem.generator("import time; time.sleep(0.2 * (seed > 2)); print(1000 + seed, 0)")
    problem.solution("print(-1)")
    problem.limit_shrinking(seconds=10)
    assert problem.failure()["input"] == "0 0\n"
