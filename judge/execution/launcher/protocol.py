"""Define and send the messages between the judge and a launcher.

A message is a 4-byte length, followed by a value in the format of `marshal`. That format may differ
between versions of Python, but both sides run the same interpreter, so it is safe here.

A short message is padded to a fixed size. The receiver can then get it with one system call, and
cannot read into the next message.
"""

from __future__ import annotations

import marshal
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NotRequired, TypedDict

    class Sandbox(TypedDict):
        """The settings that the launcher applies to a new sandbox before its program starts."""

        # The text for /proc/PID/uid_map and gid_map: the users and groups that exist inside.
        uid_map: bytes
        gid_map: bytes
        # The kernel lets an ordinary user write gid_map only if setgroups(2) is turned off.
        denies_setgroups: bool
        # The limit on the number of processes and threads.
        max_tasks: int
        # The compiled filter that blocks some system calls.
        seccomp: bytes
        # The CPU time that the sandbox's set-up uses in the program's own process. It is subtracted
        # from the run's time.
        overhead_s: float
        # The folders outside the sandbox that the program may write to. A compiler needs one.
        writable_folders: list[bytes]

    class FileRequest(TypedDict):
        """The files that a program uses in place of stdin and stdout. See named_files.py."""

        # A name is None if the program uses the standard stream.
        input_name: bytes | None
        output_name: bytes | None
        # The file to copy to `input_name`.
        input_path: bytes

    class LiveRequest(TypedDict):
        """The settings of a run whose output the user reads while it runs. See live.py."""

        # The second names that the stdout file and the stderr file must get.
        links: list[bytes]
        # See the fields of the same names in `LiveStreams`, in model/execution.py.
        terminal: str
        uses_pty: bool
        # If this is not None, one pipe descriptor follows the request, and replaces stdin. The
        # value is the path of a file that gets a copy of all that goes into the pipe.
        piped_copy: bytes | None

    class Request(TypedDict):
        """A program that the judge asks a launcher to run, with its limits."""

        arguments: list[bytes]
        environment: dict[bytes, bytes]
        stdin: bytes
        # If present, `stdin` is the original file, and the program must get a copy of it that
        # cannot be changed. See sealed_files.py.
        seal_stdin: NotRequired[bool]
        file_io: NotRequired[FileRequest]
        time_s: float
        # The run is stopped only at this time, to show by how much it missed `time_s`.
        cutoff_s: float
        memory_bytes: int
        # If present, the memory of several processes is added up only if it may be above this size.
        exact_above_bytes: NotRequired[int]
        output_bytes: int
        # For a forked run: the text of the Python file in `arguments`, and the modules to import
        # before the fork.
        source: NotRequired[bytes]
        imports: NotRequired[tuple[str, ...]]
        # If present, `arguments` start bubblewrap, which waits until these settings are applied.
        sandbox: NotRequired[Sandbox]
        # If present, two pipe descriptors follow this message. They replace stdin and stdout.
        piped: NotRequired[bool]
        # For a solution: the pid of the launcher that runs the interactor on those pipes.
        interactor_launcher: NotRequired[int]
        live: NotRequired[LiveRequest]


STDOUT_NAME, STDERR_NAME = "stdout", "stderr"
# How much of the end of a run's stderr is sent in the reply.
STDERR_TAIL_BYTES = 4096
# The working folder of a program in the sandbox.
SANDBOX_SCRATCH = "/scratch"
TOO_MANY_PROCESSES = (
    "the system refuses to start another process or thread; raise `ulimit -u`, or lower -j"
)
_HEADER_BYTES = 4
_MIN_MESSAGE_BYTES = 512


def send(descriptor: int, message: Any) -> None:
    body = marshal.dumps(message)
    data = (len(body).to_bytes(_HEADER_BYTES, "big") + body).ljust(_MIN_MESSAGE_BYTES)
    while data:
        data = data[os.write(descriptor, data) :]


def receive(descriptor: int) -> Any:
    """Return the next message. Raises EOFError if the other side has closed the connection."""
    data = _read(descriptor, _MIN_MESSAGE_BYTES)
    end = _HEADER_BYTES + int.from_bytes(data[:_HEADER_BYTES], "big")
    if end > len(data):
        data += _read(descriptor, end - len(data))
    return marshal.loads(data[_HEADER_BYTES:end])


def _read(descriptor: int, length: int) -> bytes:
    data = b""
    while len(data) < length:
        part = os.read(descriptor, length - len(data))
        if not part:
            raise EOFError
        data += part
    return data
