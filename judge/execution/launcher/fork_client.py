"""Ask a fork server to fork a Python program, and supervise that run like any other."""

from __future__ import annotations

import os
import select
import sys

from judge.execution.launcher.events import Events
from judge.execution.launcher.files import RunFiles
from judge.execution.launcher.idle import IdleClock
from judge.execution.launcher.protocol import receive, send
from judge.execution.launcher.spawn import StartedProgram, environment_for, spawn_with
from judge.execution.launcher.supervise import Supervisor, kill
from judge.execution.launcher.system import System

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from judge.execution.launcher.protocol import Request

# When there are this many fork servers, a program with a new set of imports uses a server that has
# imported nothing, and does its imports itself.
_MAX_FORK_SERVERS = 8
_OUTPUT_LIMIT_STEP_BYTES = 128 * 2**20
_KILLED = "the judge's fork server was killed during the run"
# The script that starts a fork server. It records the imported modules before it imports the
# server's own, because a program must not find those in `sys.modules`.
_BOOT = """\
import sys
if not sys.flags.safe_path: del sys.path[0]
for name in sys.argv[4:]: __import__(name)
modules = set(sys.modules)
sys.path.append(sys.argv[1])
from judge.execution.launcher.fork_server import serve
serve(modules, int(sys.argv[2]), int(sys.argv[3])).run()"""


class _ForkServer:
    """One fork server process, and the pipes to and from it."""

    def __init__(self, request: Request, files: RunFiles, imports: tuple[str, ...]) -> None:
        requests, self.requests = os.pipe()
        self.replies, replies = os.pipe()
        # The forked children inherit the server's `sys.stdin`, `sys.stdout` and `sys.stderr`
        # objects. So Python must set those up as it does for files, not for pipes or a terminal.
        devnull = os.open(os.devnull, os.O_RDWR)
        words = (sys.executable, "-c", _BOOT, sys.path[-1], str(requests), str(replies), *imports)
        try:
            os.set_inheritable(requests, True)
            os.set_inheritable(replies, True)
            environment = environment_for(request, files)
            arguments = [os.fsencode(word) for word in words]
            self.pid = spawn_with(request, files, arguments, environment, streams=[devnull] * 3)
        except BaseException:
            self.close()
            raise
        finally:
            for descriptor in (requests, replies, devnull):
                os.close(descriptor)

    def close(self) -> None:
        os.close(self.requests)
        os.close(self.replies)


class ForkServers:
    """A launcher's fork servers: one for each combination of environment, limits and imports."""

    def __init__(self, files: RunFiles, system: System, events: Events) -> None:
        self._files = files
        self._system = system
        self._events = events
        self._servers: dict[tuple[object, ...], _ForkServer] = {}

    def run(self, request: Request) -> dict[str, object] | str:
        """Run a Python program by forking it from a fork server.

        Return the fields of an Execution, or a message that says why it cannot be forked.
        """
        files = self._files
        key, fork_server = self._server_for(request)
        stdin = request["stdin"]
        arguments = [os.fsdecode(argument) for argument in request["arguments"]]
        supervisor = _ForkSupervisor(request, files, self._system, self._events, fork_server)
        try:
            send(
                fork_server.requests,
                (arguments, request["source"], files.scratch, (stdin, *files.paths)),
            )
            while not supervisor.wait_for_reply(None):
                pass
            if isinstance(reply := _reply(fork_server), str):
                return reply
            return supervisor.finish(StartedProgram(reply)) | {"forked": True}
        except BaseException:
            # The server may be dead, or may still send replies to this request. It may also have
            # forked a child that has not sent its pid yet. So stop the server and all that it
            # started.
            self._stop(key)
            for process in self._system.descendants(os.getpid()):
                kill(process.pid)
            raise

    def close(self) -> None:
        for key in list(self._servers):
            self._stop(key)

    def _server_for(self, request: Request) -> tuple[tuple[object, ...], _ForkServer]:
        """Return a fork server that suits the request, with its key. Start one if necessary."""
        # Children inherit the server's resource limits, so the limits are part of the key. The
        # limit on file size is far above the output limit, so similar output limits can share a
        # server.
        limits = request["memory_bytes"], request["output_bytes"] // _OUTPUT_LIMIT_STEP_BYTES
        settings = (*request["environment"].items(), limits)
        imports = request["imports"]
        if (imports, settings) not in self._servers and len(self._servers) >= _MAX_FORK_SERVERS:
            imports = ()
        key = imports, settings
        # A server that has died is no longer in `fork_server_pids`. Replace it.
        if key in self._servers and self._servers[key].pid not in self._system.fork_server_pids:
            self._stop(key)
        if key not in self._servers:
            self._servers[key] = _ForkServer(request, self._files, imports)
            self._system.fork_server_pids.add(self._servers[key].pid)
        return key, self._servers[key]

    def _stop(self, key: tuple[object, ...]) -> None:
        fork_server = self._servers.pop(key)
        fork_server.close()
        if fork_server.pid in self._system.fork_server_pids:
            self._system.fork_server_pids.remove(fork_server.pid)
            kill(fork_server.pid)
            os.waitpid(fork_server.pid, 0)


class _ForkSupervisor(Supervisor):
    """Watches a run that a fork server has started.

    Only the parent of a process can collect its exit status. Here the program's parent is the fork
    server, so the exit status comes in a message from the server.
    """

    def __init__(
        self,
        request: Request,
        files: RunFiles,
        system: System,
        events: Events,
        fork_server: _ForkServer,
    ) -> None:
        super().__init__(request, files, system, events, IdleClock(system, sampled_only=True))
        self._server = fork_server
        self._server_died = False

    def finish(self, started: StartedProgram) -> dict[str, object]:
        execution = super().finish(started)
        if self._server_died:
            raise OSError(_KILLED)
        return execution

    def wait_for_reply(self, timeout_s: float | None) -> bool:
        ready, _ = self._events.wait_in_run(timeout_s, [self._server.replies])
        return self._server.replies in ready

    def _wait(self, timeout_s: float) -> bool:
        # Always check for ended children. An orphan may have ended too, and the check is cheap.
        self.wait_for_reply(timeout_s)
        return True

    def _reap(self) -> bool:
        if self._wait_status is None and select.select([self._server.replies], (), (), 0)[0]:
            try:
                self._wait_status, cpu_s, maxrss = _reply(self._server)
                self._meter.add_reaped(cpu_s, maxrss)
                self._meter.stop_clock(None)
            except OSError:
                self._wait_status, self._server_died = 0, True
        return super()._reap() or self._wait_status is None


def _reply(fork_server: _ForkServer) -> Any:
    try:
        return receive(fork_server.replies)
    except EOFError:
        raise OSError(_KILLED) from None
