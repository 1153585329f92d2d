"""The judge's end of one launcher: run a command, get an Execution."""

from __future__ import annotations

import itertools
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from judge.execution.facilities import system_name
from judge.execution.launcher import protocol
from judge.model.execution import Command, Execution, Limits

_IMPORT_ROOT = str(Path(__file__).parents[2])
_FILE_NUMBERS = itertools.count()
_BOOT = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from judge.execution.launcher.serve import serve; serve(*sys.argv[2:])"
)


class RunError(Exception):
    """The run could not be carried out, through no fault of the program."""


class StartError(RunError):
    """The command's program could not be started."""


class Runner:
    """Runs one command at a time, each in a fresh process. Only `close` may be called meanwhile."""

    def __init__(self, workspace: Path) -> None:
        self.workspace = workspace
        self._lock = threading.Lock()
        self._closed = False
        self._partner: Runner | None = None
        self._start_launcher()

    def execute(
        self, command: Command, stdin: Path, limits: Limits, cutoff_s: float, *, warm: bool = False
    ) -> Execution:
        """Run the command. Its output stays in `stdout_path` until the next call.

        A run past its time limit goes on until `cutoff_s`, which shows how near it came.
        """
        request: protocol.Request = {
            "arguments": [os.fsencode(argument) for argument in command.arguments],
            "environment": {os.fsencode(k): os.fsencode(v) for k, v in command.environment},
            "stdin": os.fsencode(stdin),
            "merge_stderr": command.merge_stderr,
            "time_s": limits.time_s,
            "cutoff_s": cutoff_s,
            "memory_bytes": limits.memory_bytes,
            "output_bytes": limits.output_bytes,
        }
        with self._lock:
            if self._closed:
                raise RunError("the judge is stopping")
            if self._launcher.poll() is not None:
                self._release_launcher()
                self._start_launcher()
            reply = self._ask(request)
        if "start_error" in reply:
            raise StartError(reply["start_error"])
        if "error" in reply:
            raise RunError(reply["error"])
        return Execution(**reply)  # type: ignore[arg-type]

    @property
    def partner(self) -> Runner:
        """A second runner, for a program that must leave this one's output in place."""
        with self._lock:
            if self._closed:
                raise RunError("the judge is stopping")
            self._partner = self._partner or Runner(self.workspace)
            return self._partner

    def new_path(self) -> Path:
        """Return a name in the temporary folder that nothing has."""
        return self.workspace / f"file-{next(_FILE_NUMBERS)}"

    def keep_stdout(self) -> Path:
        """Move the last run's output to where it lasts as long as the pool."""
        return self.stdout_path.rename(self.new_path())

    def close(self) -> None:
        """End the launcher and, with it, any run that is under way."""
        self._closed = True
        # A launcher that is just being replaced misses one signal, so repeat it.
        while not self._lock.acquire(blocking=False):
            self._launcher.terminate()
            if self._lock.acquire(timeout=0.05):
                break
        try:
            self._release_launcher()
        finally:
            self._lock.release()
        if self._partner:
            self._partner.close()

    def _ask(self, request: protocol.Request) -> dict[str, object]:
        assert self._launcher.stdin and self._launcher.stdout
        try:
            protocol.send(self._launcher.stdin.fileno(), request)
            reply: dict[str, object] = protocol.receive(self._launcher.stdout.fileno())
        except (EOFError, BrokenPipeError):
            self._launcher.wait()
            raise RunError("the judge's launcher process was killed during the run") from None
        return reply

    def _start_launcher(self) -> None:
        folder = tempfile.mkdtemp(prefix="run-", dir=self.workspace)
        self.stdout_path = Path(folder, protocol.STDOUT_NAME)
        self.stderr_path = Path(folder, protocol.STDERR_NAME)
        # In a session of its own, a launcher outlives a signal to the judge's process group, even
        # SIGKILL. It then sees its stdin close, and kills the run.
        self._launcher = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _BOOT, _IMPORT_ROOT, folder, system_name()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )

    def _release_launcher(self) -> None:
        assert self._launcher.stdin and self._launcher.stdout
        self._launcher.terminate()
        # Not before it has ended: a closed stdin tells it to remove the whole workspace.
        self._launcher.wait()
        self._launcher.stdin.close()
        self._launcher.stdout.close()
