"""Take one program from its sources to a command, through the cache.

What only a cache miss, the JVM or the sandbox needs is imported there.
"""

import os
import sys
import threading
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from judge.execution.runner import RunError, Runner
from judge.languages.building.cache import Cache, cache_key
from judge.languages.building.commands import Job, fill, is_tool, missing, placeholders, run_command
from judge.languages.building.dependencies import Dependencies
from judge.languages.building.inputs import OwnFiles, TooLarge, read_own_files
from judge.languages.building.toolchains import identity, real_program
from judge.languages.building.watched_files import remember
from judge.model.execution import Command
from judge.model.program import Build, BuildFailure, Program
from judge.model.verdict import Verdict

if TYPE_CHECKING:
    from judge.languages.building.compiling import Compilation

Answer = TypeVar("Answer")
_NOEXEC = "the temporary folder is mounted noexec; set TMPDIR to one that allows programs"
_BUILD_LINK = ".build"
_LINK_THEN_RUN = ("/bin/sh", "-c", f'ln -s "$0" {_BUILD_LINK} && exec "$@"')


class Builder:
    """Serves one round of builds on several threads, and asks about each toolchain once."""

    def __init__(self) -> None:
        self._cache = Cache()
        self._answers: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def build(self, runner: Runner, job: Job) -> Build:
        try:
            output = self._output(runner, job) if job.program.language.build else None
            if isinstance(output, BuildFailure):
                return output
            return self._runnable(runner, job, output)
        except TooLarge as error:
            return BuildFailure(Verdict.CE, str(error))
        except (RunError, OSError) as error:
            return BuildFailure(Verdict.JE, f"cannot build it: {error}")

    def _output(self, runner: Runner, job: Job) -> Path | BuildFailure:
        """Return the folder of what was built."""
        language = job.program.language
        compiler = _compiler(job).arguments[0]
        if is_tool(language.build) and not (os.sep in compiler and os.path.isfile(compiler)):
            return missing(compiler, language, "build")
        output, dependencies = self._restore_or_compile(runner, job)
        remember(job, dependencies)
        if isinstance(output, Path) or output.verdict is Verdict.JE:
            return output
        # A user's command may need more than the empty program has, such as a grader's functions.
        if language.install and not language.customised and (broken := self._trial(runner, job)):
            message = f"cannot build even an empty program; install {language.install}"
            return broken._replace(verdict=Verdict.JE, message=message)
        return output

    def _trial(self, runner: Runner, job: Job) -> BuildFailure | None:
        """Build the empty program, which tells a broken toolchain from a broken source."""
        language = job.program.language._replace(optional_flags=(), newer_standard="")

        def build_empty() -> BuildFailure | None:
            path = _new_folder(runner) / f"empty{language.extensions[0]}"
            path.write_text(f"{language.empty_program}\n")
            trial = job._replace(program=Program(path.name, path, language, (path,)))
            output, _ = self._restore_or_compile(runner, trial)
            return output if isinstance(output, BuildFailure) else None

        return self._once(("trial", language, job.confined), build_empty)

    def _restore_or_compile(
        self, runner: Runner, job: Job
    ) -> tuple[Path | BuildFailure, Dependencies]:
        program = job.program
        own = read_own_files(program)
        key, output = self._key(runner, job, own), runner.new_path()
        if key and (dependencies := self._cache.restore(key, program.folder, output)):
            return output, dependencies
        compilation = self._compile(runner, job, own)
        result, dependencies = compilation.result, compilation.dependencies()
        # A file that was edited meanwhile may have gone in as it was before, or after.
        if key and isinstance(result, Path) and read_own_files(program) == own:
            self._cache.store(key, dependencies, result)
        return result, dependencies

    def _key(self, runner: Runner, job: Job, own: OwnFiles) -> str | None:
        """Return None where the build command is itself a file of the program."""
        language = job.program.language
        if not is_tool(language.build):
            return None
        question = ("identity", language.name, language.build)
        toolchain = self._once(question, lambda: identity(runner, _compiler(job), language))
        return cache_key(job, own, toolchain)

    def _compile(self, runner: Runner, job: Job, own: OwnFiles) -> "Compilation":
        from judge.languages.building.compiling import Compilation
        from judge.languages.building.fallbacks import compile_with_fallbacks

        def builds_empty_program(variant: Job) -> bool:
            return self._trial(runner, variant) is None

        def compile_once(variant: Job) -> Compilation:
            return Compilation(runner, variant, own, partial(self._prepared, runner, variant))

        language = job.program.language
        flagged = job.with_language(build=language.build + language.optional_flags)
        if language.optional_flags and builds_empty_program(flagged):
            job = flagged
        return compile_with_fallbacks(job, compile_once, builds_empty_program)

    def _prepared(
        self, runner: Runner, job: Job, command: Command, writes: tuple[Path, ...]
    ) -> Command:
        """Adapt a compiler's command to the sandbox, or to a home folder that is read-only."""
        if job.confined:
            return self._confined(runner, job, command, job.program.language.build, writes=writes)
        if self._cache.is_writable():
            return command
        # go refuses to build with no cache of its own.
        spare = ("XDG_CACHE_HOME", str(runner.workspace / "cache"))
        return command._replace(environment=(*command.environment, spare))

    def _runnable(self, runner: Runner, job: Job, output: Path | None) -> Build:
        program, run = job.program, job.program.language.run
        start: str | BuildFailure = ""
        if output and any("{main}" in word for word in run):
            from judge.languages.building.jvm import main_class

            start = main_class(program, output)
        if isinstance(start, BuildFailure):
            return start
        # A class path cannot hold a path with a colon, so it gets a link in the scratch folder.
        needs_link = os.pathsep in str(output) and _starts_jvm(job)
        command = run_command(job, Path(_BUILD_LINK) if needs_link else output, start)
        if isinstance(command, BuildFailure):
            return command
        if output and not is_tool(run) and os.statvfs(output).f_flag & getattr(os, "ST_NOEXEC", 0):
            return BuildFailure(Verdict.JE, _NOEXEC)
        own = (program.path, output) if output else (program.path,)
        if job.confined:
            command = self._confined(runner, job, command, run, own=own)
        if needs_link:
            return command._replace(arguments=(*_LINK_THEN_RUN, str(output), *command.arguments))
        return command

    def _confined(
        self,
        runner: Runner,
        job: Job,
        command: Command,
        words: tuple[str, ...],
        own: tuple[Path, ...] = (),
        writes: tuple[Path, ...] = (),
    ) -> Command:
        from judge.languages.building.confinement import confine

        tool, *arguments = command.arguments
        if is_tool(words) and tool != sys.executable and os.path.isfile(tool):
            language = job.program.language
            tool = self._once(("real", tool), lambda: real_program(runner, command, language))
        real = command._replace(arguments=(tool, *arguments))
        return confine(real, job, words=words, own=own, writes=writes)

    def _once(self, question: Hashable, ask: Callable[[], Answer]) -> Answer:
        with self._locks.setdefault(question, threading.Lock()):
            if question not in self._answers:
                self._answers[question] = ask()
            answer: Answer = self._answers[question]
            return answer


def _compiler(job: Job) -> Command:
    program = job.program
    values = placeholders(job, program.folder, program.sources, None)
    return fill(program.language.build[:1], job, values, program.sources)


def _starts_jvm(job: Job) -> bool:
    return os.path.basename(job.program.language.run[0]) in ("java", "kotlin", "scala")


def _new_folder(runner: Runner) -> Path:
    folder = runner.new_path()
    folder.mkdir()
    return folder
