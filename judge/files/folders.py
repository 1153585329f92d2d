"""List the files in a folder, and sort names in natural order (`2` before `10`).

Files that `is_junk` matches, such as those whose names start with a dot, are left out.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

JUNK_NAMES = {"__pycache__", "__macosx", "thumbs.db", "desktop.ini"}
_JUNK_SUFFIXES = ("~", ".bak", ".orig", ".swp", ".pyc", ":zone.identifier")
# int() refuses thousands of digits, which a name in a zip can have.
_DIGITS = re.compile(r"([0-9]{1,1000})")


def is_junk(name: str) -> bool:
    """Return whether to ignore a file with this name.

    That is true if the name starts with a dot, or if it shows that an editor or the operating
    system left the file behind.
    """
    name = name.lower()
    return (
        name.startswith(".")
        or name in JUNK_NAMES
        or name.endswith(_JUNK_SUFFIXES)
        or (name.startswith("#") and name.endswith("#"))
    )


def natural_key(name: str) -> tuple[list[list[str | int]], str]:
    """Return a sort key that puts `2` before `10` and ignores letter case.

    The files of one folder stay together.
    """
    return [
        [int(piece) if index % 2 else piece for index, piece in enumerate(_DIGITS.split(part))]
        for part in name.lower().split("/")
    ], name


def walk_files(folder: Path, prefix: str = "", ancestors: tuple[str, ...] = ()) -> Iterator[str]:
    """Yield the relative path of every file under `folder`, except those that `is_junk` matches.

    Links are followed. `ancestors` holds the real paths of the folders above this one, so that a
    cycle of links does not cause endless recursion.
    """
    real = os.path.realpath(folder)
    if real in ancestors:
        return
    with os.scandir(folder) as entries:
        listed = [entry for entry in entries if not is_junk(entry.name)]
    for entry in listed:
        if entry.is_dir():
            yield from walk_files(folder / entry.name, f"{prefix}{entry.name}/", (*ancestors, real))
        else:
            yield prefix + entry.name


def unreadable_because(path: Path) -> str | None:
    """Return why a file cannot be read and how to fix that, or None if it can be read."""
    if not path.is_file():
        if path.is_symlink() and not path.exists():
            return "is a link to nothing; fix or remove it"
        return "is not a regular file; replace it with one"
    if not os.access(path, os.R_OK):
        return "cannot be read; give yourself read permission"
    return None
