"""Run a compiler once on a copy of a program, and ask it what it used."""

import os
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from judge import log
from judge.execution.endings import ending
from judge.execution.helper_programs import NO_INPUT, helper_failure
from judge.execution.runner import Runner
from judge.languages.building.build_folder import stage
from judge.languages.building.commands import BINARY_NAME, Job, fill, placeholders
from judge.languages.building.compiler_errors import first_errors, headline
from judge.languages.building.compilers import compiler_of
from judge.languages.building.compilers.call import CompilerCall, CompilerReply
from judge.languages.building.dependencies import Dependencies, DependencyReport, mark_start, record
from judge.languages.building.inputs import OwnFiles, Reader, TooLarge
from judge.model.execution import DISK_FULL, Command, Execution, Limits
from judge.model.program import BuildFailure
from judge.model.quantities import MB
from judge.model.verdict import Verdict

BUILD_LIMITS = Limits(time_s=60, memory_bytes=2048 * MB, output_bytes=16 * MB)
# The paths are arguments, so the shell reads nothing into them.
_START_IN = 'cd "$0" && exec "$@" 2>&1'
_START_IN_WITH_STDOUT_APART = 'cd "$0" && exec 2>&1 >"$1" && shift && exec "$@"'

# Adapts the compiler's command to the machine, given the folders that it must write to.
Prepare = Callable[[Command, tuple[Path, ...]], Command]


class Compilation:
    """One finished run of a compiler. `result` is the folder of what it built, or its failure."""

    def __init__(self, runner: Runner, job: Job, own: OwnFiles, prepare: Prepare) -> None:
        self.job = job
        self._runner = runner
        self._limits = _limits_for(job)
        language = job.program.language
        self._compiler = compiler_of(language.build)
        area = runner.new_path()
        output, reports = area / "build", area / "reports"
        output.mkdir(parents=True)
        reports.mkdir()
        self._started_ns = mark_start()
        staged = stage(job, own, output, self._compiler.kind if self._compiler else None)
        values = placeholders(job, staged.folder, staged.sources, output)
        if self._compiler and self._compiler.kind == "jvm" and os.pathsep in str(area):
            # A class path cannot hold a path with a colon.
            values |= {"build": os.path.relpath(output, staged.start), "folder": os.curdir}
        # What follows the memory limit is for the run. Go's compiler would obey it too.
        environment = tuple((key, text) for key, text in language.environment if "{" not in text)
        command = fill(language.build, job, values, staged.sources)
        # Not their parent: a build could then swap its output for a link that runs follow.
        writes = (staged.start, output, reports)
        self._command = prepare(command._replace(environment=environment), writes)
        is_executable = language.run[0] == "{binary}"
        self._call = CompilerCall(
            arguments=self._command.arguments,
            own=own,
            staged=staged,
            output=output,
            reports=reports,
            makes_executable=is_executable,
            ask=self._ask,
        )
        self._execution, self.result = self._compile()

    @property
    def was_rejected(self) -> bool:
        """Tell whether the compiler found an error, as opposed to being stopped or crashing."""
        execution = self._execution
        return bool(execution.exit_status) and not (
            execution.stopped_for or execution.disk_was_full
        )

    def dependencies(self) -> Dependencies:
        """Ask the compiler what it used, and record the state of all of it."""
        report = DependencyReport(is_complete=False)
        if self._compiler and not self._execution.stopped_for:
            try:
                report = self._compiler.report(self._call)
            except (TooLarge, OSError) as error:
                log.ignored("cannot list the files that the compiler read", error)
                report = DependencyReport(is_complete=False)
        report = report._replace(
            paths=self._users_paths(report.paths),
            folders=self._users_paths(report.folders),
            is_complete=report.is_complete and isinstance(self.result, Path),
        )
        return record(report, self.job.program.folder, self._started_ns)

    def _compile(self) -> tuple[Execution, Path | BuildFailure]:
        call, compiler = self._call, self._compiler
        flags = compiler.added_flags(call) if compiler else []
        # The linker's list of files goes to stdout, and must not show among the errors.
        lists_files = bool(compiler and compiler.kind == "c")
        command = self._command.followed_by(*flags)
        execution, stdout, messages = self._execute(command, stdout_apart=lists_files)
        self._call = call._replace(stdout=os.fsdecode(stdout))
        if execution.exit_status != 0 or execution.stopped_for:
            return execution, self._failure(execution, messages or stdout)
        is_needed = "{binary}" in self.job.program.language.run
        if is_needed and not (call.output / BINARY_NAME).is_file():
            return execution, BuildFailure(Verdict.CE, "the compiler made no program")
        # For a package other than `main`, go writes a library there.
        is_go_binary = compiler and compiler.kind == "go" and call.makes_executable
        if is_go_binary and not (call.output / BINARY_NAME).stat().st_mode & 0o100:
            return execution, BuildFailure(Verdict.CE, "a Go program must be in `package main`")
        return execution, call.output

    def _failure(self, execution: Execution, messages: bytes) -> BuildFailure:
        if execution.disk_was_full:
            return BuildFailure(Verdict.JE, DISK_FULL)
        renamed = self._call.staged.renamed | {f"{self.job.problem.root}{os.sep}": ""}
        shown = first_errors(messages, renamed)
        if execution.stopped_for:
            message = f"the compiler {helper_failure(execution, self._limits)}"
        else:
            message = headline(shown) or f"the compiler failed ({ending(execution)})"
        return BuildFailure(Verdict.CE, message, shown)

    def _ask(self, arguments: Sequence[str]) -> CompilerReply:
        # GCC would translate its answer.
        environment = (*self._command.environment, ("LC_ALL", "C"))
        command = self._command._replace(arguments=tuple(arguments), environment=environment)
        execution, stdout, stderr = self._execute(command, stdout_apart=True)
        succeeded = execution.exit_status == 0 and not execution.stopped_for
        return CompilerReply(succeeded, os.fsdecode(stdout), os.fsdecode(stderr))

    def _execute(self, command: Command, *, stdout_apart: bool) -> tuple[Execution, bytes, bytes]:
        """Return how the command ended, its stdout if that is kept apart, and its other output."""
        start, stdout_path = self._call.staged.start, self._call.reports / "stdout"
        script = (
            (_START_IN_WITH_STDOUT_APART, str(start), str(stdout_path))
            if stdout_apart
            else (_START_IN, str(start))
        )
        command = command._replace(arguments=("/bin/sh", "-c", *script, *command.arguments))
        execution = self._runner.execute(command, NO_INPUT, self._limits, self._limits.time_s)
        stdout = Reader().read(stdout_path) if stdout_apart else None
        messages = self._runner.stdout_path.read_bytes()[: self._limits.output_bytes]
        return execution, stdout.content if stdout else b"", messages

    def _users_paths(self, paths: Collection[str]) -> set[str]:
        """Translate the compiler's paths, and drop those of temporary files and plain copies.

        The cache's key covers the program's own files, which is all that a plain copy holds.
        """
        workspace = self._runner.workspace
        temporary = tuple(f"{each}{os.sep}" for each in (workspace, workspace.resolve()))
        translated = set()
        for path in paths:
            full = self._call.full_path(path)
            if (known := self._call.staged.users_path(path)) is not None:
                translated.add(known)
            elif not full.startswith(temporary):
                translated.add(full)
            elif not f"{os.path.normpath(full)}{os.sep}".startswith(temporary):
                translated.add(os.path.normpath(full))
        return translated


def _limits_for(job: Job) -> Limits:
    asked = job.problem.format.build_limits
    return BUILD_LIMITS._replace(
        time_s=max(BUILD_LIMITS.time_s, asked.time_s),
        memory_bytes=max(BUILD_LIMITS.memory_bytes, asked.memory_bytes),
    )
