"""The filter that bubblewrap installs: it closes the ways round the limits. See seccomp(2)."""

import errno
import struct

# Numbers on x86-64, then on AArch64, from the kernel's unistd_64.h and asm-generic/unistd.h.
_REFUSED = {
    # In a user namespace of its own, a program could mount a file system of any size.
    "unshare": (272, 97),
    # Its flags are out of a filter's sight. On ENOSYS, the C library falls back to clone.
    "clone3": (435, 435),
    # These hold memory that no process is charged for.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
    # The kernel's keyrings are the user's, whatever the namespace.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    # No solution needs these, and they are a large part of what can go wrong in a kernel.
    "ptrace": (101, 117),
    "perf_event_open": (298, 241),
    "bpf": (321, 280),
    "userfaultfd": (323, 282),
    "io_uring_setup": (425, 425),
    "syslog": (103, 116),
}
# It can reserve disk past the limit on a file's size. Linkers fall back on EOPNOTSUPP alone.
_FALLOCATE = (285, 47)
_CLONE = (56, 220)
_CLONE_NEWUSER = 0x10000000
_X32_BIT = 0x40000000
# Each machine's column above, and its AUDIT_ARCH.
MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER_AT, _ARCHITECTURE_AT, _FIRST_ARGUMENT_AT = 0, 4, 16
_ALLOW, _FAIL_WITH = 0x7FFF0000, 0x00050000


def seccomp_filter(machine: str) -> bytes:
    """Return classic BPF: each step is a code, how far to jump if true and if false, a value."""
    column, architecture = MACHINES[machine]
    fail = (_RETURN, 0, 0, _FAIL_WITH | errno.ENOSYS)
    steps = [
        *((_LOAD, 0, 0, _ARCHITECTURE_AT), (_IF_EQUAL, 1, 0, architecture), fail),
        *((_LOAD, 0, 0, _NUMBER_AT), (_IF_AT_LEAST, 0, 1, _X32_BIT), fail),
    ]
    for numbers in _REFUSED.values():
        steps += [(_IF_EQUAL, 0, 1, numbers[column]), fail]
    steps += [
        *((_IF_EQUAL, 0, 1, _FALLOCATE[column]), (_RETURN, 0, 0, _FAIL_WITH | errno.EOPNOTSUPP)),
        (_IF_EQUAL, 0, 3, _CLONE[column]),
        *((_LOAD, 0, 0, _FIRST_ARGUMENT_AT), (_IF_ANY_BIT, 0, 1, _CLONE_NEWUSER), fail),
        (_RETURN, 0, 0, _ALLOW),
    ]
    return b"".join(struct.pack("=HBBI", *step) for step in steps)
