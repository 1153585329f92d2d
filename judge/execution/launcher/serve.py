"""The launcher's main loop: receive a request from the judge, run the program, and reply."""

from __future__ import annotations

import os

from judge.execution.launcher.events import Events, Terminated
from judge.execution.launcher.files import RunFiles, remove_tree
from judge.execution.launcher.protocol import receive, send
from judge.execution.launcher.sealed_files import open_sealed_copy
from judge.execution.launcher.spawn import CannotStart, SandboxFailed, spawn
from judge.execution.launcher.supervise import Supervisor
from judge.execution.launcher.system import System

TYPE_CHECKING = False
if TYPE_CHECKING:
    from judge.execution.launcher.fork_client import ForkServers
    from judge.execution.launcher.protocol import Request
    from judge.execution.launcher.spawn import StartFunction


def serve(channel_number: str, system_name: str) -> None:
    """Handle requests until the judge exits, or until it tells this launcher to stop.

    The first message is the path of this launcher's part of the judge's temporary folder.
    """
    # Use a copy of the descriptor. Programs do not inherit the copy, and it gets the lowest free
    # number, which matters because `select` cannot watch high numbers.
    channel = os.dup(int(channel_number))
    os.close(int(channel_number))
    system = _system(system_name)
    try:
        folder = os.fsdecode(receive(channel))
    except (EOFError, ConnectionError):
        os._exit(0)
    events = Events(channel)
    handler = _RequestHandler(RunFiles(folder), system, events)
    try:
        while True:
            events.wait_for_request()
            message = receive(channel)
            # A bool is not a request. It reports that an interactor has ended, and arrives here if
            # the solution's run failed before it could read that message.
            if not isinstance(message, bool):
                send(channel, handler.handle(message))
    except (EOFError, ConnectionError):
        # The judge was killed, so it cannot clean up after itself.
        handler.close()
        remove_tree(os.path.dirname(folder))
    except Terminated:
        handler.close()
    os._exit(0)


class _RequestHandler:
    """Runs the program of each request.

    Modules that only some runs need are imported on first use, to keep the launcher small.
    """

    def __init__(self, files: RunFiles, system: System, events: Events) -> None:
        self._files = files
        self._system = system
        self._events = events
        self._fork_servers: ForkServers | None = None

    def handle(self, request: Request) -> dict[str, object]:
        """Run the program and return the reply: the fields of an Execution, or an error."""
        try:
            return self._run(request)
        except CannotStart as error:
            return {"start_error": str(error)}
        except SandboxFailed as error:
            return {"sandbox_error": str(error)}
        except OSError as error:
            return {"error": str(error)}
        finally:
            self._files.close()

    def close(self) -> None:
        if self._fork_servers:
            self._fork_servers.close()

    def _run(self, request: Request) -> dict[str, object]:
        files, system, events = self._files, self._system, self._events
        start: StartFunction = spawn
        live = request.get("live")
        if "piped" in request or (live and live["piped_copy"]):
            from judge.execution.launcher.fd_passing import receive_pipes

            files.pipes = receive_pipes(events.channel, 1 if live else 2)
        if "sandbox" in request:
            from judge.execution.launcher.sandboxed import sandbox_starter

            start = sandbox_starter(system)
        stdin = request["stdin"]
        if "seal_stdin" in request:
            files.open(open_sealed_copy(stdin))
            # A forked run does not inherit this descriptor, so it opens the copy through /proc.
            request["stdin"] = b"/proc/%d/fd/%d" % (os.getpid(), files.streams[0])
        else:
            files.open(os.open(stdin, os.O_RDONLY))
        if "file_io" in request:
            from judge.execution.launcher.named_files import NamedFiles

            files.named = NamedFiles(request["file_io"])
            # A sandbox has its own working folder, which does not exist yet.
            if "sandbox" not in request:
                files.named.place_input(os.open(files.scratch, os.O_RDONLY))
        if "interactor_launcher" in request:
            from judge.execution.launcher.interaction import run_interaction

            return run_interaction(request, files, system, events, start)
        if live:
            from judge.execution.launcher.live import run_live

            return run_live(request, files, system, events, start)
        for_log: dict[str, object] = {}
        if "source" in request:
            if not self._fork_servers:
                from judge.execution.launcher.fork_client import ForkServers

                self._fork_servers = ForkServers(files, system, events)
            if not isinstance(outcome := self._fork_servers.run(request), str):
                return outcome
            for_log["fork_error"] = outcome
        return Supervisor(request, files, system, events).finish(start(request, files)) | for_log


def _system(name: str) -> System:
    if name == "linux":
        from judge.execution.launcher.linux import Linux

        return Linux()
    return System()
