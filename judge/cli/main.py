"""The entry point: choose the command, run it, and return an exit status however it ends."""

import argparse
import gc
import os
import signal
import sys
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from types import ModuleType
from typing import NamedTuple, NoReturn

from judge import __version__, log
from judge.model.verdict import ExitStatus


class CommandEntry(NamedTuple):
    """An entry in the command table.

    The command's module has `parse(arguments) -> Namespace` and `run(options) -> ExitStatus`. It
    also has `build_parser() -> CommandParser`, from which shell completion gets the options.
    """

    summary: str
    # The example lines for `judge --help`.
    examples: tuple[str, ...] = ()
    # The command's options that take a value which may look like a command. For example, the
    # `check` in `--save check` is a value.
    value_options: tuple[str, ...] = ()
    # The command's folder in `commands/`, if that cannot have the command's own name.
    folder: str | None = None
    # Whether the command nearly always runs a program within a moment of its start.
    runs_at_once: bool = False


_COMMANDS = {
    "run": CommandEntry(
        "judge solutions and print their verdicts (the default)",
        examples=(
            "judge                          judge the problem in or above this folder",
            "judge A.cpp                    judge one file on the samples beside it",
            "judge -C ../other              judge another problem",
            "judge run fast --case sample   judge one solution on one case",
        ),
        runs_at_once=True,
    ),
    "try": CommandEntry(
        "run one file on one input, and show all that it prints",
        value_options=("--input",),
        runs_at_once=True,
        # `try` is a keyword in Python.
        folder="try_once",
    ),
    "init": CommandEntry(
        "create a new problem folder", examples=("judge init two-sum             create a problem",)
    ),
    "listen": CommandEntry("receive problems from the Competitive Companion extension"),
    "add": CommandEntry(
        "add a case, with the answer that the solutions agree on",
        value_options=("--input", "--answer"),
    ),
    "check": CommandEntry("look for mistakes in the problem itself"),
    "compare": CommandEntry("measure which solution is fastest, and by how much"),
    "stress": CommandEntry(
        "find a generated input on which a solution fails, and shrink it",
        value_options=("--save",),
        runs_at_once=True,
    ),
    "slowest": CommandEntry(
        "find the legal input on which a solution takes longest",
        value_options=("--save", "--output"),
    ),
    "mutate": CommandEntry("find small bugs that the cases would not catch"),
    "generate": CommandEntry("make the cases from the recipes in judge.yaml"),
    "export": CommandEntry("write the problem as a package for Kattis and DOMjudge"),
    "grade": CommandEntry(
        "give each student or submission a row with a verdict and a score",
        value_options=("--output", "--student", "--main", "--scheduler"),
    ),
    "completion": CommandEntry("print the script for Tab completion in bash, zsh or fish"),
}
_DEFAULT_COMMAND = "run"
_VALUE_OPTIONS = {"-C", "--case", "--cases-from", "--file-io", "--html"}.union(
    *(c.value_options for c in _COMMANDS.values())
)
_NEEDS_UNIX = (
    "judge needs Linux or macOS; on Windows, install WSL 2 (`wsl --install`) and run judge there"
)


def main() -> int:
    if not _is_unix():
        print(f"judge: error: {_NEEDS_UNIX}", file=sys.stderr)
        return ExitStatus.ERROR
    from judge.cli.signals import raise_on_signals

    # The script from `judge completion` sets this variable when the user presses Tab.
    if "_ARGCOMPLETE" in os.environ:
        from judge.cli.completion import complete

        summaries = {name: each.summary for name, each in _COMMANDS.items()}
        complete(summaries, _DEFAULT_COMMAND, _VALUE_OPTIONS, _import_command)
    _fill_closed_streams()
    # Start-up creates many objects and no garbage. The garbage collector would waste time scanning
    # them, both now and at exit.
    gc.set_threshold(100_000)
    raise_on_signals()
    try:
        if note := log.setting_note():
            from judge.output import console

            console.note(note)
        name, arguments = _split_command(sys.argv[1:])
        with _starting_launcher() if _COMMANDS[name].runs_at_once else nullcontext():
            from judge.cli.wrapper import run_command

            # Only the chosen command is imported, so that each starts quickly.
            command = _import_command(name)
            status = run_command(command.run, command.parse(arguments))
    except KeyboardInterrupt:
        return ExitStatus.INTERRUPTED
    except Exception:
        # Python would exit with status 1, which means that a solution failed.
        sys.excepthook(*sys.exc_info())
        print("judge: error: this is a bug in judge; please report it", file=sys.stderr)
        return ExitStatus.ERROR
    gc.freeze()
    return int(status)


def _starting_launcher() -> AbstractContextManager[None]:
    from judge.execution.launcher_client import first_launcher_started_early

    return first_launcher_started_early()


def _import_command(name: str) -> ModuleType:
    return import_module(f"judge.commands.{_COMMANDS[name].folder or name}.main")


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


def _split_command(arguments: list[str]) -> tuple[str, list[str]]:
    """Return the command's name and its arguments. Options may come before the command."""
    only_folder_so_far = True
    for index, word in enumerate(arguments):
        if word.startswith("-C") or (index and arguments[index - 1] in _VALUE_OPTIONS):
            continue
        if index == 0 and word == "help" and arguments[1:] and arguments[1] in _COMMANDS:
            return arguments[1], ["--help"]
        if word in _COMMANDS:
            return word, arguments[:index] + arguments[index + 1 :]
        if only_folder_so_far and word[:1] != "-" and os.path.splitext(word)[1]:
            # `judge A.cpp` means `judge run A.cpp`. No command has a dot in its name.
            break
        if only_folder_so_far and (word in ("-h", "--help", "--version") or word[:1] != "-"):
            _exit_with_help_or_error(word)
        only_folder_so_far = False
    if _DEFAULT_COMMAND not in _COMMANDS:
        _exit_with_help_or_error("--help")
    return _DEFAULT_COMMAND, arguments


def _exit_with_help_or_error(word: str) -> NoReturn:
    """Print the text for --help or --version, or the error for an unknown command, and exit."""
    commands = "".join(f"\n  {name:<11} {each.summary}" for name, each in _COMMANDS.items())
    examples = "".join(f"\n  {line}" for each in _COMMANDS.values() for line in each.examples)
    parser = argparse.ArgumentParser(
        prog="judge",
        usage="judge [-C DIR] [COMMAND] [OPTION...]",
        description="Judge the solutions of a programming problem against its cases.\n"
        "Start with `make judge` in the repository, or `judge` in a problem's folder.\n\n"
        f"commands:{commands}",
        epilog=f"examples:{examples}\n\n`judge COMMAND --help` lists a command's options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("-C", metavar="DIR", help="work in this folder")
    parser.add_argument("--version", action="version", version=f"judge {__version__}")
    if word.startswith("-") or word == "help":
        parser.parse_args(["--help" if word == "help" else word])
    if command := _command_for_folder(word):
        parser.error(f"{word!r} is a problem folder, not a command; to judge it, write `{command}`")
    from judge.cli.spelling import did_you_mean

    guess = f" ({question})" if (question := did_you_mean(word, _COMMANDS)) else ""
    parser.error(
        f"no command is called {word!r}{guess}; the commands are {', '.join(_COMMANDS)}. "
        "To judge one solution, write `judge A.cpp` or `judge run SOLUTION`"
    )


def _command_for_folder(word: str) -> str | None:
    """Return the command that judges the problem or the contest in the folder `word`, if any."""
    from pathlib import Path

    from judge.cli.shell import judge_command
    from judge.formats.load import find_contest, nearest_problem
    from judge.model.errors import JudgeError

    with log.ignoring(f"{word} is not a problem folder", JudgeError, OSError):
        if word and (
            nearest_problem(Path(word)) or find_contest(Path(word), with_loose_files=True)
        ):
            return judge_command(["-C", word])
    return None
