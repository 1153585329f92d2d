"""Build the seccomp filter, which blocks the system calls that could bypass the limits.

A seccomp filter is a tiny program that the kernel runs before each system call. It looks at the
call's number and arguments, and either allows the call or makes it fail. bubblewrap installs this
filter in the sandbox. See seccomp(2).
"""

import errno
import struct

# Each call's number on x86-64 and on AArch64, from the kernel's unistd_64.h and
# asm-generic/unistd.h.
_BLOCKED_CALLS = {
    # In a user namespace of its own, a program could mount a file system of any size.
    "unshare": (272, 97),
    # A filter cannot read this call's flags, because they are passed by pointer. When it fails with
    # ENOSYS, the C library uses clone instead, whose flags the filter checks.
    "clone3": (435, 435),
    # These allocate memory that does not count towards any process's memory.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
    # The kernel's keyrings belong to the user, and namespaces do not hide them.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    # No solution needs these, and many of the kernel's security bugs are in them.
    "ptrace": (101, 117),
    "perf_event_open": (298, 241),
    "bpf": (321, 280),
    "userfaultfd": (323, 282),
    "io_uring_setup": (425, 425),
    "syslog": (103, 116),
}
# fallocate can reserve disk space beyond the limit on file size. It must fail with EOPNOTSUPP,
# because linkers try another way only after that error.
_FALLOCATE = (285, 47)
_CLONE = (56, 220)
_CLONE_NEWUSER = 0x10000000
# x86-64 has a second set of call numbers (x32), which have this bit. All of them are blocked.
_X32_BIT = 0x40000000
# For each processor: its index in the pairs above, and its AUDIT_ARCH code.
MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

# The operation codes, the offsets in the kernel's description of a call, and the filter's results.
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER_AT, _ARCHITECTURE_AT, _FIRST_ARGUMENT_AT = 0, 4, 16
_ALLOW, _FAIL_WITH = 0x7FFF0000, 0x00050000


def seccomp_filter(machine: str) -> bytes:
    """Return the filter for a processor, as a program in the kernel's classic BPF language.

    Each instruction has four parts: an operation, how many instructions to skip if its test is
    true, how many to skip if it is false, and a value.
    """
    column, architecture = MACHINES[machine]
    fail = (_RETURN, 0, 0, _FAIL_WITH | errno.ENOSYS)
    instructions = [
        *((_LOAD, 0, 0, _ARCHITECTURE_AT), (_IF_EQUAL, 1, 0, architecture), fail),
        *((_LOAD, 0, 0, _NUMBER_AT), (_IF_AT_LEAST, 0, 1, _X32_BIT), fail),
    ]
    for numbers in _BLOCKED_CALLS.values():
        instructions += [(_IF_EQUAL, 0, 1, numbers[column]), fail]
    instructions += [
        *((_IF_EQUAL, 0, 1, _FALLOCATE[column]), (_RETURN, 0, 0, _FAIL_WITH | errno.EOPNOTSUPP)),
        (_IF_EQUAL, 0, 3, _CLONE[column]),
        *((_LOAD, 0, 0, _FIRST_ARGUMENT_AT), (_IF_ANY_BIT, 0, 1, _CLONE_NEWUSER), fail),
        (_RETURN, 0, 0, _ALLOW),
    ]
    return b"".join(struct.pack("=HBBI", *instruction) for instruction in instructions)
