"""Change a few files of one folder together: all of them, or none."""

import fcntl
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from judge import log
from judge.files.chunks import read_chunks

_INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """Wait until no other judge holds it. Locking the folder itself leaves no file behind."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        # NFS locks only what is open for writing, which a folder cannot be.
        with log.ignoring(f"cannot lock {folder}", OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def swap_files(old: Sequence[Path], new: Mapping[Path, Path | None]) -> None:
    """Remove `old`, then make each key of `new` a copy of its value (None: empty), in order.

    Only the last key may be a file that exists and is not in `old`.
    """
    folder = next(iter(new)).parent
    with _interrupts_held(), ExitStack() as undo:
        for parent in reversed((folder, *folder.parents)):
            if not parent.is_dir():
                parent.mkdir()
                undo.callback(parent.rmdir)
        # All that can fill a disk happens here, hidden, before any file changes.
        stage = Path(tempfile.mkdtemp(prefix=".saving-", dir=folder))
        undo.callback(shutil.rmtree, stage)
        for target, source in new.items():
            _copy_to_disk(source, stage / f"new-{target.name}")
        moves = [(path, stage / f"old-{path.name}") for path in old]
        moves += [(stage / f"new-{target.name}", target) for target in new]
        for source, target in moves:
            source.rename(target)
            undo.callback(target.rename, source)
        undo.pop_all()
        shutil.rmtree(stage, ignore_errors=True)


def _copy_to_disk(source: Path | None, target: Path) -> None:
    with target.open("xb") as file:
        file.writelines(read_chunks(source) if source else ())
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Deliver them afterwards. A signal mask would not do, as another thread may take them."""
    held: list[int] = []
    # Handlers run on the main thread only, and only it may set them.
    numbers = _INTERRUPTS if threading.current_thread() is threading.main_thread() else ()
    handlers = {each: signal.signal(each, lambda got, _: held.append(got)) for each in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for received in held:
            signal.raise_signal(received)
