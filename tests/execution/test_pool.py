"""`Pool.map` when it is abandoned, nested in another map, or given endless tasks; its runners."""

import itertools
import os
import signal
import threading
import time
from pathlib import Path

import pytest

from judge.execution.pool import Pool
from judge.model.execution import Command, Limits


@pytest.fixture(scope="module")
def pool():
    with Pool(2) as pool:
        yield pool


def test_an_abandoned_map_starts_nothing_and_keeps_its_runners_until_its_tasks_end(pool):
    started, busy, release = [], set(), threading.Event()

    def hold(runner, task):
        busy.add(runner)
        started.append(task)
        if task:
            release.wait(30)
        busy.remove(runner)

    for _ in pool.map(hold, range(100)):
        break
    threading.Timer(0.05, release.set).start()
    assert list(pool.map(lambda runner, _: len(busy), range(3), alone=True)) == [0, 0, 0]
    assert len(started) <= 3


def test_endless_tasks_are_read_only_a_little_ahead(pool):
    numbers = itertools.count()
    assert len(list(itertools.islice(pool.map(lambda _, task: task, numbers, ahead=3), 10))) == 10
    assert next(numbers) == 12


def test_a_map_inside_another_shares_no_runner_and_loses_no_task(pool):
    busy = set()

    def work(runner, task):
        assert runner not in busy
        busy.add(runner)
        time.sleep(0.002)
        busy.remove(runner)
        return task

    outer = []
    for task in pool.map(work, range(20)):
        outer.append(task)
        assert sorted(pool.map(work, iter(range(3)))) == [0, 1, 2]
    assert sorted(outer) == list(range(20))


def test_a_task_that_raises_ends_the_map(pool):
    with pytest.raises(ZeroDivisionError):
        list(pool.map(lambda _, task: 1 / task, itertools.count()))
    assert list(pool.map(lambda _, task: task, [])) == []


def test_a_launcher_that_died_between_two_runs_is_replaced(pool):
    def launcher_pid(runner):
        # The padding makes the request too long for a single read.
        command = Command(("/bin/sh", "-c", "echo $PPID", "padding" * 1000))
        assert runner.execute(command, Path(os.devnull), Limits(time_s=30), 30).exit_status == 0
        return int(runner.stdout_path.read_text())

    first = pool.call(launcher_pid, alone=True)
    os.kill(first, signal.SIGKILL)
    os.waitid(os.P_PID, first, os.WEXITED | os.WNOWAIT)
    assert pool.call(launcher_pid, alone=True) != first
