"""The Kattis/ICPC package format, as Kattis/problem-package-format specifies it.

This module may be imported while the judge looks for a problem of any format, so it imports the
rest of the folder only to load a package.
"""

from collections.abc import Callable
from pathlib import Path

from judge.formats.selection import Selection
from judge.model.problem import Problem

DESCRIPTION = "is a Kattis package with problem.yaml and data/"


def recognizes(folder: Path) -> bool:
    def has(*names: str) -> bool:
        return any((folder / name).exists() for name in names)

    if has("problem.yaml"):
        return has("data", "submissions")
    return has("submissions") and has("data/sample", "data/secret")


def load(root: Path, selection: Selection, note: Callable[[str], None]) -> Problem:
    from judge.formats.kattis.package import load_package

    return load_package(root, selection, note)
