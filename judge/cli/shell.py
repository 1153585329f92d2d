"""Write commands that a user can paste into the shell that started the judge."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterable
from functools import cache


def judge_command(arguments: Iterable[str]) -> str:
    """Return the quoted shell command that runs the judge with these arguments."""
    return " ".join(map(_quote, (*_judge_program(), *arguments)))


def path_argument(path: str) -> str:
    """Return the path in a form that cannot be mistaken for an option."""
    return f"./{path}" if path.startswith("-") else path


def option(flag: str, value: str) -> list[str]:
    """Return the arguments for an option, so that its value cannot be mistaken for an option."""
    return [f"{flag}={value}"] if value.startswith("-") else [flag, value]


@cache
def _judge_program() -> tuple[str, ...]:
    """Return the words that start the judge in the same way as it was started this time."""
    script = sys.argv[0]
    if os.path.basename(script) == "__main__.py":
        return _shortest_name(sys.executable), "-m", "judge"
    return (_shortest_name(script),)


def _shortest_name(program: str) -> str:
    """Return just the program's file name if the shell would find it in PATH, or else its path.

    For example, make may start the judge from a folder that is not in PATH.
    """
    name = os.path.basename(program)
    found = shutil.which(name)
    return name if found and os.path.abspath(found) == os.path.abspath(program) else program


def _quote(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    # $'...' writes control characters as escapes, so that they do not reach the terminal.
    return "$'" + "".join(f"\\{byte:03o}" for byte in os.fsencode(word)) + "'"
