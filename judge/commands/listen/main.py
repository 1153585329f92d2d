"""The command line of `judge listen`, and the loop that saves the received problems."""

import errno
from argparse import Namespace
from collections import Counter
from contextlib import suppress
from pathlib import Path
from queue import Empty

from judge import log
from judge.cli.parser import CommandParser, whole_number
from judge.cli.signals import InterruptDelay
from judge.commands.listen.payload import Payload
from judge.commands.listen.report import problem_line, problem_notes
from judge.commands.listen.saving import save_problem
from judge.commands.listen.server import Listener
from judge.formats.new_problem import DEFAULT_TEMPLATE, Template, read_template
from judge.model.errors import JudgeError
from judge.model.verdict import ExitStatus
from judge.output import console

# The extension sends every problem to all of these ports, each of which belongs to some tool. The
# ports of the most popular tools are last, so that those tools can still be started later.
_EXTENSION_PORTS = (6174, 4244, 10042, 10043, 1327, 10045, 27121)
_CUSTOM_PORT_ADVICE = "add that port to `Custom ports` in the extension's options"
_SIGNAL_CHECK_S = 0.1

_DESCRIPTION = """\
Receive problems from the Competitive Companion browser extension, until Ctrl-C.
Open a problem or a contest, and click the extension's green plus.
Each problem gets a folder with its limits, its samples and your template.
Your solutions, cases and settings are never overwritten."""
_EXAMPLES = """\
examples:
  judge listen                make the problem folders in this folder
  judge listen -C ~/contest   make them in another folder"""


def build_parser() -> CommandParser:
    parser = CommandParser("listen", "[--port N]", _DESCRIPTION, _EXAMPLES)
    parser.add_argument(
        "--port",
        type=whole_number(0, 65535),
        metavar="N",
        help="listen on this port (default: a free port that the extension sends to)",
    )
    return parser


def parse(arguments: list[str]) -> Namespace:
    return build_parser().parse_args(arguments)


def run(options: Namespace) -> ExitStatus:
    if options.folder and not options.folder.is_dir():
        raise JudgeError(f"-C {options.folder}: no such folder")
    parent = options.folder or Path()
    # Report a mistake in the user's settings now, and not when the contest has started.
    read_template()
    # The extension does not send a problem twice. So Ctrl-C must wait until all the problems that
    # were accepted are saved.
    interrupt = InterruptDelay()
    interrupt.begin()
    listener = _listen_on_free_port() if options.port is None else _listen_on(options.port)
    batches: Counter[str] = Counter()
    place = parent.resolve()
    console.note(f"listening on port {listener.port} until Ctrl-C; problems go into {place}")
    console.note("open a problem or a contest, and click the green plus of Competitive Companion")
    while not interrupt.signalled:
        with suppress(Empty):
            _handle(listener.received.get(timeout=_SIGNAL_CHECK_S), parent, batches)
    listener.close()
    while not listener.received.empty():
        _handle(listener.received.get(), parent, batches)
    return ExitStatus.INTERRUPTED


def _listen_on(port: int) -> Listener:
    try:
        listener = Listener(port)
    except OSError as error:
        reason = error.strerror
        if error.errno == errno.EADDRINUSE:
            reason = "another program is using it, such as cph or another `judge listen`"
        raise JudgeError(
            f"cannot listen on port {port}: {reason}; leave out --port to use a free port"
        ) from None
    if listener.port not in _EXTENSION_PORTS:
        console.note(f"to receive problems on port {listener.port}, {_CUSTOM_PORT_ADVICE}")
    return listener


def _listen_on_free_port() -> Listener:
    """Listen on the first of the extension's ports that no other program is using."""
    for port in _EXTENSION_PORTS:
        try:
            listener = Listener(port)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise JudgeError(f"cannot listen on port {port}: {error.strerror}") from None
            continue
        if port != _EXTENSION_PORTS[0]:
            console.note(
                f"port {_EXTENSION_PORTS[0]} is in use; if another `judge listen` is running, "
                "it will receive the same problems"
            )
        return listener
    raise JudgeError(
        f"all the extension's ports are in use ({', '.join(map(str, _EXTENSION_PORTS))}); stop a "
        f"program that uses one, or choose another port with --port and {_CUSTOM_PORT_ADVICE}"
    )


def _handle(received: Payload | str, parent: Path, batches: Counter[str]) -> None:
    """Save a problem and report it, or print the message about a refused request.

    `batches` counts the problems that have arrived from each contest.
    """
    # If the terminal is closed, printing fails. The remaining problems must still be saved.
    with log.ignoring("cannot print", OSError, JudgeError):
        if isinstance(received, str):
            console.note(received)
            return
        batches[received.batch_id] += 1
        template, notes = _current_template()
        try:
            saved = save_problem(received, parent, template)
        except (JudgeError, OSError) as error:
            reason = getattr(error, "strerror", None) or error
            message = f"`{received.title}` was not saved: {reason}; fix that, and send it again"
            console.report_error(JudgeError(message))
            return
        position = f"[{batches[received.batch_id]}/{received.batch_size}] "
        console.write(position * (received.batch_size > 1) + problem_line(received, saved) + "\n")
        for note in notes + problem_notes(received, saved):
            console.note(note)


def _current_template() -> tuple[Template, list[str]]:
    """Read the template again, since the user may have edited it. Also return notes to print."""
    try:
        return read_template(), []
    except (JudgeError, OSError) as error:
        return DEFAULT_TEMPLATE, [f"your template was not used: {error}"]
