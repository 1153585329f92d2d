"""Copy a file into memory, and seal the copy so that nobody can change it.

memfd_create(2) makes a file that exists only in memory and has no path. A seal is a permanent flag
on such a file: the kernel then refuses to write to it or resize it, through any descriptor.
"""

import fcntl
import os

# Some builds of Python, such as conda-forge's, lack these names. The values are from
# linux/memfd.h and linux/fcntl.h, and are the same on every processor.
_MFD_CLOEXEC, _MFD_ALLOW_SEALING = 0x1, 0x2
_F_ADD_SEALS = 1033
_F_SEAL_SEAL, _F_SEAL_SHRINK, _F_SEAL_GROW, _F_SEAL_WRITE = 0x1, 0x2, 0x4, 0x8


def sealed_copy(source: int, size: int) -> int | None:
    """Copy the open file `source` to a file in memory that nobody can change (a sealed file).

    Return the copy's descriptor, or None if this system cannot make such a copy.
    """
    try:
        copy = _memfd_create()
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


def open_sealed_copy(path: bytes) -> int:
    """Return a descriptor of a copy of the file that nobody can change, or raise OSError."""
    source = os.open(path, os.O_RDONLY)
    try:
        copy = sealed_copy(source, os.fstat(source).st_size)
    finally:
        os.close(source)
    if copy is None:
        raise OSError(f"cannot copy {os.fsdecode(path)} into memory")
    try:
        # Older kernels let a program map a sealed file only through a read-only descriptor.
        return os.open(f"/proc/self/fd/{copy}", os.O_RDONLY)
    finally:
        os.close(copy)


def _memfd_create() -> int:
    flags = _MFD_CLOEXEC | _MFD_ALLOW_SEALING
    if hasattr(os, "memfd_create"):
        return os.memfd_create("input", flags)

    import ctypes

    from_libc = getattr(ctypes.pythonapi, "memfd_create", None)
    descriptor: int = from_libc(b"input", flags) if from_libc else -1
    if descriptor < 0:
        raise OSError("memfd_create is missing, or failed")
    return descriptor
