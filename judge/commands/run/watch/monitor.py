"""Hear of writes to some folders, on a thread of its own."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

import watchfiles

from judge import log
from judge.execution.pool import start_thread

# An editor saves in several steps. This much quiet ends a save.
_QUIET_MS = 50
_LONGEST_BURST_MS = 1000
# Network and container mounts may send no events, and the system limits how many may be asked for.
_LOOK_ANYWAY_MS = 2000


class Monitor:
    """Calls `on_stir` with True after a write, and with False after a long quiet."""

    def __init__(self, on_stir: Callable[[bool], None]) -> None:
        self._on_stir = on_stir
        self._folders: frozenset[Path] = frozenset()
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    def follow(self, folders: frozenset[Path]) -> None:
        if folders != self._folders:
            self.close()
            self._folders, self._stop = folders, threading.Event()
            self._thread = start_thread(self._listen)

    def close(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join()

    def _listen(self) -> None:
        # Recursion would take in .git and .venv. The library takes no name that is not UTF-8.
        folders = [
            each for each in self._folders if str(each).isprintable() and os.path.isdir(each)
        ]
        try:
            for events in watchfiles.watch(
                *folders,
                watch_filter=None,
                step=_QUIET_MS,
                debounce=_LONGEST_BURST_MS,
                rust_timeout=_LOOK_ANYWAY_MS,
                yield_on_timeout=True,
                stop_event=self._stop,
                recursive=False,
                ignore_permission_denied=True,
            ):
                self._on_stir(bool(events))
        except (OSError, RuntimeError) as error:
            log.ignored("cannot get file events, so the files are polled", error)
            while not self._stop.wait(_LOOK_ANYWAY_MS / 1000):
                self._on_stir(False)
