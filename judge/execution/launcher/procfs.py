"""Read the files in /proc, where Linux describes each process. See proc(5) for the formats.

A process's files disappear when it has ended and its parent collects its exit status. That can
happen at any moment.
"""

import os

# Indexes of the fields in /proc/PID/stat, counted from the field after the command's name.
STATE, PARENT, FLAGS, VSIZE, SIGIGNORE = 0, 1, 6, 20, 30
# CPU time in user mode and in the kernel: first the process's own, then its reaped children's.
UTIME, STIME, CUTIME, CSTIME = 11, 12, 13, 14


def read(path: str) -> bytes:
    """Return the contents of /proc/`path`, or no bytes if the process no longer exists."""
    try:
        descriptor = os.open(f"/proc/{path}", os.O_RDONLY)
        try:
            data = b""
            while part := os.read(descriptor, 8192):
                data += part
            return data
        finally:
            os.close(descriptor)
    except OSError:
        return b""


def open_file(path: str) -> int | None:
    """Return a descriptor of /proc/`path`, or None if it cannot be opened."""
    try:
        return os.open(f"/proc/{path}", os.O_RDONLY)
    except OSError:
        return None


def stat(task: int | str) -> list[bytes]:
    """Return the fields of a process's or thread's `stat` file that follow the command's name."""
    # The command's name is in parentheses, and may itself contain spaces and parentheses.
    return read(f"{task}/stat").rpartition(b")")[2].split()


def threads(pid: int) -> list[str]:
    """Return the ids of a process's threads."""
    try:
        return os.listdir(f"/proc/{pid}/task")
    except OSError:
        return []


def number(text: bytes, label: bytes) -> int:
    """Return the number on the line `label: NUMBER`, or 0 if there is no such line."""
    words = text.partition(b"\n" + label + b":")[2].split(maxsplit=1)
    return int(words[0]) if words else 0


def children_by_parent() -> dict[int, list[int]]:
    """Return the children of every process on the machine, by the parent's pid.

    This is for kernels built without CONFIG_PROC_CHILDREN, which do not list a process's children.
    """
    children: dict[int, list[int]] = {}
    for name in os.listdir("/proc"):
        if name.isdigit() and (fields := stat(name)):
            children.setdefault(int(fields[PARENT]), []).append(int(name))
    return children
