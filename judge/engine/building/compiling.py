"""Run a compiler once, and read its failure."""

import os
import re
from pathlib import Path

from judge.engine.building.commands import Job, fill, placeholders
from judge.engine.building.inputs import Inputs
from judge.engine.building.staging import Staged, stage
from judge.engine.faults import ending
from judge.engine.helpers import NO_INPUT, helper_failure
from judge.execution.runner import Runner
from judge.model.execution import Command, Limits
from judge.model.program import BuildFailure
from judge.model.quantities import MB, clipped
from judge.model.verdict import Verdict

BUILD_LIMITS = Limits(time_s=60, memory_bytes=2048 * MB, output_bytes=16 * MB)
_SHOWN_BYTES = 16 * 1024
_QUOTED_CHARACTERS = 200
_LINES_BEFORE_ERROR = 8
_ERROR_LINE = (
    rb"(?im)^.*?(?:\berror\b(?:\[\w+\])?:"
    rb"|undefined reference|multiple definition|relocation truncated).*"
)


def compile_command(job: Job, inputs: Inputs, output: Path) -> tuple[Command, Staged]:
    """Lay out the sources beside `output`, and return what compiles them into it."""
    language = job.program.language
    staged = stage(
        job, inputs, output if language.family == "scripts" else output.parent / "source"
    )
    values = placeholders(job, staged.folder, staged.sources, output)
    # What follows the memory limit is for the run. Go's compiler would obey it too.
    environment = tuple((key, text) for key, text in language.environment if "{" not in text)
    command = fill(language.build, job, values, staged.sources)
    return command._replace(environment=environment), staged


def run_compiler(runner: Runner, job: Job, command: Command, staged: Staged) -> BuildFailure | None:
    limits = _limits_for(job)
    # The folder is an argument, so the shell reads nothing into it.
    script = ("/bin/sh", "-c", 'cd "$0" && exec "$@" 2>&1', str(staged.copy))
    command = command._replace(arguments=script + command.arguments)
    execution = runner.execute(command, NO_INPUT, limits, limits.time_s)
    if execution.exit_status == 0 and not execution.stopped_for:
        return None
    if execution.disk_was_full:
        return BuildFailure(
            Verdict.JE, "the temporary folder's disk is full; free space or set TMPDIR"
        )
    words = _first_errors(runner.stdout_path.read_bytes()[: limits.output_bytes], staged)
    if execution.stopped_for:
        message = f"the compiler {helper_failure(execution, limits, None)}"
    else:
        message = _headline(words) or f"the compiler failed ({ending(execution)})"
    return BuildFailure(Verdict.CE, message, words)


def _limits_for(job: Job) -> Limits:
    asked = job.problem.package.build_limits if job.problem.package else BUILD_LIMITS
    return BUILD_LIMITS._replace(
        time_s=max(BUILD_LIMITS.time_s, asked.time_s),
        memory_bytes=max(BUILD_LIMITS.memory_bytes, asked.memory_bytes),
    )


def _first_errors(words: bytes, staged: Staged) -> bytes:
    """Leave out warnings that would push the first error out of sight."""
    if error := re.search(_ERROR_LINE, words):
        before = words[: error.start()].splitlines(keepends=True)
        if len(before) > _LINES_BEFORE_ERROR:
            words = b"".join((b"...\n", *before[-3:], words[error.start() :]))
    words = words[:_SHOWN_BYTES]
    for printed, known in staged.renamed.items():
        words = words.replace(os.fsencode(printed), os.fsencode(known))
    return words


def _headline(words: bytes) -> str:
    error = re.search(_ERROR_LINE, words)
    # go begins with the package's name, after a `#`.
    lines = [error[0]] if error else [each for each in words.splitlines() if each[:1] != b"#"]
    line = next(filter(bytes.strip, lines), b"").strip().decode(errors="surrogateescape")
    return clipped(line, _QUOTED_CHARACTERS)
