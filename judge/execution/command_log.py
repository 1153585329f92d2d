"""Write each command and its result to the debug log. This is imported only if the log is on."""

import itertools
import os
import re
import shlex
from collections.abc import Iterable
from pathlib import Path

from judge import log
from judge.execution.endings import ending
from judge.model.execution import Command, Execution
from judge.model.quantities import MB

_RUN_NUMBERS = itertools.count(1)
_MAX_STDERR_BYTES = 500


class CommandLog:
    """Writes the log lines of one run.

    Each line has the run's number, because the lines of parallel runs are mixed in the log.
    """

    def __init__(self) -> None:
        self._number = next(_RUN_NUMBERS)

    def write(self, message: str) -> None:
        log.debug(f"run {self._number}: {message}")

    def started(self, command: Command, stdin: Path | None, copies_pattern: str) -> None:
        """Log the command in a form that a shell can run. `stdin` is None if the input is a pipe.

        The line names the user's source files, because their copies are gone when the judge ends.
        """

        def original(word: str) -> str:
            return _quote(re.sub(copies_pattern, "", word))

        words = [f"{name}={original(value)}" for name, value in command.environment]
        words += map(original, command.arguments)
        if stdin:
            words += ["<", _quote(str(stdin))]
        self.write("$ " + " ".join(words))

    def sandboxed(self, arguments: Iterable[bytes]) -> None:
        self.write("in the sandbox: " + " ".join(_quote(os.fsdecode(each)) for each in arguments))

    def ended(self, execution: Execution) -> None:
        limit = execution.stopped_for
        how = f"stopped at the {limit} limit" if limit else ending(execution)
        self.write(
            f"{how} ({'forked' if execution.forked else 'fresh process'}, "
            f"{execution.cpu_s:.3f}s CPU, {execution.idle_s:.3f}s idle, "
            f"{execution.memory_bytes / MB:.1f}MB)"
        )
        if stderr := execution.stderr_tail.strip()[-_MAX_STDERR_BYTES:]:
            self.write(f"end of stderr: {stderr.decode(errors='backslashreplace')}")


def _quote(word: str) -> str:
    """Quote a word for a shell. Control characters use the $'...' form of bash and zsh."""
    if word.isprintable():
        return shlex.quote(word)
    escaped = (
        chr(byte) if 32 <= byte < 127 and byte not in b"'\\" else f"\\x{byte:02x}"
        for byte in os.fsencode(word)
    )
    return f"$'{''.join(escaped)}'"
