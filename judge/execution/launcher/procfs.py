"""Read /proc, whose files can vanish at any moment. The formats are in proc(5)."""

import os

# Places in /proc/PID/stat, counted from the field after the command's name.
STATE, PARENT, FLAGS, VSIZE, SIGIGNORE = 0, 1, 6, 20, 30
UTIME, STIME, CUTIME, CSTIME = 11, 12, 13, 14


def read(path: str) -> bytes:
    """Return a file, or nothing where its process has just gone."""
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


def stat(task: int | str) -> list[bytes]:
    # The command's name comes first and may hold spaces and brackets.
    return read(f"{task}/stat").rpartition(b")")[2].split()


def threads(pid: int) -> list[str]:
    try:
        return os.listdir(f"/proc/{pid}/task")
    except OSError:
        return []


def number(text: bytes, label: bytes) -> int:
    """Return the number on the line `label: NUMBER`, or 0 where there is no such line."""
    words = text.partition(b"\n" + label + b":")[2].split(maxsplit=1)
    return int(words[0]) if words else 0


def children_by_parent() -> dict[int, list[int]]:
    """Search every process, for a kernel built without CONFIG_PROC_CHILDREN."""
    children: dict[int, list[int]] = {}
    for name in os.listdir("/proc"):
        if name.isdigit() and (fields := stat(name)):
            children.setdefault(int(fields[PARENT]), []).append(int(name))
    return children
