"""How to start a program, what it may use, and what was measured when it ran."""

from pathlib import Path
from typing import Literal, NamedTuple

from judge.model.file_io import STANDARD_STREAMS, FileIO
from judge.model.quantities import MB

DISK_FULL = "the temporary folder's disk is full; free space or set TMPDIR"


class Limits(NamedTuple):
    """The time, memory and output that one run may use."""

    time_s: float = 1.0
    memory_bytes: int = 128 * MB
    output_bytes: int = 64 * MB


# The usual limits of online judges.
ONLINE_JUDGE_LIMITS = Limits(time_s=2.0, memory_bytes=256 * MB)


class SandboxAccess(NamedTuple):
    """The paths that a program in the sandbox is allowed to read and write.

    It can always read the system's files, and write to its scratch folder (its working folder).
    """

    reads: tuple[Path, ...] = ()
    writes: tuple[Path, ...] = ()
    # These are hidden even if they are inside a readable folder. A path in `reads` or `writes` that
    # is inside a hidden folder stays visible.
    hidden: tuple[Path, ...] = ()


class Command(NamedTuple):
    """A command line, starting with the program's path, and the environment variables to set."""

    arguments: tuple[str, ...]
    environment: tuple[tuple[str, str], ...] = ()
    # If this is None, the program runs outside the sandbox, with the user's own permissions.
    sandbox_access: SandboxAccess | None = None
    # The arguments that name files for the program to read. The runner passes copies instead.
    read_files: tuple[Path, ...] = ()
    # The files in its working folder that the program uses in place of stdin and stdout.
    file_io: FileIO = STANDARD_STREAMS
    # False if it only matters whether the program exceeds its memory limit, as for a compiler. The
    # reported peak may then be too low, but a program with several processes runs faster.
    needs_exact_memory: bool = True

    def followed_by(self, *arguments: str | Path) -> "Command":
        """Return the command with more arguments at the end.

        Pass a file that the program only reads as a Path: the program then gets a copy of it. Pass
        a file that the program writes as a str: the program then gets exactly that path.
        """
        files = (each for each in arguments if isinstance(each, Path))
        return self._replace(
            arguments=(*self.arguments, *map(str, arguments)),
            read_files=(*self.read_files, *files),
        )

    def with_readable(self, folder: Path) -> "Command":
        """Return the command with permission to read `folder`, if it runs in the sandbox."""
        if not (access := self.sandbox_access):
            return self
        return self._replace(sandbox_access=access._replace(reads=(*access.reads, folder)))


# Which of a program's streams the user sees on a terminal: none, stdout, or both stdout and stderr.
TerminalUse = Literal["none", "stdout", "both"]


class LiveStreams(NamedTuple):
    """The streams of a live run: one whose output is read, and input written, while it runs."""

    # Two unused paths. The files appear when the run starts, and grow as the program prints.
    stdout: Path
    stderr: Path
    # The reading end of a pipe for stdin. Time spent waiting for it does not count. The run's input
    # file must then get a copy of all that goes into the pipe.
    stdin_pipe: int | None = None
    # With "both", all the text goes to the file `stderr`, in the order in which it was printed.
    terminal: TerminalUse = "none"
    # Whether the program itself gets a terminal (a pty) for those streams, and not a pipe. Most
    # runtimes then print each line at once.
    uses_pty: bool = False


class Execution(NamedTuple):
    """How a program ended and what it used, including its child processes. It has no verdict."""

    exit_status: int | None
    signal: int | None
    # The limit for which the judge killed the program, if it did.
    stopped_for: Literal["time", "memory", "output"] | None
    cpu_s: float
    # How long all the program's threads were asleep at once. See execution/launcher/idle.py.
    idle_s: float
    wall_s: float
    memory_bytes: int
    output_bytes: int
    # The last part of what the program wrote to stderr.
    stderr_tail: bytes
    disk_was_full: bool
    # Whether the program was forked from a Python process that was already running (a forked run).
    # If so, the measurements do not include Python's start-up.
    forked: bool = False
    # The size of the program's stack, if the system did not allow the usual size.
    small_stack_bytes: int | None = None
    # The largest stack that was seen while the program ran. It is 0 if none was measured.
    stack_bytes: int = 0
    # Whether the program read anything from stdin. It is also true if that is not known.
    read_stdin: bool = True
    # The names in the working folder at the end. They are listed only if the program has `file_io`,
    # printed nothing, or did not read stdin. None if the sandbox hid them.
    files_left: tuple[str, ...] | None = ()
    # If the output should come from a file: what is wrong with that file, such as "was not written"
    # or "is a link", and how much the program printed to stdout, which is then not its output.
    output_file_error: str | None = None
    unchecked_stdout_bytes: int = 0

    @property
    def time_s(self) -> float:
        """The time that is compared with the time limit: CPU time plus time asleep.

        It does not include the time that the program spent waiting for a free core.
        """
        return self.cpu_s + self.idle_s


class Usage(NamedTuple):
    """The time and memory that a program has used so far."""

    cpu_s: float = 0.0
    idle_s: float = 0.0
    memory_bytes: int = 0


class InteractionRecord(NamedTuple):
    """What a solution and its interactor sent to each other, and how the interaction ended."""

    # Whether the judge closed the interactor's pipe, because the interactor was waiting for a
    # solution that had ended. Until then, the interactor cannot see that the solution has ended.
    hung_up: bool
    solution_ended_first: bool
    # Whether the interactor wrote something that the solution never read.
    left_unread: bool
    # What the solution had used when it last wrote to the interactor.
    usage_at_last_output: Usage
    # The last part of the interaction. Each item is what one side wrote before the other side
    # replied, as a pair: whether that side is the solution, and the bytes.
    turns: list[tuple[bool, bytes]]
    # Whether `turns` holds the whole interaction.
    is_complete: bool
