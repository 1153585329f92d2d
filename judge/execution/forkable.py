"""Decide whether a command can be forked from a warm interpreter."""

import os
import re
import sys
from functools import lru_cache

from judge import log
from judge.model.execution import Command

# Compiling a larger file takes time and memory that a verdict should count.
_MAX_SOURCE_BYTES = 64 * 1024
# Imported before the fork for a program that imports them. None keeps state that runs could share:
# `random` seeds itself again in every child.
_IMPORTED_AHEAD = frozenset(
    """__future__ argparse array atexit bisect cmath collections collections.abc contextlib copy
    dataclasses datetime decimal enum fractions functools gc graphlib heapq io itertools json math
    numbers operator pathlib random re statistics string struct textwrap time types typing
    """.split()  # noqa: SIM905
)
_IMPORT = re.compile(r"^(?:from +([\w.]+) +import\b|import +([\w., ]+))", re.MULTILINE)


def forkable_source(command: Command) -> tuple[bytes, tuple[str, ...]] | None:
    """Return the program's text and what to import ahead, or None where it must start afresh."""
    arguments = command.arguments
    if command.confinement or arguments[0] != sys.executable or len(arguments) < 2:
        return None
    if not os.path.isabs(path := arguments[1]):
        return None
    try:
        with open(path, "rb", buffering=0) as file:
            source = file.read(_MAX_SOURCE_BYTES + 1)
        folder = os.path.dirname(os.path.realpath(path) if os.path.islink(path) else path)
        shadowed = _shadows_a_module(folder, os.stat(folder).st_mtime_ns)
        # `python FILE` is stricter about a file's encoding than `compile` is.
        imports = _imports(source)
    except (OSError, UnicodeDecodeError) as error:
        log.ignored(f"cannot fork {path}", error)
        return None
    if len(source) > _MAX_SOURCE_BYTES:
        return None
    return source, () if shadowed else imports


@lru_cache(maxsize=64)
def _imports(source: bytes) -> tuple[str, ...]:
    names = (
        part.split()[0]
        for single, listed in _IMPORT.findall(source.decode())
        for part in (single or listed).split(",")
        if part.strip()
    )
    return tuple(sorted(_IMPORTED_AHEAD.intersection(names)))


@lru_cache(maxsize=64)
def _shadows_a_module(folder: str, _changed_ns: int) -> bool:
    """Whether a file beside the program would be imported in place of a standard module."""
    return any(name.partition(".")[0] in sys.stdlib_module_names for name in os.listdir(folder))
