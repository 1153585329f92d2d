"""Fill in a language's commands."""

import os
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from judge.model.execution import Command
from judge.model.problem import Problem
from judge.model.program import Build, BuildFailure, Language, Program
from judge.model.quantities import MB
from judge.model.verdict import Verdict

BINARY_NAME = "main"
_LEAST_HEAP_MB = 16
# The JVM refuses a larger stack.
_MAX_STACK_BYTES = 1024 * MB
# Room for a million large frames. The JVM and Node take seconds to overflow a stack of 1GB,
# so that endless recursion would get TLE.
MAX_RUNTIME_STACK_BYTES = 256 * MB


class Job(NamedTuple):
    """A program to make ready, and how it will be run."""

    program: Program
    problem: Problem
    memory_bytes: int
    confined: bool

    def with_language(self, **changes: Any) -> "Job":
        """Return the same job with some fields of its language changed."""
        language = self.program.language._replace(**changes)
        return self._replace(program=self.program._replace(language=language))


def run_command(job: Job, output: Path | None = None, main_class: str = "") -> Build:
    """`output` is the folder of what was built."""
    program = job.program
    values = placeholders(job, program.folder, program.sources, output)
    if output:
        values["main"] = main_class
    command = fill(program.language.run, job, values, program.sources)
    if os.sep in command.arguments[0]:
        return command
    return missing(command.arguments[0], program.language, "run")


def placeholders(
    job: Job, folder: Path, sources: Sequence[Path | str], output: Path | None
) -> dict[str, str]:
    memory_mb = max(_LEAST_HEAP_MB, job.memory_bytes // MB)
    heap_mb = max(_LEAST_HEAP_MB, memory_mb - job.program.language.runtime_mb - memory_mb // 32)
    # The JVM claims its first heap at once, which Linux refuses beyond the machine's memory.
    half_machine_mb = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // MB // 2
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


def fill(
    words: Sequence[str], job: Job, values: Mapping[str, str], sources: Sequence[Path | str]
) -> Command:
    """A program that is not found keeps its bare name."""
    arguments: list[str] = []
    for word in words:
        arguments += map(str, sources) if word == "{sources}" else [_filled(word, values)]
    # The command starts in another folder, so its program needs an absolute path.
    if os.sep in arguments[0]:
        arguments[0] = str(job.problem.root / os.path.expanduser(arguments[0]))
    elif found := shutil.which(arguments[0]):
        arguments[0] = os.path.abspath(found)
    variables = job.program.language.environment
    return Command(tuple(arguments), tuple((key, _filled(text, values)) for key, text in variables))


def is_tool(words: Sequence[str]) -> bool:
    """Whether the command starts a trusted program, and not a file of the solution or its build."""
    return not re.search(r"\{(sources?|folder|binary|build)\}", words[0])


def missing(program: str, language: Language, key: str) -> BuildFailure:
    package = (not language.customised and language.install) or os.path.basename(program)
    return BuildFailure(
        Verdict.JE,
        f"cannot find `{program}`; install {package}, "
        f"or change `languages: {language.name}: {key}` in judge.yaml",
    )


def _filled(word: str, values: Mapping[str, str]) -> str:
    def value(match: re.Match[str]) -> str:
        # `${build}` is a shell's variable.
        is_variable = match[1] and match[2] not in ("source", "python")
        return match[0] if is_variable or match[2] not in values else match[1] + values[match[2]]

    # In one pass, as a path may itself hold braces.
    return re.sub(r"(\$?)\{(\w+)\}", value, word) if "{" in word else word
