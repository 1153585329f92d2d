"""Listen for file changes in a set of folders, on a background thread."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

import watchfiles

from judge import log
from judge.execution.pool import start_thread

# An editor saves in several steps. A save counts as finished after this long without an event.
_QUIET_MS = 50
_MAX_BURST_MS = 1000
# Also check the files this often, because events can be missing: network and container mounts may
# send none, and the system limits the number of watched folders.
_POLL_MS = 2000


class Monitor:
    """Watches folders for file changes, and calls `on_wake` from a background thread.

    The argument is True if the system reported a change. After `_POLL_MS` with no report it is
    False, so that the caller can check the files itself.
    """

    def __init__(self, on_wake: Callable[[bool], None]) -> None:
        self._on_wake = on_wake
        self._folders: frozenset[Path] = frozenset()
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    def follow(self, folders: frozenset[Path]) -> None:
        """Watch these folders instead of the previous ones."""
        if folders != self._folders:
            self.close()
            self._folders, self._stop = folders, threading.Event()
            self._thread = start_thread(self._listen)

    def close(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join()

    def _listen(self) -> None:
        # The watch is not recursive, because that would include .git and .venv. Some folders are
        # left out because watchfiles does not accept a name that is not UTF-8.
        folders = [
            each for each in self._folders if str(each).isprintable() and os.path.isdir(each)
        ]
        try:
            for events in watchfiles.watch(
                *folders,
                watch_filter=None,
                step=_QUIET_MS,
                debounce=_MAX_BURST_MS,
                rust_timeout=_POLL_MS,
                yield_on_timeout=True,
                stop_event=self._stop,
                recursive=False,
                ignore_permission_denied=True,
            ):
                self._on_wake(bool(events))
        except (OSError, RuntimeError) as error:
            log.ignored("cannot get file events, so the files are polled", error)
            while not self._stop.wait(_POLL_MS / 1000):
                self._on_wake(False)
