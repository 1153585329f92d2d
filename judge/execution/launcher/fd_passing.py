"""Send pipe descriptors from the judge to a launcher that is already running.

A descriptor's number means nothing in another process. But a message on a Unix socket can have
descriptors attached, and the kernel then opens them in the receiver. See SCM_RIGHTS in unix(7).
"""

# The usual `socket` module would make the launcher a megabyte larger, and every run seems to use at
# least as much memory as the launcher.
import _socket
import os
import sys

_INT_BYTES = 4


def send_pipes(channel: int, ends: tuple[int, ...]) -> None:
    packed = b"".join(end.to_bytes(_INT_BYTES, sys.byteorder) for end in ends)
    socket = _socket.socket(fileno=channel)
    try:
        socket.sendmsg([b"p"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, packed)])
    finally:
        socket.detach()


def receive_pipes(channel: int, count: int) -> list[int]:
    """Return the descriptors that `send_pipes` sent: the program's stdin, and maybe its stdout."""
    socket = _socket.socket(fileno=channel)
    try:
        data, attached, _, _ = socket.recvmsg(1, _socket.CMSG_SPACE(count * _INT_BYTES))
    finally:
        socket.detach()
    if not data:
        raise EOFError
    ends = list(memoryview(attached[0][2]).cast("i")) if attached else []
    if len(ends) != count:
        raise OSError("too many files are open to connect the program's pipes")
    for end in ends:
        os.set_inheritable(end, False)
    return ends
