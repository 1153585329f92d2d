"""Find, measure and keep control of a run's processes, with features that only Linux has."""

import ctypes
import fcntl
import os

from judge.execution.launcher import procfs
from judge.execution.launcher.signals import signal
from judge.execution.launcher.system import Process, System

_PR_SET_CHILD_SUBREAPER = 36
_MADV_DONTNEED = 4
# /proc/PID/schedstat holds three 64-bit numbers.
_MAX_SCHEDSTAT_BYTES = 128
# A process has this flag if it was forked and has not called exec yet.
_PF_FORKNOEXEC = 0x40
# /proc gives CPU time in ticks, usually of 10ms.
_TICK_S = 1 / os.sysconf("SC_CLK_TCK")


class Linux(System):
    """The Linux version of `System`, which reads /proc instead of running `ps`."""

    sample_every_s = 0.01

    def __init__(self) -> None:
        super().__init__()
        self._pid = os.getpid()
        self._lists_children = os.path.exists(f"/proc/{self._pid}/task/{self._pid}/children")
        libc = ctypes.CDLL(None)
        # Become a "subreaper". An orphan normally becomes a child of init (pid 1). Now it becomes a
        # child of the launcher, so no process of a run can leave the launcher's process tree.
        failed = libc.prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        self.finds_all_processes = not failed
        self.kill_pipe = _create_kill_pipe()
        # This file is read twice for each run, so it stays open.
        self._own_schedstat = procfs.open_file(f"{self._pid}/schedstat")
        _shrink_launcher(libc)

    def has_leftover_processes(self) -> bool:
        if not (self.fork_server_pids and self._lists_children):
            return not self.fork_server_pids or bool(self.descendants(self._pid))
        listed = procfs.read(f"{self._pid}/task/{self._pid}/children")
        return not self.fork_server_pids.issuperset(map(int, listed.split()))

    def bind_to_launcher(self, leader: int) -> None:
        if self.kill_pipe is None:
            return
        try:
            fcntl.fcntl(self.kill_pipe, fcntl.F_SETOWN, -leader)
        except ProcessLookupError:
            # A forked run may already have ended, and its fork server may have reaped it.
            return

    def scheduler_times(self, thread: int) -> tuple[float, float] | None:
        return _parse_schedstat(procfs.read(f"{thread}/schedstat"))

    def own_wait_s(self) -> float:
        if self._own_schedstat is None:
            return 0.0
        times = _parse_schedstat(os.pread(self._own_schedstat, _MAX_SCHEDSTAT_BYTES, 0))
        return times[1] if times else 0.0

    def combined_bytes(self, processes: list[Process]) -> int:
        # Pss is the memory that a process has in RAM. A page that N processes share counts as 1/N
        # of a page for each of them.
        return sum(
            procfs.number(procfs.read(f"{process.pid}/smaps_rollup"), b"Pss") * 1024
            for process in processes
            if not _is_vfork_child(process.pid)
        )

    def is_resource_tracker(self, pid: int) -> bool:
        return b"\0from multiprocessing.resource_tracker import " in procfs.read(f"{pid}/cmdline")

    def sleep_locations(self, processes: list[Process]) -> bytes:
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

        # Keyed by pid, because a process can be listed twice if its parent ends during this loop.
        found: dict[int, Process] = {}
        pending = [(pid, False) for pid in children(launcher, [str(launcher)])]
        while pending:
            pid, auto_reaped = pending.pop()
            threads = procfs.threads(pid)
            if stat := procfs.stat(pid):
                found[pid] = process = _process(pid, stat, threads)
                process.auto_reaped = auto_reaped
                ignores_children = bool(int(stat[procfs.SIGIGNORE]) >> (signal.SIGCHLD - 1) & 1)
                child_pids = children(pid, threads)
                # After vfork, a parent is in state D, which usually means a wait for the disk,
                # until its child calls exec. It is waiting for its own child, not for the machine.
                process.in_kernel_wait = process.in_kernel_wait and not child_pids
                pending += [(child, ignores_children) for child in child_pids]
        return [process for process in found.values() if process.pid not in self.fork_server_pids]


def _parse_schedstat(text: bytes) -> tuple[float, float] | None:
    fields = text.split()
    # The fields are all 0 if the kernel's scheduler statistics are turned off.
    if not fields or fields[2] == b"0":
        return None
    return int(fields[0]) / 1e9, int(fields[1]) / 1e9


def _create_kill_pipe() -> int | None:
    """Create a pipe that makes the kernel kill the run if the launcher dies.

    Return the reading end, which runs inherit, or None if the system does not support this.

    With O_ASYNC, the kernel sends a signal to the "owner" of the reading end when anything happens
    on the pipe. F_SETSIG makes that signal SIGKILL, and `bind_to_launcher` makes the run's process
    group the owner. Only the launcher holds the writing end, and it never writes. So the only event
    is that the launcher dies, which closes that end. See fcntl(2).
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


def _shrink_launcher(libc: ctypes.CDLL) -> None:
    """Reduce the launcher's memory, because every run seems to use at least that much.

    This releases the read-only pages that are unchanged copies of a file, mostly Python's start-up
    code. The kernel loads such a page again if it is needed.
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
            # Writing 5 resets the process's recorded peak memory to its current size.
            control.write(b"5")
    except OSError:
        return


def _process(pid: int, stat: list[bytes], threads: list[str]) -> Process:
    """Build the snapshot of a process from its files in /proc."""
    process = Process(pid)
    process.cpu_s = (int(stat[procfs.UTIME]) + int(stat[procfs.STIME])) * _TICK_S
    process.reaped_children_cpu_s = (int(stat[procfs.CUTIME]) + int(stat[procfs.CSTIME])) * _TICK_S
    process.threads = [int(thread) for thread in threads]
    for thread in threads:
        status = procfs.read(f"{pid}/task/{thread}/status")
        # Try each thread, because a main thread that has ended before the others shows no memory.
        if not process.peak_bytes:
            process.peak_bytes = procfs.number(status, b"VmHWM") * 1024
            process.resident_bytes = procfs.number(status, b"VmRSS") * 1024
            process.stack_bytes = procfs.number(status, b"VmStk") * 1024
        process.sleep_count += procfs.number(status, b"voluntary_ctxt_switches")
        process.runnable |= b"\nState:\tR" in status
        process.in_kernel_wait |= b"\nState:\tD" in status
    return process


def _is_vfork_child(pid: int) -> bool:
    """Return whether the process was started by vfork and has not called exec yet.

    Until exec, such a child uses its parent's memory, and /proc counts all of it for the child too.
    It is recognized by its parent, which has a blocked thread (state D) and an address space of the
    same size.
    """
    stat = procfs.stat(pid)
    if not stat or not int(stat[procfs.FLAGS]) & _PF_FORKNOEXEC:
        return False
    parent = int(stat[procfs.PARENT])
    return any(
        thread and thread[procfs.STATE] == b"D" and thread[procfs.VSIZE] == stat[procfs.VSIZE]
        for thread in (procfs.stat(f"{parent}/task/{each}") for each in procfs.threads(parent))
    )
