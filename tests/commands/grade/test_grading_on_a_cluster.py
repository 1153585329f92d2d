"""`judge grade --scheduler`, with a real Dask scheduler and workers on loopback."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
from grading import CPP, WRONG, graded, json_rows, line, verdicts, without_measurements
from support import ADD, PATIENCE_S, finish, needs, skip_without_sandbox, wait_until

pytestmark = pytest.mark.slow
pytest.importorskip("distributed")

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
CHECKER = """\
import os, sys
sys.path.insert(0, os.path.join(os.path.dirname(__file__), "..", "lib"))
from rule import same
sys.exit(not same(sys.argv[2], sys.argv[1].removesuffix(".in") + ".hint"))
"""


class Cluster:
    """A scheduler, and workers that each have their own cache and cannot see the problem."""

    def __init__(self, folder, hidden, cleanup):
        self.folder, self._hidden, self._cleanup = folder, hidden, cleanup
        folder.mkdir()
        file = folder / "scheduler.json"
        command = [*DASK, "scheduler", *LOOPBACK, "--port", "0", "--scheduler-file", file]
        self.scheduler = self._start("scheduler", command)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"), PATIENCE_S)
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self, name, *prefix):
        hiding = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", self._hidden]
        command = [*DASK, "worker", self.address, *LOOPBACK, "--no-nanny", "--nthreads", "2"]
        worker = self._start(name, [*hiding, *prefix, *command])
        wait_until(lambda: "Registered to" in (self.folder / name / "log").read_text(), PATIENCE_S)
        return worker

    def _start(self, name, command):
        home = self.folder / name
        home.mkdir()
        environment = os.environ | {"TMPDIR": str(home), "XDG_CACHE_HOME": str(home / "cache")}
        with (home / "log").open("w") as log:
            process = subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log)
        self._cleanup.callback(process.wait)
        self._cleanup.callback(process.kill)
        return process


@pytest.fixture
def cluster(problem, tmp_path):
    skip_without_sandbox()
    with ExitStack() as cleanup:
        yield Cluster(tmp_path / "cluster", problem.path, cleanup)


def add_problem_with_outside_files(problem):
    """Add a problem whose checker reads a file beside the case, and a module outside its folder."""
    problem.write("lib/rule.py", "def same(a, b): return open(a).read() == open(b).read()")
    problem.write("b/check.py", CHECKER)
    problem.write(
        "b/judge.yaml", "time_limit: 20s\nchecker: {program: check.py, protocol: testlib}"
    )
    for extension, text in {"in": "1 2\n", "out": "unused\n", "hint": "0\n"}.items():
        problem.write(f"b/cases/1.{extension}", text)


def test_the_rows_are_those_of_a_local_run_even_if_a_worker_is_killed(problem, cluster, tmp_path):
    add_problem_with_outside_files(problem)
    # This program marks the worker that runs it, and waits there until it is killed, but only once.
    marker = tmp_path / "marker"
    waiting = f"""import os, time
if not os.path.exists({str(marker)!r}):
    open({str(marker)!r} + '.new', 'w').write(os.environ['XDG_CACHE_HOME'])
    os.rename({str(marker)!r} + '.new', {str(marker)!r})
    time.sleep(19)
{ADD}"""
    sources = [f"# {n}\n{[ADD, WRONG, '1 / 0'][n % 3]}" for n in range(90)]
    sources[60] = waiting
    submissions = (line(n, each, problem=".b"[n % 2]) for n, each in enumerate(sources))
    problem.write("all.jsonl", "".join(submissions) + "bad\n")
    workers = {name: cluster.add_worker(name) for name in ("one", "two")}
    command = "grade", "all.jsonl", "--no-sandbox", "--output"
    process = problem.start(*command, "far.jsonl", "--scheduler", cluster.address)
    wait_until(marker.exists, PATIENCE_S)
    workers[os.path.basename(os.path.dirname(marker.read_text()))].kill()
    assert "1 of 91 submissions could not be judged" in finish(process).stdout
    problem.judge(*command, "near.jsonl")
    far, near = (json_rows(problem.path / name) for name in ("far.jsonl", "near.jsonl"))
    assert without_measurements(far) == without_measurements(near)
    assert [row["verdict"] for row in far[:6]] == ["AC", "AC", "RTE", "WA", "WA", "RTE"]


def test_workers_take_turns_on_the_cores_and_get_a_problem_once(problem, cluster, tmp_path):
    for name in ("one", "two"):
        cluster.add_worker(name)
    log = tmp_path / "log"
    source = f"""import os, time
log = os.open({str(log)!r}, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
os.write(log, b'('); time.sleep(0.05); os.write(log, b')')
{ADD}"""
    problem.write("all.jsonl", "".join(line(n, f"{source} # {n}") for n in range(40)))
    problem.environment["JUDGE_LOG"] = "debug"
    command = "grade", "all.jsonl", "--no-sandbox", "-j", "1", "--scheduler", cluster.address
    runs = [problem.judge(*command) for _ in range(2)]
    assert [each.returncode for each in runs] == [0, 0] and log.read_text() == "()" * 80
    sent = [x for each in runs for x in each.stderr.splitlines() if "sending the problem" in x]
    receivers = [each.split()[-1] for each in sent]
    assert receivers and len(receivers) == len(set(receivers))


@needs("g++")
def test_a_class_in_the_sandbox_and_a_damaged_cache(problem, cluster):
    problem.write("include/answer.h", "")
    problem.configure("time_limit: 20s", "languages: {cpp: {flags: '-I{problem}/include'}}")
    problem.write("class/ana.cpp", f"#include <answer.h>\n{CPP}")
    problem.write("class/bo.py", WRONG)
    expected = {"ana": "AC", "bo": "WA"}
    worker = cluster.add_worker("one")
    arguments = "class", "--scheduler", cluster.address
    assert verdicts(graded(problem, *arguments, sandbox=True)) == expected
    worker.kill()
    (answer,) = cluster.folder.glob("one/cache/judge/problems/*/cases/1.out")
    answer.write_text("0\n")
    cluster.add_worker("two", "env", f"XDG_CACHE_HOME={cluster.folder / 'one/cache'}")
    assert verdicts(graded(problem, *arguments, sandbox=True)) == expected


def test_a_worker_without_a_sandbox_and_a_lost_scheduler_are_errors(problem, cluster):
    problem.write("all.jsonl", line("a"))
    worker = cluster.add_worker("one", "env", "PATH=")
    command = "grade", "all.jsonl", "--scheduler", cluster.address
    done = problem.judge(*command)
    assert done.returncode == 2 and "cannot judge: the sandbox is not available" in done.stderr
    worker.kill()
    process = problem.start(*command)
    assert "waiting for a worker" in process.stderr.readline()
    cluster.scheduler.kill()
    done = finish(process)
    assert done.returncode == 2 and "the connection was lost" in done.stderr


def test_an_address_with_no_scheduler(problem):
    problem.write("all.jsonl", line("a"))
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = "tcp://{}:{}".format(*unused.getsockname())
        done = problem.judge("grade", "all.jsonl", "--scheduler", address)
    assert done.returncode == 2 and f"--scheduler {address}: cannot connect" in done.stderr
