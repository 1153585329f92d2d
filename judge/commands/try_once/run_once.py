"""Run the program once, with its input and output connected to the user."""

import os
from pathlib import Path

from judge.commands.try_once.program_input import Source, connect
from judge.commands.try_once.program_output import STDERR, STDOUT, Destination, GrowingFile, copying
from judge.execution.runner import Runner
from judge.files.chunks import read_chunks
from judge.judging.attempt import attempt
from judge.judging.session import Session
from judge.model.execution import LiveStreams, TerminalUse
from judge.model.problem import Solution
from judge.model.result import Result
from judge.output import console


def run_once(session: Session, solution: Solution, source: Source) -> Result:
    """Run a built solution, and pass on all that it prints. A normal end gets the verdict AC."""
    runner: Runner = session.pool.call(lambda runner: runner)
    output_name = session.problem.file_io.output
    stdout, stderr = Destination(STDOUT), Destination(STDERR)
    with connect(source, session) as given:
        live = LiveStreams(
            runner.new_path(), runner.new_path(), given.pipe, _terminal_use(bool(output_name))
        )
        files = (
            # With an output file, the judge's stdout is only for the content of that file.
            GrowingFile(live.stdout, stderr if output_name else stdout),
            # A stack trace must name the user's files, and not the copies that were run.
            GrowingFile(live.stderr, stderr, os.fsencode(runner.source_copies_pattern())),
        )
        case = session.problem.make_case(source.label, given.file, Path(os.devnull))
        run = session.plan(solution, case)._replace(grader=None, live=live)
        with copying(files):
            result = session.pool.call(attempt, run).result
    if output_name and result.execution and not result.execution.output_file_error:
        if live.stdout.stat().st_size or (live.terminal and live.stderr.stat().st_size):
            console.note(
                f"the text above is not in {output_name}, so `judge run` does not check it"
            )
        try:
            for chunk in read_chunks(runner.stdout_path):
                stdout.write(chunk)
        finally:
            stdout.finish()
    return result


def _terminal_use(prints_to_stderr: bool) -> TerminalUse:
    """Return which of the program's streams must be a terminal, because they are shown on one.

    stderr alone never needs to be, because runtimes do not hold it back in a buffer.
    """
    descriptor = STDERR if prints_to_stderr else STDOUT
    if not os.isatty(descriptor):
        return "none"
    return "both" if os.path.sameopenfile(descriptor, STDERR) else "stdout"
