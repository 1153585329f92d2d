"""Run compiled code in a forked child as `python FILE` would, from its start to its exit."""

import atexit
import builtins
import gc
import os
import sys
import time
from types import FunctionType, ModuleType

# The zygote's frames under the program's own: the `-c` line, and `Script.run`.
_OWN_FRAMES = 2
# Beyond this, taking the interpreter down is a small share of the run, and may be a costly one.
_BRIEF_S = 0.02
_SourceFileLoader = sys.modules["_frozen_importlib_external"].SourceFileLoader
# A script starts with `__annotations__` before Python 3.14, and with `__cached__` before 3.15.
_HAS_ANNOTATIONS, _HAS_CACHED = sys.version_info < (3, 14), sys.version_info < (3, 15)
# Not the streams themselves: a real exit flushes them last of all, once nothing holds them.
_STREAM_IDS = id(sys.stdout), id(sys.stderr)
_FIRST_LIMIT = sys.getrecursionlimit()
_set_limit, _get_limit = sys.setrecursionlimit, sys.getrecursionlimit


class Script:
    """All but `run` happens before the fork, where it copies no page."""

    kept: object = None

    def __init__(self, path: str, source: bytes) -> None:
        # With CRLF, `compile` would let a file end in a backslash.
        self._code = compile(source.replace(b"\r\n", b"\n"), path, "exec", dont_inherit=True)
        self._names: dict[str, object] = {
            **({"__annotations__": {}} if _HAS_ANNOTATIONS else {}),
            "__loader__": _SourceFileLoader("__main__", path),
            "__builtins__": builtins,
            "__file__": path,
            **({"__cached__": None} if _HAS_CACHED else {}),
        }
        self._folder = [] if sys.flags.safe_path else [os.path.dirname(os.path.realpath(path))]
        # A new thread has none of our frames under it, and must not get their depth as a gift.
        self._spare_frames = spare = 0 if b"thread" in source else _OWN_FRAMES
        # What a program freezes is hidden from the search for finalizers.
        self._may_freeze = b"freeze" in source

        def setrecursionlimit(limit: int, /) -> None:
            _set_limit(limit + spare if isinstance(limit, int) and 0 < limit < 2**30 else limit)

        def getrecursionlimit() -> int:
            limit = _get_limit()
            return limit - spare if limit < 2**30 + spare else limit

        self._limit_calls = {each.__name__: each for each in (setrecursionlimit, getrecursionlimit)}

    def run(self) -> None:
        _set_limit(_FIRST_LIMIT + self._spare_frames)
        vars(sys).update(self._limit_calls)
        # Only now, or the zygote itself might import a file from the program's folder.
        sys.path[:0] = self._folder
        self._modules = len(sys.modules)
        # Made after the freeze, or the program's globals would never be collected and finalized.
        sys.modules["__main__"] = ModuleType("__main__")
        vars(sys.modules["__main__"]).update(self._names)
        status: object = 0
        try:
            try:
                FunctionType(self._code, vars(sys.modules["__main__"]))()
            finally:
                # Python does so before threads are waited for and `atexit` handlers run.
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
        if flushed and type(status) is int and 0 <= status < 256 and self._nothing_left_to_do():
            os._exit(status)
        raise SystemExit(status)

    def _nothing_left_to_do(self) -> bool:
        """Whether an exit without Python's finalization, which costs more than a fork, is alike."""
        return not (
            self._may_freeze
            or atexit._ncallbacks()
            # Threads are waited for. A site hook may have imported this before the fork.
            or "threading" in sys.modules
            or (id(sys.stdout), id(sys.stderr)) != _STREAM_IDS
            or time.process_time() > _BRIEF_S
            or (len(sys.modules) != self._modules and _loaded_native_code(self._modules))
            # Files that are yet to be flushed are among these.
            or any(hasattr(kind, "__del__") for kind in set(map(type, gc.get_objects())))
        )


def _flush() -> bool:
    try:
        sys.stderr.flush()
        sys.stdout.flush()
    except Exception:
        return False
    return True


def _loaded_native_code(known: int) -> bool:
    """It may hold output in the C library's buffers."""
    return any(
        not str(getattr(module, "__file__", "")).endswith(".py")
        for module in list(sys.modules.values())[known:]
    )
