"""The launcher's main loop: a request on stdin, its reply on stdout."""

import os

from judge.execution.launcher.events import Dismissed, Events
from judge.execution.launcher.files import RunFiles, remove_tree
from judge.execution.launcher.protocol import receive, send
from judge.execution.launcher.spawn import CannotStart
from judge.execution.launcher.supervise import Supervisor
from judge.execution.launcher.system import System

_REQUESTS, _REPLIES = 0, 1


def serve(folder: str, system_name: str) -> None:
    """Run programs in `folder`, which is this launcher's part of the judge's temporary folder."""
    events = Events(_REQUESTS)
    system = _system(system_name)
    files = RunFiles(folder)
    try:
        while True:
            events.wait_for_request()
            request = receive(_REQUESTS)
            try:
                files.open(system.open_input(request["stdin"]))
                reply = Supervisor(request, files, system, events).finish()
            except CannotStart as error:
                reply = {"start_error": str(error)}
            except OSError as error:
                reply = {"error": str(error)}
            finally:
                files.close()
            send(_REPLIES, reply)
    except (EOFError, BrokenPipeError):
        # The judge was killed, so it cannot clean up after itself.
        remove_tree(os.path.dirname(folder))
    except Dismissed:
        pass
    os._exit(0)


def _system(name: str) -> System:
    if name == "linux":
        from judge.execution.launcher.linux import Linux

        return Linux()
    return System()
