"""Pick the command, and turn every way of ending into an exit status."""

import argparse
import gc
import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

from judge import __version__, log
from judge.model.verdict import Status

_COMMANDS = ("run", "init", "add", "check", "compare", "stress", "mutate")
_OPTIONS_THAT_TAKE_NAMES = ("-C", "--case", "--html", "--input", "--answer", "--save")
_NEEDS_UNIX = (
    "judge needs Linux or macOS; on Windows, install WSL 2 (`wsl --install`) and run judge there"
)
_DESCRIPTION = """\
Judge the solutions of a programming problem against its cases.

commands:
  run       judge solutions and print their verdicts (the default)
  init      make a new problem folder
  add       add a case, answered by the solutions' agreement
  check     look for faults in the problem itself
  compare   measure which solution is fastest, and whether that is just noise
  stress    search generated inputs for a failure, and shrink it
  mutate    find the small bugs that the cases would let through"""
_EXAMPLES = """\
examples:
  judge                          judge the problem in or above this folder
  judge -C ../other              judge another problem
  judge run fast --case sample   one solution on one case
  judge init two-sum             start a problem

`judge COMMAND --help` gives a command's options."""


def main() -> int:
    if not _is_unix():
        print(f"judge: error: {_NEEDS_UNIX}", file=sys.stderr)
        return Status.ERROR
    from judge.cli.interrupts import raise_on_signals

    _fill_closed_streams()
    # Start-up makes many objects and no garbage. Scanning them, then and at exit, is time lost.
    gc.set_threshold(100_000)
    raise_on_signals()
    try:
        if note := log.setting_note():
            from judge.cli import console

            console.note(note)
        command, arguments = _split(sys.argv[1:])
        # Only the chosen command is imported, so that each starts quickly.
        status: Status = import_module(f"judge.cli.{command}").main(arguments)
    except KeyboardInterrupt:
        return Status.INTERRUPTED
    except Exception:
        # Python's own status for this is 1, which would say that a solution failed.
        sys.excepthook(*sys.exc_info())
        print("judge: error: this is a bug in judge; please report it", file=sys.stderr)
        return Status.ERROR
    gc.freeze()
    return int(status)


def _is_unix() -> bool:
    try:
        import_module("fcntl")
        import_module("resource")
    except ImportError:
        return False
    return hasattr(signal, "SIGHUP")


def _fill_closed_streams() -> None:
    """Open /dev/null for each standard stream that is closed, as by `<&-`.

    Otherwise the next file or socket that the judge opens would take that stream's place.
    """
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def _split(arguments: list[str]) -> tuple[str, list[str]]:
    """Return the command and its arguments. Options may stand before the command."""
    only_folder_so_far = True
    for index, word in enumerate(arguments):
        if word.startswith("-C") or (index and arguments[index - 1] in _OPTIONS_THAT_TAKE_NAMES):
            continue
        if index == 0 and word == "help" and arguments[1:] and arguments[1] in _COMMANDS:
            return arguments[1], ["--help"]
        if word in _COMMANDS:
            return word, arguments[:index] + arguments[index + 1 :]
        if only_folder_so_far and (word in ("-h", "--help", "--version") or word[:1] != "-"):
            _explain_commands(word)
        only_folder_so_far = False
    return "run", arguments


def _explain_commands(word: str) -> NoReturn:
    """Answer --help and --version, or refuse an unknown command."""
    parser = argparse.ArgumentParser(
        prog="judge",
        usage="judge [-C DIR] [COMMAND] [OPTION...]",
        description=_DESCRIPTION,
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("-C", metavar="DIR", help="work in this folder")
    parser.add_argument("--version", action="version", version=f"judge {__version__}")
    if word.startswith("-") or word == "help":
        parser.parse_args(["--help" if word == "help" else word])
    parser.error(
        f"no command is called {word!r}; the commands are {', '.join(_COMMANDS)}. "
        "To judge one solution, write `judge run SOLUTION`"
    )
