"""Run a command through a launcher, and return the facts about the run as an Execution."""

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
from judge.execution.file_copies import FileCopies, RunPaths
from judge.execution.launcher import protocol
from judge.execution.launcher_client import Launcher
from judge.execution.launcher_client import RunError as RunError
from judge.execution.launcher_client import StartError as StartError
from judge.model.execution import Command, Execution, InteractionRecord, Limits, LiveStreams, Usage
from judge.model.program import SOURCE_COPY_PREFIX

if TYPE_CHECKING:
    from judge.execution.command_log import CommandLog

_FILE_NUMBERS = itertools.count()


class RunSpec(NamedTuple):
    """A command with its limits, and the time at which to stop it."""

    command: Command
    limits: Limits
    cutoff_s: float


class Runner:
    """Runs one command at a time, each in its own process.

    During a run, other threads may only call `close`.
    """

    def __init__(self, workspace: Path, copies: FileCopies) -> None:
        self.workspace = workspace
        self._copies = copies
        self._lock = threading.Lock()
        self._closed = False
        self._checker_runner: Runner | None = None
        # Interactors do not use `checker_runner`. Its fork servers would look like an interactor
        # that is waiting for input.
        self._interactor_runner: Runner | None = None
        self._extra_runners: set[Runner] = set()
        self._launcher = Launcher(workspace)

    @property
    def closed(self) -> bool:
        return self._closed

    @property
    def stdout_path(self) -> Path:
        """The file with the last run's output. The next run replaces it.

        If the command has an output file (`file_io`), this is a copy of that file.
        """
        return self._launcher.stdout_path

    @property
    def stderr_path(self) -> Path:
        return self._launcher.stderr_path

    @property
    def interactor_stderr_path(self) -> Path:
        """The file with the interactor's stderr from the last `run_interaction`."""
        assert self._interactor_runner
        return self._interactor_runner.stderr_path

    def execute(
        self,
        command: Command,
        stdin: Path,
        limits: Limits,
        cutoff_s: float,
        *,
        forked: bool = False,
        list_files: bool = False,
        live: LiveStreams | None = None,
    ) -> Execution:
        """Run a command, with a copy of the file `stdin` as its input.

        A run that exceeds its time limit is stopped only at `cutoff_s`, to show by how much it
        missed the limit.

        With `forked`, a Python program starts faster: it is forked from a Python process that is
        already running. That is done only if the program would behave the same.

        If the command has an input file (`file_io`), the copy becomes that file, and stdin is
        empty. `list_files` fills `Execution.files_left` in the sandbox too, which takes extra time.

        With `live`, the caller can read the output, and write the input, during the run.
        """
        spec = RunSpec(command, limits, cutoff_s)
        is_piped = live is not None and live.stdin_pipe is not None
        return self._copies.run_with(
            Path(os.devnull) if command.file_io.input or is_piped else stdin,
            command.read_files,
            lambda paths: self._execute(spec, stdin, paths, forked, list_files, live),
            may_repeat=live is None,
        )

    def _execute(
        self,
        spec: RunSpec,
        stdin: Path,
        paths: RunPaths,
        forked: bool,
        list_files: bool,
        live: LiveStreams | None,
    ) -> Execution:
        file_io = spec.command.file_io
        request = self._request(spec, paths, stdin.stat().st_size if file_io.input else 0)
        if file_io.uses_files or list_files:
            input_name, output_name = (os.fsencode(name) if name else None for name in file_io)
            request["file_io"] = {
                "input_name": input_name,
                "output_name": output_name,
                "input_path": os.fsencode(stdin.absolute()),
            }
        pipes = (live.stdin_pipe,) if live and live.stdin_pipe is not None else ()
        if live:
            request["live"] = {
                "links": [os.fsencode(live.stdout), os.fsencode(live.stderr)],
                "terminal": live.terminal,
                "uses_pty": live.uses_pty,
                "piped_copy": os.fsencode(stdin) if pipes else None,
            }
        if forked:
            from judge.execution.forkable import forkable_source

            if found := forkable_source(spec.command):
                request["source"], request["imports"] = found
        with self._lock:
            self._raise_if_closed()
            command_log = self._log_start(spec.command, request, stdin)
            if not self._launcher.send(request, pipes):
                self._replace_launcher()
                self._launcher.send(request, pipes)
            return self._read_reply(_receive(self._launcher, command_log), command_log)

    def run_interaction(
        self, solution: RunSpec, interactor: RunSpec, accepting_status: int
    ) -> tuple[Execution, Execution, InteractionRecord]:
        """Run a solution and an interactor, with each one's output as the other's input.

        Return the solution's Execution, the interactor's Execution, and a record of what they sent.
        If the interactor rejects the solution by exiting with a status other than
        `accepting_status`, the judge does not wait for the solution to end by itself.
        """
        return self._copies.run_with(
            Path(os.devnull),
            (*solution.command.read_files, *interactor.command.read_files),
            lambda paths: self._run_interaction(solution, interactor, accepting_status, paths),
        )

    def _run_interaction(
        self, solution: RunSpec, interactor: RunSpec, accepting_status: int, paths: RunPaths
    ) -> tuple[Execution, Execution, InteractionRecord]:
        requests = [self._request(spec, paths) for spec in (solution, interactor)]
        with self._locked_launcher():
            self._interactor_runner = self._interactor_runner or Runner(
                self.workspace, self._copies
            )
        with (
            self._locked_launcher() as solution_launcher,
            self._interactor_runner._locked_launcher() as interactor_launcher,
        ):
            solution_log = self._log_start(solution.command, requests[0], None)
            interactor_log = self._log_start(interactor.command, requests[1], None)
            to_solution, to_interactor = os.pipe(), os.pipe()
            try:
                interactor_launcher.send(
                    requests[1] | {"piped": True}, (to_interactor[0], to_solution[1])
                )
                solution_launcher.send(
                    requests[0] | {"piped": True, "interactor_launcher": interactor_launcher.pid},
                    (to_solution[0], to_interactor[1]),
                )
            finally:
                for end in (*to_solution, *to_interactor):
                    os.close(end)
            accepted = False
            try:
                interactor_execution = self._read_reply(
                    _receive(interactor_launcher, interactor_log), interactor_log
                )
                accepted = interactor_execution.exit_status == accepting_status
            except StartError as error:
                raise RunError(
                    f"cannot start `{interactor.command.arguments[0]}` ({error})"
                ) from None
            finally:
                solution_launcher.send(accepted)
                reply = _receive(solution_launcher, solution_log)
        fields = reply.pop("interaction")
        fields["usage_at_last_output"] = Usage(**fields["usage_at_last_output"])
        record = InteractionRecord(**fields)
        return self._read_reply(reply, solution_log), interactor_execution, record

    @property
    def checker_runner(self) -> Runner:
        """A second runner, so that running a checker does not replace this runner's output."""
        with self._lock:
            self._raise_if_closed()
            self._checker_runner = self._checker_runner or Runner(self.workspace, self._copies)
            return self._checker_runner

    @contextmanager
    def extra_runner(self) -> Iterator[Runner]:
        """Provide a new runner for the length of a `with` block.

        Closing the new runner leaves this one open. Closing this one closes both.
        """
        with self._lock:
            self._raise_if_closed()
            extra = Runner(self.workspace, self._copies)
            self._extra_runners.add(extra)
        try:
            yield extra
        finally:
            extra.close()
            self._extra_runners.discard(extra)

    def new_path(self) -> Path:
        """Return an unused path in the temporary folder."""
        return self.workspace / f"file-{next(_FILE_NUMBERS)}"

    def new_file(self, content: bytes = b"") -> Path:
        """Write a new file in the temporary folder, and return its path."""
        path = self.new_path()
        path.write_bytes(content)
        return path

    def keep_stdout(self) -> Path:
        """Move the last run's output to a file that lasts as long as the pool. Return its path."""
        path = self.new_path()
        os.rename(self._launcher.stdout_path, path)
        return path

    def close(self) -> None:
        """Stop the launchers, which kills any run in progress."""
        self._closed = True
        # A launcher that is just being started can miss the signal, so repeat it.
        self._terminate()
        while not self._lock.acquire(timeout=0.05):
            self._terminate()
        try:
            self._terminate()
            self._launcher.close()
        finally:
            self._lock.release()
        for runner in filter(
            None, (self._checker_runner, self._interactor_runner, *self._extra_runners)
        ):
            runner.close()

    def _terminate(self) -> None:
        self._launcher.terminate()
        if self._interactor_runner:
            self._interactor_runner._terminate()

    @contextmanager
    def _locked_launcher(self) -> Iterator[Launcher]:
        """Hold the lock and provide the launcher. Start a new launcher if the old one has died."""
        with self._lock:
            self._raise_if_closed()
            if not self._launcher.alive:
                self._replace_launcher()
            yield self._launcher

    def _replace_launcher(self) -> None:
        self._launcher.close()
        self._launcher = Launcher(self.workspace)

    def _raise_if_closed(self) -> None:
        if self._closed:
            raise RunError("the judge is stopping")

    def _read_reply(self, reply: dict[str, Any], command_log: CommandLog | None) -> Execution:
        """Turn a launcher's reply into an Execution.

        Paths in a traceback are changed to name the user's files instead of their copies.
        """
        if SOURCE_COPY_PREFIX.encode() in reply["stderr_tail"]:
            copies = os.fsencode(self._source_copies_pattern())
            reply["stderr_tail"] = re.sub(copies, b"", reply["stderr_tail"])
        execution = Execution(**reply)
        if command_log:
            command_log.ended(execution)
        return execution

    def _source_copies_pattern(self) -> str:
        """Return a regular expression for the temporary folders that hold copies of sources.

        Removing the match from the path of a copy gives the path of the user's file.
        """
        folders = (re.escape(str(each)) for each in (self.workspace.resolve(), self.workspace))
        return rf"(?:{'|'.join(folders)})/{SOURCE_COPY_PREFIX}\w+"

    def _log_start(
        self, command: Command, request: protocol.Request, stdin: Path | None
    ) -> CommandLog | None:
        if not log.ENABLED:
            return None
        from judge.execution.command_log import CommandLog

        command_log = CommandLog()
        command_log.started(command, stdin, self._source_copies_pattern())
        if "sandbox" in request:
            command_log.sandboxed(request["arguments"])
        return command_log

    def _request(
        self, spec: RunSpec, paths: RunPaths, input_file_bytes: int = 0
    ) -> protocol.Request:
        command, limits = spec.command, spec.limits
        if command.read_files:
            arguments = tuple(paths.arguments.get(word, word) for word in command.arguments)
            command = command._replace(arguments=arguments)
        request: protocol.Request = {
            "arguments": [os.fsencode(argument) for argument in command.arguments],
            "environment": {os.fsencode(k): os.fsencode(v) for k, v in command.environment},
            "stdin": os.fsencode(paths.stdin),
            "time_s": limits.time_s,
            "cutoff_s": spec.cutoff_s,
            "memory_bytes": limits.memory_bytes,
            "output_bytes": limits.output_bytes,
        }
        if not command.needs_exact_memory:
            request["exact_above_bytes"] = limits.memory_bytes
        if paths.seal_stdin:
            request["seal_stdin"] = True
        if command.sandbox_access:
            from judge.execution.sandbox import sandbox_command

            request["arguments"], request["sandbox"] = sandbox_command(
                command, limits, self.workspace, input_file_bytes
            )
        return request


def _receive(launcher: Launcher, command_log: CommandLog | None) -> dict[str, Any]:
    """Return the launcher's reply, and log what went wrong in the launcher."""
    try:
        reply = launcher.receive()
    except RunError as error:
        if command_log:
            command_log.write(f"failed: {type(error).__name__}: {error}")
        raise
    fork_error = reply.pop("fork_error", None)
    if fork_error and command_log:
        command_log.write(f"could not be forked: {fork_error}")
    return reply
