"""Run one command at a time, and get an Execution."""

from __future__ import annotations

import itertools
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from judge import log
from judge.execution.file_copies import ChangedFile as ChangedFile
from judge.execution.file_copies import FileCopies, Given
from judge.execution.launcher import protocol
from judge.execution.launcher_client import Launcher
from judge.execution.launcher_client import RunError as RunError
from judge.execution.launcher_client import StartError as StartError
from judge.model.execution import Command, Execution, InteractionRecord, Limits, Usage
from judge.model.program import SOURCE_COPY_PREFIX

if TYPE_CHECKING:
    from judge.execution.command_log import CommandLog

_FILE_NUMBERS = itertools.count()


class Side(NamedTuple):
    """One of two programs that talk to each other."""

    command: Command
    limits: Limits
    cutoff_s: float


class Runner:
    """Runs one command at a time, each in its own process. Only `close` may be called meanwhile."""

    def __init__(self, workspace: Path, copies: FileCopies) -> None:
        self.workspace = workspace
        self._copies = copies
        self._lock = threading.Lock()
        self._closed = False
        self._partner: Runner | None = None
        # Apart from `partner`, whose zygotes would look like an interactor that waits.
        self._interactors: Runner | None = None
        self._spares: set[Runner] = set()
        self._launcher = Launcher(workspace)

    @property
    def closed(self) -> bool:
        return self._closed

    @property
    def stdout_path(self) -> Path:
        """The last run's output, which stays until the next run."""
        return self._launcher.stdout_path

    @property
    def stderr_path(self) -> Path:
        return self._launcher.stderr_path

    @property
    def interactor_stderr_path(self) -> Path:
        """That of the last `converse`."""
        assert self._interactors
        return self._interactors.stderr_path

    def execute(
        self,
        command: Command,
        stdin: Path,
        limits: Limits,
        cutoff_s: float,
        *,
        forked: bool = False,
    ) -> Execution:
        """A run past its time limit goes on until `cutoff_s`, which shows how near it came.

        With `forked`, a Python program is forked from a running interpreter where that is alike.
        """
        side = Side(command, limits, cutoff_s)
        return self._copies.run_with(
            stdin, command.read_files, lambda given: self._execute(side, stdin, given, forked)
        )

    def _execute(self, side: Side, stdin: Path, given: Given, forked: bool) -> Execution:
        request = self._request(side, given)
        if forked:
            from judge.execution.forkable import forkable_source

            if found := forkable_source(side.command):
                request["source"], request["imports"] = found
        with self._turn() as launcher:
            entry = self._log_start(side.command, request, stdin)
            launcher.send(request)
            return self._execution(_receive(launcher, entry), entry)

    def converse(
        self, solution: Side, interactor: Side, accepting_status: int
    ) -> tuple[Execution, Execution, InteractionRecord]:
        """Run both, each reading what the other prints.

        Once it has ended with any other status, the solution is not waited for.
        """
        return self._copies.run_with(
            Path(os.devnull),
            (*solution.command.read_files, *interactor.command.read_files),
            lambda given: self._converse(solution, interactor, accepting_status, given),
        )

    def _converse(
        self, solution: Side, interactor: Side, accepting_status: int, given: Given
    ) -> tuple[Execution, Execution, InteractionRecord]:
        requests = [self._request(side, given) for side in (solution, interactor)]
        with self._turn():
            self._interactors = self._interactors or Runner(self.workspace, self._copies)
        with self._turn() as own, self._interactors._turn() as other:
            own_entry = self._log_start(solution.command, requests[0], None)
            other_entry = self._log_start(interactor.command, requests[1], None)
            to_solution, to_interactor = os.pipe(), os.pipe()
            try:
                other.send(requests[1] | {"piped": True}, (to_interactor[0], to_solution[1]))
                own.send(
                    requests[0] | {"piped": True, "partner": other.pid},
                    (to_solution[0], to_interactor[1]),
                )
            finally:
                for end in (*to_solution, *to_interactor):
                    os.close(end)
            accepted = False
            try:
                theirs = self._execution(_receive(other, other_entry), other_entry)
                accepted = theirs.exit_status == accepting_status
            except StartError as error:
                raise RunError(
                    f"cannot start `{interactor.command.arguments[0]}` ({error})"
                ) from None
            finally:
                own.send(accepted)
                reply = _receive(own, own_entry)
        fields = reply.pop("exchange")
        fields["usage_at_last_output"] = Usage(**fields["usage_at_last_output"])
        exchange = InteractionRecord(**fields)
        return self._execution(reply, own_entry), theirs, exchange

    @property
    def partner(self) -> Runner:
        """A second runner, for a program that must leave this one's output in place."""
        with self._lock:
            self._refuse_if_closed()
            self._partner = self._partner or Runner(self.workspace, self._copies)
            return self._partner

    @contextmanager
    def spare(self) -> Iterator[Runner]:
        """Lend a new runner, which can be closed without closing this one, and closes with it."""
        with self._lock:
            self._refuse_if_closed()
            spare = Runner(self.workspace, self._copies)
            self._spares.add(spare)
        try:
            yield spare
        finally:
            spare.close()
            self._spares.discard(spare)

    def new_path(self) -> Path:
        """Return a name in the temporary folder that nothing has."""
        return self.workspace / f"file-{next(_FILE_NUMBERS)}"

    def keep_stdout(self) -> Path:
        """Move the last run's output to where it lasts as long as the pool."""
        return self.stdout_path.rename(self.new_path())

    def close(self) -> None:
        """End the launchers and, with them, any run that is under way."""
        self._closed = True
        # A launcher that is just being started misses one signal, so repeat it.
        self._dismiss()
        while not self._lock.acquire(timeout=0.05):
            self._dismiss()
        try:
            self._dismiss()
            self._launcher.release()
        finally:
            self._lock.release()
        for runner in filter(None, (self._partner, self._interactors, *self._spares)):
            runner.close()

    def _dismiss(self) -> None:
        self._launcher.dismiss()
        if self._interactors:
            self._interactors._dismiss()

    @contextmanager
    def _turn(self) -> Iterator[Launcher]:
        with self._lock:
            self._refuse_if_closed()
            if not self._launcher.alive:
                self._launcher.release()
                self._launcher = Launcher(self.workspace)
            yield self._launcher

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise RunError("the judge is stopping")

    def _execution(self, reply: dict[str, Any], entry: CommandLog | None) -> Execution:
        """Read a launcher's reply. A traceback then names the user's files, not their copies."""
        if SOURCE_COPY_PREFIX.encode() in reply["stderr_tail"]:
            copies = os.fsencode(self._source_copies_pattern())
            reply["stderr_tail"] = re.sub(copies, b"", reply["stderr_tail"])
        execution = Execution(**reply)
        if entry:
            entry.ended(execution)
        return execution

    def _source_copies_pattern(self) -> str:
        """Return a regular expression for what precedes the original path in a source's copy."""
        folders = (re.escape(str(each)) for each in (self.workspace.resolve(), self.workspace))
        return rf"(?:{'|'.join(folders)})/{SOURCE_COPY_PREFIX}\w+"

    def _log_start(
        self, command: Command, request: protocol.Request, stdin: Path | None
    ) -> CommandLog | None:
        if not log.ENABLED:
            return None
        from judge.execution.command_log import CommandLog

        entry = CommandLog()
        entry.started(command, stdin, self._source_copies_pattern())
        if "sandbox" in request:
            entry.sandboxed(request["arguments"])
        return entry

    def _request(self, side: Side, given: Given) -> protocol.Request:
        command, limits = side.command, side.limits
        if command.read_files:
            arguments = tuple(given.arguments.get(word, word) for word in command.arguments)
            command = command._replace(arguments=arguments)
        request: protocol.Request = {
            "arguments": [os.fsencode(argument) for argument in command.arguments],
            "environment": {os.fsencode(k): os.fsencode(v) for k, v in command.environment},
            "stdin": os.fsencode(given.stdin),
            "time_s": limits.time_s,
            "cutoff_s": side.cutoff_s,
            "memory_bytes": limits.memory_bytes,
            "output_bytes": limits.output_bytes,
        }
        if given.seal_stdin:
            request["seal_stdin"] = True
        if command.confinement:
            from judge.execution.sandbox import confine

            request["arguments"], request["sandbox"] = confine(command, limits, self.workspace)
        return request


def _receive(launcher: Launcher, entry: CommandLog | None) -> dict[str, Any]:
    """Return the launcher's reply, and log what went wrong in the launcher."""
    try:
        reply = launcher.receive()
    except RunError as error:
        if entry:
            entry.write(f"failed: {type(error).__name__}: {error}")
        raise
    fork_error = reply.pop("fork_error", None)
    if fork_error and entry:
        entry.write(f"could not be forked: {fork_error}")
    return reply
