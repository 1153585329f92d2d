"""Hold on to a run's processes and measure them, with Linux's own facilities."""

import ctypes
import fcntl
import os
import signal

from judge.execution.launcher import procfs
from judge.execution.launcher.system import Process, System

_PR_SET_CHILD_SUBREAPER = 36
_MADV_DONTNEED = 4
_PF_FORKNOEXEC = 0x40
_TICK_S = 1 / os.sysconf("SC_CLK_TCK")


class Linux(System):
    sample_every_s = 0.01

    def __init__(self) -> None:
        super().__init__()
        self._pid = os.getpid()
        self._lists_children = os.path.exists(f"/proc/{self._pid}/task/{self._pid}/children")
        libc = ctypes.CDLL(None)
        # Orphans now come to the launcher, not to init, so none can leave its tree.
        libc.prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        self.lifeline = _lifeline()
        _shed_memory(libc)

    def has_strays(self) -> bool:
        if not (self.spared and self._lists_children):
            return not self.spared or bool(self.descendants(self._pid))
        listed = procfs.read(f"{self._pid}/task/{self._pid}/children")
        return not self.spared.issuperset(map(int, listed.split()))

    def bind_to_launcher(self, leader: int) -> None:
        if self.lifeline is None:
            return
        try:
            fcntl.fcntl(self.lifeline, fcntl.F_SETOWN, -leader)
        except ProcessLookupError:
            # A forked run can be over, and reaped by its zygote, by now.
            return

    def scheduled_s(self, thread: int) -> tuple[float, float] | None:
        fields = procfs.read(f"{thread}/schedstat").split()
        # A kernel with the accounting switched off prints zeros.
        if not fields or fields[2] == b"0":
            return None
        return int(fields[0]) / 1e9, int(fields[1]) / 1e9

    def combined_bytes(self, processes: list[Process]) -> int:
        return sum(
            procfs.number(procfs.read(f"{process.pid}/smaps_rollup"), b"Pss") * 1024
            for process in processes
            if not _borrows_parents_memory(process.pid)
        )

    def is_resource_tracker(self, pid: int) -> bool:
        return b"\0from multiprocessing.resource_tracker import " in procfs.read(f"{pid}/cmdline")

    def sleeps_in(self, processes: list[Process]) -> bytes:
        tasks = (f"{each.pid}/task/{thread}" for each in processes for thread in each.threads)
        return b" ".join(procfs.read(f"{task}/wchan") for task in tasks)

    def processes(self, leader: int) -> list[Process]:
        return self.descendants(self._pid)

    def descendants(self, launcher: int) -> list[Process]:
        by_parent = None if self._lists_children else procfs.children_by_parent()

        def children(pid: int, threads: list[str]) -> list[int]:
            if by_parent is not None:
                return by_parent.get(pid, [])
            lists = (procfs.read(f"{pid}/task/{thread}/children") for thread in threads)
            return [int(child) for listed in lists for child in listed.split()]

        # By pid, because an orphan that moves during the walk is listed twice.
        found: dict[int, Process] = {}
        pending = [(pid, False) for pid in children(launcher, [str(launcher)])]
        while pending:
            pid, unreaped = pending.pop()
            threads = procfs.threads(pid)
            if stat := procfs.stat(pid):
                found[pid] = process = _process(pid, stat, threads)
                process.unreaped = unreaped
                ignores_children = bool(int(stat[procfs.SIGIGNORE]) >> (signal.SIGCHLD - 1) & 1)
                own = children(pid, threads)
                # A parent in vfork looks stalled, but it waits for its own child.
                process.stalled = process.stalled and not own
                pending += [(child, ignores_children) for child in own]
        return [process for process in found.values() if process.pid not in self.spared]


def _lifeline() -> int | None:
    """Return the reading end of a pipe, which runs inherit, or None if the system lacks F_SETSIG.

    If the launcher is killed, the writing end closes, and the kernel sends SIGKILL to the owner of
    the reading end: see F_SETSIG in fcntl(2).
    """
    reader, writer = os.pipe()
    try:
        fcntl.fcntl(reader, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(reader, fcntl.F_SETFL, os.O_ASYNC)
        fcntl.fcntl(reader, fcntl.F_SETOWN, 0)
    except (OSError, AttributeError):
        os.close(reader)
        os.close(writer)
        return None
    os.set_inheritable(reader, True)
    return reader


def _shed_memory(libc: ctypes.CDLL) -> None:
    """Get below the size of a bare Python, since no run can read smaller than its launcher.

    Pages that are unchanged from their file, mostly start-up code, come back if they are needed.
    """
    mapping: list[bytes] = []
    for line in procfs.read("self/smaps").splitlines():
        fields = line.split()
        if not fields[0].endswith(b":"):
            mapping = fields
        elif fields[:2] == [b"Anonymous:", b"0"] and mapping[1] in (b"r-xp", b"r--p"):
            start, end = (int(address, 16) for address in mapping[0].split(b"-"))
            if mapping[4] != b"0":
                libc.madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), _MADV_DONTNEED)
    try:
        with open("/proc/self/clear_refs", "wb", buffering=0) as control:
            # Resets the recorded peak to the present size.
            control.write(b"5")
    except OSError:
        return


def _process(pid: int, stat: list[bytes], threads: list[str]) -> Process:
    process = Process(pid)
    process.cpu_s = (int(stat[procfs.UTIME]) + int(stat[procfs.STIME])) * _TICK_S
    process.reaped_children_cpu_s = (int(stat[procfs.CUTIME]) + int(stat[procfs.CSTIME])) * _TICK_S
    process.threads = [int(thread) for thread in threads]
    for thread in threads:
        status = procfs.read(f"{pid}/task/{thread}/status")
        # A main thread that has ended before the others shows no memory.
        if not process.peak_bytes:
            process.peak_bytes = procfs.number(status, b"VmHWM") * 1024
            process.resident_bytes = procfs.number(status, b"VmRSS") * 1024
        process.sleeps += procfs.number(status, b"voluntary_ctxt_switches")
        process.runnable |= b"\nState:\tR" in status
        process.stalled |= b"\nState:\tD" in status
    return process


def _borrows_parents_memory(pid: int) -> bool:
    """Tell a vfork child, which until it execs shows all of its parent's memory as its own."""
    stat = procfs.stat(pid)
    if not stat or not int(stat[procfs.FLAGS]) & _PF_FORKNOEXEC:
        return False
    parent = int(stat[procfs.PARENT])
    return any(
        thread and thread[procfs.STATE] == b"D" and thread[procfs.VSIZE] == stat[procfs.VSIZE]
        for thread in (procfs.stat(f"{parent}/task/{each}") for each in procfs.threads(parent))
    )
