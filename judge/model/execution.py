"""What a program may use, and the facts of how it ran."""

from pathlib import Path
from typing import Literal, NamedTuple

from judge.model.quantities import MB

DISK_FULL = "the temporary folder's disk is full; free space or set TMPDIR"


class Limits(NamedTuple):
    time_s: float = 1.0
    memory_bytes: int = 128 * MB
    output_bytes: int = 64 * MB


class SandboxAccess(NamedTuple):
    """All that a sandboxed program may reach, besides the system and its scratch folder."""

    reads: tuple[Path, ...] = ()
    writes: tuple[Path, ...] = ()
    # Out of sight even inside a folder that it may read, but for the reads and writes in them.
    hidden: tuple[Path, ...] = ()


class Command(NamedTuple):
    """Arguments for exec, the first being the program's path, and variables to set for it."""

    arguments: tuple[str, ...]
    environment: tuple[tuple[str, str], ...] = ()
    # None runs it with the user's own rights.
    confinement: SandboxAccess | None = None
    # The arguments that are files for it to read. The runner puts copies in their place.
    read_files: tuple[Path, ...] = ()

    def followed_by(self, *arguments: str | Path) -> "Command":
        """Add arguments. A Path is a file to read; pass a file to be written as a str."""
        files = (each for each in arguments if isinstance(each, Path))
        return self._replace(
            arguments=(*self.arguments, *map(str, arguments)),
            read_files=(*self.read_files, *files),
        )


class Execution(NamedTuple):
    """How one program ended, with all the processes that it started. Holds no verdict."""

    exit_status: int | None
    signal: int | None
    stopped_for: Literal["time", "memory", "output"] | None
    cpu_s: float
    idle_s: float
    wall_s: float
    memory_bytes: int
    output_bytes: int
    stderr_tail: bytes
    disk_was_full: bool
    # Whether it came from a warm interpreter, so that its figures leave out start-up.
    forked: bool = False
    # The size of its stack, if the system would not give it the usual one.
    small_stack_bytes: int | None = None

    @property
    def time_s(self) -> float:
        """The time held against the limit. Waiting for a core is no part of it."""
        return self.cpu_s + self.idle_s


class Usage(NamedTuple):
    """The time and memory that a program has used so far."""

    cpu_s: float = 0.0
    idle_s: float = 0.0
    memory_bytes: int = 0


class InteractionRecord(NamedTuple):
    """What passed between a solution and its interactor."""

    # Whether the interactor waited on a solution that had ended, and so had to be told.
    hung_up: bool
    solution_ended_first: bool
    # Whether the interactor said something that the solution never read.
    left_unread: bool
    # What the solution had used when it last wrote to the interactor.
    usage_at_last_output: Usage
    # What each side said in its last turns, with whether that was the solution.
    turns: list[tuple[bool, bytes]]
    # Whether `turns` holds all that was said.
    is_complete: bool
