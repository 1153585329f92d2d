"""Build problem folders and run the real command on them."""

import functools
import json
import os
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared" / "funhouse"
JUDGE = [sys.executable, "-m", "judge"]
MB = 2**20
PATIENCE_S = 120

ADD = "print(sum(map(int, input().split())))"
# Test programs measure their work in CPU time, so that a busy machine changes nothing.
BURN = """\
import time
def burn(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass
"""

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


@functools.cache
def sandbox_is_possible():
    """Ask bubblewrap itself, so that a fault of the judge's cannot skip its own tests."""
    trial = ["bwrap", "--unshare-all", "--unshare-user", "--size", "4096", "--tmpfs", "/t"]
    trial += ["--ro-bind", "/", "/", "--proc", "/proc", "true"]
    return bool(shutil.which("bwrap")) and not subprocess.run(trial, capture_output=True).returncode


def skip_without_sandbox():
    if not sandbox_is_possible():
        pytest.skip("needs bubblewrap, and user namespaces")


class Folder:
    # Options that `report` adds to every run.
    mode_options = ()

    def __init__(self, path):
        self.path = path
        self.temporary = path.parent / "tmp"
        self.temporary.mkdir(parents=True, exist_ok=True)
        self.path.mkdir()
        self.environment = {**os.environ, "TMPDIR": str(self.temporary), "COLUMNS": "80"}
        self.environment.pop("NO_COLOR", None)

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def configure(self, *lines):
        self.write("judge.yaml", "\n".join(lines) + "\n")

    def case(self, name, given, answer):
        self.write(f"cases/{name}.in", given)
        self.write(f"cases/{name}.out", answer)

    def solution(self, source, name="main"):
        prelude = BURN if "burn" in source else ""
        return self.write(f"solutions/{name}.py", prelude + textwrap.dedent(source) + "\n")

    def printing(self, output, name="main"):
        return self.solution(f"import sys; sys.stdout.buffer.write({output!r})", name)

    def start(self, *arguments, command=JUDGE, **options):
        defaults = {
            "cwd": self.path,
            "env": self.environment,
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "text": True,
        }
        return subprocess.Popen([*command, *map(str, arguments)], **defaults | options)

    def judge(self, *arguments, **options):
        return finish(self.start(*arguments, **options))

    def report(self, *arguments, **options):
        done = self.judge("run", "--format", "json", *self.mode_options, *arguments, **options)
        report = json.loads(done.stdout)
        assert (report["status"], report["ok"]) == (done.returncode, done.returncode == 0)
        return report

    def result(self, source=None, *arguments, **options):
        """Judge the only solution on the only case."""
        if source is not None:
            self.solution(source)
        (result,) = self.report(*arguments, **options)["results"]
        return result

    def refusal(self, *arguments):
        done = self.judge("run", *arguments)
        assert (done.returncode, done.stdout) == (2, "")
        return done.stderr


def finish(process):
    try:
        stdout, stderr = process.communicate(timeout=PATIENCE_S)
    finally:
        process.kill()
    assert "Traceback" not in (stderr or "")
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False
