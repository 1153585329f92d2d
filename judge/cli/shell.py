"""Write commands that a user can paste into the shell that started the judge."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterable
from functools import cache


def judge_command(arguments: Iterable[str]) -> str:
    return " ".join(map(_quote, (*_own_name(), *arguments)))


def path_argument(path: str) -> str:
    """Keep a path from being read as an option."""
    return f"./{path}" if path.startswith("-") else path


def option(flag: str, value: str) -> list[str]:
    return [f"{flag}={value}"] if value.startswith("-") else [flag, value]


@cache
def _own_name() -> tuple[str, ...]:
    script = sys.argv[0]
    if os.path.basename(script) == "__main__.py":
        return _shortest(sys.executable), "-m", "judge"
    return (_shortest(script),)


def _shortest(program: str) -> str:
    """Return the bare name where PATH finds this very program; under make it does not."""
    name = os.path.basename(program)
    found = shutil.which(name)
    return name if found and os.path.abspath(found) == os.path.abspath(program) else program


def _quote(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    # $'...' spells control characters without sending them to the terminal.
    return "$'" + "".join(f"\\{byte:03o}" for byte in os.fsencode(word)) + "'"
