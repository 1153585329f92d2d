"""The launcher's main loop: a request from the judge, a run, a reply."""

from __future__ import annotations

import os

from judge.execution.launcher.events import Dismissed, Events
from judge.execution.launcher.files import RunFiles, remove_tree
from judge.execution.launcher.protocol import receive, send
from judge.execution.launcher.spawn import CannotStart, Started, spawn
from judge.execution.launcher.supervise import Supervisor
from judge.execution.launcher.system import System

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from judge.execution.launcher.protocol import Request

    # Gives None in a forked child.
    Start = Callable[[Request, RunFiles], Started | None]


def serve(folder: str, channel_name: str, system: System, start: Start = spawn) -> None:
    """Run programs in `folder`, which is this launcher's part of the judge's temporary folder.

    Only a forked child returns, and it must leave the run's files alone: hence no `finally`.
    """
    # The copy is not inherited, and has a number low enough for select.
    channel = os.dup(int(channel_name))
    os.close(int(channel_name))
    events = Events(channel)
    files = RunFiles(folder)
    try:
        while True:
            events.wait_for_request()
            request = receive(channel)
            # Word of an interactor's end, for a run that could not wait for it.
            if not isinstance(request, dict):
                continue
            reply: dict[str, object] | None
            try:
                reply = _run(request, files, system, events, start)  # type: ignore[arg-type]
            except CannotStart as error:
                reply = {"start_error": str(error)}
            except OSError as error:
                reply = {"error": str(error)}
            if reply is None:
                return
            files.close()
            send(channel, reply)
    except (EOFError, ConnectionError):
        # The judge was killed, so it cannot clean up after itself.
        remove_tree(os.path.dirname(folder))
    except Dismissed:
        files.close()
    os._exit(0)


def _run(
    request: Request, files: RunFiles, system: System, events: Events, start: Start
) -> dict[str, object] | None:
    # What few runs need is imported late, to keep the launcher small.
    if "piped" in request:
        from judge.execution.launcher.passing import receive_pipes

        files.pipes = receive_pipes(events.channel)
    if "sandbox" in request:
        from judge.execution.launcher.sandboxed import starter

        start = starter(system)
    files.open(system.open_input(request["stdin"], always_copy="sandbox" in request))
    if "partner" in request:
        from judge.execution.launcher.conversation import converse

        return converse(request, files, system, events, start)
    supervisor = Supervisor(request, files, system, events)
    started = start(request, files)
    return supervisor.finish(started) if started else None


def open_system(name: str) -> System:
    if name == "linux":
        from judge.execution.launcher.linux import Linux

        return Linux()
    return System()
