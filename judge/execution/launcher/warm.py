"""Start a Python program by forking this launcher, which has started and compiled it already."""

from __future__ import annotations

import gc
import os
import signal
import sys

from judge.execution.launcher.as_main import Script
from judge.execution.launcher.events import HANDLED_SIGNALS
from judge.execution.launcher.files import RunFiles
from judge.execution.launcher.serve import open_system, serve
from judge.execution.launcher.spawn import Started, spawn, take_on_limits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from judge.execution.launcher.protocol import Request

_KEPT_SCRIPTS = 16
# A launcher holds about a dozen descriptors, each with the lowest number that was free.
_DESCRIPTORS = 64
# `signal.signal` goes through enums, and a child pays for every page that it touches.
_set_handler = sys.modules["_signal"].signal
_AT_START: dict[int, object] = {
    signal.SIGINT: signal.default_int_handler,
    signal.SIGPIPE: sys.modules["_signal"].SIG_IGN,
    signal.SIGXFSZ: sys.modules["_signal"].SIG_IGN,
}
_HANDLERS = [
    (int(number), _AT_START.get(number, sys.modules["_signal"].SIG_DFL))
    for number in HANDLED_SIGNALS
]


def serve_warm(modules: set[str], folder: str, channel_name: str, system_name: str) -> Script:
    """Return in each forked child, with what it is to run. It finds only `modules` imported."""
    system = open_system(system_name)
    sys.path_importer_cache.pop(sys.path.pop(), None)
    # os.wait4 imports `resource` on every call.
    for name in sys.modules.keys() - modules - {"resource"}:
        del sys.modules[name]
    forker = _Forker(system.lifeline or _DESCRIPTORS)
    serve(folder, channel_name, system, forker.start)
    if "resource" not in modules:
        del sys.modules["resource"]
    return forker.script


class _Forker:
    script: Script

    def __init__(self, lifeline: int) -> None:
        self._lifeline = lifeline
        self._scripts: dict[tuple[bytes, bytes], Script] = {}

    def start(self, request: Request, files: RunFiles) -> Started | None:
        try:
            self.script = self._compiled(request["arguments"][1], request["source"])
        except (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError, Warning):
            # Python itself reports it best.
            return spawn(request, files)
        self.script.prepare([os.fsdecode(argument) for argument in request["arguments"]])
        take_on_limits(request, files)
        streams = files.for_program
        # A collection in the child would write to, and so copy, every page that holds an object.
        gc.freeze()
        try:
            pid = os.fork()
        except BlockingIOError:
            raise OSError("the system refuses to start another process") from None
        if pid:
            _lead_a_group(pid)
            return Started(pid)
        self.script.launcher_frame = sys._getframe()
        os.setpgid(0, 0)
        signal.set_wakeup_fd(-1)
        for number, handler in _HANDLERS:
            _set_handler(number, handler)
        for target, descriptor in enumerate(streams):
            os.dup2(descriptor, target)
        os.closerange(3, self._lifeline)
        os.closerange(self._lifeline + 1, _DESCRIPTORS)
        return None

    def _compiled(self, path: bytes, source: bytes) -> Script:
        script = self._scripts.pop((path, source), None) or Script(os.fsdecode(path), source)
        self._scripts[path, source] = script
        if len(self._scripts) > _KEPT_SCRIPTS:
            del self._scripts[next(iter(self._scripts))]
        return script


def _lead_a_group(pid: int) -> None:
    """Both sides do it, since either may run first."""
    try:
        os.setpgid(pid, pid)
    except (PermissionError, ProcessLookupError):
        return
