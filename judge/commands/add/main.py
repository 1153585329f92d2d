"""judge add"""

import errno
import os
import sys
from argparse import Namespace
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from judge.cli.shared_options import selection, view
from judge.commands.add.adder import Adder, EmptyAnswer, for_adding
from judge.commands.add.inputs import Text, generated, repaired
from judge.commands.add.options import STDIN
from judge.commands.add.options import parse as parse  # `main` looks for it in this module.
from judge.commands.add.paste import read_pastes
from judge.commands.add.report import missing_conclusion, render
from judge.commands.add.result import Addition
from judge.files.chunks import CHUNK_BYTES, read_chunks
from judge.files.new_text import receive, require_storable
from judge.formats.case_store import (
    case_name,
    require_free,
    require_known_setting,
    unanswered_inputs,
)
from judge.formats.load import load_problem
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
    wanted = selection(options, unfinished=True)._replace(solutions_optional=True)
    problem = load_problem(wanted, console.note)
    return (_answer_missing if options.missing else _add_one)(problem, options)


def _add_one(problem: Problem, options: Namespace) -> ExitStatus:
    # Whatever can be refused is, before the user goes to the trouble of pasting.
    name = case_name(problem, options.name)
    if not options.force:
        require_free(problem, name, "choose another name, or replace the case with --force")
    require_known_setting(problem, name)
    if options.input is None:
        require_generator(problem)
    problem = _for_adding(problem, options)
    on_stdin = [part for part in ("input", "answer") if getattr(options, part) == STDIN]
    if on_stdin and sys.stdin is None:
        raise JudgeError(f"stdin is closed; give the {on_stdin[0]} with --{on_stdin[0]} FILE")
    if len(on_stdin) > 1 and not os.isatty(0):
        raise JudgeError("a pipe cannot give both the input and the answer; put one in a file")
    answer_file = _find(problem, options, "--answer", options.answer)
    input_file = _find(problem, options, "--input", options.input)
    # Before any build, during which a paste would meet the terminal's own line editing.
    pastes = read_pastes(on_stdin) if on_stdin and os.isatty(0) else {}

    with _adding(problem, options) as (session, adder, status):
        if options.input is None:
            given = generated(session, options.seed, options.generator_arguments)
        else:
            given = _receive(session, "input", options.input, input_file, pastes)
            given = repaired(session, given)
        answer = None
        if options.answer is not None:
            answer = _receive(session, "answer", options.answer, answer_file, pastes)
        status.show(f"adding {name}")
        addition = adder.add(name, given, answer, force=options.force)
    _report(addition, options)
    return addition.status


def _answer_missing(problem: Problem, options: Namespace) -> ExitStatus:
    if advice := unpaired_answers_advice(problem, by_name=True):
        raise JudgeError(f"no answer was made, because {advice}")
    dropped = unanswered_inputs(problem)
    statuses: list[ExitStatus] = []
    if dropped:
        problem = _for_adding(problem, options)
        with _adding(problem, options) as (_, adder, status):
            adder.build_helpers()
            waiting, put_off = deque(dropped), set()
            while waiting:
                name = waiting.popleft()
                status.show(f"answering {len(statuses) + 1:,} of {len(dropped):,}: {name}")
                try:
                    addition = adder.answer(name, dropped[name])
                except JudgeError as error:
                    if isinstance(error, EmptyAnswer) and waiting and name not in put_off:
                        # An empty answer is trusted once another input has had some output.
                        put_off.add(name)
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


def _for_adding(problem: Problem, options: Namespace) -> Problem:
    answer_given, named = options.answer is not None, bool(options.solutions)
    return for_adding(problem, console.note, answer_given=answer_given, named=named)


@contextmanager
def _adding(problem: Problem, options: Namespace) -> Iterator[tuple[Session, Adder, StatusLine]]:
    try:
        with StatusLine() as status, open_session(problem, options.jobs, status.note) as session:
            yield session, Adder(session), status
    except OSError as error:
        # Saving a case has words of its own for this, and nothing else is written elsewhere.
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise JudgeError(DISK_FULL) from None


def _find(problem: Problem, options: Namespace, flag: str, wanted: str | None) -> Path | None:
    """With -C, a relative path starts in the problem folder, or else here, as a solution's does."""
    if wanted is None or wanted == STDIN:
        return None
    places = [problem.root / wanted] * bool(options.folder) + [Path(wanted)]
    path = next(filter(os.path.exists, places), None)
    if path is None or path.is_dir():
        raise JudgeError(f"{flag} {wanted}: {'is a folder' if path else 'no such file'}")
    require_storable(path.stat().st_size, wanted)
    return path


def _receive(
    session: Session, part: str, wanted: str, file: Path | None, pastes: dict[str, bytes]
) -> Text:
    chunks: Iterable[bytes]
    if file:
        label, chunks = wanted, read_chunks(file)
    elif part in pastes:
        label, chunks = f"the pasted {part}", [pastes[part]]
    else:
        label, chunks = f"the piped {part}", iter(lambda: os.read(0, CHUNK_BYTES), b"")
    copy = receive(chunks, session.pool.workspace / f"brought-{part}", label)
    # More often than not, the command before the pipe has failed.
    if not (file or copy.stat().st_size):
        raise JudgeError(f"{label} is empty; if that is meant, give --{part} {os.devnull}")
    return Text(copy, label)


def _report(addition: Addition, options: Namespace) -> None:
    console.write(render(addition, view(options)._replace(rerun=lambda _: "")))
