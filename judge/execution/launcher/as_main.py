"""Run a Python program in a forked child, so that it behaves as it does with `python FILE`."""

import atexit
import builtins
import gc
import os
import sys
import time
from types import FunctionType, ModuleType

# The fork server has two stack frames below the program's: the `-c` line and `Script.run`. The
# recursion limit is raised by this number, so that the program can recurse as deep as usual.
_OWN_FRAMES = 2
# A run that used more CPU time than this always gets Python's normal shutdown. Skipping it would
# save only a small share of the run, and might hide a shutdown that is really slow.
_MAX_QUICK_EXIT_CPU_S = 0.02
_SourceFileLoader = sys.modules["_frozen_importlib_external"].SourceFileLoader
# A script has the global `__annotations__` before Python 3.14, and `__cached__` before 3.15.
_HAS_ANNOTATIONS, _HAS_CACHED = sys.version_info < (3, 14), sys.version_info < (3, 15)
# Keep only the ids of the streams. A normal exit flushes these streams last, when nothing refers to
# them any more, and a reference here would prevent that.
_STREAM_IDS = id(sys.stdout), id(sys.stderr)
_INITIAL_LIMIT = sys.getrecursionlimit()
_set_limit, _get_limit = sys.setrecursionlimit, sys.getrecursionlimit


class Script:
    """A compiled Python program, ready to run in a forked child.

    Only `run` is called in the child. All other work is done before the fork, because in the child
    the first write to each memory page makes the kernel copy that page, which is slow.
    """

    # Objects of the fork server that the child must not free.
    keep_alive: object = None

    def __init__(self, path: str, source: bytes) -> None:
        # With CRLF line ends, `compile` accepts a file that ends in a backslash, and Python does
        # not.
        self._code = compile(source.replace(b"\r\n", b"\n"), path, "exec", dont_inherit=True)
        self._globals: dict[str, object] = {
            **({"__annotations__": {}} if _HAS_ANNOTATIONS else {}),
            "__loader__": _SourceFileLoader("__main__", path),
            "__builtins__": builtins,
            "__file__": path,
            **({"__cached__": None} if _HAS_CACHED else {}),
        }
        self._folder = [] if sys.flags.safe_path else [os.path.dirname(os.path.realpath(path))]
        # A new thread does not have the fork server's frames. With a higher limit it could recurse
        # deeper than usual, so a program that may use threads gets no extra frames.
        self._extra_frames = extra = 0 if b"thread" in source else _OWN_FRAMES
        # A program that calls `gc.freeze` hides its objects from `_can_skip_shutdown`, which must
        # search them for `__del__` methods.
        self._may_freeze = b"freeze" in source

        def setrecursionlimit(limit: int, /) -> None:
            _set_limit(limit + extra if isinstance(limit, int) and 0 < limit < 2**30 else limit)

        def getrecursionlimit() -> int:
            limit = _get_limit()
            return limit - extra if limit < 2**30 + extra else limit

        self._limit_functions = {
            each.__name__: each for each in (setrecursionlimit, getrecursionlimit)
        }

    def run(self) -> None:
        """Run the program as `__main__`, and exit with its status."""
        _set_limit(_INITIAL_LIMIT + self._extra_frames)
        vars(sys).update(self._limit_functions)
        # Add the program's folder only now, so that the fork server never imports a file from it.
        sys.path[:0] = self._folder
        self._module_count = len(sys.modules)
        # Create the module after the fork server's `gc.freeze`. Otherwise the program's globals
        # would never be collected, and their `__del__` methods would not run.
        sys.modules["__main__"] = ModuleType("__main__")
        vars(sys.modules["__main__"]).update(self._globals)
        status: object = 0
        try:
            try:
                FunctionType(self._code, vars(sys.modules["__main__"]))()
            finally:
                # Python also flushes here, before it waits for threads and runs `atexit` handlers.
                flushed = _flush()
        except SystemExit as request:
            status = request.code or 0 if isinstance(request.code, int | None) else request.code
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            assert error.__traceback__
            error.__traceback__ = error.__traceback__.tb_next
            sys.excepthook(type(error), error, error.__traceback__)
            status, flushed = 1, _flush()
        if flushed and type(status) is int and 0 <= status < 256 and self._can_skip_shutdown():
            os._exit(status)
        raise SystemExit(status)

    def _can_skip_shutdown(self) -> bool:
        """Return whether exiting at once has the same effect as Python's normal shutdown.

        The shutdown is worth skipping, because it takes longer than the fork.
        """
        return not (
            self._may_freeze
            or atexit._ncallbacks()
            # The shutdown waits for threads. Python's start-up (`site`) may have imported
            # `threading` before the fork, so look at all modules, not only at the new ones.
            or "threading" in sys.modules
            or (id(sys.stdout), id(sys.stderr)) != _STREAM_IDS
            or time.process_time() > _MAX_QUICK_EXIT_CPU_S
            or (len(sys.modules) != self._module_count and _loaded_native_code(self._module_count))
            # The shutdown calls `__del__` methods. That is also how open files get flushed.
            or any(hasattr(kind, "__del__") for kind in set(map(type, gc.get_objects())))
        )


def _flush() -> bool:
    """Flush stderr and stdout, and return whether that worked."""
    try:
        sys.stderr.flush()
        sys.stdout.flush()
    except Exception:
        return False
    return True


def _loaded_native_code(old_count: int) -> bool:
    """Return whether the program imported a module that is not a .py file, such as one in C.

    The first `old_count` modules were imported before the program started, and are skipped. A
    module in C may have output in the C library's buffers, which only a normal exit flushes.
    """
    return any(
        not str(getattr(module, "__file__", "")).endswith(".py")
        for module in list(sys.modules.values())[old_count:]
    )
