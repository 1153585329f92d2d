"""Decide whether a command can be run by a fork server.

A fork server is a running Python process that starts Python programs quickly, by forking itself.
"""

import os
import re
import sys
from functools import lru_cache

from judge import log
from judge.model.execution import Command

# A fork server compiles the program before the measuring starts. A file above this size is not
# forked, because compiling it takes enough time and memory to matter for the verdict.
_MAX_SOURCE_BYTES = 64 * 1024
# The fork server imports these modules in advance, if the program imports them. None of them keeps
# state that runs could share: `random` gets a new seed in every child.
_IMPORTED_AHEAD = frozenset(
    """__future__ argparse array atexit bisect cmath collections collections.abc contextlib copy
    dataclasses datetime decimal enum fractions functools gc graphlib heapq io itertools json math
    numbers operator pathlib random re statistics string struct textwrap time types typing
    """.split()  # noqa: SIM905
)
_IMPORT = re.compile(r"^(?:from +([\w.]+) +import\b|import +([\w., ]+))", re.MULTILINE)


def forkable_source(command: Command) -> tuple[bytes, tuple[str, ...]] | None:
    """Return the source of a Python program, and the modules to import before it is forked.

    Return None if the command cannot be forked, and so needs a fresh process.
    """
    arguments = command.arguments
    if command.sandbox_access or arguments[0] != sys.executable or len(arguments) < 2:
        return None
    if not os.path.isabs(path := arguments[1]):
        return None
    try:
        with open(path, "rb", buffering=0) as file:
            source = file.read(_MAX_SOURCE_BYTES + 1)
        folder = os.path.dirname(os.path.realpath(path) if os.path.islink(path) else path)
        shadowed = _shadows_a_module(folder, os.stat(folder).st_mtime_ns)
        # This also rejects a file that is not UTF-8, because `compile` accepts some encoding errors
        # that `python FILE` does not.
        imports = _imports(source)
    except (OSError, UnicodeDecodeError) as error:
        log.ignored(f"cannot fork {path}", error)
        return None
    if len(source) > _MAX_SOURCE_BYTES:
        return None
    return source, () if shadowed else imports


@lru_cache(maxsize=64)
def _imports(source: bytes) -> tuple[str, ...]:
    """Return the modules in `_IMPORTED_AHEAD` that the source imports at its top level."""
    names = (
        part.split()[0]
        for single, listed in _IMPORT.findall(source.decode())
        for part in (single or listed).split(",")
        if part.strip()
    )
    return tuple(sorted(_IMPORTED_AHEAD.intersection(names)))


@lru_cache(maxsize=64)
def _shadows_a_module(folder: str, _changed_ns: int) -> bool:
    """Return whether a file in the folder would be imported instead of a standard module.

    `_changed_ns` is only part of the cache's key, so that a changed folder is listed again.
    """
    return any(name.partition(".")[0] in sys.stdlib_module_names for name in os.listdir(folder))
