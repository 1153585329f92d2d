"""Fill in the placeholders, such as {source}, in a language's build and run commands."""

import os
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from judge.execution.capabilities import machine_memory_bytes
from judge.model.execution import Command
from judge.model.problem import Problem
from judge.model.program import Build, BuildFailure, Language, Program
from judge.model.quantities import MB
from judge.model.verdict import Verdict

BINARY_NAME = "main"
# The file in a debug build's output folder that has the compiler's warnings. It is cached with the
# rest of that folder.
WARNINGS_NAME = "compiler-warnings.txt"
_MIN_HEAP_MB = 16
# The JVM refuses a larger stack.
_MAX_STACK_BYTES = 1024 * MB
# This is enough for a million large stack frames. The JVM and Node take seconds to overflow a 1GB
# stack, so with that size endless recursion would get TLE.
MAX_RUNTIME_STACK_BYTES = 256 * MB


class BuildJob(NamedTuple):
    """A program to build, with the settings that it will be run with."""

    program: Program
    problem: Problem
    memory_bytes: int
    sandboxed: bool

    def with_language(self, **changes: Any) -> "BuildJob":
        """Return the same job with some fields of its language changed."""
        language = self.program.language._replace(**changes)
        return self._replace(program=self.program._replace(language=language))


def run_command(job: BuildJob, output: Path | None = None, main_class: str = "") -> Build:
    """Return the command that runs a program, or a failure if its interpreter is missing.

    `output` is the build's output folder, if the program was built.
    """
    program = job.program
    values = placeholders(job, program.folder, program.sources, output)
    if output:
        values["main"] = main_class
    command = fill_command(program.language.run, job, values, program.sources)
    if os.sep in command.arguments[0]:
        return command
    return missing_tool_failure(command.arguments[0], program.language, "run")


def placeholders(
    job: BuildJob, folder: Path, sources: Sequence[Path | str], output: Path | None
) -> dict[str, str]:
    """Return the value of each placeholder, such as {source}, by its name without the braces.

    `output` is the build's output folder.
    """
    memory_mb = max(_MIN_HEAP_MB, job.memory_bytes // MB)
    heap_mb = max(_MIN_HEAP_MB, memory_mb - job.program.language.runtime_mb - memory_mb // 32)
    # The JVM reserves its initial heap at once, and Linux refuses that if the heap is larger than
    # the machine's memory.
    half_machine_mb = machine_memory_bytes() // MB // 2
    stack_bytes = max(MB, min(job.memory_bytes, _MAX_STACK_BYTES))
    values = {
        "python": sys.executable,
        "problem": job.problem.root,
        "folder": folder,
        "source": sources[0],
        "memory_mb": memory_mb,
        "heap_mb": min(heap_mb, half_machine_mb),
        "stack_kb": stack_bytes // 1024,
        "runtime_stack_kb": min(stack_bytes, MAX_RUNTIME_STACK_BYTES) // 1024,
        "stack_bytes": stack_bytes,
    }
    if output:
        values |= {"build": output, "binary": output / BINARY_NAME}
    return {name: str(value) for name, value in values.items()}


def fill_command(
    words: Sequence[str], job: BuildJob, values: Mapping[str, str], sources: Sequence[Path | str]
) -> Command:
    """Return the command `words` with placeholders such as {source} replaced by their values.

    They are replaced in the language's environment variables too. The first word becomes an
    absolute path, such as `/usr/bin/g++`. If it is not found on the PATH, it stays as it is.
    """
    arguments: list[str] = []
    for word in words:
        arguments += map(str, sources) if word == "{sources}" else [_fill_word(word, values)]
    # The command starts in another folder, so its program needs an absolute path.
    if os.sep in arguments[0]:
        arguments[0] = str(job.problem.root / os.path.expanduser(arguments[0]))
    elif found := shutil.which(arguments[0]):
        arguments[0] = os.path.abspath(found)
    variables = job.program.language.environment
    return Command(
        tuple(arguments), tuple((key, _fill_word(text, values)) for key, text in variables)
    )


def is_tool(words: Sequence[str]) -> bool:
    """Return whether a command starts a trusted tool, such as `g++` or `java`.

    It does not if its first word is a file of the program or of its build, such as {binary}.
    """
    return not re.search(r"\{(sources?|folder|binary|build)\}", words[0])


def missing_tool_failure(program: str, language: Language, key: str) -> BuildFailure:
    """Return the failure for a compiler or interpreter that is not installed.

    `key` is the setting that names it: `build` or `run`.
    """
    package = (not language.customised and language.install) or os.path.basename(program)
    return BuildFailure(
        Verdict.JE, f"cannot find `{program}`; install {package}, or change {language.setting(key)}"
    )


def _fill_word(word: str, values: Mapping[str, str]) -> str:
    def value(match: re.Match[str]) -> str:
        # `${build}` is a shell variable, not a placeholder.
        is_variable = match[1] and match[2] not in ("source", "python")
        return match[0] if is_variable or match[2] not in values else match[1] + values[match[2]]

    # Replace all placeholders in one pass, because a path may itself contain braces.
    return re.sub(r"(\$?)\{(\w+)\}", value, word) if "{" in word else word
