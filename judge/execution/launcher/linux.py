"""What Linux tells of a run's processes, through /proc. The formats are in proc(5)."""

import ctypes
import os
import signal

from judge.execution.launcher.system import Process, System

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_PF_FORKNOEXEC = 0x40
_TICK_S = 1 / os.sysconf("SC_CLK_TCK")

# Places in /proc/PID/stat, counted from the field after the command's name.
_STATE, _PARENT, _FLAGS, _UTIME, _STIME, _CUTIME, _CSTIME, _VSIZE = 0, 1, 6, 11, 12, 13, 14, 20


class Linux(System):
    sample_every_s = 0.01

    def __init__(self) -> None:
        self._pid = os.getpid()
        self._lists_children = os.path.exists(f"/proc/{self._pid}/task/{self._pid}/children")
        self._prctl = ctypes.CDLL(None).prctl
        self._prctl.argtypes = (ctypes.c_int, *[ctypes.c_ulong] * 4)
        # Orphans now come to the launcher, not to init, so none can leave its tree.
        self._prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def bind_to_launcher(self) -> None:
        self._prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)

    def scheduled_s(self, pid: int) -> tuple[float, float] | None:
        fields = _read(f"/proc/{pid}/schedstat").split()
        # A kernel with the accounting switched off prints zeros.
        if not fields or fields[2] == b"0":
            return None
        return int(fields[0]) / 1e9, int(fields[1]) / 1e9

    def combined_bytes(self, processes: list[Process]) -> int:
        return sum(
            _number(_read(f"/proc/{process.pid}/smaps_rollup"), b"\nPss:") * 1024
            for process in processes
            if not _borrows_parents_memory(process.pid)
        )

    def processes(self, leader: int) -> list[Process]:
        by_parent = None if self._lists_children else _children_by_parent()

        def children(pid: int, threads: list[str]) -> list[int]:
            if by_parent is not None:
                return by_parent.get(pid, [])
            lists = (_read(f"/proc/{pid}/task/{thread}/children") for thread in threads)
            return [int(child) for listed in lists for child in listed.split()]

        # By pid, because an orphan that moves during the walk is listed twice.
        found: dict[int, Process] = {}
        pending = children(self._pid, [str(self._pid)])
        while pending:
            pid = pending.pop()
            threads = _threads(pid)
            if process := _process(pid, threads):
                found[pid] = process
                pending += children(pid, threads)
        return list(found.values())


def _process(pid: int, threads: list[str]) -> Process | None:
    stat = _stat(pid)
    if not stat:
        return None
    process = Process(pid)
    process.cpu_s = (int(stat[_UTIME]) + int(stat[_STIME])) * _TICK_S
    process.reaped_children_cpu_s = (int(stat[_CUTIME]) + int(stat[_CSTIME])) * _TICK_S
    process.threads = len(threads)
    for thread in threads:
        status = _read(f"/proc/{pid}/task/{thread}/status")
        # A main thread that has ended before the others shows no memory.
        if not process.peak_bytes:
            process.peak_bytes = _number(status, b"\nVmHWM:") * 1024
            process.resident_bytes = _number(status, b"\nVmRSS:") * 1024
            process.sleeps = _number(status, b"\nvoluntary_ctxt_switches:")
        if b"\nState:\tR" in status:
            process.runnable = True
            break
    return process


def _borrows_parents_memory(pid: int) -> bool:
    """Tell a vfork child, which until it execs shows all of its parent's memory as its own."""
    stat = _stat(pid)
    if not stat or not int(stat[_FLAGS]) & _PF_FORKNOEXEC:
        return False
    parent = int(stat[_PARENT])
    threads = (_stat(f"{parent}/task/{thread}") for thread in _threads(parent))
    return any(own and own[_STATE] == b"D" and own[_VSIZE] == stat[_VSIZE] for own in threads)


def _children_by_parent() -> dict[int, list[int]]:
    """Search every process, on a kernel built without CONFIG_PROC_CHILDREN."""
    children: dict[int, list[int]] = {}
    for name in os.listdir("/proc"):
        if name.isdigit() and (stat := _stat(name)):
            children.setdefault(int(stat[_PARENT]), []).append(int(name))
    return children


def _threads(pid: int) -> list[str]:
    try:
        return os.listdir(f"/proc/{pid}/task")
    except OSError:
        return []


def _stat(task: int | str) -> list[bytes]:
    # The command's name comes first and may hold spaces and brackets.
    return _read(f"/proc/{task}/stat").rpartition(b")")[2].split()


def _number(text: bytes, label: bytes) -> int:
    words = text.partition(label)[2].split(maxsplit=1)
    return int(words[0]) if words else 0


def _read(path: str) -> bytes:
    """Return a file of /proc, or nothing where its process has just gone."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            data = b""
            while part := os.read(descriptor, 8192):
                data += part
            return data
        finally:
            os.close(descriptor)
    except OSError:
        return b""
