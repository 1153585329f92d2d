"""Run the program once, with its input and output connected to the user."""

import os
from functools import partial
from pathlib import Path

from judge.commands.try_once.program_input import Source, connect
from judge.commands.try_once.program_output import (
    STDERR,
    STDOUT,
    Destination,
    GrowingFile,
    run_while_copying,
)
from judge.files.chunks import read_chunks
from judge.judging.attempt import attempt
from judge.judging.session import Session
from judge.languages.user_files import without_copy_paths
from judge.model.execution import LiveStreams, TerminalUse
from judge.model.problem import Solution
from judge.model.result import Result
from judge.output import console

# Printing each line at once can take longer than all the rest of a program's work. So it is used
# only for a small input. With a large input, the user probably wants to know the real time.
_SMALL_INPUT_BYTES = 16 * 1024
# If a program prints this much line by line, its time is noticeably longer.
_MUCH_OUTPUT_BYTES = 100 * 1024


def run_once(session: Session, solution: Solution, source: Source) -> Result:
    """Run a built solution, and pass on all that it prints. A normal end gets the verdict AC."""
    pool, problem = session.pool, session.problem
    runner = pool.call(lambda runner: runner)
    output_name = problem.file_io.output
    stdout, stderr = Destination(STDOUT), Destination(STDERR)
    with_user_paths = partial(
        without_copy_paths, program=solution.program, workspace=pool.workspace, root=problem.root
    )
    with connect(source, session) as given:
        terminal = _terminal_use(STDERR if output_name else STDOUT)
        # A terminal would give a program in the sandbox much more of the kernel to use.
        uses_pty = terminal != "none" and not problem.sandbox
        uses_pty &= given.file.stat().st_size <= _SMALL_INPUT_BYTES
        live = LiveStreams(runner.new_path(), runner.new_path(), given.pipe, terminal, uses_pty)
        files = (
            # With an output file, the judge's stdout is only for the content of that file.
            GrowingFile(live.stdout, stderr if output_name else stdout),
            GrowingFile(live.stderr, stderr, with_user_paths),
        )
        case = problem.make_case(source.label, given.file, Path(os.devnull))
        run = session.plan(solution, case)._replace(grader=None, live=live)
        result = run_while_copying(lambda: pool.call(attempt, run).result, files)
    if not result.execution:
        return result
    printed_bytes = (live.stderr if terminal == "both" else live.stdout).stat().st_size
    if output_name and not result.execution.output_file_error:
        if printed_bytes:
            console.note(f"the text above is not in {output_name}, so it is not the output")
        try:
            for chunk in read_chunks(runner.stdout_path):
                stdout.write(chunk)
        finally:
            stdout.finish()
    elif uses_pty and printed_bytes > _MUCH_OUTPUT_BYTES:
        console.note("printing to a terminal is slow; to see the real time, add `> /dev/null`")
    return result


def _terminal_use(stdout_destination: int) -> TerminalUse:
    """Return which of the program's streams are shown together on a terminal.

    stderr alone needs no special treatment, because runtimes do not hold it back in a buffer.
    """
    if not os.isatty(stdout_destination):
        return "none"
    return "both" if os.path.sameopenfile(stdout_destination, STDERR) else "stdout"
