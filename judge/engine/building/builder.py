"""Take one program from its sources to a command, through the cache."""

import os
import sys
import threading
from collections.abc import Callable, Hashable
from hashlib import blake2b
from pathlib import Path
from typing import Any, TypeVar

from judge.engine.building.cache import Cache
from judge.engine.building.commands import (
    BINARY_NAME,
    Job,
    fill,
    missing,
    placeholders,
    run_command,
)
from judge.engine.building.inputs import Inputs, TooLarge, named_paths, read_inputs
from judge.engine.building.toolchains import identity, real_program
from judge.execution.runner import RunError, Runner
from judge.model.execution import Command
from judge.model.program import Build, BuildFailure, Program
from judge.model.verdict import Verdict

Answer = TypeVar("Answer")
# Raise it when the same inputs would give another build, or an entry is laid out anew.
_CACHE_FORMAT = 1


class Builder:
    """Serves one round of builds on several threads, and asks about each toolchain once."""

    def __init__(self) -> None:
        self._cache = Cache()
        self._answers: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def build(self, runner: Runner, job: Job) -> Build:
        try:
            return self._build(runner, job)
        except TooLarge as error:
            return BuildFailure(Verdict.CE, str(error))
        except (RunError, OSError) as error:
            return BuildFailure(Verdict.JE, f"cannot build it: {error}")

    def _build(self, runner: Runner, job: Job) -> Build:
        language = job.program.language
        if not language.build:
            return self._runnable(runner, job, None)
        if language.optional_flags and self._takes(runner, job, language.optional_flags):
            job = _with_flags(job, language.optional_flags)
        output = self._compile(runner, job)
        if not isinstance(output, BuildFailure):
            return self._runnable(runner, job, output)
        # A user's command may need more than the empty program has, such as a grader's functions.
        is_standard = language.install and not language.customised
        if output.verdict is Verdict.CE and is_standard and (broken := self._trial(runner, job)):
            message = f"cannot build even an empty program; install {language.install}"
            return broken._replace(verdict=Verdict.JE, message=message)
        return output

    def _takes(self, runner: Runner, job: Job, flags: tuple[str, ...]) -> bool:
        return self._trial(runner, _with_flags(job, flags)) is None

    def _trial(self, runner: Runner, job: Job) -> BuildFailure | None:
        """Build the empty program, which tells a broken toolchain from a broken source."""
        language = job.program.language

        def build_empty() -> BuildFailure | None:
            path = runner.new_path() / f"empty{language.extensions[0]}"
            path.parent.mkdir()
            path.write_text(f"{language.empty_program}\n")
            empty = Program(path.name, path, language, (path,))
            output = self._compile(runner, job._replace(program=empty))
            return output if isinstance(output, BuildFailure) else None

        return self._once(("trial", language, job.confined), build_empty)

    def _compile(self, runner: Runner, job: Job) -> Path | BuildFailure:
        """Return the folder of what was built."""
        program, language = job.program, job.program.language
        values = placeholders(job, program.folder, program.sources, None)
        compiler = fill(language.build[:1], job, values, program.sources)
        if not (os.sep in compiler.arguments[0] and os.access(compiler.arguments[0], os.X_OK)):
            return missing(compiler.arguments[0], language, "build")
        toolchain = self._once(("identity", language), lambda: identity(runner, compiler, language))
        inputs = read_inputs(job)
        key = _key(job, inputs, toolchain)
        output = runner.new_path() / "build"
        output.mkdir(parents=True)
        if inputs.complete and self._cache.restore(key, output):
            return output
        if failure := self._run_compiler(runner, job, inputs, output):
            return failure
        if "{binary}" in language.run and not (output / BINARY_NAME).is_file():
            return BuildFailure(Verdict.CE, "the compiler made no program")
        # A file that was edited meanwhile may have gone in as it was before, or after.
        if inputs.complete and read_inputs(job) == inputs:
            self._cache.store(key, output)
        return output

    def _run_compiler(
        self, runner: Runner, job: Job, inputs: Inputs, output: Path
    ) -> BuildFailure | None:
        from judge.engine.building.compiling import run_compiler
        from judge.engine.building.staging import in_place, stage

        program, language = job.program, job.program.language
        cwd = output if language.family == "scripts" else output.with_name("source")
        cwd.mkdir(exist_ok=True)
        if _reaches_outside(job, inputs):
            staged = in_place(program, job.problem.root)
        else:
            staged = stage(program, inputs, cwd)
        values = placeholders(job, staged.folder, staged.sources, output)
        command = fill(language.build, job, values, staged.sources)
        # Go's memory limit is for the run, not for a compiler that is itself written in Go.
        environment = [(key, text) for key, text in language.environment if "{" not in text]
        if not job.confined and not self._cache.is_writable():
            # go refuses to build with no cache of its own.
            environment.append(("XDG_CACHE_HOME", str(runner.workspace / "cache")))
        command = command._replace(environment=tuple(environment))
        if job.confined:
            command = self._confined(runner, job, command, language.build, writes=(output.parent,))
        return run_compiler(runner, command, cwd, staged)

    def _runnable(self, runner: Runner, job: Job, output: Path | None) -> Build:
        program, run = job.program, job.program.language.run
        start: str | BuildFailure = ""
        if output and any("{main}" in word for word in run):
            from judge.engine.building.jvm import main_class

            start = main_class(program, output)
        command = start if isinstance(start, BuildFailure) else run_command(job, output, start)
        if isinstance(command, BuildFailure):
            return command
        if output and command.arguments[0].startswith(str(output)) and _forbids_programs(output):
            mend = "set TMPDIR to a folder that allows programs"
            return BuildFailure(Verdict.JE, f"the temporary folder is mounted noexec; {mend}")
        if not job.confined:
            return command
        own = (program.path, output) if output else (program.path,)
        return self._confined(runner, job, command, run, own=own)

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

        language = job.program.language
        tool, *arguments = command.arguments
        # The program itself is never started outside the sandbox, not even to ask it something.
        is_own = any(Path(tool).is_relative_to(each) for each in (job.program.path, *own, *writes))
        if not is_own and tool != sys.executable and os.path.isfile(tool):
            tool = self._once(("real", tool), lambda: real_program(runner, command, language))
        command = command._replace(arguments=(tool, *arguments))
        named = named_paths(words, job)
        return confine(
            command, job, tools=[tool] * (not is_own), named=named, own=own, writes=writes
        )

    def _once(self, question: Hashable, ask: Callable[[], Answer]) -> Answer:
        with self._locks.setdefault(question, threading.Lock()):
            if question not in self._answers:
                self._answers[question] = ask()
            answer: Answer = self._answers[question]
            return answer


def _with_flags(job: Job, flags: tuple[str, ...]) -> Job:
    language = job.program.language
    language = language._replace(build=language.build + flags, optional_flags=())
    return job._replace(program=job.program._replace(language=language))


def _reaches_outside(job: Job, inputs: Inputs) -> bool:
    imports_files = job.program.language.family in ("c", "rust")
    return imports_files and not job.confined and (bool(inputs.others) or not inputs.complete)


def _key(job: Job, inputs: Inputs, toolchain: object) -> str:
    program, language = job.program, job.program.language
    values = placeholders(job, program.folder, ("SOURCE",), None) | {"folder": "FOLDER"}
    command = fill(language.build, job, values, ())
    sources = [str(source.relative_to(program.folder)) for source in program.sources]
    place = program.folder if _reaches_outside(job, inputs) else None
    fixed = [pair for pair in language.environment if pair[1]]
    settings = (command.arguments, fixed, language.family, toolchain, job.confined, place, sources)
    digest = blake2b(ascii((_CACHE_FORMAT, settings)).encode(), digest_size=20)
    for name, file in (*inputs.own.items(), *inputs.others.items()):
        digest.update(ascii((name, len(file.content))).encode())
        digest.update(file.content)
    return digest.hexdigest()


def _forbids_programs(folder: Path) -> bool:
    return bool(os.statvfs(folder).f_flag & getattr(os, "ST_NOEXEC", 0))
