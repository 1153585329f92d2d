"""List the files of a folder as a person would see them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

_LITTER_NAMES = {"__pycache__", "__macosx", "thumbs.db", "desktop.ini"}
_LITTER_ENDINGS = ("~", ".bak", ".orig", ".swp", ".pyc", ":zone.identifier")
_DIGITS = re.compile(r"([0-9]+)")


def is_litter(name: str) -> bool:
    """Tell hidden files, and what editors and systems leave behind."""
    name = name.lower()
    return (
        name.startswith(".")
        or name in _LITTER_NAMES
        or name.endswith(_LITTER_ENDINGS)
        or (name.startswith("#") and name.endswith("#"))
    )


def natural_key(name: str) -> tuple[list[list[str | int]], str]:
    """Sort `2` before `10`, whatever the letter case, and keep a folder's files together."""
    return [
        [int(piece) if index % 2 else piece for index, piece in enumerate(_DIGITS.split(part))]
        for part in name.lower().split("/")
    ], name


def walk_files(folder: Path, prefix: str = "", above: tuple[str, ...] = ()) -> Iterator[str]:
    """Yield the path from `folder` of all in it but folders and litter. Links are followed."""
    real = os.path.realpath(folder)
    if real in above:
        return
    with os.scandir(folder) as entries:
        listed = [entry for entry in entries if not is_litter(entry.name)]
    for entry in listed:
        if entry.is_dir():
            yield from walk_files(folder / entry.name, f"{prefix}{entry.name}/", (*above, real))
        else:
            yield prefix + entry.name


def unreadable_because(path: Path) -> str | None:
    """Say why a file cannot be read, and the mend."""
    if not path.is_file():
        if path.is_symlink() and not path.exists():
            return "is a link to nothing; mend or remove it"
        return "is not a regular file; replace it with one"
    if not os.access(path, os.R_OK):
        return "cannot be read; give yourself read permission"
    return None
