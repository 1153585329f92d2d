"""Start a launcher process, and exchange messages with it from the judge's side."""

import _socket
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from judge import log
from judge.execution.capabilities import system_name
from judge.execution.launcher import protocol
from judge.execution.launcher.fd_passing import send_pipes

_IMPORT_ROOT = str(Path(__file__).parents[2])
_BOOT = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from judge.execution.launcher.serve import serve; serve(*sys.argv[2:])"
)


class RunError(Exception):
    """The run could not be carried out, for a reason that is not the program's failure."""


class StartError(RunError):
    """The command's program could not be started."""


class SandboxError(RunError):
    """The sandbox for a run could not be set up."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"the sandbox could not be set up: {reason}")
        self.reason = reason


class _Process:
    """A launcher's process and its socket. It waits for a message with the path of its folder."""

    def __init__(self) -> None:
        self.socket, launcher_end = _socket.socketpair()
        settings = [_IMPORT_ROOT, str(launcher_end.fileno()), system_name()]
        try:
            # The launcher gets its own session, so a signal to the judge's process group, such as
            # Ctrl-C or even SIGKILL, does not reach it. When the judge dies, the launcher sees its
            # channel close and kills the run.
            self.popen = subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", _BOOT, *settings],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[launcher_end.fileno()],
                start_new_session=True,
            )
        except OSError as error:
            self.socket.close()
            if isinstance(error, BlockingIOError):
                raise BlockingIOError(protocol.TOO_MANY_PROCESSES) from None
            raise
        finally:
            launcher_end.close()


# The process that `first_launcher_started_early` has started, until a `Launcher` takes it.
_early: list[_Process] = []


@contextmanager
def first_launcher_started_early() -> Iterator[None]:
    """Start the first launcher's process now, and stop it at the end if nothing has used it.

    Its start-up then runs on another core, while the judge imports its modules and reads the
    problem.
    """
    try:
        with log.ignoring("cannot start a launcher early", OSError):
            _early.append(_Process())
        yield
    finally:
        while _early:
            unused = _early.pop()
            unused.popen.kill()
            unused.popen.wait()
            unused.socket.close()


class Launcher:
    """One launcher process, and the socket that connects the judge to it."""

    def __init__(self, workspace: Path) -> None:
        folder = tempfile.mkdtemp(prefix="run-", dir=workspace)
        self.stdout_path = Path(folder, protocol.STDOUT_NAME)
        self.stderr_path = Path(folder, protocol.STDERR_NAME)
        process = _early.pop() if _early else _Process()
        self._process, self._socket = process.popen, process.socket
        self._channel = self._socket.fileno()
        self.pid = self._process.pid
        self.send(os.fsencode(folder))

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def send(self, message: object, pipes: tuple[int, ...] = ()) -> bool:
        """Send a message, followed by the descriptors in `pipes`.

        Return False if the launcher had already died, and so did not get the message. If it dies
        later, the next `receive` reports that.
        """
        was_sent = False
        try:
            protocol.send(self._channel, message)
            was_sent = True
            if pipes:
                send_pipes(self._channel, pipes)
        except ConnectionError as error:
            log.ignored("a launcher has died", error)
        return was_sent

    def receive(self) -> dict[str, Any]:
        """Wait for the reply and return an Execution's fields, or raise RunError."""
        try:
            reply: dict[str, Any] = protocol.receive(self._channel)
        except (EOFError, ConnectionError):
            self._process.wait()
            raise RunError("the judge's launcher process was killed during the run") from None
        if "start_error" in reply:
            raise StartError(reply["start_error"])
        if "sandbox_error" in reply:
            raise SandboxError(reply["sandbox_error"])
        if "error" in reply:
            raise RunError(reply["error"])
        return reply

    def terminate(self) -> None:
        """Tell the launcher to kill its current run and exit. Any thread may call this."""
        self._process.terminate()

    def close(self) -> None:
        """Wait for the launcher to exit, and close the channel."""
        # Wait first. A launcher that sees its channel close assumes that the judge was killed, and
        # removes the whole temporary folder.
        self._process.wait()
        self._socket.close()
