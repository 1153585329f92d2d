"""Copy a file into memory, and seal it so that nobody can change it. See memfd_create(2)."""

import fcntl
import os
from collections.abc import Callable
from functools import cache

from judge.execution.facilities import system_name

# Some builds of Python, such as conda-forge's, lack these names. The values are from
# linux/memfd.h and linux/fcntl.h, and are the same on every processor.
_MFD_CLOEXEC, _MFD_ALLOW_SEALING = 0x1, 0x2
_F_ADD_SEALS = 1033
_F_SEAL_SEAL, _F_SEAL_SHRINK, _F_SEAL_GROW, _F_SEAL_WRITE = 0x1, 0x2, 0x4, 0x8


def sealed_copy(source: int, size: int) -> int | None:
    """Return a descriptor of a sealed copy, or None if this system cannot make one."""
    create = _memfd_create()
    if create is None:
        return None
    try:
        copy = create("input", _MFD_CLOEXEC | _MFD_ALLOW_SEALING)
    except OSError:
        return None
    try:
        done = 0
        while done < size and (sent := os.sendfile(copy, source, done, size - done)):
            done += sent
        seals = _F_SEAL_SEAL | _F_SEAL_SHRINK | _F_SEAL_GROW | _F_SEAL_WRITE
        fcntl.fcntl(copy, _F_ADD_SEALS, seals)
    except OSError:
        os.close(copy)
        return None
    return copy


@cache
def _memfd_create() -> Callable[[str, int], int] | None:
    # A launcher opens the copy through /proc.
    if system_name() != "linux":
        return None
    if hasattr(os, "memfd_create"):
        return os.memfd_create

    import ctypes

    from_libc = getattr(ctypes.CDLL(None, use_errno=True), "memfd_create", None)
    if from_libc is None:
        return None

    def create(name: str, flags: int) -> int:
        descriptor: int = from_libc(name.encode(), flags)
        if descriptor < 0:
            raise OSError(ctypes.get_errno(), "memfd_create failed")
        return descriptor

    return create
