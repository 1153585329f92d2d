"""Run a compiler once on a copy of a program, and find out which files it used."""

import os
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from judge import log
from judge.execution.endings import ending
from judge.execution.helper_programs import NO_INPUT, helper_failure
from judge.execution.runner import RunError, Runner
from judge.languages.building.build_folder import copy_sources
from judge.languages.building.commands import (
    BINARY_NAME,
    WARNINGS_NAME,
    BuildJob,
    fill_command,
    placeholders,
)
from judge.languages.building.compiler_errors import error_summary, first_errors
from judge.languages.building.compilers import compiler_of
from judge.languages.building.compilers.call import CompilerCall, CompilerReply
from judge.languages.building.dependencies import (
    Dependencies,
    DependencyReport,
    combine,
    record_dependencies,
    wait_for_file_clock,
)
from judge.languages.building.inputs import FilesTooLarge, LimitedReader, OwnFiles
from judge.model.execution import DISK_FULL, Command, Execution, Limits
from judge.model.program import BuildFailure
from judge.model.quantities import MB
from judge.model.verdict import Verdict

if TYPE_CHECKING:
    from judge.languages.building.precompiled.store import Header

BUILD_LIMITS = Limits(time_s=60, memory_bytes=2048 * MB, output_bytes=16 * MB)
# A program with all the mutants of a solution has many times as much code as the solution.
_MUTANTS_TIME_FACTOR = 5
_MAX_WARNING_BYTES = 256 * 1024
# These scripts change to the build's working folder. The paths are passed as arguments, so the
# shell does not interpret any characters in them.
_CD_SCRIPT = 'cd "$0" && exec "$@" 2>&1'
_CD_SCRIPT_WITH_STDOUT_FILE = 'cd "$0" && exec 2>&1 >"$1" && shift && exec "$@"'

# A function that adapts the compiler's command to the machine. Its second argument lists the
# folders that the compiler must be able to write to.
Prepare = Callable[[Command, tuple[Path, ...]], Command]
# A function that returns the precompiled header that a call of GCC can use, if there is one.
FindHeader = Callable[[CompilerCall], "Header | None"]


class Compilation:
    """One run of a compiler. Creating the object runs the compiler.

    `result` is the output folder, or the failure of the build.
    """

    def __init__(
        self,
        runner: Runner,
        job: BuildJob,
        own_files: OwnFiles,
        prepare: Prepare,
        find_header: FindHeader,
        started_ns: int,
    ) -> None:
        self.job = job
        self._runner = runner
        self._limits = _limits_for(job)
        language = job.program.language
        self._compiler = compiler_of(language.build)
        build_root = runner.new_path()
        output, reports = build_root / "build", build_root / "reports"
        output.mkdir(parents=True)
        reports.mkdir()
        self._started_ns = started_ns
        wait_for_file_clock(started_ns)
        layout = copy_sources(
            job, own_files, output, self._compiler.kind if self._compiler else None
        )
        values = placeholders(job, layout.folder, layout.sources, output)
        if self._compiler and self._compiler.kind == "jvm" and os.pathsep in str(build_root):
            # A class path cannot contain a path with a colon, so use relative paths.
            values |= {"build": os.path.relpath(output, layout.cwd), "folder": os.curdir}
        # Leave out the environment variables that have placeholders. They depend on the memory
        # limit, and are meant only for running the program, but Go's compiler would obey them too.
        environment = tuple((key, text) for key, text in language.environment if "{" not in text)
        command = fill_command(language.build, job, values, layout.sources)
        # Only these folders are writable, and not their parent. Otherwise a build could replace its
        # output folder with a link, which the runs would follow.
        writes = (layout.cwd, output, reports)
        self._command = prepare(
            command._replace(environment=environment, needs_exact_memory=False), writes
        )
        is_executable = language.run[0] == "{binary}"
        self._call = CompilerCall(
            arguments=self._command.arguments,
            own_files=own_files,
            layout=layout,
            output=output,
            reports=reports,
            makes_executable=is_executable,
            ask=self._ask,
        )
        is_c = self._compiler and self._compiler.kind == "c"
        self._use_header(find_header(self._call) if is_c else None)
        self._execution, self.result = self._compile()

    @property
    def was_rejected(self) -> bool:
        """Whether the compiler reported an error in the source, and was not stopped or killed."""
        execution = self._execution
        return bool(execution.exit_status) and not (
            execution.stopped_for or execution.disk_was_full
        )

    def dependencies(self) -> Dependencies:
        """Ask the compiler which files it used, and record their current state."""
        report = DependencyReport(is_complete=False)
        if self._compiler and not self._execution.stopped_for:
            with log.ignoring(
                "cannot list the files that the compiler read", FilesTooLarge, OSError
            ):
                report = self._compiler.report(self._call)
        paths, header = report.paths, self._header
        if header:
            # The build depends on what the header was made from. It stays valid without the header.
            own = f"{header.folder}{os.sep}"
            paths = [*(each for each in paths if not each.startswith(own)), *header.user_paths()]
        report = report._replace(
            paths=self._original_paths(paths),
            folders=self._original_paths(report.folders),
            is_complete=report.is_complete and isinstance(self.result, Path),
        )
        dependencies = record_dependencies(report, self.job.program.folder, self._started_ns)
        return combine(header.record.dependencies, dependencies) if header else dependencies

    def _use_header(self, header: "Header | None") -> None:
        self._header = header
        self._call = self._call._replace(
            precompiled_options=header.options if header else (),
            may_read_headers=not header or header.plan.may_read_more,
        )

    def _compile(self) -> tuple[Execution, Path | BuildFailure]:
        call, compiler = self._call, self._compiler
        flags = compiler.added_flags(call) if compiler else []
        # The linker prints its list of files to stdout, and that list must not appear among the
        # errors.
        lists_files = bool(compiler and compiler.kind == "c")
        command = self._command.followed_by(*flags)
        execution, stdout, messages = self._execute(command, separate_stdout=lists_files)
        if self._header and self._header.may_have_disturbed(execution, messages):
            return self._compile_without(self._header)
        if self._header:
            messages = self._header.usual_messages(messages)
        self._call = call._replace(stdout=os.fsdecode(stdout))
        if execution.exit_status != 0 or execution.stopped_for:
            return execution, self._failure(execution, messages or stdout)
        needs_binary = "{binary}" in self.job.program.language.run
        if needs_binary and not (call.output / BINARY_NAME).is_file():
            return execution, BuildFailure(Verdict.CE, "the compiler made no program")
        # For any package other than `main`, go writes a library instead of an executable.
        is_go_binary = compiler and compiler.kind == "go" and call.makes_executable
        if is_go_binary and not (call.output / BINARY_NAME).stat().st_mode & 0o100:
            return execution, BuildFailure(Verdict.CE, "a Go program must be in `package main`")
        if self.job.program.language.variant == "debug" and messages:
            with (call.output / WARNINGS_NAME).open("xb") as file:
                file.write(messages[:_MAX_WARNING_BYTES])
        return execution, call.output

    def _compile_without(self, header: "Header") -> tuple[Execution, Path | BuildFailure]:
        """Compile again, because the precompiled header may have been damaged or removed."""
        log.debug(f"compiling {self.job.program.name} again, without the precompiled header")
        self._use_header(None)
        execution, result = self._compile()
        # A source in the sandbox could fail on purpose, to take the header away from other builds.
        if isinstance(result, Path) and not self.job.sandboxed:
            header.discard()
        return execution, result

    def _failure(self, execution: Execution, messages: bytes) -> BuildFailure:
        if execution.disk_was_full:
            return BuildFailure(Verdict.JE, DISK_FULL)
        renamed = self._call.layout.renamed | {f"{self.job.problem.root}{os.sep}": ""}
        shown = first_errors(messages, renamed)
        if execution.stopped_for:
            message = f"the compiler {helper_failure(execution, self._limits)}"
        else:
            message = error_summary(shown) or f"the compiler failed ({ending(execution)})"
        # `judge mutate` needs every error, to find all the mutants that do not compile.
        is_combined = self.job.program.language.variant == "mutants"
        return BuildFailure(Verdict.CE, message, messages if is_combined else shown)

    def _ask(self, arguments: Sequence[str]) -> CompilerReply:
        """Run an extra compiler command that gives information, such as a list of headers."""
        # In another locale, GCC would translate its output.
        environment = (*self._command.environment, ("LC_ALL", "C"))
        command = self._command._replace(arguments=tuple(arguments), environment=environment)
        execution, stdout, stderr = self._execute(command, separate_stdout=True)
        succeeded = execution.exit_status == 0 and not execution.stopped_for
        return CompilerReply(succeeded, os.fsdecode(stdout), os.fsdecode(stderr))

    def _execute(
        self, command: Command, *, separate_stdout: bool
    ) -> tuple[Execution, bytes, bytes]:
        """Run a command in the build's working folder.

        Return the execution, the stdout if `separate_stdout` is set, and all the other output.
        """
        cwd, stdout_path = self._call.layout.cwd, self._call.reports / "stdout"
        script = (
            (_CD_SCRIPT_WITH_STDOUT_FILE, str(cwd), str(stdout_path))
            if separate_stdout
            else (_CD_SCRIPT, str(cwd))
        )
        command = command._replace(arguments=("/bin/sh", "-c", *script, *command.arguments))
        execution = self._run_with_header_access(command)
        stdout = LimitedReader().read(stdout_path) if separate_stdout else None
        messages = self._runner.stdout_path.read_bytes()[: self._limits.output_bytes]
        return execution, stdout.content if stdout else b"", messages

    def _run_with_header_access(self, command: Command) -> Execution:
        """Run a command. In the sandbox, let it read the precompiled header if that exists."""
        header, limits = self._header, self._limits
        if header:
            readable = command.with_readable(header.folder)
            try:
                return self._runner.execute(readable, NO_INPUT, limits, limits.time_s)
            except RunError:
                if header.is_intact():
                    raise
        return self._runner.execute(command, NO_INPUT, limits, limits.time_s)

    def _original_paths(self, paths: Collection[str]) -> set[str]:
        """Convert the paths that the compiler reported into the paths of the user's files.

        A path in the temporary folder is converted if it is in a SourceTree, the mirror of the
        user's folders. Other paths there are dropped. They are either temporary files, or copies of
        the program's own files, which are already part of the cache key.
        """
        workspace = self._runner.workspace
        temporary = tuple(f"{each}{os.sep}" for each in (workspace, workspace.resolve()))
        translated = set()
        for path in paths:
            full = self._call.full_path(path)
            if (known := self._call.layout.original_path(path)) is not None:
                translated.add(known)
            elif not full.startswith(temporary):
                translated.add(full)
            elif not f"{os.path.normpath(full)}{os.sep}".startswith(temporary):
                translated.add(os.path.normpath(full))
        return translated


def _limits_for(job: BuildJob) -> Limits:
    """Return the limits of a build. The problem may raise the defaults, but not lower them."""
    requested = job.problem.format.build_limits
    factor = _MUTANTS_TIME_FACTOR if job.program.language.variant == "mutants" else 1
    return BUILD_LIMITS._replace(
        time_s=factor * max(BUILD_LIMITS.time_s, requested.time_s),
        memory_bytes=max(BUILD_LIMITS.memory_bytes, requested.memory_bytes),
    )
