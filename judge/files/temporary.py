"""Make temporary folders that are removed when the judge ends, or by the next judge after a kill.

They are for files that stand for the user's own, such as those from a zip. Copies that a session
makes belong in its pool's workspace instead.
"""

import atexit
import fcntl
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

from judge import log

_PREFIX = "judge-files-"
# A folder without this file may be so new that its judge has not locked it yet.
_WAS_LOCKED = "locked"


def new_temporary_folder() -> Path:
    """Create an empty folder that lasts at most until this process ends."""
    if not _parent_folder().is_dir():
        _parent_folder.cache_clear()
    return Path(tempfile.mkdtemp(prefix="", dir=_parent_folder()))


@cache
def _parent_folder() -> Path:
    """Create the folder for all of this process's temporary folders, and remove it at exit."""
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    # The lock tells other judges that the folder is in use. It lasts until this process ends.
    with log.ignoring(f"locking {folder}", OSError):
        fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX)
        (folder / _WAS_LOCKED).touch()
    for other in folder.parent.glob(_PREFIX + "*"):
        with log.ignoring(f"removing {other}", OSError):
            if other != folder:
                _remove_if_abandoned(other)
    return folder


def _remove_if_abandoned(folder: Path) -> None:
    """Remove the folder of a judge that was killed. Raise OSError if the folder is still in use."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        if os.fstat(descriptor).st_uid == os.getuid() and (folder / _WAS_LOCKED).exists():
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(folder)
    finally:
        os.close(descriptor)
