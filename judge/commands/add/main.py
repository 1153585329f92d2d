"""The entry point of `judge add`: read the input and the answer, add the case, and report."""

import errno
import os
import sys
from argparse import Namespace
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from judge.cli.paste import read_pastes
from judge.cli.shared_options import find_file, load_selected, selection, view
from judge.cli.shell import judge_command, path_argument
from judge.commands.add.adder import Adder, EmptyAnswer, prepare_problem
from judge.commands.add.inputs import CaseText, generate_text, repair_input
from judge.commands.add.options import NEEDS_NAME, STDIN

# The command line looks for these two functions in this module.
from judge.commands.add.options import build_parser as build_parser
from judge.commands.add.options import parse as parse
from judge.commands.add.report import missing_conclusion, render
from judge.commands.add.result import Addition
from judge.commands.add.samples import free_name, is_sample_for_file, take_source_files
from judge.files.chunks import CHUNK_BYTES, read_chunks
from judge.files.new_text import copy_chunks, require_allowed_size
from judge.formats.case_store import (
    case_name,
    refuse_settings_without_input,
    require_unused_name,
    unanswered_inputs,
)
from judge.formats.load import is_loose
from judge.formats.unpaired_answers import unpaired_answers_advice
from judge.judging.session import Session, open_session
from judge.model.errors import JudgeError
from judge.model.execution import DISK_FULL
from judge.model.problem import Problem
from judge.model.verdict import ExitStatus
from judge.output import console
from judge.output.status_line import StatusLine
from judge.testgen.generator import require_generator


def run(options: Namespace) -> ExitStatus:
    options.is_sample = is_sample_for_file(options)
    if options.is_sample:
        take_source_files(options)
    elif options.name is None and not options.missing:
        options.error(NEEDS_NAME)
    if options.missing and is_loose(selection(options)):
        source = path_argument(options.solutions[0])
        raise JudgeError(
            "--missing works only in a problem folder; to save one input with its answer, "
            f"write `{judge_command(['add', source, '--input', 'FILE'])}`"
        )
    problem = load_selected(options, unfinished=True, solutions_optional=True)
    return (_answer_missing if options.missing else _add_one)(problem, options)


def _add_one(problem: Problem, options: Namespace) -> ExitStatus:
    # Report every error that is already known, before the user takes the trouble to paste.
    name = case_name(problem, free_name(problem) if options.name is None else options.name)
    if not options.force:
        require_unused_name(problem, name, "choose another name, or replace the case with --force")
    refuse_settings_without_input(problem, name)
    if options.input is None:
        require_generator(problem, options.generator_arguments, console.note)
    # A contestant who pastes a sample has its answer too, and only one solution to check it with.
    if options.is_sample and options.input == STDIN and os.isatty(0):
        options.answer = options.answer or STDIN
    problem = _prepare_problem(problem, options)
    on_stdin = [part for part in ("input", "answer") if getattr(options, part) == STDIN]
    if on_stdin and sys.stdin is None:
        raise JudgeError(f"stdin is closed; give the {on_stdin[0]} with --{on_stdin[0]} FILE")
    if len(on_stdin) > 1 and not os.isatty(0):
        raise JudgeError("a pipe cannot give both the input and the answer; put one in a file")
    answer_file = _file_argument(problem, options, "--answer", options.answer)
    input_file = _file_argument(problem, options, "--input", options.input)
    # Read pastes before building. During a build, the terminal's line editing is still on, and
    # would cut long lines.
    pastes = read_pastes(on_stdin) if on_stdin and os.isatty(0) else {}

    with _open_adder(problem, options) as (session, adder, status):
        if options.input is None:
            input_text = generate_text(session, options.seed, options.generator_arguments)
        else:
            input_text = _read_part(session, "input", options.input, input_file, pastes)
            input_text = repair_input(session, input_text)
        answer = None
        is_skipped = options.is_sample and pastes.get("answer") == b""
        if options.answer is not None and not is_skipped:
            answer = _read_part(session, "answer", options.answer, answer_file, pastes)
        status.show(f"adding {name}")
        addition = adder.add(
            name, input_text, answer, force=options.force, is_sample=options.is_sample
        )
    _report(addition, options)
    return addition.status


def _answer_missing(problem: Problem, options: Namespace) -> ExitStatus:
    """Create an answer for every input that has none. An error skips only that input."""
    if advice := unpaired_answers_advice(problem, by_name=True):
        raise JudgeError(f"no answer was made, because {advice}")
    unanswered = unanswered_inputs(problem)
    statuses: list[ExitStatus] = []
    if unanswered:
        problem = _prepare_problem(problem, options)
        with _open_adder(problem, options) as (_, adder, status):
            adder.build_helpers()
            waiting, postponed = deque(unanswered), set()
            while waiting:
                name = waiting.popleft()
                status.show(f"answering {len(statuses) + 1:,} of {len(unanswered):,}: {name}")
                try:
                    addition = adder.add_answer(name, unanswered[name])
                except JudgeError as error:
                    if isinstance(error, EmptyAnswer) and waiting and name not in postponed:
                        # Try this input again at the end. By then the solutions may have printed
                        # something for another input. That shows that they work, so their empty
                        # answer can be trusted.
                        postponed.add(name)
                        waiting.append(name)
                        continue
                    status.clear()
                    console.report_error(error)
                    statuses.append(ExitStatus.ERROR)
                else:
                    status.clear()
                    _report(addition, options)
                    statuses.append(addition.status)
    console.write(missing_conclusion(statuses))
    return max(statuses, default=ExitStatus.OK)


def _prepare_problem(problem: Problem, options: Namespace) -> Problem:
    answer_given, named = options.answer is not None, bool(options.solutions)
    return prepare_problem(problem, console.note, answer_given=answer_given, named=named)


@contextmanager
def _open_adder(
    problem: Problem, options: Namespace
) -> Iterator[tuple[Session, Adder, StatusLine]]:
    """Open a session, and yield it with an Adder and the status line."""
    try:
        with StatusLine() as status, open_session(problem, options.jobs, status.note) as session:
            yield session, Adder(session), status
    except OSError as error:
        # A "disk full" error here comes from the temporary folder. The only other files that are
        # written are those of the case, and the code that saves them has its own message.
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise JudgeError(DISK_FULL) from None


def _file_argument(
    problem: Problem, options: Namespace, flag: str, argument: str | None
) -> Path | None:
    """Return the file that an option names, or None if the option is absent or means stdin."""
    if argument is None or argument == STDIN:
        return None
    path = find_file(flag, argument, problem.root if options.folder else None)
    require_allowed_size(path.stat().st_size, argument)
    return path


def _read_part(
    session: Session, part: str, argument: str, file: Path | None, pastes: dict[str, bytes]
) -> CaseText:
    """Copy the input or the answer from a file, a paste or a pipe into the temporary folder."""
    chunks: Iterable[bytes]
    if file:
        label, chunks = argument, read_chunks(file)
    elif part in pastes:
        label, chunks = f"the pasted {part}", [pastes[part]]
    else:
        label, chunks = f"the piped {part}", iter(lambda: os.read(0, CHUNK_BYTES), b"")
    copy = copy_chunks(chunks, session.pool.workspace / f"received-{part}", label)
    # An empty pipe usually means that the command before the pipe failed.
    if not (file or copy.stat().st_size):
        raise JudgeError(f"{label} is empty; if you want that, give --{part} {os.devnull}")
    return CaseText(copy, label)


def _report(addition: Addition, options: Namespace) -> None:
    console.write(render(addition, view(options)._replace(rerun=lambda _: "")))
