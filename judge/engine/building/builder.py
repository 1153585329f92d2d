"""Take one program from its sources to a command, through the cache.

What only a cache miss, the JVM or the sandbox needs is imported there.
"""

import os
import sys
import threading
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, TypeVar

from judge.engine.building.cache import Cache, cache_key
from judge.engine.building.commands import (
    BINARY_NAME,
    Job,
    fill,
    is_tool,
    missing,
    placeholders,
    run_command,
)
from judge.engine.building.inputs import Inputs, TooLarge, read_inputs
from judge.engine.building.toolchains import identity, real_program
from judge.execution.runner import RunError, Runner
from judge.model.execution import Command
from judge.model.program import Build, BuildFailure, Program
from judge.model.verdict import Verdict

Answer = TypeVar("Answer")
_NOEXEC = "the temporary folder is mounted noexec; set TMPDIR to one that allows programs"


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
        inputs = read_inputs(job)
        flagged = [_with_optional_flags(job)] if language.optional_flags else []
        for variant in (*flagged, job):
            if cached := self._cached(runner, variant, inputs):
                return cached
        if flagged and not self._trial(runner, flagged[0]):
            job = flagged[0]
        output = self._compile(runner, job, inputs)
        if isinstance(output, Path) or output.verdict is Verdict.JE:
            return output
        # A user's command may need more than the empty program has, such as a grader's functions.
        if language.install and not language.customised and (broken := self._trial(runner, job)):
            message = f"cannot build even an empty program; install {language.install}"
            return broken._replace(verdict=Verdict.JE, message=message)
        return output

    def _trial(self, runner: Runner, job: Job) -> BuildFailure | None:
        """Build the empty program, which tells a broken toolchain from a broken source."""
        language = job.program.language

        def build_empty() -> BuildFailure | None:
            path = _new_folder(runner) / f"empty{language.extensions[0]}"
            path.write_text(f"{language.empty_program}\n")
            trial = job._replace(program=Program(path.name, path, language, (path,)))
            inputs = read_inputs(trial)
            output = self._cached(runner, trial, inputs) or self._compile(runner, trial, inputs)
            return output if isinstance(output, BuildFailure) else None

        return self._once(("trial", language, job.confined), build_empty)

    def _key(self, runner: Runner, job: Job, inputs: Inputs) -> str | None:
        """Return None for a build that may depend on what no key can hold."""
        language = job.program.language
        if not (inputs.complete and is_tool(language.build)):
            return None
        question = ("identity", language.name, language.build[0])
        toolchain = self._once(question, lambda: identity(runner, _compiler(job), language))
        return cache_key(job, inputs, toolchain)

    def _cached(self, runner: Runner, job: Job, inputs: Inputs) -> Path | None:
        key, output = self._key(runner, job, inputs), runner.new_path()
        return output if key and self._cache.restore(key, output) else None

    def _compile(self, runner: Runner, job: Job, inputs: Inputs) -> Path | BuildFailure:
        from judge.engine.building.compiling import compile_command, run_compiler

        language = job.program.language
        output = _new_folder(runner) / "build"
        output.mkdir()
        command, staged = compile_command(job, inputs, output)
        if job.confined:
            # Not their parent: a build could then swap its output for a link that runs follow.
            writes = (staged.copy, output)
            command = self._confined(runner, job, command, language.build, writes=writes)
        elif not self._cache.is_writable():
            # go refuses to build with no cache of its own.
            spare = ("XDG_CACHE_HOME", str(runner.workspace / "cache"))
            command = command._replace(environment=(*command.environment, spare))
        if failure := run_compiler(runner, job, command, staged):
            return failure
        if "{binary}" in language.run and not (output / BINARY_NAME).is_file():
            return BuildFailure(Verdict.CE, "the compiler made no program")
        # A file that was edited meanwhile may have gone in as it was before, or after.
        if (key := self._key(runner, job, inputs)) and read_inputs(job) == inputs:
            self._cache.store(key, output)
        return output

    def _runnable(self, runner: Runner, job: Job, output: Path | None) -> Build:
        program, run = job.program, job.program.language.run
        start: str | BuildFailure = ""
        if output and any("{main}" in word for word in run):
            from judge.engine.building.jvm import main_class

            start = main_class(program, output)
        command = start if isinstance(start, BuildFailure) else run_command(job, output, start)
        if isinstance(command, BuildFailure):
            return command
        if output and not is_tool(run) and os.statvfs(output).f_flag & getattr(os, "ST_NOEXEC", 0):
            return BuildFailure(Verdict.JE, _NOEXEC)
        own = (program.path, output) if output else (program.path,)
        return self._confined(runner, job, command, run, own=own) if job.confined else command

    def _confined(
        self,
        runner: Runner,
        job: Job,
        command: Command,
        words: tuple[str, ...],
        own: tuple[Path, ...] = (),
        writes: tuple[Path, ...] = (),
    ) -> Command:
        from judge.engine.building.confining import confine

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


def _with_optional_flags(job: Job) -> Job:
    language = job.program.language
    language = language._replace(build=language.build + language.optional_flags, optional_flags=())
    return job._replace(program=job.program._replace(language=language))


def _new_folder(runner: Runner) -> Path:
    folder = runner.new_path()
    folder.mkdir()
    return folder
