"""Notice a solution that uses other files than the judge gave it, and name the option it needs.

A failed `freopen` leaves no error message, so the names come from three places: the files that the
run left in its working folder, an error on stderr, and the quoted names in the source.
"""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from judge import log
from judge.execution.run_files import data_folders
from judge.execution.runner import RunError, Runner
from judge.judging.plan import PlannedRun
from judge.model.execution import Command, Execution
from judge.model.file_io import FileIO
from judge.model.program import Program

# Only plain names are suggested, so that the option needs no quotes in a shell.
_NAME = r"\w[\w.+-]{0,99}"
_INPUT_NAME = rf"(?i){_NAME}\.(in|inp)|(input|in|inp)(\.txt|\.dat)?|\w*input\w*\.txt"
_OUTPUT_NAME = rf"(?i){_NAME}\.(out|ans|sol|res)|(output|out)(\.txt|\.dat)?|\w*output\w*\.txt"
# Any other text file may be the input or the output too, unless it is named like a log.
_TEXT_NAME = rf"(?i)(?!.*(err|log|debug)){_NAME}\.(txt|dat)"
# How Python, Java, Node.js and Go report a file that does not exist.
_MISSING_FILE = (
    rf"No such file or directory: '({_NAME})'|NoSuchFileException: ({_NAME})$"
    rf"|FileNotFoundException: ({_NAME}) \(No such|ENOENT: [^\n]*, open '({_NAME})'"
    rf"|open ({_NAME}): no such file"
)
# A quoted file name, or the end of one, as in `name + ".in"`, `f"{name}.in"` and `"%s.in"`.
_QUOTED_NAME = r"""(?:["'}]|%s)([\w+-]{0,90}\.[A-Za-z]{2,3})["']"""
_COMMENT_LINE = r"(?m)^[ \t]*(//|#(?![ \t]*define\b)).*"
_MAX_SOURCE_BYTES = 256 * 1024
# The time for a second run of a solution that was too slow. Most open their files at the start.
_SLOW_RERUN_S = 0.5


def file_hint(runner: Runner, run: PlannedRun, execution: Execution) -> str:
    """Return advice about --file-io for a run that may have used the wrong files, or else "".

    This does not replace the output of `runner`.
    """
    assert isinstance(run.build, Command)
    given = run.build.file_io
    data = {name for folder in data_folders(run.build) for name in os.listdir(folder)}
    data.difference_update(given)
    quoted = tuple(name for name in _quoted_names(run.solution.program) if name not in data)
    left = execution.files_left
    if left is None and not execution.output_bytes and _names_an_output(quoted):
        left = _files_left_in_sandbox(runner, run, run.build, execution)
    written = _written_output(execution, given, sorted({*(left or ())} - data - {given.input}))
    missing = _missing_input(execution)
    # Whether there are signs that the solution never saw its input.
    if given.input:
        unread = may_be_unread = given.input not in quoted
    else:
        is_arriving = run.live is not None and run.live.stdin_pipe is not None
        is_empty = not (is_arriving or run.case.input.stat().st_size)
        unread = not (execution.read_stdin or is_empty)
        # Nothing shows whether an empty stdin was read, so then only the source can tell.
        may_be_unread = unread or is_empty

    if written:
        printed_nothing = not (given.output or execution.output_bytes)
        reason = f"it wrote {written}" + " and printed nothing" * printed_nothing
    elif missing:
        reason = f"it tried to read {missing}"
    elif not unread or (given.input and _is_quoted(given.input, quoted)):
        return ""
    elif name := _first_like(_INPUT_NAME, quoted):
        reason = f"its source names {name}" + ("" if given.input else " and it did not read stdin")
    else:
        return f"the input is in {given.input}, and stdin is empty" if given.input else ""

    input_name = missing or (_likely_input(written, quoted) if may_be_unread else given.input)
    wanted = FileIO(input_name, written or _likely_output(execution, given, input_name, quoted))
    if wanted == given or wanted.input == wanted.output:
        return ""
    advice = "for those files, use" if given.uses_files else "if the problem uses files, add"
    return f"{reason}; {advice} `--file-io {wanted.option_value}`"


def _files_left_in_sandbox(
    runner: Runner, run: PlannedRun, command: Command, execution: Execution
) -> tuple[str, ...] | None:
    """Run the solution again, and return the names that it leaves in its working folder.

    The first run did not list them, because that would make every run in the sandbox slower.
    """
    cutoff_s = _SLOW_RERUN_S if execution.stopped_for == "time" else run.limits.time_s
    with log.ignoring("cannot list the files of a run", RunError):
        return runner.checker_runner.execute(
            command, run.case.input, run.limits, cutoff_s, list_files=True
        ).files_left
    return None


def _written_output(execution: Execution, given: FileIO, names: list[str]) -> str | None:
    """Return the name of a file that the run probably wrote in place of its output."""
    if given.output in names:
        return None
    # A solution that read stdin and printed something most likely wrote only a log.
    if execution.output_bytes and execution.read_stdin:
        return None
    return _first_like(_OUTPUT_NAME, names) or _first_like(_TEXT_NAME, names)


def _missing_input(execution: Execution) -> str | None:
    """Return the input file that the program could not find, if its stderr names one."""
    # A program that has already read stdin was looking for some other file.
    if execution.read_stdin and not execution.forked:
        return None
    stderr = execution.stderr_tail.decode(errors="replace")
    names = ["".join(groups) for groups in re.findall(_MISSING_FILE, stderr, re.MULTILINE)]
    return _first_like(_INPUT_NAME, names) or _first_like(_TEXT_NAME, names)


def _likely_input(output_name: str | None, quoted: tuple[str, ...]) -> str | None:
    """Guess the input file of a solution that did not read its input. None means stdin."""
    partner = _partner(output_name, quoted) if output_name else None
    if partner and _is_quoted(partner, quoted):
        return partner
    return _first_like(_INPUT_NAME, quoted)


def _likely_output(
    execution: Execution, given: FileIO, input_name: str | None, quoted: tuple[str, ...]
) -> str | None:
    """Guess the output file of a solution that has written no other file. None means stdout."""
    if given.output and not execution.output_file_error:
        return given.output
    if execution.output_bytes or execution.unchecked_stdout_bytes:
        return None
    partner = _partner(input_name, quoted) if input_name else None
    return partner if partner and _is_quoted(partner, quoted) else _first_like(_OUTPUT_NAME, quoted)


def _partner(name: str, quoted: tuple[str, ...]) -> str | None:
    """Return the usual name of the other file: sum.in for sum.out, or output.txt for input.txt."""
    stem, extension = os.path.splitext(name)
    uses_inp = any(each.lower().endswith(".inp") for each in quoted)
    extensions = {".in": ".out", ".inp": ".out", ".out": ".inp" if uses_inp else ".in"}
    stems = {"input": "output", "output": "input", "in": "out", "out": "in"}
    if other := extensions.get(extension.lower()):
        return stem + (other.upper() if extension.isupper() else other)
    if other := stems.get(stem.lower()):
        return (other.upper() if stem.isupper() else other) + extension
    return None


def _is_quoted(name: str, quoted: tuple[str, ...]) -> bool:
    """Return whether the source has this file name, or builds a name with its extension."""
    return name in quoted or os.path.splitext(name)[1] in quoted


def _names_an_output(quoted: tuple[str, ...]) -> bool:
    """Return whether a quoted name, or a name with a quoted extension, could be an output file."""
    names = [f"name{each}" if each.startswith(".") else each for each in quoted]
    return bool(_first_like(_OUTPUT_NAME, names) or _first_like(_TEXT_NAME, names))


def _first_like(pattern: str, names: Iterable[str]) -> str | None:
    return next((name for name in names if re.fullmatch(pattern, name)), None)


def _quoted_names(program: Program) -> tuple[str, ...]:
    """Return the file names and extensions that the program's source has in quotes."""
    with log.ignoring(f"cannot read {program.name}", OSError):
        return tuple(
            name for path in program.sources for name in _quoted_in(path, path.stat().st_mtime_ns)
        )
    return ()


@lru_cache(maxsize=256)
def _quoted_in(source: Path, _changed_ns: int) -> tuple[str, ...]:
    """Read one source file. `_changed_ns` is only part of the cache's key, for --watch."""
    with source.open("rb") as file:
        text = file.read(_MAX_SOURCE_BYTES).decode(errors="replace")
    return tuple(re.findall(_QUOTED_NAME, re.sub(_COMMENT_LINE, "", text)))
