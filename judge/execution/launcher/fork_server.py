"""The fork server: a running Python that forks a child for each request from its launcher.

A fork does not copy memory at once. Parent and child share each page until one of them writes to
it, and then the kernel must stop and copy that page. So the server keeps little data, does little
work, and leaves all the supervision to the launcher.
"""

import gc
import os
import resource
import sys

from judge.execution.launcher.as_main import Script
from judge.execution.launcher.protocol import receive, send

_MAX_CACHED_SCRIPTS = 16
_STREAM_MODES = (os.O_RDONLY, os.O_RDWR, os.O_RDWR | os.O_APPEND)


def serve(modules: set[str], requests: int, replies: int) -> Script:
    """Fork a child for each request. This returns only in a child, with the script to run.

    In the child, only the modules that are named in `modules` count as already imported.

    If a program cannot be forked, the reply is an error message. Otherwise there are two replies:
    first the child's pid, and later its wait status, CPU time and peak memory (`ru_maxrss`).
    """
    sys.path_importer_cache.pop(sys.path.pop(), None)
    # Forget the server's own modules. Keep `resource`, because os.wait4 imports it on every call.
    for name in sys.modules.keys() - modules - {resource.__name__}:
        del sys.modules[name]
    scripts: dict[tuple[str, bytes], Script] = {}
    try:
        while True:
            arguments, source, scratch, streams = receive(requests)
            try:
                script = _compiled(scripts, arguments[1], source)
                sys.orig_argv, sys.argv = arguments, arguments[1:]
                # Hide the existing objects from the garbage collector. Otherwise a collection in
                # the child would write to every page that holds an object.
                gc.freeze()
                pid = os.fork()
            except Exception as error:
                # The launcher then runs the program in a fresh process. That gives the best error
                # message, both for a syntax error and when the system cannot start more processes.
                send(replies, f"{type(error).__name__}: {error}")
                continue
            if not pid:
                break
            _, wait_status, usage = os.wait4(pid, 0)
            send(replies, (wait_status, usage.ru_utime + usage.ru_stime, usage.ru_maxrss))
    except (EOFError, BrokenPipeError):
        os._exit(0)
    # Only the child gets here. It starts its own process group, as a fresh process does.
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
    # Freeing these objects would write to their pages, which the kernel would then have to copy.
    script.keep_alive = scripts, modules
    return script


def _compiled(scripts: dict[tuple[str, bytes], Script], path: str, source: bytes) -> Script:
    """Return the compiled program, from the cache `scripts` if it is there."""
    if (path, source) not in scripts:
        if len(scripts) == _MAX_CACHED_SCRIPTS:
            del scripts[next(iter(scripts))]
        scripts[path, source] = Script(path, source)
    return scripts[path, source]
