"""Pick the command, and turn every way of ending into an exit status."""

import argparse
import gc
import os
import signal
import sys
from importlib import import_module
from typing import NamedTuple, NoReturn

from judge import __version__, log
from judge.model.verdict import ExitStatus


class Command(NamedTuple):
    """An entry in the command table.

    The command's module has `parse(arguments) -> Namespace` and `run(options) -> ExitStatus`.
    """

    summary: str
    # Lines for `judge --help`.
    examples: tuple[str, ...] = ()
    # Its own options whose value could be mistaken for a command, as in `--save check`.
    name_options: tuple[str, ...] = ()


_COMMANDS = {
    "run": Command(
        "judge solutions and print their verdicts (the default)",
        examples=(
            "judge                          judge the problem in or above this folder",
            "judge -C ../other              judge another problem",
            "judge run fast --case sample   one solution on one case",
        ),
    ),
    "init": Command(
        "make a new problem folder", examples=("judge init two-sum             start a problem",)
    ),
    "add": Command(
        "add a case, answered by the solutions' agreement", name_options=("--input", "--answer")
    ),
    "check": Command("look for faults in the problem itself"),
    "compare": Command("measure which solution is fastest, and whether that is just noise"),
    "stress": Command(
        "search generated inputs for a failure, and shrink it", name_options=("--save",)
    ),
    "mutate": Command("find the small bugs that the cases would let through"),
}
_DEFAULT_COMMAND = "run"
_NAME_OPTIONS = {"-C", "--case", "--html"}.union(*(c.name_options for c in _COMMANDS.values()))
_NEEDS_UNIX = (
    "judge needs Linux or macOS; on Windows, install WSL 2 (`wsl --install`) and run judge there"
)


def main() -> int:
    if not _is_unix():
        print(f"judge: error: {_NEEDS_UNIX}", file=sys.stderr)
        return ExitStatus.ERROR
    from judge.cli.signals import raise_on_signals

    _fill_closed_streams()
    # Start-up makes many objects and no garbage. Scanning them, then and at exit, is time lost.
    gc.set_threshold(100_000)
    raise_on_signals()
    try:
        if note := log.setting_note():
            from judge.output import console

            console.note(note)
        name, arguments = _split(sys.argv[1:])
        from judge.cli.wrapper import run_command

        # Only the chosen command is imported, so that each starts quickly.
        command = import_module(f"judge.commands.{name}.main")
        status = run_command(command.run, command.parse(arguments))
    except KeyboardInterrupt:
        return ExitStatus.INTERRUPTED
    except Exception:
        # Python's own status for this is 1, which would say that a solution failed.
        sys.excepthook(*sys.exc_info())
        print("judge: error: this is a bug in judge; please report it", file=sys.stderr)
        return ExitStatus.ERROR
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
        if word.startswith("-C") or (index and arguments[index - 1] in _NAME_OPTIONS):
            continue
        if index == 0 and word == "help" and arguments[1:] and arguments[1] in _COMMANDS:
            return arguments[1], ["--help"]
        if word in _COMMANDS:
            return word, arguments[:index] + arguments[index + 1 :]
        if only_folder_so_far and (word in ("-h", "--help", "--version") or word[:1] != "-"):
            _explain_commands(word)
        only_folder_so_far = False
    if _DEFAULT_COMMAND not in _COMMANDS:
        _explain_commands("--help")
    return _DEFAULT_COMMAND, arguments


def _explain_commands(word: str) -> NoReturn:
    """Answer --help and --version, or refuse an unknown command."""
    commands = "".join(f"\n  {name:<9} {each.summary}" for name, each in _COMMANDS.items())
    examples = "".join(f"\n  {line}" for each in _COMMANDS.values() for line in each.examples)
    parser = argparse.ArgumentParser(
        prog="judge",
        usage="judge [-C DIR] [COMMAND] [OPTION...]",
        description="Judge the solutions of a programming problem against its cases.\n\n"
        f"commands:{commands}",
        epilog=f"examples:{examples}\n\n`judge COMMAND --help` gives a command's options.",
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
