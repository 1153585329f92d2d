"""A started Python that forks one run after another, at its launcher's word.

After a fork, each page that this process or its child writes to costs a fault. So it holds little,
does little, and leaves all the watching to the launcher.
"""

import gc
import os
import resource
import sys

from judge.execution.launcher.as_main import Script
from judge.execution.launcher.protocol import receive, send

_KEPT_SCRIPTS = 16
_STREAM_MODES = (os.O_RDONLY, os.O_RDWR, os.O_RDWR | os.O_APPEND)


def serve(modules: set[str], requests: int, replies: int) -> Script:
    """Return in each child, with what it is to run. It finds only `modules` imported.

    A request is answered with an error message, for a program that cannot be forked; or with the
    child's pid, and then its wait status, CPU time and `ru_maxrss`.
    """
    sys.path_importer_cache.pop(sys.path.pop(), None)
    # os.wait4 imports `resource` on every call.
    for name in sys.modules.keys() - modules - {resource.__name__}:
        del sys.modules[name]
    scripts: dict[tuple[str, bytes], Script] = {}
    try:
        while True:
            arguments, source, scratch, streams = receive(requests)
            try:
                script = _compiled(scripts, arguments[1], source)
                sys.orig_argv, sys.argv = arguments, arguments[1:]
                # A collection in the child would write to every page that holds an object.
                gc.freeze()
                pid = os.fork()
            except Exception as error:
                # A fresh Python reports a syntax error best, and a spawn the want of processes.
                send(replies, f"{type(error).__name__}: {error}")
                continue
            if not pid:
                break
            _, wait_status, usage = os.wait4(pid, 0)
            send(replies, (wait_status, usage.ru_utime + usage.ru_stime, usage.ru_maxrss))
    except (EOFError, BrokenPipeError):
        os._exit(0)
    os.setpgid(0, 0)
    send(replies, os.getpid())
    os.close(requests)
    os.close(replies)
    for target in range(3):
        opened = os.open(streams[target], _STREAM_MODES[target])
        os.dup2(opened, target)
        os.close(opened)
    os.chdir(scratch)
    if "resource" not in modules:
        del sys.modules["resource"]
    # Freeing these would copy their pages.
    script.kept = scripts, modules
    return script


def _compiled(scripts: dict[tuple[str, bytes], Script], path: str, source: bytes) -> Script:
    if (path, source) not in scripts:
        if len(scripts) == _KEPT_SCRIPTS:
            del scripts[next(iter(scripts))]
        scripts[path, source] = Script(path, source)
    return scripts[path, source]
