"""Messages between the judge and a launcher. Both run the same interpreter, so marshal is safe."""

from __future__ import annotations

import marshal
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NotRequired, TypedDict

    class Sandbox(TypedDict):
        uid_map: bytes
        gid_map: bytes
        denies_setgroups: bool
        max_tasks: int
        seccomp: bytes
        # The CPU time that set-up takes in the program's own process, before it starts.
        toll_s: float
        # The real folders that it may write to, as a compiler must.
        writes: list[bytes]

    class Request(TypedDict):
        arguments: list[bytes]
        environment: dict[bytes, bytes]
        stdin: bytes
        # `stdin` is the original, and the program must get a sealed copy of it.
        seal_stdin: NotRequired[bool]
        time_s: float
        # The run goes on past its limit until this much time, to learn how near it came.
        cutoff_s: float
        memory_bytes: int
        output_bytes: int
        # To fork it: the text of the Python file that `arguments` run, and what to import ahead.
        source: NotRequired[bytes]
        imports: NotRequired[tuple[str, ...]]
        # `arguments` start bubblewrap, which waits for this to be set up.
        sandbox: NotRequired[Sandbox]
        # Two descriptors follow, which take the place of stdin and stdout.
        piped: NotRequired[bool]
        # The launcher of the interactor at the other end of those pipes.
        partner: NotRequired[int]


STDOUT_NAME, STDERR_NAME = "stdout", "stderr"
TOO_MANY_PROCESSES = (
    "the system refuses to start another process or thread; raise `ulimit -u`, or lower -j"
)
_HEADER_BYTES = 4


def send(descriptor: int, message: Any) -> None:
    body = marshal.dumps(message)
    data = len(body).to_bytes(_HEADER_BYTES, "big") + body
    while data:
        data = data[os.write(descriptor, data) :]


def receive(descriptor: int) -> Any:
    """Return the next message, or raise EOFError where the other side is gone."""
    length = int.from_bytes(_read(descriptor, _HEADER_BYTES), "big")
    return marshal.loads(_read(descriptor, length))


def _read(descriptor: int, length: int) -> bytes:
    data = b""
    while len(data) < length:
        part = os.read(descriptor, length - len(data))
        if not part:
            raise EOFError
        data += part
    return data
